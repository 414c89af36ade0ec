"""What runs inside the script's own processes. It only watches, and raises nothing in the script.

`install` is called as `sitecustomize`. Little is imported until the script itself imports its framework.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys
from typing import Any

from ..protocol import GUARD_VARIABLE, Folder, say
from . import imports, leftovers, lifeline, origins, other_steps, sampler, timing


def install() -> None:
    try:
        folder = Folder.of_this_process()
        lifeline.hold(folder)
        imports.patch_on_import({"torch": watch_torch} | timing.PATCHES | leftovers.PATCHES)
        imports.patch_on_import(other_steps.patches(stepped) | sampler.PATCHES | origins.PATCHES)
        if not folder.read_options().get("keep_writes"):
            from . import trackers

            imports.patch_on_import(trackers.PATCHES)
    except (OSError, KeyError) as error:
        say(f"it failed, and the script goes on without it: {error!r}")
    if GUARD_VARIABLE in os.environ:
        from . import audit, native_writers

        audit.report_changes(os.environ[GUARD_VARIABLE])
        imports.patch_on_import(native_writers.PATCHES)
    run_the_users_sitecustomize()


def watch_torch(_: Any) -> None:
    from . import watch

    watch.begin()


def stepped(name: str) -> None:
    from . import watch

    watch.stepped(name)


def is_of_a_probe(path: str) -> bool:
    folder = Folder(os.path.dirname(path))
    return path == str(folder.python) and os.path.isfile(folder.options)


def run_the_users_sitecustomize() -> None:
    # A watched job may itself run loaderlab, and then there are two of ours.
    paths = [path for path in sys.path if not is_of_a_probe(path)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", paths)
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
