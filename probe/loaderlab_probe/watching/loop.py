"""Counts a loop's batches, updates and waiting, and knows what it is at. Its own thread calls all of this."""

from __future__ import annotations

import contextlib
import math
import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from ..protocol import Json
from ..script import facts, origins, process_facts, ranks, torch_adapter
from ..script.device import DeviceEvents
from ..script.one_step import OneStep
from ..script.phases import LEAST_STEPS, STARTING_STEPS
from ..script.stack_table import lines_of, stack_from
from ..script.timing import name_of, now
from ..script.torch_adapter import torch

# So many batches in a row with no update are a validation, if their loader does not train.
VALIDATING_BATCHES = 3
# A loader trains if an update follows one in so many of its batches.
TRAINING_RATIO = 5
# The usual step moves toward each new one by this factor, so it follows the median.
NUDGE = 1.05
# An optimizer is taken to be in a CUDA graph after so many batches with no update.
UNHEARD_BATCHES = 64


@dataclass(eq=False)
class Reading:
    """One of the job's loaders, which may be made anew for each epoch."""

    about: Json
    given: int = 0
    trained: int = 0
    has_validated: bool = False
    # Whether a batch's first dimension is its samples.
    counts_rows: bool = False
    worker_pids: list[int] = field(default_factory=list)


