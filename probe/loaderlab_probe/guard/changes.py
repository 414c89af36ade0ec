"""What the guard does before each kind of change. Paths are as `places.resolved` gives them.

A method that returns has made the change safe to undo. One that cannot raises a `Refusal` or an `OSError`.
"""

from __future__ import annotations

import os
import stat
import threading
import time
from pathlib import Path

from .. import processes
from . import places, stand_in
from .entry import FOLDER, Entry, stamp, status_of
from .inotify import Closings
from .log import Log
from .open_files import OpenFiles, Opening
from .refusal import Refusal
from .restore import Restored


class Guard:
    def __init__(self, temporary_folder: Path, closings: Closings | None) -> None:
        self.temporary_folder = os.path.realpath(temporary_folder)
        self.log = Log(temporary_folder)
        self.open_files = OpenFiles(self.log, closings)
        # By inode, the paths that the script has linked. A new time shows under all of a file's names.
        self.names: dict[int, set[str]] = {}
        self.stop = threading.Event()
        self.refusal: Refusal | None = None

    def covers(self, path: str) -> bool:
        return places.is_a_file(path) and not places.is_inside(path, self.temporary_folder)

    def refuse(self, error: Exception, subject: str) -> None:
        """The launcher ends the recording when it sees this. The call that caused it is never let through."""
        if self.refusal is None and not self.stop.is_set():
            cause = getattr(error, "strerror", None) or repr(error)
            self.refusal = error if isinstance(error, Refusal) else Refusal("cannot_keep", subject, cause)

    def before_open(
        self, path: str, flags: int, pid: int, *, is_native: bool = False, has_descriptor: bool = True
    ) -> None:
        """`truncate` changes a file as an opening does, but leaves no descriptor to be closed."""
        status = status_of(path)
        if not self.covers(path) or not would_write(path, status, flags):
            return
        truncates = bool(flags & os.O_TRUNC)
        count = int(has_descriptor and bool(flags & (os.O_WRONLY | os.O_RDWR)))
        opening = Opening(pid, time.monotonic(), count, awaits_call=count == 0, native_writers=int(is_native))
        opening.may_be_mapped = bool(flags & os.O_RDWR)
        with self.log.changing(path) as entry:
            status = status_of(path)
            entry.is_open, entry.appends, entry.may_stay = True, bool(flags & os.O_APPEND), False
            entry.inode = status.st_ino if status else None
            if status:
                self.unshare(entry, status, is_empty=truncates)
                opening.taken = 0 if truncates else status.st_size
            # SQLite removes its journal and makes it anew, and the guard hears of neither.
            earlier = self.open_files.openings.get(path)
            if is_native or (earlier and earlier.native_writers):
                entry.inode = None
            opening.is_inode_known = entry.inode is not None
        self.open_files.add(path, opening)

    def after_native_call(self, path: str) -> None:
        if opening := self.open_files.openings.get(path):
            opening.native_writers, opening.since = max(0, opening.native_writers - 1), time.monotonic()

    def unshare(self, entry: Entry, status: os.stat_result, *, is_empty: bool) -> None:
        """An original has its second name in the store, wherever the script has moved or linked it since."""
        is_safe_as_a_copy = entry.is_copy and not os.access(os.path.dirname(entry.path), os.W_OK)
        if stat.S_ISREG(status.st_mode) and status.st_nlink > 1 and not is_safe_as_a_copy:
            store = self.log.store_for(entry.path)
            scratch = stand_in.make(store, entry.path, status, self.stop, is_empty=is_empty)
            made = os.stat(scratch)
            entry.inode, entry.stamps = made.st_ino, [stamp(entry.path, status), stamp(scratch, made)]
            store.save(entry)
            self.open_files.before_replacing(entry.path)
            os.replace(scratch, entry.path)

    def before_create(self, path: str, *, is_folder: bool = False) -> None:
        """For a folder, a symbolic link or a pipe."""
        if not self.covers(path) or os.path.lexists(path) or not can_change_folder_of(path):
            return
        with self.log.changing(path) as entry:
            if not is_folder:
                entry.is_open, entry.inode, entry.may_stay = True, None, places.is_a_cache(path)
        if not is_folder:
            self.open_files.add(path, Opening(0, time.monotonic(), None))

    def before_remove(self, path: str) -> None:
        if not self.covers(path) or not os.path.lexists(path) or not can_change_folder_of(path):
            return
        with self.log.changing(path) as entry:
            self.note_removal(entry)

    def note_removal(self, entry: Entry) -> None:
        entry.is_removed = entry.was == FOLDER
        if entry.is_open:
            entry.inode = None
            self.open_files.lose_track(entry.path)

    def before_rename(self, source: str, target: str) -> None:
        if would_rename(source, target):
            self.before_moving(source, target)

    def before_exchange(self, first: str, second: str) -> None:
        self.before_moving(first, second)
        self.before_moving(second, first)

    def before_moving(self, source: str, target: str) -> None:
        status = status_of(source)
        # What the script is about to create is moved too, if it is there by then.
        paths = {path for path in self.open_files.openings if places.is_inside(path, source)}
        if status:
            paths.add(source)
        if status and stat.S_ISDIR(status.st_mode):
            for folder, folders, files in os.walk(source):
                paths.update(os.path.join(folder, name) for name in folders + files)
        for path in sorted(paths):
            if self.stop.is_set():
                raise InterruptedError
            self.before_link(path, target + path[len(source) :], moves=True)
        self.open_files.before_replacing(target)
        if self.open_files.closings:
            self.open_files.closings.forget(source)

    def before_link(self, source: str, target: str, *, moves: bool = False) -> None:
        """For one file or folder that gets another name."""
        if not self.covers(target):
            if moves:
                self.before_remove(source)
            return
        with self.log.changing(target) as entry:
            is_awaited = entry.is_open
        is_open, appends, is_mixed = source in self.open_files.openings, False, False
        if self.covers(source):
            with self.log.changing(source) as entry:
                is_open, appends, is_mixed = entry.is_open, entry.appends, entry.is_mixed
                # Another thread may be about to open the target, and the guard has let it.
                if is_awaited and (status := status_of(source)):
                    self.unshare(entry, status, is_empty=False)
                if is_open:
                    self.open_files.carry(source, target)
                if moves:
                    self.note_removal(entry)
        status = status_of(source)
        if status and (not moves or status.st_ino in self.names):
            self.names.setdefault(status.st_ino, set()).update(filter(self.covers, (source, target)))
        with self.log.updating(target) as entry:
            if status and stat.S_ISDIR(status.st_mode):
                return
            # Libraries give a download or a compiled file its real name once it is whole.
            entry.may_stay = moves and places.is_a_cache(target) and not (is_open and is_unfinished(source))
            entry.is_open, entry.appends, entry.is_mixed = is_open or is_awaited, appends, is_mixed
            entry.inode = status.st_ino if status and not is_awaited else None
            if status:
                entry.stamps = [*entry.stamps[-1:], stamp(source, status)]
        if is_awaited:
            self.open_files.lose_track(target)

    def before_metadata(self, path: str) -> None:
        """For a change of mode, owner or time."""
        status = status_of(path)
        if not self.covers(path) or status is None:
            return
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode) or stat.S_ISLNK(status.st_mode)):
            return
        for name in {path, *self.names.get(status.st_ino, ())}:
            if (named := status_of(name)) and os.path.samestat(named, status):
                self.expect_new_time(name, status)

    def expect_new_time(self, path: str, status: os.stat_result) -> None:
        with self.log.changing(path) as entry:
            is_stamped = not (entry.is_open or stat.S_ISDIR(status.st_mode))
            if is_stamped:  # A new time would make the stamp wrong.
                entry.is_open, entry.inode = True, status.st_ino
        if is_stamped:
            self.open_files.add(path, Opening(0, time.monotonic(), 0, is_inode_known=True, awaits_call=True))
        elif opening := self.open_files.openings.get(path):
            opening.since, opening.awaits_call = time.monotonic(), True

    def put_back(self) -> Restored:
        """Only once the script's processes have ended, and no more changes are reported."""
        self.open_files.leave_what_others_have_open()
        return self.log.put_back()


