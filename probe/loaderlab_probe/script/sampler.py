"""Samples the stacks of one process from a thread: the loop's process, or one that it has started.

To look, the thread needs the GIL. At Python's usual switch interval of 5 ms it gets that wherever the script
lets go of it, so a line of plain Python would be blamed on the next call of torch. A short interval cures
that, but also speeds up threads that compete for the GIL, as a worker's do. So it is short only while the
loop has no such rival, and in a closer look after the timing is over.
"""

from __future__ import annotations

import contextlib
import functools
import gc
import os
import sys
import threading
import time
from typing import Any

from ..protocol import Folder, Pace
from ..records import Writer
from . import process_facts
from .stack_table import StackTable
from .timing import now

LOOP_SECONDS, WORKER_SECONDS, CLOSE_SECONDS = 0.006, 0.01, 0.0015
# Each call of the system's takes the GIL from the script again, so the loop's process makes few.
LOOP_WRITE_SECONDS, WRITE_SECONDS = 0.4, 0.1
# With any less, the script takes the GIL back in the middle of a sample.
SHORT_SWITCH_SECONDS = 1e-4
MOST_TICKS = 60_000
# A thread that computes for more of the time than this is the loop's rival.
RIVAL_SHARE = 0.1
# Multiples of this are spread evenly, so samples keep time with no loop, and draw no random number.
GOLDEN_RATIO = 0.6180339887


class Sampler:
    def __init__(self, folder: Folder, loop_pid: int) -> None:
        self.folder, self.loop_pid = folder, loop_pid
        self.loop_thread = threading.get_ident()
        self.table = StackTable()
        self.writer: Writer | None = None
        self.writing = threading.Lock()
        self.samples: list[tuple[Any, ...]] = []
        self.ticks = 0
        self.usual_switch_seconds: float | None = None
        self.has_rival = self.had_rival = False
        self.clocks: dict[int, int | None] = {}
        self.cpu_seconds: dict[int, float] = {}
        self.last_tick = self.process_seconds = self.collections = 0.0
        self.facts: dict[str, Any] = {}
        threading.Thread(target=self.run, name="loaderlab", daemon=True).start()

    def run(self) -> None:
        try:
            is_running = False
            while self.ticks < MOST_TICKS:
                pace = self.folder.pace(self.loop_pid)
                if pace is None:
                    self.set_switching(is_short=False)
                    time.sleep(WRITE_SECONDS)
                else:
                    self.sample_for_a_while(pace, is_first=not is_running)
                    self.write()
                is_running = pace is not None
        except OSError:
            pass  # The disk is full or the folder is gone, and the script goes on without stacks.
        finally:
            self.set_switching(is_short=False)

    def sample_for_a_while(self, pace: Pace, *, is_first: bool) -> None:
        is_the_loop, is_close = self.loop_pid == os.getpid(), pace is Pace.CLOSE
        self.set_switching(is_short=is_close or (is_the_loop and not self.has_rival))
        period = CLOSE_SECONDS if is_close else LOOP_SECONDS if is_the_loop else WORKER_SECONDS
        self.clocks = process_facts.cpu_clocks()
        if is_first:
            self.cpu_seconds.clear()
            self.last_tick, self.process_seconds = now(), time.process_time()
            self.collections = full_collections()
        began, rivals_seconds = now(), 0.0
        seconds = LOOP_WRITE_SECONDS if is_the_loop and not is_first else WRITE_SECONDS
        while now() - began < seconds:
            self.ticks += 1
            time.sleep(period * (0.5 + self.ticks * GOLDEN_RATIO % 1))
            with self.writing:
                rivals_seconds += self.tick(is_close=is_close)
        self.has_rival = rivals_seconds > RIVAL_SHARE * (now() - began)
        self.had_rival |= self.has_rival

    def tick(self, *, is_close: bool) -> float:
        """Gives the time for which threads other than the loop's have computed."""
        frames, moment = sys._current_frames(), now()
        del frames[threading.get_ident()]
        stacks = self.table.look_up(frames)
        seconds, self.last_tick = moment - self.last_tick, moment
        process_seconds, collections = time.process_time(), full_collections()
        # A collection holds the GIL, so this tick has waited for all of it.
        has_collected = collections > self.collections
        shared = (process_seconds - self.process_seconds, has_collected, is_close)
        self.process_seconds, self.collections = process_seconds, collections
        rivals_seconds = 0.0
        for thread, stack in stacks.items():
            on_core = self.seconds_on_core(thread)
            if thread == self.loop_thread or not stack.is_waiting:
                self.samples.append((thread, stack.number, moment, seconds, on_core, *shared))
            if thread != self.loop_thread and not stack.is_waiting and thread in self.clocks:
                rivals_seconds += seconds if self.clocks[thread] is None else on_core or 0.0
        return rivals_seconds

    def seconds_on_core(self, thread: int) -> float | None:
        """Since the last tick, where the system tells."""
        clock = self.clocks.get(thread)
        if clock is None:
            return None
        try:
            total = time.clock_gettime(clock)
        except OSError:  # The thread has ended.
            return None
        before, self.cpu_seconds[clock] = self.cpu_seconds.get(clock), total
        return None if before is None else total - before

    def set_switching(self, *, is_short: bool) -> None:
        if is_short and self.usual_switch_seconds is None:
            self.usual_switch_seconds = sys.getswitchinterval()
            sys.setswitchinterval(SHORT_SWITCH_SECONDS)
        elif not is_short and self.usual_switch_seconds is not None:
            # The script may have set its own meanwhile.
            if sys.getswitchinterval() < 2 * SHORT_SWITCH_SECONDS:
                sys.setswitchinterval(self.usual_switch_seconds)
            self.usual_switch_seconds = None

    def write(self) -> None:
        with self.writing:
            if not self.samples:
                return
            self.writer = self.writer or Writer(self.folder.samples(os.getpid()))
            samples, self.samples = self.samples, []
            facts = self.facts | {"loop_pid": self.loop_pid, "main_thread": self.loop_thread}
            piece = {"samples": samples, "usage": process_facts.usage(), "facts": facts}
            self.writer.append("samples", piece | self.table.take_new())


