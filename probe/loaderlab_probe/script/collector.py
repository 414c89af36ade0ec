"""Writes down each pass over a loader, each batch and each optimizer step. It decides nothing."""

from __future__ import annotations

import math
import threading
import weakref
from dataclasses import dataclass, field
from typing import Any

from ..protocol import Json
from ..records import Writer
from . import facts, process_facts, torch_adapter
from .phases import MOST_BATCHES, Tally
from .timing import clocks, name_of, now, state

# In a process this small, a data set that outlives the script's use of it does no harm.
SMALL_BYTES = 1 << 31


@dataclass
class Watched:
    """One of the script's loaders, which may be made anew for each epoch."""

    index: int
    tally: Tally
    least_load_seconds: float = math.inf
    worker_pids: list[int] = field(default_factory=list)
    # These are weak, since a loader that the script has dropped must free its workers and its data.
    references: list[weakref.ref[Any]] = field(default_factory=list)

    def loader(self) -> Any:
        """The loader or a copy of it, or None if the script has done with both."""
        alive = [reference() for reference in self.references]
        return next((loader for loader in alive if loader is not None), None)


@dataclass
class Pass:
    """Kept on the iterator, which holds the data set anyway. So the copy of the loader costs nothing."""

    watched: Watched
    number: int
    copy_of_loader: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


@dataclass
class Made:
    """Kept on an iterator that a subclass has made by itself, until its first batch is asked for."""

    copy_of_loader: Any
    key: str

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


def pass_of(iterator: Any) -> Pass | None:
    return vars(iterator).get("loaderlab_pass")


class Collector:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.watched: dict[str, Watched] = {}
        self.passes = self.events = 0
        self.is_timing = True
        # This is for a trial after a short script has ended.
        self.last_copy: Any = None

    def event(self, name: str, began: float, ended: float, args: Json) -> None:
        if state.is_in_trial or (self.is_timing and self.events < 4 * MOST_BATCHES):
            self.events += 1
            self.writer.event(name, began, ended, args)

    def pass_began(self, loader: Any, key: str, iterator: Any, began: float) -> Watched:
        ended = now()
        if state.is_in_trial:
            key += " (trial)"
        if key not in self.watched:
            about = facts.describe(loader)
            tally = Tally(about["batches"], about["num_workers"] * about["prefetch_factor"])
            self.watched[key] = Watched(len(self.watched), tally)
            self.writer.loader(self.watched[key].index, key=key, is_trial=state.is_in_trial, **about)
        watched, copy = self.watched[key], torch_adapter.copy_without_workers(loader)
        watched.references = [weakref.ref(loader), weakref.ref(copy)]
        watched.worker_pids, watched.tally.given_in_pass = torch_adapter.worker_pids(iterator), 0
        iterator.loaderlab_pass = Pass(watched, self.passes, copy)
        self.writer.loader(watched.index, worker_pids=watched.worker_pids)
        self.event(
            "iter(DataLoader)", began, ended, {"kind": "iter", "loader": watched.index, "pass": self.passes}
        )
        self.passes += 1
        return watched

    def keep_for_a_trial(self, current: Pass) -> None:
        is_small = (process_facts.resident_bytes() or 0) < SMALL_BYTES
        self.last_copy = current.copy_of_loader if is_small else None

    def batch_given(
        self, iterator: Any, current: Pass, asked: list[Any], batch: Any, load: Json | None
    ) -> None:
        """There is no `load` where the loader had no more."""
        given, watched = clocks(), current.watched
        args = {"kind": "next", "loader": watched.index, "pass": current.number, "from": asked, "to": given}
        args |= {"load": load, "thread": threading.get_ident() % 2**31}
        self.event(f"enumerate(DataLoader)#{name_of(iterator)}.__next__", asked[0], given[0], args)
        if load is not None and self.is_timing:
            if watched.least_load_seconds == math.inf:
                self.writer.loader(watched.index, **facts.sizes_of(batch))
            watched.least_load_seconds = min(watched.least_load_seconds, load["to"][0] - load["from"][0])

    def stepped(self, name: str) -> None:
        if self.is_timing:
            moment = clocks()
            args = {"kind": "optimizer", "to": moment, "thread": threading.get_ident() % 2**31}
            self.event(f"Optimizer.step#{name}", moment[0], moment[0], args)
