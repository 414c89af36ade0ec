"""Feeds the script's own loop from other sources, in turns with its loader's settings as they are.

The run is thrown away, so what the model is fed no longer matters. The first trial is of batches that are
already loaded, and of a guess at the workers. The front then says what else to try, and judges the outcome.
"""

from __future__ import annotations

import json
import math
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

from ..protocol import Folder, Json
from . import facts, torch_adapter, workers
from .collector import TRIAL_KEY, Collector, Pass
from .device import Device
from .feeds import Feed, Loaded, endless
from .phases import Progress
from .timing import clocks, name_of, now, state
from .turns import LEAST_STEPS, TURN_SECONDS, Stopwatch, Turn

# Rounds go on until the gains agree this well, or there have been too many.
AGREEING, LEAST_ROUNDS, MOST_ROUNDS = 0.012, 2, 9
ROUNDS_SECONDS = 5.0
# An epoch this short, or with so few batches for each worker, is timed whole.
SHORT_EPOCH_SECONDS, FEW_EACH = 1.0, 6
MOST_PERIOD, MOST_COPIES, MOST_ATTEMPTS = 64, 4000, 3
# A script whose turns would take longer than this has none.
LONGEST_TURN_SECONDS = 15.0
LOOK_SECONDS = 0.02


def can_swap(iterator: Any) -> bool:
    loader, watched = iterator.loaderlab_pass.copy_of_loader, iterator.loaderlab_pass.watched
    step_seconds = watched.loop_seconds() + watched.load_seconds() / max(loader.num_workers, 1)
    turn_seconds = step_seconds * max(3 * loader.num_workers, LEAST_STEPS + 1)
    is_plain = torch_adapter.loads_as_torch_does(iterator) and not facts.describe(loader)["is_hidden"]
    return is_plain and turn_seconds < LONGEST_TURN_SECONDS


def are_settled(rounds: list[dict[int | None, float]]) -> bool:
    """Each round has the seconds of a step for each feed. Feed 0 is the loader as it is."""
    for feed in {feed for each in rounds for feed in each} - {0}:
        gains = [math.log(each[0] / each[feed]) for each in rounds if feed in each and 0 in each]
        if len(gains) < LEAST_ROUNDS or statistics.stdev(gains) / math.sqrt(len(gains)) > AGREEING:
            return False
    return True


