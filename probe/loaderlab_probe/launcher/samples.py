"""Puts the samples of a loop's process and of its workers together, as docs/formats.md describes."""

from __future__ import annotations

import math
import os
from typing import Any

from .. import source
from ..protocol import Folder, Json
from ..records import Records
from .job import Process
from .stacks import is_own

# This keeps the trace to a few megabytes, however many workers there are.
MOST_WORKER_SAMPLES = 100_000
STEP_STACKS = ("update_stack", "forward_stack", "asking_stack")


class Table:
    """One numbering of frames and stacks for all processes."""

    def __init__(self, step_calls: list[Json]) -> None:
        self.step_calls = step_calls
        self.frames: dict[tuple[Any, ...], int] = {}
        self.described: list[Json] = []
        self.stacks: dict[tuple[tuple[int, ...], bool], int] = {}

    def add(self, stack: Json, frames: list[Json]) -> int:
        kept = [frames[number] for number in stack["frames"]]
        # A fork's stack begins with the lines at which its parent stood.
        starts = [index for index, frame in enumerate(kept) if frame["function"] == "run_sampled"]
        kept = [frame for frame in kept[max(starts, default=0) :] if "loaderlab_probe" not in frame["path"]]
        numbers = tuple(self.number_of(frame, is_innermost=frame is kept[-1]) for frame in kept)
        return self.stacks.setdefault((numbers, stack["is_waiting"]), len(self.stacks))

    def number_of(self, frame: Json, *, is_innermost: bool) -> int:
        own = is_own(frame["path"])
        has_call = own or is_innermost
        key = (frame["path"], frame["line"], frame["function"], has_call and tuple(frame["span"] or [0]))
        if key not in self.frames:
            self.frames[key] = len(self.frames)
            marks = source.marks_of(frame, self.step_calls) if own else []
            of_its_function = {
                "generator": frame["is_generator"],
                "hands_over": frame["hands_over"],
                "standard_library": not own and "-packages" not in frame["path"],
            }
            marks += [name for name, applies in of_its_function.items() if applies]
            self.described.append(
                {
                    "file": os.path.basename(frame["path"]),
                    "line": frame["line"],
                    "function": frame["function"],
                    "module": None if own else frame["module"],
                    "call": source.call_of(frame) if has_call else None,
                    "marks": marks,
                    "source": source.text_of(frame) if own else None,
                }
            )
        return self.frames[key]


def read_all(folder: Folder, loop: Process) -> dict[int, Records]:
    """By pid, with the loop's own first."""
    prefix, found = folder.samples("").name, {}
    pids = [int(name[len(prefix) :]) for name in os.listdir(folder.path) if name.startswith(prefix)]
    for pid in sorted(pids, key=lambda pid: (pid != loop.pid, pid)):
        records = Records(folder.samples(pid))
        if records.read_more() and records.pieces[-1]["facts"]["loop_pid"] == loop.pid:
            found[pid] = records
    return found if loop.pid in found else {}


def of_loop(folder: Folder, loop: Process) -> Json | None:
    """Each of its own frames has its `source`, which is for the caller to take out."""
    processes = read_all(folder, loop)
    if not processes:
        return None
    known = {name: loop.about[name] for name in STEP_STACKS if name in loop.about}
    table = Table([frame for name in STEP_STACKS[:2] if name in known for frame in known[name]["frames"]])
    stacks: Json = {name: table.add(each["stacks"][0], each["frames"]) for name, each in known.items()}
    count = sum(len(piece["samples"]) for each in list(processes.values())[1:] for piece in each.pieces)
    stacks["processes"] = []
    for pid, records in processes.items():
        is_loop, facts = pid == loop.pid, records.pieces[-1]["facts"]
        every = 1 if is_loop else math.ceil(count / MOST_WORKER_SAMPLES)
        threads = threads_of(records, table, every)
        main = threads.pop(loop.about.get("thread", 0) if is_loop else facts["main_thread"], [])
        stacks["processes"].append(
            {
                "loader": loop.records.loader_of_worker.get(pid),
                "cpus": facts.get("cpus", []),
                "pools": facts.get("pools", {}),
                "usage": [piece["usage"] for piece in records.pieces],
                "threads": [main, *threads.values()],
            }
        )
    listed = [{"frames": frames, "is_waiting": is_waiting} for frames, is_waiting in table.stacks]
    return stacks | {"frames": table.described, "stacks": listed}


def threads_of(records: Records, table: Table, every: int) -> dict[int, list[list[Any]]]:
    """Of `every` samples in a row, one is kept and stands for all."""
    frames = [frame for piece in records.pieces for frame in piece["frames"]]
    numbers = [table.add(stack, frames) for piece in records.pieces for stack in piece["stacks"]]
    threads: dict[int, list[list[Any]]] = {}
    for piece in records.pieces:
        for thread, stack, moment, *seconds, has_collected, is_close in piece["samples"]:
            times = [None if each is None else round(1e3 * every * each, 3) for each in seconds]
            sample = [numbers[stack], round(1e3 * moment, 3), *times, has_collected, is_close]
            threads.setdefault(thread, []).append(sample)
    return {thread: samples[::every] for thread, samples in threads.items()}
