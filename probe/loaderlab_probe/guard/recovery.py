"""Finishing the work of a guard that was killed along with its script."""

from __future__ import annotations

import contextlib
import shutil
import time
from pathlib import Path

from . import presence
from .restore import Restored, restore
from .store import NAME, Store, is_our_own, state_folder

# A store on another machine's own disk cannot be reached from here, and is not remembered for ever.
REMEMBERED_SECONDS = 30 * 24 * 3600


def register() -> Path:
    """Has a presence for each recording, which names its stores and its temporary folder."""
    return state_folder() / "recordings"


def put_right() -> Restored:
    killed = [file for file in register().glob("*") if not presence.is_alive(file, time.time())]
    places = {Path(place) for file in killed for place in presence.read(file).get("stores", [])}
    # A container's home folder dies with it, while the store on its volume is still there.
    with contextlib.suppress(OSError):
        places.update(folder / NAME for folder in (Path.cwd(), *Path.cwd().parents))
    stores = [Store(place) for place in places if is_our_own(place)]
    restored = Restored()
    restore(stores, restored)
    for store in stores:
        with store.locked():
            store.remove_if_unused()
    for file in killed:
        facts, is_local = presence.read(file), presence.is_of_this_machine(file)
        if is_local and "folder" in facts:
            shutil.rmtree(facts["folder"], ignore_errors=True)
        is_reached = is_local or all(
            Path(place) in {it.place for it in stores} for place in facts.get("stores", [])
        )
        is_old = time.time() - facts.get("beat", 0.0) > REMEMBERED_SECONDS
        if (is_reached and not restored.failed) or is_old:
            file.unlink(missing_ok=True)
    return restored
