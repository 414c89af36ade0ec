"""A few optimizer steps under torch.profiler, to see the GPU. It slows the host, so timing comes first."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from .phases import MOST_SECONDS
from .timing import now
from .torch_adapter import torch

PROFILED_STEPS = 8


class Profiling:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.steps = 0
        self.marker: Any = None
        self.is_done = self.is_exported = False
        self.profiler = torch.profiler.profile()
        self.profiler.start()
        self.began = now()

    def after_update(self) -> None:
        if self.is_done:
            return
        if self.marker:
            self.marker.__exit__(None, None, None)
        if self.steps == PROFILED_STEPS or (self.steps > 0 and now() - self.began > MOST_SECONDS):
            self.stop()
            self.profiler.export_chrome_trace(str(self.file))
            self.is_exported = True
            return
        self.steps += 1
        self.marker = torch.profiler.record_function(f"ProfilerStep#{self.steps}")
        self.marker.__enter__()

    def stop(self) -> None:
        if not self.is_done:
            self.is_done = True
            self.profiler.stop()
