"""The file that takes an original's place, for the script to write into."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
import sys
import threading

from .. import processes
from .refusal import Refusal, check_room
from .store import Store

CHUNK_BYTES = 1 << 24
SQLITE_OPENING = b"SQLite format 3\0"
CLONE = 0x40049409  # FICLONE shares the blocks, on Btrfs, XFS and ZFS.


def make(store: Store, path: str, status: os.stat_result, stop: threading.Event, *, is_empty: bool) -> str:
    """Makes it in the store, and says where. Even an empty one is likely to grow to the original's size."""
    if is_a_database_in_use(path):
        raise Refusal("database", path)
    scratch = str(store.place / "stand-in")
    with contextlib.suppress(FileNotFoundError):
        os.unlink(scratch)
    with open(scratch, "wb") as target:
        if is_empty:
            check_room(path, status.st_size, store.place)
        elif not clone(path, target.fileno()):
            check_room(path, status.st_size, store.place)
            with open(path, "rb") as source:
                while chunk := source.read(CHUNK_BYTES):
                    if stop.is_set():
                        raise InterruptedError
                    target.write(chunk)
    if is_empty:
        os.chmod(scratch, stat.S_IMODE(status.st_mode))
    else:
        shutil.copystat(path, scratch)
    if sys.platform != "win32":
        with contextlib.suppress(OSError):  # The real job may be another user's.
            os.chown(scratch, status.st_uid, status.st_gid)
    return scratch


def clone(path: str, target: int) -> bool:
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(OSError), open(path, "rb") as source:
            fcntl.ioctl(target, CLONE, source.fileno())
            return True
    return False


def is_a_database_in_use(path: str) -> bool:
    """SQLite fails in every process that has the database open, once another file is at its path."""
    try:
        with open(path, "rb") as file:
            if file.read(len(SQLITE_OPENING)) != SQLITE_OPENING:
                return False
    except OSError:
        return False
    strangers = set(processes.parents()) - set(processes.descendants())
    return processes.may_be_writing(list(strangers), path)
