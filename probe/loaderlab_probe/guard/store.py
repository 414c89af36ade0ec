"""The undo log on disk: for each path an entry, and the original if there was one.

A second name for a file has to be on the same drive, so each drive has a store. Recordings that run at once,
as the ranks of one job do, share it. Otherwise one would take the other's stand-in for an original.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from .. import locks
from . import places, presence
from .entry import FILE, Entry, stamp, status_of
from .refusal import check_room

USER = 0 if sys.platform == "win32" else os.getuid()
NAME = f".loaderlab-guard-{USER}"


def state_folder() -> Path:
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return Path(os.path.realpath(state), "loaderlab")


def drive_of(folder: str | Path) -> tuple[int, str]:
    """Linux also refuses a link between two mounts of one device, such as a container's volumes."""
    if sys.platform != "linux":
        return os.stat(folder).st_dev, ""
    descriptor = os.open(folder, os.O_PATH)
    try:
        facts = Path(f"/proc/self/fdinfo/{descriptor}").read_text()
        return os.fstat(descriptor).st_dev, facts.partition("mnt_id:")[2].partition("\n")[0]
    finally:
        os.close(descriptor)


def place_for(folder: str) -> Path:
    """The user's state folder if that is on the same drive, or else as far up as possible."""
    existing = [each for each in (Path(folder), *Path(folder).parents) if os.path.isdir(each)]
    drive, state = drive_of(existing[0]), state_folder()
    has_state = os.access(state, os.W_OK)
    if has_state and drive_of(state) == drive:
        return state / NAME
    for ancestor in reversed(existing):
        if os.access(ancestor, os.W_OK | os.X_OK) and drive_of(ancestor) == drive:
            return ancestor / NAME
    return (state if has_state else Path(os.path.realpath(tempfile.gettempdir()))) / NAME


def is_our_own(place: Path) -> bool:
    """A log that somebody else has put in a shared folder must not be acted on."""
    status = status_of(place)
    return status is not None and stat.S_ISDIR(status.st_mode) and status.st_uid == USER


class Store:
    def __init__(self, place: Path) -> None:
        self.place = place
        self.lock_file = place / "lock"

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        with self.take_lock():
            yield

    def take_lock(self) -> IO[bytes]:
        # The last recording to end removes the store, perhaps while this one waits for its lock.
        while True:
            try:
                file = self.lock_file.open("ab")
            except FileNotFoundError:
                self.place.mkdir(mode=0o700, exist_ok=True)
                continue
            with contextlib.suppress(OSError):  # Some cluster file systems have no locks.
                locks.lock(file)
            status = status_of(self.lock_file)
            if status and os.path.samestat(status, os.fstat(file.fileno())):
                return file
            file.close()

    def owner_file(self, owner: str) -> Path:
        return self.place / f"owner-{owner}"

    def living_owners(self) -> set[str]:
        os.utime(self.lock_file)
        now = self.lock_file.stat().st_mtime  # A file server has a clock of its own.
        living = [file for file in self.place.glob("owner-*") if presence.is_alive(file, now)]
        return {file.name.removeprefix("owner-") for file in living}

    def file_of(self, path: str, ending: str) -> str:
        return f"{self.place}{os.sep}{hashlib.sha256(os.fsencode(path)).hexdigest()[:32]}.{ending}"

    def kept(self, entry: Entry) -> str:
        return self.file_of(entry.path, "kept")

    def load(self, path: str) -> Entry | None:
        try:
            with open(self.file_of(path, "json"), "rb") as file:
                return Entry(**json.load(file))
        except FileNotFoundError:
            return None

    def entries(self) -> list[Entry]:
        return [Entry(**json.loads(file.read_bytes())) for file in self.place.glob("*.json")]

    def save(self, entry: Entry) -> None:
        scratch = f"{self.place}{os.sep}scratch"
        with open(scratch, "wb") as file:
            file.write(json.dumps(vars(entry)).encode())
        os.replace(scratch, self.file_of(entry.path, "json"))

    def forget(self, entry: Entry) -> None:
        for ending in ("kept", "json"):
            Path(self.file_of(entry.path, ending)).unlink(missing_ok=True)

    def keep_original(self, entry: Entry, status: os.stat_result) -> None:
        """Makes what is at the entry's path the thing to put back."""
        entry.describe_original(status)
        if entry.was != FILE:
            return
        entry.stamps, entry.inode = [stamp(entry.path, status)], status.st_ino
        entry.is_open = entry.is_mixed = entry.is_copy = entry.may_stay = False
        kept = self.kept(entry)
        Path(kept).unlink(missing_ok=True)
        # A lock works only while everybody has the same file, so it must get no stand-in.
        if os.access(os.path.dirname(entry.path), os.W_OK) and not places.is_a_lock(entry.path, status):
            with contextlib.suppress(OSError, NotImplementedError):
                os.link(entry.path, kept, follow_symlinks=not stat.S_ISLNK(status.st_mode))
                return
        check_room(entry.path, status.st_size, self.place)
        shutil.copy2(entry.path, kept, follow_symlinks=False)
        entry.is_copy = True

    def set_aside(self, entry: Entry) -> str:
        """Moves an original that cannot go back to where its owner can find it, and says where."""
        folder = self.place.with_name("loaderlab-set-aside")
        folder.mkdir(exist_ok=True)
        target = os.path.join(tempfile.mkdtemp(prefix="", dir=folder), os.path.basename(entry.path))
        os.rename(self.kept(entry), target)
        return target

    def remove_if_unused(self) -> None:
        if not self.living_owners() and not any(self.place.glob("*.json")):
            shutil.rmtree(self.place, ignore_errors=True)
