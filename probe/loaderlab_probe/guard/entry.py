"""What the undo log knows of one path: what was there, and what the script has put there."""

from __future__ import annotations

import os
import stat
import zlib
from dataclasses import dataclass, field

NOTHING, FILE, FOLDER = "nothing", "file", "folder"
CHECKED_BYTES = 4096


@dataclass
class Entry:
    path: str
    # The recordings that have touched the path. The last of them to end puts it back.
    owners: list[str] = field(default_factory=list)

    was: str = NOTHING
    original_inode: int = 0
    mode: int = 0
    user_and_group: list[int] = field(default_factory=list)
    modified_ns: int = 0
    # A file's size, or the checksum of a folder's names. While this is the same, so should the time be.
    content: int = 0
    # The store has a copy, where the file system allowed no second name for the original.
    is_copy: bool = False
    # A folder is also noted only for its time, when something in it changes.
    is_removed: bool = False

    # The files that the script may have left at the path, each as `stamp` gives it.
    stamps: list[list[int]] = field(default_factory=list)
    # While the script has a file open its stamp changes, and only its inode tells it, once that is known.
    is_open: bool = False
    inode: int | None = None
    appends: bool = False
    # Another process has written into the script's file, and the two cannot be told apart.
    is_mixed: bool = False
    may_stay: bool = False
    # Where originals have gone that another process's file has displaced. Whoever restores the path says so.
    set_aside: list[str] = field(default_factory=list)

    def describe_original(self, status: os.stat_result) -> None:
        is_folder = stat.S_ISDIR(status.st_mode)
        self.was = FOLDER if is_folder else FILE
        self.original_inode, self.mode, self.modified_ns = status.st_ino, status.st_mode, status.st_mtime_ns
        self.user_and_group = [status.st_uid, status.st_gid]
        self.content = checksum_of_names(self.path) if is_folder else status.st_size

    def is_original(self, status: os.stat_result) -> bool:
        return self.was == FILE and status.st_ino == self.original_inode

    def is_linked_original(self, status: os.stat_result) -> bool:
        """Only other processes write into such a file, and what they write is under its second name too."""
        return self.is_original(status) and not self.is_copy

    def is_the_scripts(self, status: os.stat_result) -> bool:
        """Whether what is at the path now may be taken away without undoing another process's work."""
        if stat.S_ISDIR(status.st_mode) or self.is_linked_original(status):
            return True
        if self.is_mixed:
            return False
        if self.is_open and self.inode in (None, status.st_ino):
            return True
        # An original that the script has moved here is safe under its name in the store.
        if self.inode == status.st_ino and status.st_nlink > 1:
            return True
        return any(known[:3] == [status.st_ino, status.st_size, status.st_mtime_ns] for known in self.stamps)


def status_of(path: str | os.PathLike[str]) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def stamp(path: str, status: os.stat_result) -> list[int]:
    checksum = checksum_of_ends(path, status.st_size) if stat.S_ISREG(status.st_mode) else 0
    return [status.st_ino, status.st_size, status.st_mtime_ns, checksum]


def checksum_of_ends(path: str, size: int) -> int:
    """Of the first and last bytes of the file's first `size`, which is enough to tell that it only grew."""
    length = min(size, CHECKED_BYTES)
    try:
        with open(path, "rb", buffering=0) as file:
            head = file.read(length)
            file.seek(size - length)
            return zlib.crc32(head + file.read(length))
    except OSError:
        return -1


def checksum_of_names(folder: str) -> int:
    try:
        return zlib.crc32(os.fsencode("/".join(sorted(os.listdir(folder)))))
    except OSError:
        return -1
