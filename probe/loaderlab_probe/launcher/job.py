"""The launcher's view of the command's Pythons, from the records that they append."""

from __future__ import annotations

import os
import sys

from ..protocol import Folder
from ..records import Records
from .deadline import Deadline

# A rank that has imported torch gets this long to begin, once the others are done.
LATE_SECONDS = 10.0


class Process:
    def __init__(self, pid: int, folder: Folder, deadline: Deadline) -> None:
        self.pid, self.records, self.deadline = pid, Records(folder.records(pid)), deadline
        self.about = self.records.about

    @property
    def rank(self) -> int:
        return self.about.get("rank", 0)

    def has_a_loop(self) -> bool:
        return "batches" in self.about

    def is_running(self) -> bool:
        if self.about.get("has_ended"):
            return False
        try:
            if sys.platform != "win32":
                os.kill(self.pid, 0)
        except ProcessLookupError:
            return False
        return True


class Job:
    def __init__(self, folder: Folder, moment: float, patience: float | None) -> None:
        self.folder, self.patience = folder, patience
        self.processes: dict[int, Process] = {}
        # This holds while no process has a loop: before the first, and between one script and the next.
        self.deadline = Deadline(moment, patience)
        self.done_at: float | None = None

    def read(self, moment: float) -> None:
        prefix = self.folder.records("").name
        for name in os.listdir(self.folder.path):
            if name.startswith(prefix) and (pid := int(name[len(prefix) :])) not in self.processes:
                self.processes[pid] = Process(pid, self.folder, Deadline(moment, self.patience))
        for process in self.processes.values():
            if process.records.read_more():
                phase, is_preparing = process.about.get("phase", ""), process.about.get("is_preparing", True)
                process.deadline.hear(moment, phase, is_preparing=is_preparing)
                if process.has_a_loop() or len(self.processes) == 1:
                    self.deadline.hear(moment, "STARTING", is_preparing=True)

    def looping(self) -> list[Process]:
        """For each rank, the running process that was heard of last. Its parent may have a loop too."""
        of_rank: dict[int, Process] = {}
        for process in sorted(self.processes.values(), key=lambda it: it.deadline.heard_at):
            if process.has_a_loop() and process.is_running():
                of_rank[process.rank] = process
        return [of_rank[rank] for rank in sorted(of_rank)]

    def recorded(self) -> list[Process]:
        """For each rank, the process that trained the most."""

        def worth(process: Process) -> tuple[int, int]:
            events = process.records.events
            return sum(args["kind"] == "optimizer" for *_, args in events), len(events)

        of_rank = {
            each.rank: each for each in sorted(self.processes.values(), key=worth) if each.records.events
        }
        return [of_rank[rank] for rank in sorted(of_rank)]

    def is_done(self, moment: float) -> bool:
        done = {each.rank for each in self.processes.values() if each.about.get("phase") == "DONE"}
        if not done or any(each.rank not in done for each in self.looping()):
            return False
        if self.done_at is None:
            self.done_at = moment
        ranks = [it for it in self.processes.values() if it.about.get("world_size", 1) > 1]
        is_anyone_late = any(it.rank not in done and it.is_running() for it in ranks)
        return not is_anyone_late or moment - self.done_at > LATE_SECONDS

    def is_whole(self) -> bool:
        recorded = self.recorded()
        return bool(recorded) and all(each.about.get("is_whole") for each in recorded)

    def awaited_plan(self) -> int:
        return max((each.about.get("awaited_plan", 0) for each in self.processes.values()), default=0)

    def is_trying(self) -> bool:
        return any(each.about.get("is_trying") for each in self.processes.values())

    def has_failed(self) -> bool:
        return any(each.about.get("has_failed") for each in self.processes.values())

    def overdue(self, moment: float) -> Deadline | None:
        looping = self.looping()
        deadlines = [each.deadline for each in looping if each.about.get("phase") != "DONE"]
        if not looping:
            deadlines = [self.deadline]
        return next((deadline for deadline in deadlines if deadline.has_passed(moment)), None)

    def world_size(self) -> int:
        return max(
            (each.about.get("world_size", 1) for each in self.processes.values() if each.has_a_loop()),
            default=1,
        )

    def batches(self) -> int:
        counts = [it.about.get("batches") or it.about.get("updates", 0) for it in self.processes.values()]
        return max(counts, default=0)
