"""What a trial feeds the loop from: a copy of its loader with some settings, or batches that are loaded."""

from __future__ import annotations

import copy
import itertools
import statistics
from collections.abc import Iterator
from typing import Any

from ..protocol import Json
from . import facts, torch_adapter
from .timing import now

# A worker that is silent for this much longer than a batch takes has hung, as some do after a fork.
SILENT_SECONDS = 20.0
MOST_KEPT, LEAST_KEPT, MOST_KEPT_BYTES, KEEPING_SECONDS = 32, 3, 1 << 28, 0.4
# What has to be copied whole takes memory as well as time, so this bounds both.
COPYING_SECONDS = 0.2


class Indices:
    """Stands for a copy's sampler. All copies go on from where the script was, so none meets a warm cache."""

    def __init__(self, shared: Iterator[Any]) -> None:
        self.shared = shared
        self.epoch_batches: int | None = None

    def __iter__(self) -> Iterator[Any]:
        yield from itertools.islice(self.shared, self.epoch_batches)


def endless(rest: Iterator[Any], sampler: Any) -> Iterator[Any]:
    yield from rest
    while True:
        count = 0
        for indices in sampler:
            count += 1
            yield indices
        if count == 0:
            return


class Feed:
    """Between its turns it keeps its workers, with nothing to do."""

    def __init__(self, loader: Any, settings: Json, shared: Iterator[Any], load_seconds: float) -> None:
        self.settings, self.workers = settings, settings["num_workers"]
        self.indices = Indices(shared)
        self.loader = torch_adapter.copy_for_a_trial(loader, settings, self.indices)
        self.loader.timeout = SILENT_SECONDS + 5 * load_seconds if self.workers else 0
        self.iterator: Any = None
        self.is_by_epochs = self.has_begun = False
        self.held_back = 0
        self.shards: int | None = None
        self.error: str | None = None
        # The time until the first batch, from new workers and from ones that were there.
        self.cold_starts: list[float] = []
        self.warm_starts: list[float] = []
        self.closing_seconds = 0.0

    def new_epoch(self) -> Any:
        self.has_begun = True
        return torch_adapter.torch.utils.data.DataLoader.__iter__(self.loader)

    def batches(self) -> Iterator[Any]:
        """From where the last turn left off. Only a stream with workers ever ends."""
        began, starts = now(), self.cold_starts if self.iterator is None else self.warm_starts
        if self.iterator is None:
            self.iterator = self.new_epoch()
        else:
            torch_adapter.resume_workers(self.iterator, self.held_back)
        count = 0
        while True:
            try:
                batch = next(self.iterator)
            except StopIteration:
                self.close()
                if self.workers or count == 0:
                    return
                self.iterator, count = self.new_epoch(), 0
                continue
            if count == 0:
                starts.append(now() - began)
            count += 1
            yield batch

    def rest(self) -> None:
        held_back = 0 if self.iterator is None else torch_adapter.pause_workers(self.iterator)
        self.held_back = held_back or 0
        if held_back is None:
            self.close()

    def giving_workers(self) -> int:
        """A stream may have fewer shards than workers, which shows once they have all begun."""
        if self.shards is None and self.workers and facts.is_iterable(self.loader):
            giving = torch_adapter.giving_workers(self.iterator)
            self.shards = giving if 0 < giving < self.workers else None
        return self.shards or self.workers

    def close(self) -> None:
        began, had_iterator = now(), self.iterator is not None
        torch_adapter.stop_workers(self.iterator, self.loader)
        self.has_begun = False
        if had_iterator:
            self.iterator, self.closing_seconds = None, now() - began

    def epoch_pause(self) -> float | None:
        """What the loop waits for between two epochs, where its turns have left that out."""
        if self.workers == 0 or self.is_by_epochs or not self.cold_starts:
            return None
        if self.settings["persistent_workers"] and self.warm_starts:
            return statistics.median(self.warm_starts)
        return min(self.cold_starts) + self.closing_seconds

    def describe(self) -> Json:
        return self.settings | {"epoch_pause": self.epoch_pause(), "shards": self.shards, "error": self.error}


class Loaded:
    """Some of the script's own batches. A loop may change what it is given, so it is given copies."""

    def __init__(self, *, is_pinned: bool) -> None:
        self.is_pinned, self.began = is_pinned, now()
        self.kept: list[Any] = []
        self.bytes = 0
        # The tensors that the loop was given, each with its count of changes at the time.
        self.given: list[tuple[Any, int]] = []
        self.changes_tensors = self.cannot_copy = False

    def has_enough(self) -> bool:
        is_much = self.bytes > MOST_KEPT_BYTES or now() - self.began > KEEPING_SECONDS
        return self.cannot_copy or len(self.kept) >= (LEAST_KEPT if is_much else MOST_KEPT)

    def keep(self, batch: Any) -> None:
        try:
            self.kept.append(self.whole_copy(batch))
            self.given += [(each, torch_adapter.changes_of(each)) for each in facts.tensors_in(batch)]
            self.bytes += facts.sizes_of(batch)["batch_bytes"]
        except Exception:
            self.cannot_copy = True

    def whole_copy(self, batch: Any) -> Any:
        # A tensor may be a view of the whole data set, all of which `deepcopy` would copy.
        copied = copy.deepcopy(batch, {id(each): each.detach().clone() for each in facts.tensors_in(batch)})
        return torch_adapter.pinned(copied) if self.is_pinned else copied

    def copies(self, least: int, most: int) -> list[Any]:
        self.changes_tensors |= any(torch_adapter.changes_of(each) != count for each, count in self.given)
        self.given.clear()
        began = now()
        copies: list[Any] = []
        for batch in itertools.islice(itertools.cycle(self.kept), max(least, most)):
            if self.changes_tensors:
                copies.append(self.whole_copy(batch))
            else:
                views = {id(each): each.detach() for each in facts.tensors_in(batch)}
                copies.append(copy.deepcopy(batch, views))
            if len(copies) >= least and now() - began > COPYING_SECONDS:
                break
        return copies
