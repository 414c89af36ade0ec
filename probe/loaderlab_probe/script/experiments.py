"""What follows the timing, and may disturb the loop: the trials, and then the profiler."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..protocol import Folder
from . import facts, ranks, torch_adapter, trials
from .collector import Collector, Watched, pass_of
from .device import Device
from .phases import Progress
from .profiling import Profiling
from .timing import now

# With more optimizer steps than this for each batch, the loop splits its batches into steps.
MOST_UPDATES_EACH = 8
# The trials are given up if the loop leaves its training loader for longer, as for a long validation.
MOST_PAUSE_SECONDS = 20.0


class Experiments:
    """`training` is the training loader, if the loop's own thread reads one."""

    def __init__(
        self, folder: Folder, collector: Collector, progress: Progress, training: Watched | None
    ) -> None:
        self.folder, self.collector, self.progress, self.training = folder, collector, progress, training
        self.has_updates = progress.is_optimizer_heard()
        self.splits_batches = progress.updates > MOST_UPDATES_EACH * progress.batches
        options = folder.read_options()
        # What a trial feeds the model would be saved, and ranks would have to take their turns together.
        is_ruled_out = options.get("keep_writes") or options.get("no_trials") or ranks.world_size() > 1
        self.wants_trials = training is not None and not is_ruled_out
        self.trials: trials.Trials | None = None
        self.profiling: Profiling | None = None
        self.fed_at = now()

    def is_training(self, iterator: Any) -> bool:
        current = pass_of(iterator) if iterator is not None else None
        return current is not None and current.watched is self.training

    def are_trials_over(self, iterator: Any, device: Device | None) -> bool:
        """They begin at the training loader's next batch, if that can be swapped for another."""
        if self.wants_trials and self.trials is None and self.is_training(iterator):
            self.wants_trials = trials.can_swap(iterator)
            if self.wants_trials:
                self.trials = trials.Trials(self.folder, self.collector, self.progress, device, iterator)
        if now() - self.fed_at > MOST_PAUSE_SECONDS or (self.trials and self.trials.is_done):
            self.wants_trials = False
        return not self.wants_trials

    def begin_profiling(self, file: Path) -> None:
        # On CUDA 11 the profiler can crash once a graph has been captured, which silences the optimizer.
        if facts.has_gpu() and self.has_updates and not torch_adapter.is_profiling():
            is_by_batches = self.training is not None and not self.splits_batches
            self.profiling = Profiling(file, self.progress.most_between_updates, is_by_batches=is_by_batches)
            self.collector.writer.about(is_profiled_by_batches=is_by_batches)

    def is_profiling_over(self) -> bool:
        if self.profiling and not self.progress.is_optimizer_heard():
            self.profiling.stop()
        if self.profiling and not self.profiling.is_done:
            return False
        self.collector.writer.about(is_profiled=bool(self.profiling and self.profiling.is_exported))
        return True

    def before_pass(self) -> None:
        if self.trials:
            self.trials.disturbances += 1
        if self.profiling:
            self.profiling.end_step()

    def before_batch(self, iterator: Any) -> None:
        if self.training is None or not self.is_training(iterator):
            return
        if self.wants_trials and self.trials and self.trials.loaded.has_enough():
            self.trials.take_over(iterator)
        elif self.profiling and self.profiling.is_by_batches:
            self.profiling.next_step(is_plain=self.training.tally.is_within_an_epoch())

    def after_batch(self, watched: Watched, batch: Any) -> None:
        if self.wants_trials and self.trials and watched is self.training:
            self.fed_at = now()
            self.trials.loaded.keep(batch)

    def after_a_trials_batch(self) -> None:
        if self.profiling and self.profiling.is_by_batches:
            self.profiling.next_step(is_plain=True)

    def after_update(self) -> None:
        if self.profiling and not self.profiling.is_by_batches:
            self.profiling.next_step(is_plain=True)

    def feeding(self, watched: Watched | None) -> trials.Trials | None:
        """The trials, if they have taken this loader's place."""
        has_taken_over = self.trials is not None and self.trials.batches is not None
        return self.trials if has_taken_over and watched is self.training else None
