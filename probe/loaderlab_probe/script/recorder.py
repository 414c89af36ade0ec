"""Takes one process's recording through its phases, between the script's own steps."""

from __future__ import annotations

import os
import sys
import threading
import time
from typing import Any

from ..protocol import Folder, Json, Pace
from ..records import Writer
from . import facts, process_facts, ranks, sampler, torch_adapter, workers
from .collector import Collector, Made, Watched, pass_of
from .device import DeviceEvents
from .experiments import Experiments
from .one_step import OneStep
from .phases import STARTING_STEPS, CloserLook, Phase, Progress, Tally
from .stack_table import lines_of, stack_from
from .timing import clocks, now
from .torch_adapter import torch
from .trials import Trials

BEAT_SECONDS = 0.25
MOST_DEVICE_EVENTS = 80_000
# After so many optimizer steps with no batch asked for, that thread reads no loader.
UNFED_UPDATES = 3


class Recorder:
    def __init__(self, folder: Folder) -> None:
        self.folder, self.pid, self.options = folder, os.getpid(), folder.read_options()
        self.writer = Writer(folder.records(self.pid))
        self.collector = Collector(self.writer)
        self.device_events = DeviceEvents(self.writer, MOST_DEVICE_EVENTS)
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
        self.experiments: Experiments | None = None
        self.loop_thread: int | None = None
        self.is_preparing, self.is_ending = True, False
        self.unfed_updates = 0
        self.beat_due = 0.0
        self.writer.about(phase=self.phase.name, clock_origin=time.time() - now())
        self.note_the_machine()

    def note_torch(self) -> None:
        self.writer.about(torch=str(torch.__version__))

    def note_the_machine(self) -> None:
        self.writer.about(rank=ranks.rank(), world_size=ranks.world_size(), local_ranks=ranks.local_ranks())
        self.writer.about(cores=process_facts.usable_cores(), has_gpu=self.has_gpu())
        self.writer.about(shared_memory_bytes=process_facts.shared_memory_bytes())
        self.writer.about(has_asked_for_worker=facts.has_asked_for_worker)
        sampler.note_facts()

    def has_gpu(self) -> bool:
        return self.device_events.device is not None or facts.has_gpu()

    def mark(self, kind: str) -> None:
        is_the_loops = threading.get_ident() == (self.loop_thread or threading.main_thread().ident)
        if self.collector.is_timing and is_the_loops:
            is_early = self.phase is Phase.STARTING
            is_on_its_stream = kind == "updated" or not self.progress.is_optimizer_heard()
            self.device_events.mark(kind, may_search=is_early, is_on_its_stream=is_on_its_stream)

    def begin_sampling(self) -> None:
        if self.sampler is None:
            self.folder.set_pace(self.pid, Pace.TIMED)
            self.sampler = sampler.sample(self.pid)
            self.sampler.ticks.loop_thread = threading.get_ident()

    def training(self) -> Watched | None:
        found = (each for each in self.collector.watched.values() if each.tally is self.progress.training)
        return next(found, None)

    def pass_began(self, loader: Any, key: str, iterator: Any, began: float) -> None:
        worker_pids = torch_adapter.worker_pids(iterator)
        iterator.loaderlab_pass = self.collector.begin_pass(loader, key, worker_pids, began)
        self.mark("given")
        if self.collector.passes == 1:
            self.note_the_machine()
        if self.feeding(iterator.loaderlab_pass.watched):
            torch_adapter.stop_workers(iterator, None)
        self.beat(now(), iterator.loaderlab_pass.watched.tally)

    def before_pass(self) -> None:
        self.mark("asked")
        if self.experiments:
            self.experiments.before_pass()

    def feeding(self, watched: Watched | None) -> Trials | None:
        return self.experiments.feeding(watched) if self.experiments else None

    def next_of(self, trials: Trials) -> Any:
        assert self.experiments is not None
        try:
            batch = trials.next_batch()
        except StopIteration:
            return self.end()
        self.unfed_updates, self.experiments.fed_at = 0, now()
        self.between_steps(None)
        self.experiments.after_a_trials_batch()
        self.beat(now(), None)
        return batch

    def iterator_made(self, iterator: Any, loader: Any, key: str) -> None:
        iterator.loaderlab_made = Made(torch_adapter.copy_without_workers(loader), key)

    def begin_own_pass(self, iterator: Any) -> None:
        if made := vars(iterator).get("loaderlab_made"):
            self.pass_began(made.copy_of_loader, made.key, iterator, now())

    def before_batch(self, iterator: Any) -> None:
        """The last step is whole once the loop asks for another batch."""
        if threading.get_ident() == self.loop_thread or not self.progress.is_optimizer_heard():
            self.unfed_updates = 0
            self.between_steps(iterator)
            if self.experiments:
                self.experiments.before_batch(iterator)
        self.mark("asked")

    def batch_given(self, iterator: Any, asked: list[Any], batch: Any, load: Json | None) -> None:
        current = pass_of(iterator)
        if current is None:
            return
        self.collector.batch_given(iterator, current, asked, batch, load)
        self.mark("given")
        if load is not None:
            moment = now()
            if self.progress.counted_from is not None:
                current.watched.tally.waited += moment - asked[0]
            if current.watched.tally.given == 1 and self.progress.updates == 0:
                self.writer.about(asking_stack=stack_from(sys._getframe()))
            if self.experiments:
                self.experiments.after_batch(current.watched, batch)
            self.progress.note_batch(current.watched.tally, moment)
            self.after_progress(moment)

    def stepped(self, name: str) -> None:
        self.collector.stepped(name)
        moment, self.loop_thread = now(), threading.get_ident()
        self.mark("updated")
        self.progress.note_update(moment)
        if self.progress.updates <= STARTING_STEPS:
            self.study_a_first_step()
        self.after_progress(moment)
        if self.experiments:
            self.experiments.after_update()
        self.unfed_updates += 1
        if self.unfed_updates > UNFED_UPDATES:
            self.between_steps(None)

    def study_a_first_step(self) -> None:
        self.begin_sampling()
        if self.sampler:
            self.sampler.ticks.loop_thread = threading.get_ident()
        # Where two optimizers take turns, the step ends with the one that is further down.
        stack = stack_from(sys._getframe())
        lines = lines_of(stack)
        if lines > self.update_lines:
            self.update_lines = lines
            self.writer.about(update_stack=stack)
        if self.one_step:
            self.writer.about(**self.one_step.finish())
            self.one_step = None
        elif self.progress.updates == STARTING_STEPS - 1 and OneStep.is_safe():
            self.one_step = OneStep(lambda: self.mark("called"))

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
            while not self.is_ending and self.have_all_finished(iterator):
                if self.phase is Phase.TIMING:
                    self.end_timing(iterator)
                if self.phase is Phase.PROFILING:
                    self.end()
                else:
                    self.enter(Phase(self.phase + 1))
        finally:
            self.changing_phase.release()

    def have_all_finished(self, iterator: Any) -> bool:
        if self.phase is Phase.CLOSER_LOOK:  # No rank needs another for this.
            return self.look is None or self.look.is_done(now())
        if self.experiments and self.phase is Phase.TRIALS:  # Only a job of one rank has any.
            return self.experiments.are_trials_over(iterator, self.device_events.device)
        if self.everyone is None:
            if self.experiments and not self.experiments.is_profiling_over():
                return False
            self.everyone = self.ranks.finish(self.phase)
        return self.everyone.is_set()

    def end_timing(self, iterator: Any) -> None:
        if iterator is not None and (current := pass_of(iterator)):
            self.collector.batch_given(iterator, current, clocks(), None, None)
            self.writer.about(lacks_main_guard=workers.lacks_main_guard(current.copy_of_loader))
        self.mark("asked")
        self.collector.is_timing = False
        if training := self.training():
            self.writer.about(worker_bytes=facts.memory_bytes(training.worker_pids))
        self.writer.about(ranks_of_output=self.ranks.ranks_of_output)
        has_stopped = self.progress.updates > 0 and not self.progress.is_optimizer_heard()
        self.writer.about(updates_stopped=has_stopped)
        self.note_the_machine()

    def enter(self, phase: Phase) -> None:
        self.phase, self.everyone = phase, None
        self.writer.about(phase=phase.name)
        if phase is Phase.TIMING:
            self.ranks.join()
            self.note_the_machine()
        elif phase is Phase.CLOSER_LOOK:
            self.look_closer()
        elif phase is Phase.TRIALS:
            self.end_sampling()
            # From here on, nothing that goes wrong can cost the recording.
            self.writer.about(is_whole=True)
            self.device_events.read_the_rest(may_wait=ranks.world_size() == 1)
            self.experiments = Experiments(
                self.folder, self.collector, self.progress, self.read_by_the_loop()
            )
        elif phase is Phase.PROFILING and self.experiments:
            self.experiments.begin_profiling(self.folder.profile(self.pid))

    def look_closer(self) -> None:
        """Only where others load for the loop. Its own stacks were sampled closely all along."""
        tallies = [each.tally for each in self.collector.watched.values()]
        look = CloserLook(tallies, now() - (self.progress.counted_from or 0.0), now())
        has_other_helpers = not any(tally.queue for tally in tallies) and sampler.has_children
        if look.given_before or has_other_helpers or (self.sampler and self.sampler.had_rival):
            self.look = look
            self.folder.set_pace(self.pid, Pace.CLOSE)

    def end_sampling(self) -> None:
        self.folder.set_pace(self.pid, None)
        if self.sampler:
            self.sampler.write()

    def read_by_the_loop(self) -> Watched | None:
        training = self.training()
        if training is None or self.progress.only_validates(training.tally):
            return None
        return training if self.loop_thread in (None, training.thread) else None

    def end(self) -> None:
        """The launcher ends the script once all of its ranks are done."""
        self.is_ending = True
        flush_output()
        if ranks.world_size() == 1:
            self.writer.about(phase=Phase.DONE.name)
            threading.Event().wait()
        threading.Thread(target=self.end_with_all, args=(self.ranks.finish(Phase.DONE),), daemon=True).start()

    def end_with_all(self, everyone: threading.Event) -> None:
        everyone.wait()
        flush_output()
        self.phase = Phase.DONE
        self.writer.about(phase=self.phase.name)

    def script_ended(self) -> None:
        if self.phase < Phase.TRIALS:
            self.end_sampling()
            self.device_events.read_the_rest(may_wait=ranks.world_size() == 1)
        self.writer.about(has_ended=True)


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        if stream is not None and not getattr(stream, "closed", False):
            stream.flush()
