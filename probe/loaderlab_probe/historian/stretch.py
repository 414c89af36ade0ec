"""Some seconds or some hours of one loop, as sums. Its size does not depend on its length."""

from __future__ import annotations

import random
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

# For each place. A deep model has thousands of stacks, and most have only a sample or two.
MOST_STACKS = {"step": 100}
MOST_OTHER_STACKS = 40
chance = random.Random(0)


class Frame(NamedTuple):
    path: str
    module: str
    function: str
    line: int
    span: tuple[int, ...] | None
    is_generator: bool
    hands_over: bool


class Stack(NamedTuple):
    frames: tuple[Frame, ...]
    is_waiting: bool
    has_collected: bool


@dataclass
class Sum:
    count: int
    seconds: float
    on_core: float | None
    process: float
    # The part in which the GPU had nothing to do.
    dry: float

    def add(self, other: Sum) -> None:
        # A thread's first sample has no reading of its clock to go by, so it is taken to be like the others.
        known = [each for each in (self, other) if each.on_core is not None]
        share = sum(each.on_core or 0.0 for each in known) / max(sum(each.seconds for each in known), 1e-9)
        self.count += other.count
        self.seconds += other.seconds
        self.on_core = share * self.seconds if known else None
        self.process += other.process
        self.dry += other.dry

    def stretched_to(self, seconds: float) -> Sum:
        factor = seconds / max(self.seconds, 1e-9)
        on_core = None if self.on_core is None else factor * self.on_core
        return Sum(self.count, seconds, on_core, factor * self.process, factor * self.dry)


class Stretch:
    def __init__(self) -> None:
        self.counts: defaultdict[str, float] = defaultdict(float)
        # The least of each is kept, since a batch or a checkpoint comes and goes.
        self.levels: dict[str, float] = {}
        self.places: defaultdict[str, dict[Stack, Sum]] = defaultdict(dict)

    def count(self, counts: dict[str, float]) -> None:
        for name, more in counts.items():
            self.counts[name] += more

    def note_level(self, name: str, level: float | None) -> None:
        if level is not None:
            self.levels[name] = min(level, self.levels.get(name, level))

    def add(self, place: str, stack: Stack, more: Sum) -> None:
        sums = self.places[place]
        if stack in sums:
            sums[stack].add(more)
        else:
            sums[stack] = more

    def take_in(self, later: Stretch) -> None:
        self.count(later.counts)
        for name, level in later.levels.items():
            self.note_level(name, level)
        for place, sums in later.places.items():
            for stack, more in sums.items():
                self.add(place, stack, more)
        self.thin_out()

    def thin_out(self) -> None:
        """Of two small stacks, one stands for both. It is drawn by its time, so no share is biased."""
        for place, sums in self.places.items():
            while (excess := len(sums) - MOST_STACKS.get(place, MOST_OTHER_STACKS)) > 0:
                smallest = sorted(sums, key=lambda stack: sums[stack].seconds)[: 2 * excess]
                for pair in zip(smallest[::2], smallest[1::2]):
                    weights = [sums[stack].seconds + 1e-9 for stack in pair]
                    kept, lost = pair if chance.random() * sum(weights) < weights[0] else pair[::-1]
                    whole = sums[kept].seconds + sums.pop(lost).seconds
                    sums[kept] = sums[kept].stretched_to(whole)
