"""Takes one process's recording through its phases, between the script's own steps."""

from __future__ import annotations

import os
import sys
import threading
import time
from typing import Any

from ..protocol import Folder, Json
from ..records import Writer
from . import alone, facts, ranks, torch_adapter, trial
from .collector import Collector, Watched, pass_of
from .phases import Phase, Progress, Tally
from .profiling import Profiling
from .timing import clocks, now, state
from .torch_adapter import torch

BEAT_SECONDS = 0.25
# After so many optimizer steps with no batch asked for, that thread reads no loader.
UNFED_UPDATES = 3


class Recorder:
    def __init__(self, folder: Folder) -> None:
        self.folder, self.pid, self.options = folder, os.getpid(), folder.read_options()
        self.writer = Writer(folder.records(self.pid))
        self.collector = Collector(self.writer)
        self.progress = Progress(self.options.get("steps"), self.options.get("seconds"))
        self.ranks = ranks.Ranks(self.options.get("outputs", []))
        self.phase = Phase.STARTING
        # This is made when this rank has finished the phase, and set when all have.
        self.everyone: threading.Event | None = None
        self.changing_phase = threading.Lock()
        self.alone: alone.Alone | None = None
        self.profiling: Profiling | None = None
        self.loop_thread: int | None = None
        self.is_preparing = True
        self.unfed_updates = 0
        self.waited = self.beat_due = 0.0
        self.writer.about(
            phase=self.phase.name, torch=str(torch.__version__), clock_origin=time.time() - now()
        )
        self.note_the_machine()

    def note_the_machine(self) -> None:
        self.writer.about(rank=ranks.rank(), world_size=ranks.world_size(), local_ranks=ranks.local_ranks())
        self.writer.about(cores=facts.usable_cores(), has_gpu=facts.has_gpu())

    def training(self) -> Watched | None:
        found = (each for each in self.collector.watched.values() if each.tally is self.progress.training)
        return next(found, None)

    def pass_began(self, loader: Any, key: str, iterator: Any, began: float) -> None:
        watched = self.collector.pass_began(loader, key, iterator, began)
        if state.is_in_trial:
            return
        if self.collector.passes == 1:
            self.note_the_machine()
        if watched.tally is self.progress.training or self.progress.updates == 0:
            self.collector.keep_for_a_trial(iterator.loaderlab_pass)
            if self.alone and watched.tally is self.progress.training:
                self.alone.begin_pass()
        self.beat(now(), watched.tally)

    def before_batch(self, iterator: Any) -> None:
        """The last step is whole once the loop asks for another batch."""
        if state.is_in_trial:
            return
        if threading.get_ident() == self.loop_thread or not self.progress.is_optimizer_heard():
            self.unfed_updates = 0
            self.between_steps(iterator)

    def batch_given(self, iterator: Any, asked: list[Any], batch: Any, load: Json | None) -> None:
        current = pass_of(iterator)
        if current is None:
            return
        self.collector.batch_given(iterator, current, asked, batch, load)
        if load is not None and not state.is_in_trial:
            moment = now()
            if self.progress.counted_from is not None:
                self.waited += moment - asked[0]
            self.progress.note_batch(current.watched.tally, moment)
            self.after_progress(moment)

    def optimizer_stepped(self, optimizer: Any) -> None:
        self.collector.optimizer_stepped(optimizer)
        moment, self.loop_thread = now(), threading.get_ident()
        self.progress.note_update(moment)
        self.after_progress(moment)
        if self.profiling:
            self.profiling.after_update()
        self.unfed_updates += 1
        if self.unfed_updates > UNFED_UPDATES:
            self.between_steps(None)

    def after_progress(self, moment: float) -> None:
        if self.phase is Phase.STARTING and self.progress.has_started():
            self.enter(Phase.TIMING)
        if self.phase <= Phase.TIMING and self.everyone is None and self.progress.has_enough(moment):
            self.enter(Phase.TIMING)
            self.writer.about(has_enough=True)
            self.everyone = self.ranks.finish(self.phase)
        self.beat(moment, self.progress.latest)

    def beat(self, moment: float, reading: Tally | None) -> None:
        """Tells the launcher that the loop goes on, also in the phases that write no events."""
        is_preparing = self.progress.may_be_preparing(reading)
        if is_preparing != self.is_preparing:
            self.is_preparing = is_preparing
            self.writer.about(is_preparing=is_preparing)
        if moment >= self.beat_due:
            self.beat_due = moment + BEAT_SECONDS
            thread = self.loop_thread or threading.get_ident()
            self.writer.about(batches=self.progress.batches, updates=self.progress.updates, thread=thread)

    def between_steps(self, iterator: Any) -> None:
        if self.phase is Phase.STARTING or (self.phase is Phase.TIMING and self.everyone is None):
            return
        if not self.changing_phase.acquire(blocking=False):
            return
        try:
            while self.phase < Phase.TRIALS and self.have_all_finished():
                if self.phase is Phase.TIMING:
                    self.end_timing(iterator)
                self.enter(Phase(self.phase + 1))
        finally:
            self.changing_phase.release()

    def have_all_finished(self) -> bool:
        if self.phase is Phase.ALONE:  # Only a job of one rank is left alone.
            return self.alone is None or self.alone.is_done()
        if self.everyone is None:
            if self.profiling and not self.progress.is_optimizer_heard():
                self.profiling.stop()
            if self.profiling and not self.profiling.is_done:
                return False
            self.writer.about(is_profiled=bool(self.profiling and self.profiling.is_exported))
            self.everyone = self.ranks.finish(self.phase)
        return self.everyone.is_set()

    def end_timing(self, iterator: Any) -> None:
        if iterator is not None and (current := pass_of(iterator)):
            self.collector.batch_given(iterator, current, clocks(), None, None)
        self.collector.is_timing = False
        if training := self.training():
            self.writer.about(worker_bytes=facts.memory_bytes(training.worker_pids))
        self.writer.about(ranks_of_output=self.ranks.ranks_of_output)
        self.writer.about(
            updates_stopped=self.progress.updates > 0 and not self.progress.is_optimizer_heard()
        )
        self.note_the_machine()

    def enter(self, phase: Phase) -> None:
        self.note_alone_step()
        self.phase, self.everyone = phase, None
        self.writer.about(phase=phase.name)
        if phase is Phase.TIMING:
            self.ranks.join()
            self.note_the_machine()
        elif phase is Phase.ALONE:
            self.leave_alone()
        elif phase is Phase.PROFILING:
            if facts.has_gpu() and self.progress.is_optimizer_heard() and not torch_adapter.is_profiling():
                self.profiling = Profiling(self.folder.profile(self.pid))
        elif phase is Phase.TRIALS:
            self.run_trial()
            self.end()

    def leave_alone(self) -> None:
        training = self.training()
        loader = training.loader() if training else None
        if training is None or loader is None or ranks.world_size() > 1 or self.unfed_updates:
            return
        loop_seconds = (now() - (self.progress.counted_from or 0.0) - self.waited) / training.tally.given
        if alone.suits(loader, loop_seconds, training.least_load_seconds):
            self.alone, state.is_left_alone = alone.Alone(has_workers=loader.num_workers > 0), True

    def note_alone_step(self) -> None:
        """The loop's own process goes on loading, since the workers have been sent home."""
        if self.phase is Phase.ALONE and self.alone:
            self.writer.about(alone_step=self.alone.step_seconds())

    def left_alone(self, iterator: Any) -> alone.Alone | None:
        current = pass_of(iterator)
        return self.alone if current and current.watched.tally is self.progress.training else None

    def run_trial(self) -> None:
        training = self.training()
        loader = training.loader() if training else None
        if training and loader is not None and trial.suits(loader, training.least_load_seconds):
            was_left_alone = state.is_left_alone
            self.writer.about(**trial.run(loader))
            state.is_left_alone = was_left_alone

    def end(self) -> None:
        """The launcher ends the script once all of its ranks are done."""
        self.writer.about(is_whole=True)
        flush_output()
        if ranks.world_size() == 1:
            self.writer.about(phase=Phase.DONE.name)
            threading.Event().wait()
        threading.Thread(target=self.end_with_all, args=(self.ranks.finish(self.phase),), daemon=True).start()

    def end_with_all(self, everyone: threading.Event) -> None:
        everyone.wait()
        flush_output()
        self.phase = Phase.DONE
        self.writer.about(phase=self.phase.name)

    def script_ended(self) -> None:
        self.note_alone_step()
        if self.phase < Phase.TRIALS and self.progress.batches:
            self.collector.is_timing = False
            self.writer.about(phase=Phase.TRIALS.name)
            self.run_trial()
        self.writer.about(has_ended=True)


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        if stream is not None and not getattr(stream, "closed", False):
            stream.flush()
