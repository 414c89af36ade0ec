"""Looks at the stacks of this process's threads, from a thread of its own.

To look, the thread needs the GIL. At Python's usual switch interval of 5 ms it gets that wherever the script
lets go of it, so a line of plain Python would be blamed on the next call of torch. A short interval cures
that, but also speeds up threads that compete for the GIL, as a worker's do. So it is short only while the
loop has no such rival, and for moments elsewhere.
"""

from __future__ import annotations

import gc
import sys
import threading
import time
from typing import Any

from . import process_facts
from .stack_table import StackTable
from .timing import now

# With any less, the script takes the GIL back in the middle of a sample.
SHORT_SWITCH_SECONDS = 1e-4
# A thread that computes for more of the time than this is the loop's rival.
RIVAL_SHARE = 0.1
# Multiples of this are spread evenly, so samples keep time with no loop, and draw no random number.
GOLDEN_RATIO = 0.6180339887


class Ticks:
    def __init__(self) -> None:
        self.loop_thread = threading.get_ident()
        self.table = StackTable()
        # Each is its thread, its stack, its moment, the seconds since the last by three clocks, whether
        # Python collected its garbage meanwhile, and the tick's labels.
        self.samples: list[tuple[Any, ...]] = []
        self.count = 0
        self.usual_switch_seconds: float | None = None
        self.clocks: dict[int, int | None] = {}
        self.cpu_seconds: dict[int, float] = {}
        self.last_tick = self.process_seconds = self.collections = 0.0
        self.began = self.rivals_seconds = 0.0

    def begin_a_while(self, *, follows_on: bool) -> None:
        self.clocks = process_facts.cpu_clocks()
        self.began, self.rivals_seconds = now(), 0.0
        if not follows_on:
            self.cpu_seconds.clear()
            self.last_tick, self.process_seconds = now(), time.process_time()
            self.collections = full_collections()

    def has_rival(self) -> bool:
        return self.rivals_seconds > RIVAL_SHARE * (now() - self.began)

    def next_pause(self, period: float) -> float:
        self.count += 1
        return period * (0.5 + self.count * GOLDEN_RATIO % 1)

    def tick(self, *labels: Any) -> None:
        frames, moment = sys._current_frames(), now()
        del frames[threading.get_ident()]
        stacks = self.table.look_up(frames)
        seconds, self.last_tick = moment - self.last_tick, moment
        process_seconds, collections = time.process_time(), full_collections()
        # A collection holds the GIL, so this tick has waited for all of it.
        has_collected = collections > self.collections
        shared = (process_seconds - self.process_seconds, has_collected, *labels)
        self.process_seconds, self.collections = process_seconds, collections
        for thread, stack in stacks.items():
            on_core = self.seconds_on_core(thread)
            if thread == self.loop_thread or not stack.is_waiting:
                self.samples.append((thread, stack.number, moment, seconds, on_core, *shared))
            if thread != self.loop_thread and not stack.is_waiting and thread in self.clocks:
                self.rivals_seconds += seconds if self.clocks[thread] is None else on_core or 0.0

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


def full_collections() -> int:
    return int(gc.get_stats()[-1]["collections"])
