"""The phases of a recording, and when timing has seen enough. There is no torch here, and no clock."""

from __future__ import annotations

import enum
from dataclasses import dataclass

LEAST_STEPS, LEAST_SECONDS, MOST_SECONDS = 40, 3.0, 60.0
MOST_BATCHES = 20_000
# The first steps compile, and fill the allocator.
STARTING_STEPS = 3
# A loop with no optimizer may be one that comes before the training, so it is watched for longer.
SECONDS_WITHOUT_OPTIMIZER = 8.0


class Phase(enum.IntEnum):
    """In their order. One that does not apply to the job is over at once."""

    STARTING = 0
    TIMING = 1
    ALONE = 2
    PROFILING = 3
    TRIALS = 4
    DONE = 5


@dataclass
class Tally:
    """How far one loader has come."""

    length: int | None
    # How many batches its workers load ahead. It is 0 with no workers.
    queue: int
    given: int = 0
    given_in_pass: int = 0
    # How many of its batches an optimizer's step has followed.
    trained: int = 0
    first_given_at: float = 0.0


class Progress:
    """Counts batches and optimizer steps. A job may have either without the other."""

    def __init__(self, steps: int | None = None, seconds: float | None = None) -> None:
        self.steps, self.seconds = steps, seconds
        self.batches = self.updates = 0
        self.latest: Tally | None = None
        self.training: Tally | None = None
        self.counted_from: float | None = None
        self.last_batch_at = self.last_step_at = 0.0
        # One long step, such as one that compiles again, does not use up the time.
        self.longest_step = 0.0
        self.batches_since_update = self.updates_since_batch = 0
        self.most_between_updates = 1

    def note_step(self, moment: float) -> None:
        if self.counted_from is not None:
            self.longest_step = max(self.longest_step, moment - self.last_step_at)
        self.last_step_at = moment

    def note_batch(self, tally: Tally, moment: float) -> None:
        self.note_step(moment)
        if tally.given == 0:
            tally.first_given_at = moment
        tally.given += 1
        tally.given_in_pass += 1
        self.batches += 1
        self.latest, self.last_batch_at, self.updates_since_batch = tally, moment, 0
        self.choose_training(tally)
        if tally is self.training:
            self.batches_since_update += 1
        if self.counted_from is None and self.batches > STARTING_STEPS:
            self.counted_from = moment

    def note_update(self, moment: float) -> None:
        self.note_step(moment)
        self.updates += 1
        if self.latest and self.updates_since_batch == 0:
            self.latest.trained += 1
            self.choose_training(self.latest)
        if self.updates > 1:
            self.most_between_updates = max(self.most_between_updates, self.batches_since_update)
        self.batches_since_update = 0
        self.updates_since_batch += 1
        if self.updates <= STARTING_STEPS and (
            self.counted_from is not None or self.updates == STARTING_STEPS
        ):
            self.counted_from, self.longest_step = moment, 0.0

    def choose_training(self, tally: Tally) -> None:
        best = self.training
        if best is None or (tally.trained, tally.given) > (best.trained, best.given):
            self.training = tally

    def has_started(self) -> bool:
        return self.updates >= STARTING_STEPS or self.batches >= LEAST_STEPS

    def may_be_preparing(self, reading: Tally | None) -> bool:
        """Whether a long silence is no hang yet. `reading` is the loader that the loop has last turned to."""
        if reading is not None and reading.given <= STARTING_STEPS:
            return True
        if self.updates >= STARTING_STEPS:
            return False
        return reading is None or reading.given < LEAST_STEPS or reading.given == reading.length

    def is_optimizer_heard(self) -> bool:
        """Its hook falls silent once a whole step is captured in a CUDA graph."""
        return self.updates > 0 and self.batches_since_update <= 2 * self.most_between_updates + 16

    def has_enough(self, moment: float) -> bool:
        if self.counted_from is None:
            return False
        seconds, tally = moment - self.counted_from - self.longest_step, self.training
        if tally is None:
            return seconds > MOST_SECONDS or (seconds > LEAST_SECONDS and self.updates > LEAST_STEPS)
        has_left_the_loader = (
            self.updates_since_batch > LEAST_STEPS and moment - self.last_batch_at > MOST_SECONDS
        )
        if tally.given >= MOST_BATCHES or self.batches >= 3 * MOST_BATCHES or has_left_the_loader:
            return True
        if self.updates == 0 and seconds < MOST_SECONDS and self.may_train_later(seconds, moment):
            return False
        if self.steps or self.seconds:
            return tally.given >= (self.steps or 0) and seconds >= (self.seconds or 0)
        if seconds > MOST_SECONDS:
            return True
        if tally.given < max(LEAST_STEPS, 8 * tally.queue) or seconds < LEAST_SECONDS:
            return False
        # Where an epoch's start and tail matter, whole epochs are timed.
        if tally.queue > 0 and tally.length is not None and tally.length < 4 * tally.given:
            return tally.given >= 2 * tally.length and tally.given_in_pass == tally.length
        return True

    def may_train_later(self, seconds: float, moment: float) -> bool:
        """A validation or a pass for statistics often comes first. It is waited out if it will end soon."""
        tally = self.latest
        if seconds < SECONDS_WITHOUT_OPTIMIZER or tally is None or tally.given <= STARTING_STEPS:
            return True
        if tally.length is None or tally.given > tally.length:
            return False
        each = (moment - tally.first_given_at) / (tally.given - 1)
        return seconds + each * (tally.length - tally.given) < MOST_SECONDS
