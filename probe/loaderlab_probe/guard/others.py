"""What becomes of a write by another process, such as the real job, to a path that the script has changed.

It is never undone. Lines that it appended go onto the original. A file that it wrote anew is the one that
stays.
"""

from __future__ import annotations

import os
import stat

from . import places
from .entry import FILE, FOLDER, Entry, checksum_of_ends, stamp
from .store import Store


def note_mixing(entry: Entry, status: os.stat_result) -> None:
    """The file now has another process's work in it, which cannot be told from the script's."""
    if entry.is_linked_original(status) or places.is_a_lock(entry.path, status):
        return
    if stat.S_ISREG(status.st_mode):
        entry.is_mixed = True


def take_in(store: Store, entry: Entry, status: os.stat_result) -> None:
    """Makes the other process's work part of what is put back."""
    if not (entry.is_open or entry.is_mixed):
        for inode, size, _, checksum in entry.stamps:
            has_grown = inode == status.st_ino and size < status.st_size
            is_appended = has_grown and checksum_of_ends(entry.path, size) == checksum
            if is_appended and append_to_original(store, entry, size, status):
                entry.stamps = [stamp(entry.path, status)]
                return
    # The new file may be built on the script's, and lack what the original had.
    if entry.was == FILE and os.path.lexists(store.kept(entry)):
        entry.set_aside.append(store.set_aside(entry))
    store.keep_original(entry, status)


def append_to_original(store: Store, entry: Entry, start: int, status: os.stat_result) -> bool:
    """Copies the stand-in's bytes from `start` on, if they are a log's. Says whether they were."""
    if entry.was == FOLDER or (entry.was == FILE and not stat.S_ISREG(entry.mode)):
        return False
    with open(entry.path, "rb") as file:
        file.seek(start)
        tail = file.read(status.st_size - start)
    if not entry.appends and (b"\0" in tail or not tail.endswith(b"\n")):
        return False
    with open(store.kept(entry), "ab") as original:
        original.write(tail)
    if entry.was != FILE:
        os.chmod(store.kept(entry), stat.S_IMODE(status.st_mode))
        entry.describe_original(os.stat(store.kept(entry)))
    return True
