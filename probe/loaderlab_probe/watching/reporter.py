"""Samples one process of a watched job from a thread, and leaves a piece each second for the historian."""

from __future__ import annotations

import json
import linecache
import os
import sys
import threading
import time

from .. import locks
from ..protocol import Folder, Json, say
from ..script import process_facts
from ..script.stack_table import StackTable
from ..script.ticks import Ticks
from ..script.timing import now
from .loop import Loop

PIECE_SECONDS = 1.0
# A sample stops the loop for about a tenth of a millisecond.
LOOP_SECONDS, WORKER_SECONDS = 0.025, 0.01
# A worker's stacks only divide the loop's waiting, so one piece in so many has them.
WORKER_PIECES = 4
# A table with more is begun anew, so that memory stays flat.
MOST_STACKS = 4000
STOPPING_SECONDS = 2.0


class Reporter:
    """With no loop, this is a process that may load for its parent's."""

    def __init__(self, folder: Folder, loop: Loop | None, parent: int) -> None:
        self.folder, self.loop, self.parent = folder, loop, parent
        self.ticks = Ticks()
        # A pid may come again in a long job, and a loop may start over.
        self.name = f"{os.getpid()}-{time.time_ns()}"
        self.pieces, self.totals = 0, self.read_totals(now())
        self.has_rival = self.has_ended = False
        self.sent_loaders: Json | None = None
        self.sent_cells: set[str] = set()
        # A thread's pools and its affinity are its own, so the one that computes is asked.
        self.facts = process_facts.of_this_thread()
        # To wait for this lock is a sleep that can be cut short.
        self.going_on = threading.Lock()
        self.going_on.acquire()
        self.thread = threading.Thread(target=self.run, name="loaderlab", daemon=True)
        self.thread.start()

    def stop(self) -> None:
        self.going_on.release()
        self.thread.join(STOPPING_SECONDS)

    def run(self) -> None:
        try:
            goes_on = True
            while goes_on and locks.is_locked(self.folder.launcher_lock):
                is_sampled = self.loop is not None or self.pieces % WORKER_PIECES == 0
                self.ticks.set_switching(is_short=is_sampled and not (self.loop and self.has_rival))
                goes_on = self.sample() if is_sampled else not self.going_on.acquire(timeout=PIECE_SECONDS)
                self.leave(self.piece(is_last=not goes_on))
        except Exception as error:
            say(f"it failed, and the job goes on unwatched: {error!r}")
        finally:
            self.has_ended = True
            self.ticks.set_switching(is_short=False)

    def sample(self) -> bool:
        """Says whether to go on."""
        loop, ticks = self.loop, self.ticks
        ticks.begin_a_while(follows_on=loop is not None and self.pieces > 0)
        while now() - ticks.began < PIECE_SECONDS:
            if self.going_on.acquire(timeout=ticks.next_pause(LOOP_SECONDS if loop else WORKER_SECONDS)):
                return False
            if loop:
                ticks.tick(loop.place(), loop.step_began)
            else:
                ticks.tick("worker", 0.0)
        self.has_rival = ticks.has_rival()
        return True

    def read_totals(self, moment: float) -> dict[str, float]:
        usage = process_facts.usage()
        totals = {"seconds": moment, "cpu_seconds": time.process_time()}
        totals |= {name: usage[name] for name in ("queued", "disk_bytes") if name in usage}
        if loop := self.loop:
            waited, validation_waited = loop.waited(moment)
            totals |= {"batches": loop.batches, "updates": loop.updates, "items": loop.items}
            totals |= {"waited": waited, "validation_waited": validation_waited}
        self.memory_bytes = usage.get("memory_bytes")
        return totals

    def piece(self, *, is_last: bool) -> Json:
        loop, moment = self.loop, now()
        samples, self.ticks.samples = self.ticks.samples, []
        before, self.totals = self.totals, self.read_totals(moment)
        counts = {name: total - before.get(name, total) for name, total in self.totals.items()}
        if loop and is_last:
            # What follows the last step is no part of the loop.
            counts["seconds"] = max(loop.step_began - before["seconds"], 0.0)
            counts["cpu_seconds"] *= counts["seconds"] / (moment - before["seconds"])
            samples = [each for each in samples if each[2] <= loop.step_began]
        piece = {
            "name": self.name,
            "pid": os.getpid(),
            "parent": self.parent,
            "is_last": is_last,
            "counts": counts,
            "memory_bytes": self.memory_bytes,
            "facts": self.facts,
            "samples": [[thread == self.ticks.loop_thread, *rest] for thread, *rest in samples],
            **self.stacks_of({each[1] for each in samples}),
        }
        if loop:
            piece["loop"] = self.of_the_loop(loop)
            piece["cells"] = self.new_cells(piece["frames"])
        return piece

    def of_the_loop(self, loop: Loop) -> Json:
        roles = {"training": loop.training, "validation": loop.validation}
        about = {
            "usual_step": loop.usual_step,
            "device_events": [loop.read_events.popleft() for _ in range(len(loop.read_events))],
            "validation_pids": loop.validation.worker_pids if loop.validation else [],
        }
        loaders = {role: reading.about for role, reading in roles.items() if reading}
        if loaders != self.sent_loaders:
            about["facts"], self.sent_loaders = loop.facts | loaders, loaders
        return about

    def stacks_of(self, numbers: set[int]) -> Json:
        """A piece has all that it refers to, so that one may be lost."""
        table = self.ticks.table
        stacks = {number: table.new_stacks[number] for number in numbers}
        frames = {number: table.new_frames[number] for stack in stacks.values() for number in stack["frames"]}
        if len(table.stacks) > MOST_STACKS:
            self.ticks.table = StackTable()
        return {"stacks": stacks, "frames": frames}

    def new_cells(self, frames: dict[int, Json]) -> Json:
        """A notebook's code is in no file, so its name and its text go along."""
        shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
        name_cell = getattr(getattr(shell, "compile", None), "format_code_name", None)
        cells = {}
        for path in {frame["path"] for frame in frames.values()} - self.sent_cells:
            self.sent_cells.add(path)
            if name_cell and (name := name_cell(path)):
                cells[path] = {"name": name[1], "lines": linecache.getlines(path)}
        return cells

    def leave(self, piece: Json) -> None:
        self.pieces += 1
        unfinished = self.folder.pieces / f"{self.name}.part"
        try:
            unfinished.write_text(json.dumps(piece), encoding="utf-8")
            unfinished.replace(self.folder.pieces / f"{self.name}-{self.pieces:09}.json")
        except OSError:
            # The disk may be full for a while. This second is then missing from the history.
            self.sent_loaders, self.sent_cells = None, set()
