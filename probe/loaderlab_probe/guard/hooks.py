"""The guard's end of the line where the system reports nothing, and each Python reports its own changes.

script/audit.py is the other end. Each connection brings one request, and gets one answer once it is safe.
"""

from __future__ import annotations

import contextlib
import json
import os
import sys
import threading
import time
from multiprocessing.connection import Client, Listener
from pathlib import Path

from .changes import Guard, would_rename
from .entry import status_of
from .refusal import Refusal

LOOK_SECONDS = 0.25
# A call that has had no effect by then has failed.
CALL_SECONDS = 0.25


class Hooks:
    def __init__(self, guard: Guard, folder: Path) -> None:
        self.guard = guard
        self.address = rf"\\.\pipe\{folder.name}" if sys.platform == "win32" else str(folder / "guard")
        self.listener = Listener(self.address, backlog=128)
        # A caller whose change is refused waits here until it is ended.
        self.unanswered: list[object] = []

    def serve(self) -> None:
        threading.Thread(target=self.tick, daemon=True).start()
        while not self.guard.stop.is_set():
            with contextlib.suppress(OSError, EOFError):  # The caller may be killed at any moment.
                connection = self.listener.accept()
                kind, paths, options = json.loads(connection.recv_bytes())
                try:
                    self.prepare(kind, paths, options)
                    awaited = paths[-1] if will_change_a_name(kind, paths) else None
                    before = identity(awaited)
                except Exception as error:
                    self.guard.refuse(error, paths[-1] if paths else "a file")
                    self.unanswered.append(connection)
                    continue
                with connection:
                    connection.send_bytes(b"safe")
                # The next caller waits until this one has done it, or the guard would look at the wrong file.
                deadline = time.monotonic() + CALL_SECONDS
                while awaited and identity(awaited) == before and time.monotonic() < deadline:
                    time.sleep(0.0002)

    def tick(self) -> None:
        """A listener cannot wait with a time limit, so it is woken."""
        is_last = False
        while not is_last:
            is_last = self.guard.stop.wait(LOOK_SECONDS)
            with contextlib.suppress(OSError), Client(self.address) as connection:
                connection.send_bytes(json.dumps(["look", [], {}]).encode())

    def prepare(self, kind: str, paths: list[str], options: dict[str, object]) -> None:
        if kind == "look":
            self.guard.open_files.look()
        elif kind == "refuse":
            raise Refusal(str(options["reason"]), paths[0])
        else:
            getattr(self.guard, kind)(*paths, **options)

    def finish(self) -> None:
        self.listener.close()


def identity(path: str | None) -> int | None:
    status = status_of(path) if path else None
    return status.st_ino if status else None


def will_change_a_name(kind: str, paths: list[str]) -> bool:
    if kind == "before_rename":
        return os.path.lexists(paths[0]) and would_rename(*paths)
    if kind == "before_remove":
        return os.path.lexists(paths[0])
    if kind in ("before_create", "before_link"):
        is_free = not os.path.lexists(paths[-1]) and os.path.isdir(os.path.dirname(paths[-1]))
        return is_free and all(map(os.path.lexists, paths[:-1]))
    return False
