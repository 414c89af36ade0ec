"""How many workers a trial begins with, and what could keep a script from having them."""

from __future__ import annotations

import math
import multiprocessing
import sys
import threading
from types import FrameType
from typing import Any

from .. import source
from ..protocol import Json
from . import facts, process_facts
from .collector import Watched

MOST_GUESSED = 16
# To a batch that loads for longer, being in a worker adds little.
LIGHT_SECONDS = 0.003
# A forked worker comes to own about this much of its parent's memory. A spawned one has its own of it all.
SHARE_OF_A_FORK = 0.1


def start_method(loader: Any) -> str:
    context = loader.multiprocessing_context
    if context is not None:
        return str(context.get_start_method())
    return multiprocessing.get_start_method(allow_none=True) or multiprocessing.get_all_start_methods()[0]


def lacks_main_guard(loader: Any) -> bool:
    """Whether each new worker would run the script's training anew, as it imports the script."""
    main = sys.modules["__main__"]
    is_imported_again = not getattr(main.__spec__, "name", "").endswith("__main__")
    if start_method(loader) == "fork" or loader.num_workers > 0 or not is_imported_again:
        return False
    frame: FrameType | None = sys._current_frames().get(threading.main_thread().ident or 0)
    while frame and not (frame.f_globals is vars(main) and frame.f_code.co_name == "<module>"):
        frame = frame.f_back
    return frame is not None and source.runs_on_import(frame.f_code.co_filename, frame.f_lineno)


def guess(loader: Any, watched: Watched, step_seconds: float, most: int | None) -> int | None:
    """Enough to keep up, as far as there are cores for them. It is None if there is nothing to learn."""
    load_seconds = watched.load_seconds()
    if loader.num_workers > 0 and load_seconds < LIGHT_SECONDS:
        return None if facts.is_iterable(loader) or loader.worker_init_fn else 0
    to_keep_up = load_seconds / max(step_seconds, 1e-6)
    to_fill_the_cores = process_facts.usable_cores() / max(watched.computing_share(), 0.01)
    count = min(math.ceil(to_keep_up), round(to_fill_the_cores), MOST_GUESSED)
    count = count if most is None else min(count, most)
    shared_bytes = process_facts.shared_memory_bytes()
    queue_bytes = watched.batch_bytes * facts.settings_of(loader)["prefetch_factor"]
    # Only the front can tell how many workers a stream has shards for, or how many fit where room is short.
    if facts.is_iterable(loader) or (shared_bytes and 2 * count * queue_bytes > shared_bytes):
        count = min(count, 1)
    return count if count > loader.num_workers else None


def obstacle(loader: Any, settings: Json, watched: Watched) -> str | None:
    """Why these settings are not to be tried. The real job may be running on the same machine."""
    count = settings["num_workers"]
    if count == 0:
        return None
    if lacks_main_guard(loader):
        return "no_main_guard"
    if not settings["in_order"] and not hasattr(loader, "in_order"):
        return "no_in_order"
    share = SHARE_OF_A_FORK if start_method(loader) == "fork" else 1.0
    each = share * (process_facts.resident_bytes() or 0) + settings["prefetch_factor"] * watched.batch_bytes
    free_bytes = process_facts.free_bytes()
    return "no_memory" if free_bytes is not None and 2 * count * each > free_bytes else None