class Loop:
    def __init__(self, on_start: Callable[[Loop], None]) -> None:
        self.on_start, self.has_started = on_start, False
        self.thread = threading.get_ident()
        self.facts: Json = {}
        self.readings: dict[str, Reading] = {}
        self.reading_of: weakref.WeakKeyDictionary[Any, Reading] = weakref.WeakKeyDictionary()
        self.latest: Reading | None = None
        self.training: Reading | None = None
        self.validation: Reading | None = None
        self.batches = self.updates = self.items = self.in_a_row = 0
        self.updates_after_another = 0
        # The seconds for each place so far, and the wait that is under way. The reporter reads it whole.
        self.waits: tuple[float, float, float | None, bool] = (0.0, 0.0, None, False)
        self.is_validating = False
        self.step_began, self.usual_step = now(), 0.0
        self.one_step: OneStep | None = None
        self.device_events = DeviceEvents(self, math.inf)
        self.read_events: deque[Any] = deque()

    def about(self, **more: Any) -> None:
        self.facts = self.facts | more

    def append(self, _: str, content: Any) -> None:
        if self.has_started:
            self.read_events.extend(content)

    def place(self) -> str:
        return "validation" if self.is_validating else "step" if self.waits[2] is None else "waiting"

    def waited(self, moment: float) -> tuple[float, float]:
        """For the training's batches, and for the validation's."""
        training, validation, since, is_validating = self.waits
        more = 0.0 if since is None else max(moment - since, 0.0)
        return (training, validation + more) if is_validating else (training + more, validation)

    def mark(self, kind: str) -> None:
        events, is_early = self.device_events, not self.has_started or 0 < self.updates <= STARTING_STEPS
        if events.device or is_early:
            is_on_its_stream = kind == "updated" or self.updates == 0 or self.in_a_row > UNHEARD_BATCHES
            events.mark(kind, may_search=is_early, is_on_its_stream=is_on_its_stream)
            # To read an event of MPS would make the job wait for its GPU.
            if events.device and events.device.is_apples:
                events.device, events.has_failed = None, True

    def reading_for(self, loader: Any) -> Reading:
        # No length is asked for, since a sampler may shuffle to answer.
        key = f"{name_of(loader.dataset)} in {loader.batch_size}s at {facts.caller()}"
        if key not in self.readings:
            about = facts.describe(loader) | {"key": key, "is_trial": False, "origin": origins.of(loader)}
            self.readings[key] = Reading(about)
        return self.readings[key]

    def pass_began(self, iterator: Any, loader: Any) -> None:
        # A subclass may have no hash.
        with contextlib.suppress(TypeError):
            reading = self.reading_of[iterator] = self.reading_for(loader)
            reading.worker_pids = torch_adapter.worker_pids(iterator)

    def may_ask(self) -> bool:
        """What a background thread or a data set reads is not the loop's waiting."""
        return threading.get_ident() == self.thread and self.waits[2] is None

    def asks_for_a_pass(self, loader: Any) -> bool:
        if not self.may_ask():
            return False
        self.begin_waiting(self.reading_for(loader))
        return True

    def asks_for_a_batch(self, iterator: Any) -> bool:
        reading = self.reading_of.get(iterator) if isinstance(iterator, Hashable) and self.may_ask() else None
        if reading:
            self.begin_waiting(reading)
        return reading is not None

    def begin_waiting(self, reading: Reading) -> None:
        if reading is not self.latest:
            self.latest, self.in_a_row = reading, 0
        self.is_validating = self.validates(reading)
        if self.is_validating and reading is not self.training:
            reading.has_validated, self.validation = True, reading
        self.mark("validating" if self.is_validating else "asked")
        self.waits = (*self.waits[:2], now(), self.is_validating)

    def validates(self, reading: Reading) -> bool:
        if self.updates == 0:
            return False
        is_long = self.in_a_row >= VALIDATING_BATCHES
        if reading is self.training or TRAINING_RATIO * reading.trained > reading.given:
            return is_long and not torch.is_grad_enabled()
        return is_long or reading.has_validated or not torch.is_grad_enabled()

    def stops_waiting(self) -> None:
        self.waits = (*self.waited(now()), None, False)
        self.mark("given")

    def pass_ended(self) -> None:
        self.stops_waiting()
        self.is_validating = False

    def is_given(self, iterator: Any, batch: Any) -> None:
        self.stops_waiting()
        reading = self.reading_of[iterator]
        batch_size = reading.about["batch_size"]
        if reading.given == 0:
            self.see_a_first_batch(reading, iterator, batch)
        reading.given += 1
        self.in_a_row += 1
        if self.updates == 0 and (self.training is None or reading.given > self.training.given):
            self.training = reading
        if self.is_validating:
            self.step_began = now()
        elif reading is self.training:
            self.batches += 1
            self.items += (facts.rows_in(batch) if reading.counts_rows else batch_size) or 0
            if self.updates == 0 or self.in_a_row > 1:
                self.end_step()
            if self.batches == LEAST_STEPS and not self.has_started:
                self.start()

    def see_a_first_batch(self, reading: Reading, iterator: Any, batch: Any) -> None:
        reading.about = reading.about | facts.sizes_of(batch)
        reading.worker_pids = torch_adapter.worker_pids(iterator)
        is_usual = reading.about["batch_size"] in (None, facts.rows_in(batch))
        reading.counts_rows = is_usual and not reading.about["is_unbatched"]
        if self.updates == 0:
            self.about(asking_stack=stack_from(sys._getframe()))

    def updated(self) -> None:
        if self.updates == 0 and self.thread != threading.get_ident():
            self.thread, self.latest, self.training = threading.get_ident(), None, None
            self.waits = (0.0, 0.0, None, False)
        self.mark("updated")
        self.updates += 1
        if self.latest and self.in_a_row > 0:
            self.choose_training(self.latest)
        self.in_a_row, self.is_validating = 0, False
        self.end_step()
        if self.updates <= STARTING_STEPS + 1:
            self.study_a_first_step()

    def choose_training(self, followed: Reading) -> None:
        """A job may go on with another loader, as for larger pictures or the next fold."""
        followed.trained += 1
        self.updates_after_another = 0 if followed is self.training else self.updates_after_another + 1
        if self.training is None or self.training.trained == 0 or self.updates_after_another > STARTING_STEPS:
            self.training, self.updates_after_another = followed, 0

    def end_step(self) -> None:
        moment = now()
        seconds, self.step_began = moment - self.step_began, moment
        nudge = NUDGE if seconds > self.usual_step else 1 / NUDGE
        self.usual_step = nudge * self.usual_step if self.has_started else seconds

    def study_a_first_step(self) -> None:
        if self.updates > STARTING_STEPS:
            # What came before any update was no training, so the history starts over.
            return self.start()
        # Where two optimizers take turns, the step ends with the one that is further down.
        stacks = [stack_from(sys._getframe()), self.facts.get("update_stack")]
        self.about(update_stack=max(filter(None, stacks), key=lines_of))
        if self.one_step:
            self.about(**self.one_step.finish())
            self.one_step = None
        elif self.updates == STARTING_STEPS - 1 and OneStep.is_safe():
            self.one_step = OneStep(lambda: None)

    def start(self) -> None:
        self.has_started = True
        device = self.device_events.device
        self.about(rank=ranks.rank(), world_size=ranks.world_size(), local_ranks=ranks.local_ranks())
        self.about(has_gpu=facts.has_gpu() or self.facts.get("has_gpu", False))
        self.about(gpu_uuid=device.uuid() if device else None, cores=process_facts.usable_cores())
        self.about(shared_memory_bytes=process_facts.shared_memory_bytes())
        self.on_start(self)

    def stop_studying(self) -> None:
        if self.one_step:
            self.one_step.finish()
