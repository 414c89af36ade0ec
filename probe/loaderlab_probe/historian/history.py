"""One loop from its start until now, as a few dozen stretches that grow longer as it goes on."""

from __future__ import annotations

import linecache
import time
from typing import Any

from ..protocol import Json
from . import gpus, outside
from .dry import DryTimes
from .stretch import Frame, Stack, Stretch, Sum

MOST_STRETCHES = 96
# A step with a pause in it takes this many times the usual, and this much longer.
PAUSE_FACTOR, PAUSE_SECONDS = 3.0, 0.03
# A worker's memory counts for so many of the loop's pieces after its last word.
FRESH_PIECES = 2


class History:
    def __init__(self, name: str, pid: int) -> None:
        self.name, self.pid, self.began = name, pid, time.time()
        self.facts: Json = {}
        self.stretches: list[Stretch] = []
        self.pieces, self.pieces_each = 0, 1
        # The GPU's events come late, so each piece is held until the next has brought them.
        self.held: Json | None = None
        self.dry = DryTimes()
        self.frames: dict[Frame, Frame] = {}
        self.cell_names: dict[str, str] = {}
        self.validation_pids: list[int] = []
        # The helpers' samples since the loop's last piece, and each helper's latest memory.
        self.of_helpers = Stretch()
        self.helpers: dict[int, Json] = {}
        self.thread_facts: dict[str, Json] = {}

    def seconds(self) -> float:
        return sum(each.counts["seconds"] for each in self.stretches)

    def add_loop(self, piece: Json) -> None:
        loop = piece["loop"]
        self.facts |= loop.get("facts", {})
        self.thread_facts["loop"], self.validation_pids = piece["facts"], loop["validation_pids"]
        for path, cell in piece["cells"].items():
            self.cell_names[path] = cell["name"]
            linecache.cache[path] = (0, None, cell["lines"], path)
        if loop["device_events"]:
            piece["counts"]["starved"] = self.dry.add(loop["device_events"])
        self.take_in_held()
        self.held = piece
        if self.dry.last is None:
            self.take_in_held()

    def take_in_held(self) -> None:
        if self.held is None:
            return
        piece, self.held = self.held, None
        stretch, self.of_helpers = self.of_helpers, Stretch()
        stretch.count(piece["counts"])
        stretch.note_level("memory_bytes", piece["memory_bytes"])
        self.helpers = {
            pid: it for pid, it in self.helpers.items() if it["seen"] + FRESH_PIECES > self.pieces
        }
        if held_bytes := [each["bytes"] for each in self.helpers.values() if each["bytes"]]:
            stretch.note_level("worker_bytes", sum(held_bytes))
        if gpu := gpus.of_the_loop(piece["gpus"], self.facts, self.pid):
            self.facts["device_name"] = self.facts.get("device_name") or gpu["name"]
            gpus.note(stretch, gpu, self.facts, {self.pid, piece["parent"], *self.helpers})
        self.add_samples_of_the_loop(stretch, piece)
        self.append(stretch)

    def add_samples_of_the_loop(self, stretch: Stretch, piece: Json) -> None:
        usual, samples = piece["loop"]["usual_step"], piece["samples"]
        longest = max(PAUSE_FACTOR * usual, usual + PAUSE_SECONDS)
        pauses = {began for _, _, moment, *_, began in samples if usual and moment - began > longest}
        stacks = self.stacks_in(piece)
        for is_the_loops, number, moment, seconds, on_core, process, has_collected, place, began in samples:
            if not is_the_loops:
                place = "thread"
            elif place == "step" and began in pauses:
                place = "pause"
            dry = seconds if self.dry.is_dry_at(moment) else 0.0
            stack = stacks[str(number)]._replace(has_collected=has_collected)
            if is_the_loops or not stack.is_waiting:
                stretch.add(place, stack, Sum(1, seconds, on_core, process, dry))
        if samples:
            self.dry.forget_before(samples[-1][2])

    def add_helper(self, piece: Json) -> None:
        stretch, counts = self.of_helpers, piece["counts"]
        place = "validation_worker" if piece["pid"] in self.validation_pids else "worker"
        self.helpers[piece["pid"]] = {"seen": self.pieces, "bytes": piece["memory_bytes"]}
        if piece["is_last"]:
            del self.helpers[piece["pid"]]
        stretch.count({"cpu_seconds": counts["cpu_seconds"]})
        if piece["samples"] and place == "worker":
            self.thread_facts[place] = piece["facts"]
            self.facts["worker_cpus"] = sorted({*self.facts.get("worker_cpus", []), *piece["facts"]["cpus"]})
            stretch.count({f"worker_{it}": counts[it] for it in ("queued", "disk_bytes") if it in counts})
        stacks = self.stacks_in(piece)
        for is_main, number, _, seconds, on_core, process, has_collected, *_ in piece["samples"]:
            stack = stacks[str(number)]._replace(has_collected=has_collected)
            is_working = is_main or 2 * (on_core or 0.0) > seconds
            if is_working and not stack.is_waiting:
                stretch.add(place, stack, Sum(1, seconds, on_core, process, seconds))
        stretch.thin_out()

    def stacks_in(self, piece: Json) -> dict[str, Stack]:
        frames = {number: self.frame_of(fields) for number, fields in piece["frames"].items()}
        stacks = {}
        for number, stack in piece["stacks"].items():
            own = tuple(frames[str(each)] for each in stack["frames"])
            if "is_waiting" in stack:
                stacks[number] = Stack(own, stack["is_waiting"], False)
            else:
                stacks[number] = outside.stack_of(own, is_a_helpers="loop" not in piece)
        return stacks

    def frame_of(self, fields: dict[str, Any]) -> Frame:
        if "module" in fields:
            frame = Frame(**fields)._replace(span=fields["span"] and tuple(fields["span"]))
        else:
            frame = outside.frame_of(fields["path"], fields["function"], fields["line"])
        # Equal frames share their memory.
        return self.frames.setdefault(frame, frame)

    def append(self, stretch: Stretch) -> None:
        if self.pieces % self.pieces_each == 0:
            if len(self.stretches) == MOST_STRETCHES:
                for first, second in zip(self.stretches[::2], self.stretches[1::2]):
                    first.take_in(second)
                self.stretches, self.pieces_each = self.stretches[::2], 2 * self.pieces_each
            self.stretches.append(Stretch())
        self.stretches[-1].take_in(stretch)
        self.pieces += 1
