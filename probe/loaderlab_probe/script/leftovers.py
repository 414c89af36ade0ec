"""Notes what `multiprocessing` would remove at a normal exit, so that the launcher can after a kill."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import Any

from ..protocol import Folder


def note(path: str) -> None:
    with contextlib.suppress(OSError), Folder.of_this_process().leftovers.open("ab") as file:
        file.write(os.fsencode(path) + b"\0")


def note_temporary_folders(util: Any) -> None:
    get_folder = util.get_temp_dir

    def get_and_note() -> str:
        folder: str = get_folder()
        note(folder)
        return folder

    util.get_temp_dir = get_and_note


def note_semaphores(tracker: Any) -> None:
    register = tracker.register

    def register_and_note(name: str, kind: str) -> None:
        if kind == "semaphore" and sys.platform == "linux":
            note(f"/dev/shm/sem.{name.lstrip('/')}")
        register(name, kind)

    tracker.register = register_and_note


PATCHES = {
    "multiprocessing.util": note_temporary_folders,
    "multiprocessing.resource_tracker": note_semaphores,
}
