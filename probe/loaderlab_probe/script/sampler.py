"""Samples the stacks of one process from a thread: the loop's process, or one that it has started.

The switch interval is short in a closer look after the timing is over. `ticks.py` says why that matters.
"""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import threading
import time
from typing import Any

from ..protocol import Folder, Pace
from ..records import Writer
from . import process_facts
from .ticks import Ticks
from .timing import now

LOOP_SECONDS, WORKER_SECONDS, CLOSE_SECONDS = 0.006, 0.01, 0.0015
# Each call of the system's takes the GIL from the script again, so the loop's process makes few.
LOOP_WRITE_SECONDS, WRITE_SECONDS = 0.4, 0.1
MOST_TICKS = 60_000


class Sampler:
    def __init__(self, folder: Folder, loop_pid: int) -> None:
        self.folder, self.loop_pid = folder, loop_pid
        self.ticks = Ticks()
        self.writer: Writer | None = None
        self.writing = threading.Lock()
        self.has_rival = self.had_rival = False
        self.facts: dict[str, Any] = {}
        threading.Thread(target=self.run, name="loaderlab", daemon=True).start()

    def run(self) -> None:
        try:
            is_running = False
            while self.ticks.count < MOST_TICKS:
                pace = self.folder.pace(self.loop_pid)
                if pace is None:
                    self.ticks.set_switching(is_short=False)
                    time.sleep(WRITE_SECONDS)
                else:
                    self.sample_for_a_while(pace, is_first=not is_running)
                    self.write()
                is_running = pace is not None
        except OSError:
            pass  # The disk is full or the folder is gone, and the script goes on without stacks.
        finally:
            self.ticks.set_switching(is_short=False)

    def sample_for_a_while(self, pace: Pace, *, is_first: bool) -> None:
        is_the_loop, is_close = self.loop_pid == os.getpid(), pace is Pace.CLOSE
        self.ticks.set_switching(is_short=is_close or (is_the_loop and not self.has_rival))
        period = CLOSE_SECONDS if is_close else LOOP_SECONDS if is_the_loop else WORKER_SECONDS
        self.ticks.begin_a_while(follows_on=not is_first)
        seconds = LOOP_WRITE_SECONDS if is_the_loop and not is_first else WRITE_SECONDS
        while now() - self.ticks.began < seconds:
            time.sleep(self.ticks.next_pause(period))
            with self.writing:
                self.ticks.tick(is_close)
        self.has_rival = self.ticks.has_rival()
        self.had_rival |= self.has_rival

    def write(self) -> None:
        with self.writing:
            if not self.ticks.samples:
                return
            self.writer = self.writer or Writer(self.folder.samples(os.getpid()))
            samples, self.ticks.samples = self.ticks.samples, []
            facts = self.facts | {"loop_pid": self.loop_pid, "main_thread": self.ticks.loop_thread}
            piece = {"samples": samples, "usage": process_facts.usage(), "facts": facts}
            self.writer.append("samples", piece | self.ticks.table.take_new())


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
        current.ticks.set_switching(is_short=False)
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
