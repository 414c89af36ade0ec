"""Takes one process's recording through its phases, between the script's own steps."""

from __future__ import annotations

import os
import sys
import threading
import time
from typing import Any

from ..protocol import Folder, Json, Pace
from ..records import Writer
from . import alone, facts, process_facts, ranks, sampler, torch_adapter, trial
from .collector import Collector, Made, Watched, pass_of
from .one_step import OneStep
from .phases import STARTING_STEPS, CloserLook, Phase, Progress, Tally
from .profiling import Profiling
from .stack_table import stack_from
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
        self.sampler: sampler.Sampler | None = None
        self.one_step: OneStep | None = None
        self.update_lines: list[int] = []
        self.look: CloserLook | None = None
        self.alone: alone.Alone | None = None
        self.profiling: Profiling | None = None
        self.loop_thread: int | None = None
        self.is_preparing = True
        self.unfed_updates = 0
        self.waited = self.beat_due = 0.0
        self.writer.about(phase=self.phase.name, clock_origin=time.time() - now())
        self.note_the_machine()

    def note_torch(self) -> None:
        self.writer.about(torch=str(torch.__version__))

    def note_the_machine(self) -> None:
        self.writer.about(rank=ranks.rank(), world_size=ranks.world_size(), local_ranks=ranks.local_ranks())
        self.writer.about(cores=process_facts.usable_cores(), has_gpu=facts.has_gpu())
        self.writer.about(shared_memory_bytes=process_facts.shared_memory_bytes())
        self.writer.about(has_asked_for_worker=facts.has_asked_for_worker)
        sampler.note_facts()

    def begin_sampling(self) -> None:
        if self.sampler is None:
            self.folder.set_pace(self.pid, Pace.TIMED)
            self.sampler = sampler.sample(self.pid)
            self.sampler.loop_thread = threading.get_ident()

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

    def iterator_made(self, iterator: Any, loader: Any, key: str) -> None:
        iterator.loaderlab_made = Made(torch_adapter.copy_without_workers(loader), key)

    def begin_own_pass(self, iterator: Any) -> None:
        if made := vars(iterator).get("loaderlab_made"):
            self.pass_began(made.copy_of_loader, made.key, iterator, now())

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
                current.watched.tally.waited += moment - asked[0]
            if current.watched.tally.given == 1 and self.progress.updates == 0:
                self.writer.about(asking_stack=stack_from(sys._getframe()))
            self.progress.note_batch(current.watched.tally, moment)
            self.after_progress(moment)

    def stepped(self, name: str) -> None:
        self.collector.stepped(name)
        moment, self.loop_thread = now(), threading.get_ident()
        self.progress.note_update(moment)
        if self.progress.updates <= STARTING_STEPS:
            self.study_a_first_step()
        self.after_progress(moment)
        if self.profiling:
            self.profiling.after_update()
        self.unfed_updates += 1
        if self.unfed_updates > UNFED_UPDATES:
            self.between_steps(None)

    def study_a_first_step(self) -> None:
        self.begin_sampling()
        if self.sampler:
            self.sampler.loop_thread = threading.get_ident()
        # Where two optimizers take turns, the step ends with the one that is further down.
        stack = stack_from(sys._getframe())
        lines = [stack["frames"][number]["line"] for number in stack["stacks"][0]["frames"]]
        if lines > self.update_lines:
            self.update_lines = lines
            self.writer.about(update_stack=stack)
        if self.one_step:
            self.writer.about(**self.one_step.finish())
            self.one_step = None
        elif self.progress.updates == STARTING_STEPS - 1 and OneStep.is_safe():
            self.one_step = OneStep()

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
        if self.phase is Phase.CLOSER_LOOK:  # No rank needs another for this.
            return self.look is None or self.look.is_done(now())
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
        elif phase is Phase.CLOSER_LOOK:
            self.look_closer()
        elif phase is Phase.ALONE:
            self.folder.set_pace(self.pid, None)
            self.leave_alone()
        elif phase is Phase.PROFILING:
            if facts.has_gpu() and self.progress.is_optimizer_heard() and not torch_adapter.is_profiling():
                self.profiling = Profiling(self.folder.profile(self.pid))
        elif phase is Phase.TRIALS:
            self.run_trial()
            self.end()

    def look_closer(self) -> None:
        """Only where others load for the loop. Its own stacks were sampled closely all along."""
        tallies = [each.tally for each in self.collector.watched.values()]
        look = CloserLook(tallies, now() - (self.progress.counted_from or 0.0), now())
        has_other_helpers = not any(tally.queue for tally in tallies) and sampler.has_children
        if look.given_before or has_other_helpers or (self.sampler and self.sampler.had_rival):
            self.look = look
            self.folder.set_pace(self.pid, Pace.CLOSE)

    def leave_alone(self) -> None:
        training = self.training()
        loader = training.loader() if training else None
        if training is None or loader is None or ranks.world_size() > 1 or self.unfed_updates:
            return
        loop_seconds = (now() - (self.progress.counted_from or 0.0) - self.waited) / training.tally.given
        if training.least_load_seconds > 0 and alone.suits(loader, loop_seconds, training.least_load_seconds):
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
        is_seen = training is not None and training.least_load_seconds > 0
        if training and is_seen and loader is not None and trial.suits(loader, training.least_load_seconds):
            was_left_alone = state.is_left_alone
            self.writer.about(**trial.run(loader))
            state.is_left_alone = was_left_alone

    def end(self) -> None:
        """The launcher ends the script once all of its ranks are done."""
        self.writer.about(is_whole=True)
        if self.sampler:
            self.sampler.write()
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
        self.folder.set_pace(self.pid, None)
        if self.sampler:
            self.sampler.write()
        if self.phase < Phase.TRIALS and self.progress.batches:
            self.collector.is_timing = False
            self.writer.about(phase=Phase.TRIALS.name)
            self.run_trial()
        self.writer.about(has_ended=True)


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        if stream is not None and not getattr(stream, "closed", False):
            stream.flush()
