"""A few steps under torch.profiler, which tells why the GPU idles. It comes last, since it can crash."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

from .phases import MOST_SECONDS
from .timing import now
from .torch_adapter import torch

LEAST_STEPS, MOST_STEPS = 8, 64


class Profiling:
    """A step is a training batch where there is one, since optimizer steps are skipped or repeated."""

    def __init__(self, file: Path, batches_of_an_update: int, *, is_by_batches: bool) -> None:
        self.file, self.is_by_batches = file, is_by_batches
        whole_updates = math.ceil(LEAST_STEPS / batches_of_an_update) * batches_of_an_update
        self.wanted_steps = min(whole_updates, MOST_STEPS) if is_by_batches else LEAST_STEPS
        self.steps = self.left_out = 0
        self.marker: Any = None
        self.is_done = self.is_exported = False
        self.profiler = torch.profiler.profile()
        self.profiler.start()
        self.began = now()

    def next_step(self, *, is_plain: bool) -> None:
        """A loader that looks ahead does not train on one batch for each ask at an epoch's two ends."""
        if self.is_done:
            return
        self.end_step()
        if self.steps == self.wanted_steps or (self.steps > 0 and now() - self.began > MOST_SECONDS):
            self.stop()
            self.profiler.export_chrome_trace(str(self.file))
            self.is_exported = True
        elif is_plain or self.left_out > self.wanted_steps:
            self.steps += 1
            self.marker = torch.profiler.record_function(f"ProfilerStep#{self.steps}")
            self.marker.__enter__()
        else:
            self.left_out += 1

    def end_step(self) -> None:
        if self.marker:
            self.marker.__exit__(None, None, None)
            self.marker = None

    def stop(self) -> None:
        if not self.is_done:
            self.is_done = True
            self.end_step()
            self.profiler.stop()
