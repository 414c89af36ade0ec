"""The phases of a recording, and when timing has seen enough. There is no torch here, and no clock."""

from __future__ import annotations

import enum
from dataclasses import dataclass

LEAST_STEPS, LEAST_SECONDS, MOST_SECONDS = 40, 3.0, 60.0
MOST_BATCHES = 20_000
# An epoch this short is timed whole, with the validation and the checkpoint that follow it.
SHORT_EPOCH_SECONDS = 10.0
# An epoch with fewer batches than so many prefetch queues is timed twice.
FEW_QUEUES = 32
# A batch that is split over several steps counts for each, but there must be this many.
LEAST_BATCHES = 8
# A closer look needs this much waiting for each loader that matters, and takes no longer than the second.
LOOK_SECONDS, MOST_LOOK_SECONDS = 1.0, 12.0
MATTERS = 0.05
# The first steps compile, and fill the allocator.
STARTING_STEPS = 3
# A loop with no optimizer may be one that comes before the training, so it is watched for longer.
SECONDS_WITHOUT_OPTIMIZER = 8.0


class Phase(enum.IntEnum):
    """In their order. One that does not apply to the job is over at once."""

    STARTING = 0
    TIMING = 1
    CLOSER_LOOK = 2
    TRIALS = 3
    PROFILING = 4
    DONE = 5


@dataclass(eq=False)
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
    waited: float = 0.0
    # The batches of an epoch, once one has ended.
    longest_pass: int = 0

    def begin_pass(self) -> None:
        # A script may look at a batch or two before it trains.
        if self.trained > 0:
            self.longest_pass = max(self.longest_pass, self.given_in_pass)
        self.given_in_pass = 0

    def is_within_an_epoch(self) -> bool:
        return 2 <= self.given_in_pass != (self.longest_pass or self.length)

    def has_begun_an_epoch(self) -> bool:
        """Whether the latest batch is the first of a later epoch. One pass may go on over several."""
        place = (self.given_in_pass - 1) % self.length if self.length else self.given_in_pass - 1
        return place == 0 and self.given > 1


class CloserLook:
    """Stacks are sampled more closely for a moment, and until each loader with slow workers has been read."""

    def __init__(self, tallies: list[Tally], timed_seconds: float, moment: float) -> None:
        slow = [each for each in tallies if each.queue > 0 and each.waited > MATTERS * timed_seconds]
        self.given_before = {tally: tally.given for tally in slow}
        self.began = moment
        self.read_since: dict[Tally, float] = {}

    def is_done(self, moment: float) -> bool:
        for tally, given in self.given_before.items():
            if tally.given > given:
                self.read_since.setdefault(tally, moment)
        since = max((self.read_since.get(tally, moment) for tally in self.given_before), default=self.began)
        return moment - since > LOOK_SECONDS or moment - self.began > MOST_LOOK_SECONDS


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
        if tally is None or self.only_validates(tally):
            if self.steps or self.seconds:
                is_enough = self.updates >= (self.steps or 0) and seconds >= (self.seconds or 0)
                return is_enough or self.updates >= MOST_BATCHES
            is_enough = seconds > LEAST_SECONDS and self.updates > LEAST_STEPS
            return is_enough or seconds > MOST_SECONDS or self.updates >= MOST_BATCHES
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
        steps = max(tally.given, self.updates if tally.given >= LEAST_BATCHES else 0)
        if steps < LEAST_STEPS or tally.given < 8 * tally.queue or seconds < LEAST_SECONDS:
            return False
        if self.latest is not tally and self.latest and not self.latest.trained and self.updates > 0:
            return False  # A validation is under way.
        # Where the start of an epoch weighs much, the first is only a warm-up.
        if tally.length is not None and tally.length < FEW_QUEUES * tally.queue:
            return tally.given > 2 * tally.length and tally.has_begun_an_epoch()
        return tally.has_begun_an_epoch() or not self.are_epochs_short(tally, moment)

    def only_validates(self, tally: Tally) -> bool:
        """Few updates follow a batch of such a loader, and few of its batches lead to one."""
        is_left = self.updates_since_batch > 0
        return is_left and 10 * tally.trained < self.updates and 5 * tally.trained < tally.given

    def are_epochs_short(self, tally: Tally, moment: float) -> bool:
        if tally.given > tally.given_in_pass:
            return True
        each = (moment - tally.first_given_at - self.longest_step) / tally.given
        return tally.length is not None and each * tally.length < SHORT_EPOCH_SECONDS

    def may_train_later(self, seconds: float, moment: float) -> bool:
        """A validation or a pass for statistics often comes first. It is waited out if it will end soon."""
        tally = self.latest
        if seconds < SECONDS_WITHOUT_OPTIMIZER or tally is None or tally.given <= STARTING_STEPS:
            return True
        if tally.length is None or tally.given > tally.length:
            return False
        each = (moment - tally.first_given_at) / (tally.given - 1)
        return seconds + each * (tally.length - tally.given) < MOST_SECONDS
