"""File locks. The system lets go of one however its process ends, so they also tell who is alive."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import IO

if sys.platform == "win32":
    import msvcrt
    import time

    def try_lock(file: IO[bytes], *, is_shared: bool = False) -> bool:
        try:
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

    def lock(file: IO[bytes], *, is_shared: bool = False) -> None:
        while not try_lock(file):
            time.sleep(0.01)

else:
    import fcntl

    def try_lock(file: IO[bytes], *, is_shared: bool = False) -> bool:
        try:
            fcntl.flock(file, (fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def lock(file: IO[bytes], *, is_shared: bool = False) -> None:
        fcntl.flock(file, fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX)


def is_locked(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return not try_lock(file, is_shared=True)
    except OSError:
        return False
