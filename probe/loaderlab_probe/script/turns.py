"""One turn of a trial: the loop is fed for a moment, and its pace is taken on the GPU's own clock.

Each is a generator of the batches to give the loop, which returns what was measured.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, NamedTuple, Optional

from ..protocol import Json
from .device import Device
from .timing import now

TURN_SECONDS, LEAST_STEPS = 0.4, 3

Turn = Generator[Any, None, Optional[Json]]


class Reading(NamedTuple):
    steps: int
    at: float
    waited: float
    event: Any


class Stopwatch:
    """`is_disturbed` says whether the loop has done anything but train since the turn began."""

    def __init__(self, device: Device | None, is_disturbed: Callable[[], bool]) -> None:
        self.device, self.is_disturbed = device, is_disturbed
        self.steps, self.waited = 0, 0.0
        self.first: Reading | None = None
        self.last: Reading | None = None
        # What the turn before has left queued would hide this one's loading.
        if device:
            device.synchronize()

    def read(self) -> None:
        self.last = Reading(self.steps, now(), self.waited, self.device.event() if self.device else None)
        self.first = self.first or self.last

    def has_enough(self) -> bool:
        if self.first is None or self.last is None:
            return False
        return (
            self.last.steps - self.first.steps >= LEAST_STEPS and self.last.at - self.first.at > TURN_SECONDS
        )

    def counted(self, batches: Iterable[Any]) -> Iterator[Any]:
        asked = now()
        for batch in batches:
            self.steps, self.waited = self.steps + 1, self.waited + now() - asked
            yield batch
            asked = now()

    def result(self) -> Json | None:
        first, last = self.first, self.last
        if first is None or last is None or last.steps == first.steps:
            return None
        seconds = last.at - first.at
        if self.device:
            self.device.synchronize()
            seconds = self.device.seconds_between(first.event, last.event)
        return {"steps": last.steps - first.steps, "seconds": seconds, "waited": last.waited - first.waited}

    def within_an_epoch(self, batches: Iterator[Any], skipped: int, find_period: Callable[[], int]) -> Turn:
        """Workers deliver in rounds, so only whole periods count, after some steps to get going."""
        period = 0
        for batch in self.counted(batches):
            yield batch
            if self.is_disturbed():
                break
            if self.steps == skipped:
                period = find_period()
            if period and (self.steps - skipped) % period == 0:
                self.read()
                if self.has_enough():
                    break
        return self.result()

    def by_epochs(self, new_epoch: Callable[[], Iterable[Any]]) -> Turn:
        """For epochs so short that their beginnings and ends decide."""
        self.read()
        while not self.has_enough():
            steps = self.steps
            for batch in self.counted(new_epoch()):
                yield batch
                if self.is_disturbed():
                    return self.result()
            if self.steps == steps:
                break
            self.read()
        return self.result()
