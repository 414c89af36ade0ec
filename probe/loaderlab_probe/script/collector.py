"""Writes down each pass over a loader, each batch and each optimizer step. It decides nothing."""

from __future__ import annotations

import statistics
import threading
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from ..protocol import Json
from ..records import Writer
from . import facts, origins, torch_adapter
from .phases import MOST_BATCHES, Tally
from .timing import clocks, name_of, now, state

# What a batch and a step usually take is told from the latest so many.
RECENT = 64
TRIAL_KEY = "a trial's copy"
# These are places in what `clocks` gives.
WALL_CLOCK, THREAD_CLOCK = 0, 1


@dataclass
class Watched:
    """One of the script's loaders, which may be made anew for each epoch."""

    index: int
    tally: Tally
    worker_pids: list[int] = field(default_factory=list)
    batch_bytes: int = 0
    thread: int = 0
    last_given_at: float | None = None
    loads: deque[Json] = field(default_factory=lambda: deque(maxlen=RECENT))
    loops_seconds: deque[float] = field(default_factory=lambda: deque(maxlen=RECENT))

    def load_seconds(self) -> float:
        return self.spent_on_loads(WALL_CLOCK) / max(len(self.loads), 1)

    def computing_share(self) -> float:
        return self.spent_on_loads(THREAD_CLOCK) / max(self.spent_on_loads(WALL_CLOCK), 1e-9)

    def spent_on_loads(self, clock: int) -> float:
        return sum(load["to"][clock] - load["from"][clock] for load in self.loads)

    def loop_seconds(self) -> float:
        """The host's time between two batches. A GPU may take longer."""
        return statistics.median(self.loops_seconds or [0.0])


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
        self.origins: dict[str, Json | None] = {}

    def event(self, name: str, began: float, ended: float, args: Json) -> None:
        if state.is_in_trial or (self.is_timing and self.events < 4 * MOST_BATCHES):
            self.events += 1
            self.writer.event(name, began, ended, args)

    def note_origin(self, loader: Any, key: str) -> None:
        if key not in self.origins:
            self.origins[key] = origins.of(loader)

    def begin_pass(self, loader: Any, key: str, worker_pids: list[int], began: float) -> Pass:
        ended = now()
        if key not in self.watched:
            about = facts.describe(loader)
            about.update(batches=facts.length(loader, loader), samples=facts.length(loader, loader.dataset))
            about.update(origin=self.origins.get(key), is_trial=key == TRIAL_KEY)
            tally = Tally(about["batches"], about["num_workers"] * about["prefetch_factor"])
            self.watched[key] = Watched(len(self.watched), tally)
            self.writer.loader(self.watched[key].index, key=key, **about)
        watched = self.watched[key]
        watched.worker_pids, watched.last_given_at = worker_pids, None
        watched.tally.begin_pass()
        self.writer.loader(watched.index, worker_pids=worker_pids)
        args = {"kind": "iter", "loader": watched.index, "pass": self.passes}
        self.event("iter(DataLoader)", began, ended, args)
        self.passes += 1
        return Pass(watched, self.passes - 1, torch_adapter.copy_without_workers(loader))

    def batch_given(
        self, iterator: Any, current: Pass, asked: list[Any], batch: Any, load: Json | None
    ) -> None:
        """There is no `load` where the loader had no more."""
        given, watched = clocks(), current.watched
        args = {"kind": "next", "loader": watched.index, "pass": current.number, "from": asked, "to": given}
        args |= {"load": load, "thread": threading.get_ident() % 2**31}
        self.event(f"enumerate(DataLoader)#{name_of(iterator)}.__next__", asked[0], given[0], args)
        if load is not None and self.is_timing:
            if not watched.loads:
                sizes = facts.sizes_of(batch)
                watched.batch_bytes = sizes["batch_bytes"]
                self.writer.loader(watched.index, **sizes)
            if watched.last_given_at is not None:
                watched.loops_seconds.append(asked[0] - watched.last_given_at)
            watched.loads.append(load)
            watched.last_given_at, watched.thread = given[0], threading.get_ident()

    def stepped(self, name: str) -> None:
        if self.is_timing:
            moment = clocks()
            args = {"kind": "optimizer", "to": moment, "thread": threading.get_ident() % 2**31}
            self.event(f"Optimizer.step#{name}", moment[0], moment[0], args)
