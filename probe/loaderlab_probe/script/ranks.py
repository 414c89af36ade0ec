"""Keeps a job's ranks in one phase, on however many machines and under however many launchers.

No rank ever waits for another, since its host may be steps ahead of a collective that the others need it for.
One that has finished a phase says so in torch's key-value store, and trains on until all have.
"""

from __future__ import annotations

import hashlib
import os
import threading
import time

from . import torch_adapter
from .phases import MOST_SECONDS, Phase
from .torch_adapter import torch

LOOK_SECONDS = 0.1
# A rank that has not been heard of by then is taken to run without the probe, or without a loop.
ABSENT_SECONDS = 10.0
# Ranks that have no store, as under Horovod, give each other this long.
LINGER_SECONDS = 2.0


def variable(*names: str) -> int | None:
    for name in names:
        if os.environ.get(name, "").isdecimal():
            return int(os.environ[name])
    return None


def rank() -> int:
    if torch_adapter.has_process_group():
        return int(torch.distributed.get_rank())
    return variable("RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "LOCAL_RANK", "SLURM_PROCID") or 0


def world_size() -> int:
    if torch_adapter.has_process_group():
        return int(torch.distributed.get_world_size())
    return variable("WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS") or 1


def local_ranks() -> int:
    told = variable("LOCAL_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS")
    return told or max(1, world_size() // (variable("SLURM_NNODES") or 1))


def count(key: str, more: int = 0) -> int | None:
    """Adds to a count that all ranks share. Gives None if there is no store, or its rank has gone."""
    try:
        store = torch_adapter.store_of_ranks()
        return None if store is None else int(store.add(f"loaderlab/{key}", more))
    except (RuntimeError, ValueError):
        return None


def key_of_output(path: str) -> str:
    return "output/" + hashlib.sha256(os.fsencode(path)).hexdigest()


class Ranks:
    def __init__(self, outputs: list[str]) -> None:
        self.outputs = outputs
        self.has_joined = False
        # For each of the front's files, how many ranks have been told to write one of that name.
        self.ranks_of_output: dict[str, int] = {}

    def join(self) -> None:
        if not self.has_joined and world_size() > 1 and count("joined", 1):
            self.has_joined = True
            for path in self.outputs:
                count(key_of_output(path), 1)

    def finish(self, phase: Phase) -> threading.Event:
        """Says that this rank has finished the phase. The event is set once all have."""
        everyone = threading.Event()
        if world_size() == 1:
            everyone.set()
        else:
            self.join()
            threading.Thread(target=self.wait_for_all, args=(phase, everyone), daemon=True).start()
        return everyone

    def wait_for_all(self, phase: Phase, everyone: threading.Event) -> None:
        began, world = time.monotonic(), world_size()
        finished = count(phase.name, 1)
        if finished is None and not self.has_joined:
            time.sleep(LINGER_SECONDS)
        while finished is not None and finished < world:
            waited = time.monotonic() - began
            is_anyone_expected = phase is Phase.TIMING and waited < ABSENT_SECONDS
            if waited > MOST_SECONDS or (not is_anyone_expected and finished >= (count("joined") or 0)):
                break
            time.sleep(LOOK_SECONDS)
            finished = count(phase.name)
        if phase is Phase.TIMING:
            self.ranks_of_output = {path: count(key_of_output(path)) or world for path in self.outputs}
        everyone.set()
