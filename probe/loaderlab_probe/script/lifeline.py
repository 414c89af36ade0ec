"""Ties a Python to the launcher: it tells where its threads stand when asked, and dies with it."""

from __future__ import annotations

import faulthandler
import os
import signal
import sys
import threading
import time
from typing import IO

from .. import locks
from ..protocol import Folder

# A fork has its parent's files, but none of its threads.
open_files: list[IO[bytes]] = []


def hold(folder: Folder) -> None:
    stacks = folder.stacks.open("ab")
    open_files.append(stacks)
    if sys.platform != "win32":
        # This needs no GIL. Nobody else uses the signal, and a program that is no Python ignores it.
        faulthandler.register(signal.SIGURG, stacks, all_threads=True)
    watch_launcher(folder)


def watch_launcher(folder: Folder) -> None:
    launcher = folder.launcher_lock.open("rb")
    open_files.append(launcher)

    def exit_with_launcher() -> None:
        if sys.platform == "win32":
            while locks.is_locked(folder.launcher_lock):
                if folder.stack_request(os.getpid()).exists():
                    folder.stack_request(os.getpid()).unlink()
                    faulthandler.dump_traceback(open_files[0])
                time.sleep(0.1)
        else:
            locks.lock(launcher, is_shared=True)
        # An exception would run the script's own last steps, such as saving over a good checkpoint.
        os._exit(1)

    threading.Thread(target=exit_with_launcher, daemon=True).start()
