"""Putting files back. Each step can be done twice, so a restore that is killed is finished by the next."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
import sys
from dataclasses import dataclass, field

from . import others, presence
from .entry import FILE, FOLDER, Entry, checksum_of_names, status_of
from .places import SCRATCH_PREFIX
from .refusal import Refusal
from .store import Store

# A killed script may have written a little later than its guard's last beat.
SLACK_SECONDS = 0.5


@dataclass
class Restored:
    put_back: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    # Each path at which another process's file stays, with the place of the original.
    set_aside: list[tuple[str, str]] = field(default_factory=list)
    # Each with the cause. Its entry stays in the store, and the next start tries again.
    failed: list[tuple[str, str]] = field(default_factory=list)
    # Paths that a recording which is still running has touched too. It will put them back.
    shared: int = 0


def restore(stores: list[Store], restored: Restored, ending_owner: str = "") -> None:
    """Puts back whatever belongs to no recording that is still running."""
    with contextlib.ExitStack() as locks:
        due = []
        for store in sorted(stores, key=lambda store: store.place):
            locks.enter_context(store.locked())
            due += due_in(store, restored, ending_owner)
        # A folder's path sorts before the paths in it.
        due.sort(key=lambda undo: undo.entry.path)
        for step, order in ((Undo.unlock, due), (Undo.clear, due[::-1]), (Undo.put_back, due)):
            for undo in order:
                try:
                    if not undo.has_failed:
                        step(undo)
                except (OSError, Refusal) as error:
                    undo.has_failed = True
                    restored.failed.append((undo.entry.path, getattr(error, "strerror", None) or str(error)))
        for undo in reversed(due):
            restored.set_aside += [(undo.entry.path, place) for place in undo.entry.set_aside]
            if not undo.has_failed:
                undo.finish()


def due_in(store: Store, restored: Restored, ending_owner: str) -> list[Undo]:
    living = store.living_owners() - {ending_owner}
    due = []
    for entry in store.entries():
        if living.intersection(entry.owners):
            restored.shared += ending_owner in entry.owners and entry.was != FOLDER
            # So that the other recording does not take this one for a killed one.
            if ending_owner in entry.owners:
                entry.owners.remove(ending_owner)
                store.save(entry)
        elif entry.was == FILE and not os.path.lexists(store.kept(entry)):
            store.forget(entry)  # It has been put back already.
        else:
            due.append(Undo(store, entry, restored, was_killed=ending_owner not in entry.owners))
    return due


class Undo:
    def __init__(self, store: Store, entry: Entry, restored: Restored, *, was_killed: bool) -> None:
        self.store, self.entry, self.restored, self.was_killed = store, entry, restored, was_killed
        self.has_failed = False

    def status(self) -> os.stat_result | None:
        """What is reached through a link that has taken a folder's place is another path's file."""
        folder = os.path.dirname(self.entry.path)
        return status_of(self.entry.path) if os.path.realpath(folder) == folder else None

    def unlock(self) -> None:
        status = self.status()
        if status and stat.S_ISDIR(status.st_mode) and status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
            with contextlib.suppress(PermissionError):
                os.chmod(self.entry.path, status.st_mode | stat.S_IRWXU)

    def clear(self) -> None:
        """Takes away what the script has put there, unless an original will replace it in one step."""
        entry, status = self.entry, self.status()
        if status is None:
            return
        if stat.S_ISDIR(status.st_mode):
            if entry.was != FOLDER:
                remove_if_empty(entry.path)
            return
        if not entry.is_the_scripts(status) or self.was_written_after_the_kill(status):
            others.take_in(self.store, entry, status)
            self.store.save(entry)
        if entry.was != FILE and not (entry.may_stay and entry.was != FOLDER):
            os.unlink(entry.path)
            self.restored.removed.append(entry.path)

    def was_written_after_the_kill(self, status: os.stat_result) -> bool:
        entry = self.entry
        if not (self.was_killed and entry.is_open) or entry.is_linked_original(status):
            return False
        beats = [presence.read(self.store.owner_file(owner)).get("beat", 0.0) for owner in entry.owners]
        changed = status.st_mtime if sys.platform == "win32" else status.st_ctime
        return changed > max(beats, default=0.0) + SLACK_SECONDS

    def put_back(self) -> None:
        entry, status = self.entry, self.status()
        if entry.was == FOLDER and entry.is_removed and status is None:
            os.makedirs(entry.path, exist_ok=True)
        if entry.was != FILE:
            return
        kept, folder = self.store.kept(entry), os.path.dirname(entry.path)
        is_in_the_way = status is not None and stat.S_ISDIR(status.st_mode)
        if is_in_the_way or os.path.realpath(folder) != folder or os.path.isfile(folder):
            entry.set_aside.append(self.store.set_aside(entry))
            return
        if status and entry.is_original(status):
            is_unchanged = (status.st_size, status.st_mtime_ns) == (entry.content, entry.modified_ns)
            if is_unchanged or not entry.is_copy:
                return
        os.makedirs(folder, exist_ok=True)
        if entry.is_copy and status and entry.is_original(status) and stat.S_ISREG(entry.mode):
            shutil.copyfile(kept, entry.path)
        elif entry.is_copy:
            if status:
                os.unlink(entry.path)
            shutil.move(kept, entry.path)
        else:
            os.replace(kept, entry.path)
        self.restored.put_back.append(entry.path)

    def finish(self) -> None:
        entry, status = self.entry, self.status()
        # Only a file's owner may set these, and if that is not us, the script could not have either.
        with contextlib.suppress(OSError):
            is_link = stat.S_ISLNK(entry.mode)
            if status and stat.S_IFMT(status.st_mode) == stat.S_IFMT(entry.mode) and not is_link:
                restore_metadata(entry, status)
        self.store.forget(entry)


def restore_metadata(entry: Entry, status: os.stat_result) -> None:
    if status.st_mode != entry.mode:
        os.chmod(entry.path, stat.S_IMODE(entry.mode))
    # Scripts often resume from the newest file or folder.
    if status.st_mtime_ns != entry.modified_ns:
        content = checksum_of_names(entry.path) if entry.was == FOLDER else status.st_size
        if content == entry.content:
            os.utime(entry.path, ns=(status.st_atime_ns, entry.modified_ns))
    if sys.platform != "win32" and [status.st_uid, status.st_gid] != entry.user_and_group:
        user, group = entry.user_and_group
        os.chown(entry.path, user, group)


def remove_if_empty(folder: str) -> None:
    """What is still in it is another process's, or may stay. Only sockets are made unseen."""
    if os.path.basename(folder).startswith(SCRATCH_PREFIX):
        shutil.rmtree(folder)
        return
    with os.scandir(folder) as found:
        rest = list(found)
    if all(stat.S_ISSOCK(each.stat(follow_symlinks=False).st_mode) for each in rest):
        for each in rest:
            os.unlink(each)
        os.rmdir(folder)
