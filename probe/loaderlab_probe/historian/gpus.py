"""Picks a loop's own GPU among those that the front has read through NVML."""

from __future__ import annotations

from ..protocol import Json
from .stretch import Stretch


def of_the_loop(reading: Json | None, facts: Json, pid: int) -> Json | None:
    gpus = reading["gpus"] if reading else []
    by_uuid = [gpu for gpu in gpus if facts.get("gpu_uuid") and gpu["uuid"].endswith(facts["gpu_uuid"])]
    # A rank may hold a little on its neighbours' GPUs too.
    by_pid = [gpu for gpu in gpus if str(pid) in gpu["processes"]]
    by_pid.sort(key=lambda gpu: -gpu["processes"][str(pid)])
    the_only_one = gpus if len(gpus) == 1 and facts.get("has_gpu") else []
    return next(iter(by_uuid + by_pid + the_only_one), None)


def note(stretch: Stretch, gpu: Json, facts: Json, own_pids: set[int]) -> None:
    pids = set(map(int, gpu["processes"]))
    # In a container NVML gives the host's pids, so one of them is ours. The other ranks may hold it too.
    others = len(pids - own_pids) - (0 if pids & own_pids else 1) - (facts["local_ranks"] - 1)
    seconds = stretch.counts["seconds"]
    shares = {"gpu_seconds": 1, "gpu_shared": others > 0, "gpu_throttled": gpu["is_throttled"]}
    stretch.count({name: share * seconds for name, share in shares.items() if share is not None})
    if gpu["utilization"] is not None:
        stretch.count({"gpu_busy": gpu["utilization"] * seconds})
    stretch.note_level("gpu_memory_bytes", gpu["memory_bytes"])
