"""What runs inside a job that is watched. It changes nothing, and stops by itself once nobody listens.

A step costs only a few readings of the clock, in `loop.py`. A thread samples the stacks, and leaves them with
the loop's counts as one piece a second, in `reporter.py`.
"""

from __future__ import annotations

import atexit
import os

from ..protocol import WATCH_VARIABLE, Folder
from ..script import imports, origins, other_steps, run_the_users_sitecustomize
from .watcher import Watcher


def install() -> None:
    """Called as `sitecustomize`."""
    if WATCH_VARIABLE in os.environ:
        watcher = Watcher(Folder(os.environ[WATCH_VARIABLE]))
        watcher.begin()
        # These cannot be undone, so a notebook goes without them.
        imports.patch_on_import(other_steps.patches(watcher.stepped) | origins.PATCHES)
        atexit.register(watcher.stop_reporting)
    run_the_users_sitecustomize()
