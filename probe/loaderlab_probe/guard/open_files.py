"""Follows each file that the script is writing until it is closed, and then stamps it.

From then on any change to it is another process's. That process does not wait for the stamp, so a stamp is
believed only if Linux's reports bear it out.
"""

from __future__ import annotations

import os
import stat
import sys
import time
from dataclasses import dataclass, replace

from .. import processes
from . import others, places
from .entry import stamp, status_of
from .inotify import Closings, Report
from .log import Log

# By then a call that was let through has surely been made.
CALL_SECONDS = 1.0
ABSENT_SECONDS = 10.0


@dataclass
class Opening:
    pid: int
    since: float
    # How many closings are still to come from the script, or None if they cannot be counted.
    count: int | None
    may_be_mapped: bool = False
    # How many native writers are at work on it, whose calls the guard does not see.
    native_writers: int = 0
    is_inode_known: bool = False
    # A call such as `truncate` or `chmod` has been let through, and no closing will tell that it was made.
    awaits_call: bool = False
    # Bytes before this are the script's, or have been copied to the original already.
    taken: int = 0


class OpenFiles:
    def __init__(self, log: Log, closings: Closings | None) -> None:
        self.log, self.closings = log, closings
        self.openings: dict[str, Opening] = {}
        # Files that were stamped with no closing of the script's to come, and not reported on since.
        self.stamped: set[str] = set()
        # Where the script or the guard has renamed a file to, which the next reports will tell of.
        self.replaced: set[str] = set()
        self.searched = time.monotonic()
        # Compiled files, with when they were closed. One is whole unless the end of the recording closed it.
        self.compiled: dict[str, float] = {}
        self.is_ending = False

    def add(self, path: str, opening: Opening) -> None:
        earlier = self.openings.get(path)
        self.compiled.pop(path, None)
        self.stamped.discard(path)
        if not (self.closings and self.closings.watch(os.path.dirname(path))):
            opening.count = None
        if earlier:
            is_counted = opening.count is not None and earlier.count is not None
            opening.count = (opening.count or 0) + (earlier.count or 0) if is_counted else None
            opening.may_be_mapped |= earlier.may_be_mapped
            opening.awaits_call |= earlier.awaits_call
            opening.native_writers += earlier.native_writers
        self.openings[path] = opening

    def carry(self, source: str, target: str) -> None:
        """An open file gets another name. If that fails it keeps the old one, so both are followed."""
        opening = self.openings.get(source, Opening(0, 0.0, None, may_be_mapped=True))
        self.add(target, replace(opening, since=time.monotonic(), is_inode_known=False))

    def lose_track(self, path: str) -> None:
        """Another file may come to be at the path, by a call that has been let through and not yet made."""
        if opening := self.openings.get(path):
            opening.since, opening.is_inode_known = time.monotonic(), False
            if opening.count != 0:
                opening.count = None

    def before_replacing(self, path: str) -> None:
        if self.closings:
            self.stamped.discard(path)
            self.replaced.add(path)

    def read_closings(self) -> None:
        just_stamped: set[str] = set()
        # Reports are read again after stamping, since a stamp may have caught another process's write.
        while self.closings:
            reports = self.closings.read()
            if reports is None:
                for each in self.openings.values():
                    each.count = None
                return
            for path, report in reports.items():
                self.take_report(path, report, is_just_stamped=path in just_stamped)
            self.replaced.clear()
            just_stamped = self.stamped.intersection(reports)
            if not just_stamped:
                return

    def take_report(self, path: str, report: Report, *, is_just_stamped: bool) -> None:
        opening = self.openings.get(path)
        if opening is None:
            if path in self.stamped:
                self.stamped.remove(path)
                self.check_stamp(path, is_just_stamped=is_just_stamped)
        elif report.is_replaced and path not in self.replaced:
            opening.count = None
            self.leave_to_others(path)
        elif opening.count is not None and report.closings:
            opening.count -= report.closings
            if opening.count <= 0:
                self.after_last_closing(path, opening, opening.count)
            if report.is_written_after_closing and path not in self.openings:
                self.leave_to_others(path)

    def check_stamp(self, path: str, *, is_just_stamped: bool) -> None:
        """Another process has been at the file. If the stamp does not show that, it was taken too late."""
        entry, status = self.log.store_for(path).load(path), status_of(path)
        if entry and status and (is_just_stamped or entry.is_the_scripts(status)):
            self.leave_to_others(path)

    def leave_to_others(self, path: str) -> None:
        with self.log.updating(path) as entry:
            # It may be another rank, whose own guard hears of its calls.
            if entry.owners == [self.log.owner] and (status := status_of(path)):
                others.note_mixing(entry, status)

    def after_last_closing(self, path: str, opening: Opening, count: int) -> None:
        descriptor = processes.writing_descriptor(opening.pid, path)
        if descriptor is None and opening.may_be_mapped and processes.has_mapped(opening.pid, path):
            opening.count = None
        elif descriptor is None and count == 0:
            if not opening.awaits_call:
                self.settle(path)
        else:
            # There were more closings than the script's, so another process has had the file open too.
            position = processes.position(opening.pid, descriptor) if descriptor and count == 0 else None
            self.after_another_writer(path, opening, position)

    def after_another_writer(self, path: str, opening: Opening, position: int | None) -> None:
        with self.log.updating(path) as entry:
            status = status_of(path)
            # It may be another rank, whose own guard hears of its calls. And a lock is opened by everybody.
            if entry.owners != [self.log.owner] or status is None or status.st_size == 0:
                opening.count = None
                return
            if position is not None and not opening.may_be_mapped:
                start = max(position, opening.taken)
                store = self.log.store_for(path)
                if start < status.st_size and others.append_to_original(store, entry, start, status):
                    opening.count, opening.taken = 1, status.st_size
                    return
            opening.count = None
            others.note_mixing(entry, status)

    def settle(self, path: str) -> None:
        if self.openings.pop(path).count == 0:
            self.stamped.add(path)
        with self.log.updating(path) as entry:
            status = status_of(path)
            # Another rank may still have it open. And a file with another inode is another process's.
            if entry.owners != [self.log.owner] or (status and not entry.is_the_scripts(status)):
                return
            entry.is_open = False
            entry.stamps = [stamp(path, status)] if status else []
            entry.inode = status.st_ino if status else None
        if status and places.is_compiled(path):
            self.compiled[path] = time.monotonic()

    def let_compiled_files_stay(self, now: float) -> None:
        for path, closed in list(self.compiled.items()):
            if now - closed > CALL_SECONDS and not self.is_ending:
                del self.compiled[path]
                with self.log.updating(path) as entry:
                    entry.may_stay = not entry.is_open

    def look(self) -> None:
        """Called many times a second, for the files whose closing is not reported."""
        now = time.monotonic()
        is_time_to_search = now - self.searched > CALL_SECONDS
        if is_time_to_search:
            self.searched = now
        self.let_compiled_files_stay(now)
        family = None
        for path, opening in list(self.openings.items()):
            age = now - opening.since
            if opening.native_writers or (self.closings is None and age < CALL_SECONDS):
                continue
            if not opening.is_inode_known:
                self.learn_inode(path, opening)
            if not is_time_to_search or age < CALL_SECONDS:
                continue
            status = status_of(path)
            if status and stat.S_ISREG(status.st_mode):
                if sys.platform == "linux" and processes.writing_descriptor(opening.pid, path):
                    continue
                family = processes.descendants() if family is None else family
                if not processes.may_be_writing(family, path):
                    self.settle(path)
            elif status or age > ABSENT_SECONDS:
                self.settle(path)

    def learn_inode(self, path: str, opening: Opening) -> None:
        if status := status_of(path):
            opening.is_inode_known = True
            with self.log.updating(path) as entry:
                if entry.inode is None and entry.owners == [self.log.owner]:
                    entry.inode = status.st_ino

    def leave_what_others_have_open(self) -> None:
        """For when the script has ended. What they write next would be lost with the stand-in."""
        for path in processes.files_being_written():
            status = status_of(path)
            # A file with a second name is an original, which is put back without being closed.
            if status and status.st_nlink == 1 and self.log.has(path):
                self.leave_to_others(path)