class Trials:
    def __init__(
        self, folder: Folder, collector: Collector, progress: Progress, device: Device | None, iterator: Any
    ) -> None:
        current: Pass = iterator.loaderlab_pass
        self.folder, self.options, self.writer = folder, folder.read_options(), collector.writer
        self.collector, self.progress, self.device = collector, progress, device
        self.watched, self.loader = current.watched, current.copy_of_loader
        self.loaded = Loaded(is_pinned=torch_adapter.pins(iterator))
        self.shared: Iterator[Any] = iter(())
        self.epoch_batches: int | None = None
        self.feeds: list[Feed] = []
        self.turns: list[Json] = []
        self.rounds = self.disturbances = self.plans = 0
        self.fastest_step = self.watched.loop_seconds()
        self.batches: Iterator[Any] | None = None
        self.is_done = False

    def take_over(self, iterator: Any) -> None:
        """From here on the script's own iterator gives nothing more."""
        sampler = torch_adapter.sampler_of(iterator)
        self.epoch_batches = self.watched.tally.longest_pass or facts.length(self.loader, sampler)
        self.shared = endless(torch_adapter.take_sampler(iterator), sampler)
        torch_adapter.stop_workers(iterator, None)
        self.batches, state.is_untimed = self.run(), True
        self.writer.about(is_trying=True)

    def next_batch(self) -> Any:
        """Raises `StopIteration` if the script's own settings have failed, and there is nothing to give."""
        state.is_in_trial = True
        try:
            return next(self.batches or iter(()))
        finally:
            state.is_in_trial = False

    def run(self) -> Iterator[Any]:
        # This turn warms the copies up, and shows how quick the loop is.
        if warm_up := (yield from self.turn_of_loaded()):
            self.fastest_step = warm_up["seconds"] / warm_up["steps"]
        as_it_is = self.feed_with(facts.settings_of(self.loader))
        guess = workers.guess(self.loader, self.watched, self.fastest_step, self.options.get("most_workers"))
        guessed = [] if guess is None else [self.feed_with(as_it_is.settings | {"num_workers": guess})]
        yield from self.compare([None, *guessed])
        while as_it_is.error is None and (plan := self.next_plan()):
            yield from self.compare([self.feed_with(settings) for settings in plan])
        self.is_done = True
        as_it_is.indices.epoch_batches = None
        # The profiler may come next, and needs steps to see.
        if as_it_is.error is None:
            yield from as_it_is.batches()

    def feed_with(self, settings: Json) -> Feed:
        settings = facts.effective(settings)
        for feed in self.feeds:
            if feed.settings == settings:
                return feed
        load_seconds = self.watched.load_seconds()
        feed = Feed(self.loader, settings, self.shared, load_seconds)
        feed.error = workers.obstacle(self.loader, settings, self.watched) if self.feeds else None
        if feed.workers and self.epoch_batches:
            epoch_seconds = self.epoch_batches * max(self.fastest_step, load_seconds / feed.workers)
            has_few = self.epoch_batches <= FEW_EACH * feed.workers
            feed.is_by_epochs = has_few or epoch_seconds < SHORT_EPOCH_SECONDS
        self.feeds.append(feed)
        return feed

    def next_plan(self) -> list[Json]:
        if not self.options.get("has_a_planner"):
            return []
        self.plans += 1
        self.writer.about(awaited_plan=self.plans)
        while not self.folder.plan(self.plans).exists():
            time.sleep(LOOK_SECONDS)
        return json.loads(self.folder.plan(self.plans).read_text(encoding="utf-8"))

    def compare(self, others: list[Feed | None]) -> Iterator[Any]:
        """None stands for the loaded batches. Every other round goes backwards, so that a drift evens out."""
        order, began = [self.feeds[0], *(feed for feed in others if feed is not self.feeds[0])], now()
        rounds: list[dict[int | None, float]] = []
        while len(rounds) < MOST_ROUNDS and self.feeds[0].error is None:
            rounds.append({})
            for feed in order:
                measured = yield from (self.turn_of(feed) if feed else self.turn_of_loaded())
                if measured and measured["seconds"] > 0:
                    number = self.feeds.index(feed) if feed else None
                    self.turns.append(measured | {"feed": number, "round": self.rounds})
                    rounds[-1][number] = measured["seconds"] / measured["steps"]
            order.reverse()
            self.rounds += 1
            self.write()
            is_late = now() - began > ROUNDS_SECONDS
            if len(rounds) >= LEAST_ROUNDS and (is_late or are_settled(rounds)):
                break
        for feed in self.feeds[1:]:
            feed.close()
        self.write()

    def write(self) -> None:
        feeds = [feed.describe() for feed in self.feeds]
        self.writer.about(trials={"feeds": feeds, "turns": self.turns, "epoch_batches": self.epoch_batches})
        if len(self.feeds) > 1:
            self.writer.about(trial_shutdown=self.feeds[1].closing_seconds)

    def stopwatch(self) -> Stopwatch:
        before = self.disturbances
        return Stopwatch(self.device, lambda: self.disturbances != before)

    def period_of(self, worker_count: int) -> int:
        """Where gradients are accumulated, the batches of one update differ too."""
        both = math.lcm(max(worker_count, 1), self.progress.most_between_updates)
        return both if both <= MOST_PERIOD else max(worker_count, 1)

    def turn_of_loaded(self) -> Turn:
        if self.loaded.cannot_copy:
            return None
        period = self.period_of(0)
        least = 2 * period + LEAST_STEPS
        most = min(least + int(TURN_SECONDS / max(self.fastest_step, 1e-6)), MOST_COPIES)
        for _ in range(MOST_ATTEMPTS):
            copies = iter(self.loaded.copies(least, most))
            if measured := (yield from self.stopwatch().within_an_epoch(copies, period, lambda: period)):
                return measured
        return None

    def turn_of(self, feed: Feed) -> Turn:
        """It is taken again if the script's validation comes in between."""
        for _ in range(MOST_ATTEMPTS):
            if feed.error is not None:
                return None
            try:
                measured = yield from (self.by_epochs(feed) if feed.is_by_epochs else self.in_part(feed))
            except Exception as error:
                feed.error = name_of(error)
                feed.close()
                return None
            finally:
                state.is_untimed = True
            if measured:
                return measured
            # The loop ends its epochs by itself, or the stream is shorter than it seemed.
            feed.is_by_epochs = feed.workers > 0 and not feed.is_by_epochs and feed.iterator is None
            feed.close()
        return None

    def by_epochs(self, feed: Feed) -> Turn:
        feed.indices.epoch_batches = self.epoch_batches
        if feed.settings["persistent_workers"] and not feed.has_begun:
            yield from self.costed(feed, feed.new_epoch)
        return (yield from self.stopwatch().by_epochs(lambda: self.costed(feed, feed.new_epoch)))

    def in_part(self, feed: Feed) -> Turn:
        feed.indices.epoch_batches = None
        # New workers get going one by one, and the first are ahead until their queue has turned over.
        rounds = feed.settings["prefetch_factor"] if feed.iterator is None else 1
        skipped = max(1, feed.workers * min(rounds, 2))
        batches = iter(self.costed(feed, feed.batches))
        measured = yield from self.stopwatch().within_an_epoch(
            batches, skipped, lambda: self.period_of(feed.giving_workers())
        )
        feed.rest()
        return measured

    def costed(self, feed: Feed, begin: Callable[[], Any]) -> Iterator[Any]:
        """The guess's first batches are recorded in full. They show what workers cost, or what they add."""
        is_opposite = (feed.workers == 0) != (self.feeds[0].workers == 0)
        if self.rounds > 0 or not is_opposite or TRIAL_KEY in self.collector.watched:
            yield from begin()
            return
        began, state.is_untimed = now(), False
        batches = iter(begin())
        current = self.collector.begin_pass(feed.loader, TRIAL_KEY, [], began)
        while True:
            state.load, asked = None, clocks()
            try:
                batch = next(batches)
            except StopIteration:
                break
            self.collector.batch_given(batches, current, asked, batch, state.load)
            yield batch
