"""A file that tells whether a recording is still running, and if not, when it last was."""

from __future__ import annotations

import contextlib
import json
import os
import socket
from pathlib import Path
from typing import Any

from .. import locks
from ..protocol import Json

BEAT_SECONDS = 0.1
# A lock says nothing of another machine's processes, so these count as dead once they are silent for so long.
SILENT_SECONDS = 20.0


class Presence:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.file = path.open("wb")
        try:
            locks.lock(self.file)
            self.host = socket.gethostname()
        except OSError:  # Some cluster file systems have no locks, which leaves only the beat.
            self.host = ""
        self.write()

    def write(self, **facts: Any) -> None:
        # Windows lets nobody else read the first byte, which is the one that is locked.
        self.file.seek(0)
        self.file.write(b" " + json.dumps({"host": self.host, **facts}).encode())
        self.file.flush()

    def beat(self) -> None:
        with contextlib.suppress(OSError):
            os.utime(self.path)

    def leave(self) -> None:
        self.file.close()
        self.path.unlink(missing_ok=True)


def read(path: Path) -> Json:
    """What the recording wrote, and the time of its last `beat` by the file system's clock."""
    facts: Json = {}
    # One that has only just begun has a beat, and no facts yet.
    with contextlib.suppress(OSError, ValueError), path.open("rb") as file:
        facts["beat"] = os.fstat(file.fileno()).st_mtime
        file.seek(1)
        facts.update(json.loads(file.read()))
    return facts


def is_of_this_machine(path: Path) -> bool:
    return read(path).get("host") == socket.gethostname()


def is_alive(path: Path, now: float) -> bool:
    if locks.is_locked(path):
        return True
    return not is_of_this_machine(path) and now - read(path).get("beat", 0.0) < SILENT_SECONDS