def is_unfinished(path: str) -> bool:
    """A file is also followed for a moment after its closing or a `chmod`, so the system is asked."""
    # Compiled files are too many for that, and get to stay once they are stamped.
    return places.is_compiled(path) or processes.may_be_writing(processes.descendants(), path)


def can_change_folder_of(path: str) -> bool:
    return os.access(os.path.dirname(path), os.W_OK)


def would_write(path: str, status: os.stat_result | None, flags: int) -> bool:
    """A call that will fail needs no guard, and must not find a stand-in in the file's place."""
    if status is None:
        return bool(flags & os.O_CREAT) and can_change_folder_of(path)
    if flags & os.O_CREAT and flags & os.O_EXCL:
        return False
    writes = flags & (os.O_WRONLY | os.O_RDWR | os.O_TRUNC)
    return bool(writes) and stat.S_ISREG(status.st_mode) and os.access(path, os.W_OK)


def would_rename(source: str, target: str) -> bool:
    """A call that will fail needs no guard, and the source may be a large folder."""
    if places.is_inside(target, source) or not (
        can_change_folder_of(source) and can_change_folder_of(target)
    ):
        return False
    moved, replaced = status_of(source), status_of(target)
    if moved and moved.st_dev != os.stat(os.path.dirname(target)).st_dev:
        return False
    if moved and replaced and stat.S_ISDIR(moved.st_mode):
        return stat.S_ISDIR(replaced.st_mode) and not os.listdir(target)
    return not (replaced and stat.S_ISDIR(replaced.st_mode))
