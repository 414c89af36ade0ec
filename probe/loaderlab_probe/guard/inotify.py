"""Linux's reports that a file has been written, closed or replaced. They do not say by which process."""

from __future__ import annotations

import ctypes
import os
import struct
from collections import defaultdict
from dataclasses import dataclass

from .places import is_inside

MODIFY, CLOSE_WRITE, MOVED_TO, OVERFLOW, EXCLUDE_UNLINKED = 0x2, 0x8, 0x80, 0x4000, 0x4000000
EVENT = struct.Struct("iIII")


@dataclass
class Report:
    closings: int = 0
    is_written_after_closing: bool = False
    is_replaced: bool = False


class Closings:
    def __init__(self) -> None:
        self.libc = ctypes.CDLL(None)
        self.descriptor: int = self.libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self.folders: dict[int, str] = {}

    def watch(self, folder: str) -> bool:
        """Says whether it can, for a user has only so many watches."""
        # Equal reports that follow each other are merged. Those of the writes keep two closings apart.
        mask = MODIFY | CLOSE_WRITE | MOVED_TO | EXCLUDE_UNLINKED
        watch = self.libc.inotify_add_watch(self.descriptor, os.fsencode(folder), mask)
        if watch >= 0:
            self.folders[watch] = folder
        return watch >= 0

    def forget(self, moved: str) -> None:
        self.folders = {watch: it for watch, it in self.folders.items() if not is_inside(it, moved)}

    def read(self) -> dict[str, Report] | None:
        """What has happened to each path since the last time, or None if reports were lost."""
        reports: dict[str, Report] = defaultdict(Report)
        is_whole = True
        while True:
            try:
                data = os.read(self.descriptor, 1 << 16)
            except OSError:
                return reports if is_whole else None
            start = 0
            while start < len(data):
                watch, mask, _, length = EVENT.unpack_from(data, start)
                start += EVENT.size + length
                is_whole &= not mask & OVERFLOW
                if length and watch in self.folders:
                    name = os.fsdecode(data[start - length : start].rstrip(b"\0"))
                    report = reports[os.path.join(self.folders[watch], name)]
                    report.closings += bool(mask & CLOSE_WRITE)
                    report.is_written_after_closing = bool(mask & MODIFY)
                    report.is_replaced |= bool(mask & MOVED_TO)