def full_collections() -> int:
    return int(gc.get_stats()[-1]["collections"])


# A process has at most one.
current: Sampler | None = None
has_children = False


def sample(loop_pid: int) -> Sampler:
    """From now on this process is sampled whenever that of the loop says so."""
    global current
    current = current or Sampler(Folder.of_this_process(), loop_pid)
    current.loop_pid = loop_pid
    return current


def note_facts() -> None:
    """Called by the thread that computes, since its pools and its affinity are its own."""
    if current:
        current.facts = process_facts.of_this_thread()


def forget_the_parents() -> None:
    global current
    if current:
        current.set_switching(is_short=False)
    current = None


def sample_children(process: Any) -> None:
    """Whatever `multiprocessing` starts, by fork, spawn or forkserver: a loader's workers, or a pool's."""
    start, run = process.BaseProcess.start, process.BaseProcess.run

    @functools.wraps(start)
    def note_and_start(self: Any) -> None:
        global has_children
        has_children = True
        start(self)

    @functools.wraps(run)
    def run_sampled(self: Any) -> None:
        parent = process.parent_process()
        sampler = None
        with contextlib.suppress(KeyError, RuntimeError):
            sampler = sample(parent.pid) if parent else None
        try:
            run(self)
        finally:
            with contextlib.suppress(OSError):
                if sampler:
                    sampler.write()

    process.BaseProcess.start, process.BaseProcess.run = note_and_start, run_sampled


if sys.platform != "win32":
    os.register_at_fork(after_in_child=forget_the_parents)

PATCHES = {"multiprocessing.process": sample_children}
