"""One recording's part in the undo log: the stores that it has joined, and its entries in them."""

from __future__ import annotations

import contextlib
import os
import secrets
import stat
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from . import others, recovery
from .entry import Entry, status_of
from .presence import BEAT_SECONDS, Presence
from .refusal import Refusal
from .restore import Restored, restore
from .store import NAME, Store, is_our_own, place_for


class Log:
    def __init__(self, temporary_folder: Path) -> None:
        self.owner = secrets.token_hex(8)
        self.temporary_folder, self.began = temporary_folder, time.time()
        self.stores: dict[Path, Store] = {}
        self.store_of_folder: dict[str, Store] = {}
        self.noted_folders: set[str] = set()
        self.presences: list[Presence] = []
        self.registered: Presence | None = None
        with contextlib.suppress(OSError):  # Without it, a store is still found from the folders below it.
            recovery.register().mkdir(parents=True, exist_ok=True)
            self.registered = Presence(recovery.register() / self.owner)
            self.presences.append(self.registered)
            self.register()
        self.is_over = threading.Event()
        threading.Thread(target=self.beat, daemon=True).start()

    def register(self) -> None:
        if self.registered:
            stores = [str(place) for place in self.stores]
            self.registered.write(python=sys.executable, folder=str(self.temporary_folder), stores=stores)

    def beat(self) -> None:
        while not self.is_over.wait(BEAT_SECONDS):
            for presence in self.presences:
                presence.beat()

    def store_for(self, path: str) -> Store:
        folder = os.path.dirname(path)
        if folder not in self.store_of_folder:
            place = place_for(folder)
            if place not in self.stores:
                self.join(Store(place))
            self.store_of_folder[folder] = self.stores[place]
        return self.store_of_folder[folder]

    def join(self, store: Store) -> None:
        if os.path.lexists(store.place) and not is_our_own(store.place):
            raise PermissionError(f"{store.place} belongs to another user")
        self.stores[store.place] = store
        self.register()
        with store.locked():
            self.presences.append(Presence(store.owner_file(self.owner)))

    @contextlib.contextmanager
    def changing(self, path: str) -> Iterator[Entry]:
        """Gives the entry of a path that is about to change, with its original kept, and then saves it."""
        if NAME in path.split(os.sep):
            raise Refusal("own_store", path)
        self.note_folders_above(path)
        store = self.store_for(path)
        with store.locked():
            entry = self.up_to_date(store, path)
            yield entry
            store.save(entry)

    @contextlib.contextmanager
    def updating(self, path: str) -> Iterator[Entry]:
        """Gives an entry as it is, for noting what has become of a change."""
        store = self.store_for(path)
        with store.locked():
            entry = store.load(path) or Entry(path, [self.owner])
            yield entry
            store.save(entry)

    def has(self, path: str) -> bool:
        return any(store.load(path) for store in self.stores.values())

    def up_to_date(self, store: Store, path: str) -> Entry:
        entry, status = store.load(path), status_of(path)
        if entry is None:
            entry = Entry(path)
            # Sockets are made without the guard's knowing, so a new one is taken to be the script's.
            if status and stat.S_ISSOCK(status.st_mode) and status.st_mtime > self.began - 1:
                entry.is_open = True
            elif status:
                store.keep_original(entry, status)
        elif status and not entry.is_the_scripts(status):
            others.take_in(store, entry, status)
            store.save(entry)
        if self.owner not in entry.owners:
            entry.owners.append(self.owner)
        return entry

    def note_folders_above(self, path: str) -> None:
        """The nearest is noted for its time. Those of other recordings must last while this one runs."""
        nearest = os.path.dirname(path)
        if nearest in self.noted_folders or not os.path.isdir(nearest):
            return
        self.noted_folders.add(nearest)
        home = self.store_for(path)
        for folder in map(str, (Path(nearest), *Path(nearest).parents)):
            # A folder that holds the store, or is above it, is not the script's to remove.
            if Path(folder) in home.place.parents and folder != nearest:
                break
            store = self.store_for(folder)
            with store.locked():
                if folder == nearest or store.load(folder):
                    store.save(self.up_to_date(store, folder))

    def put_back(self) -> Restored:
        stores, restored = list(self.stores.values()), Restored()
        restore(stores, restored, self.owner)
        self.is_over.set()
        # What could not be put back is left for the next start, which finds it by these.
        if not restored.failed:
            for presence in self.presences:
                presence.leave()
        for store in stores:
            with store.locked():
                store.remove_if_unused()
        return restored
