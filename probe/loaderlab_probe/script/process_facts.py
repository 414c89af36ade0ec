"""What the system and the libraries tell of this process. What they do not tell is None."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from pathlib import Path

from ..protocol import Json
from .timing import now


def allowed_cpus() -> list[int]:
    return sorted(os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count() or 1))


def control_groups() -> list[Path]:
    """The folders of this process's cgroup and of those around it."""
    try:
        group = Path(Path("/proc/self/cgroup").read_text().strip().rpartition(":")[2].lstrip("/"))
    except OSError:
        return []
    return [Path("/sys/fs/cgroup", folder) for folder in (group, *group.parents)]


def usable_cores() -> float:
    """What affinity and the cgroup's quota leave."""
    cores = float(len(allowed_cpus()))
    root = Path("/sys/fs/cgroup")
    quotas = [[root / "cpu/cpu.cfs_quota_us", root / "cpu/cpu.cfs_period_us"]]
    quotas += [[group / "cpu.max"] for group in control_groups()]
    for files in quotas:
        with contextlib.suppress(OSError, ValueError):
            quota, period = map(int, " ".join(file.read_text() for file in files).split())
            if quota > 0:
                cores = min(cores, quota / period)
    return cores


def cpu_clocks() -> dict[int, int | None]:
    """For each of Python's threads. Linux's ids are made by hand, as asking for a dead thread's can crash."""
    clocks: dict[int, int | None] = {}
    for thread in threading.enumerate():
        native = getattr(thread, "native_id", None)
        if thread is threading.main_thread():
            native = os.getpid()  # After a fork, some Pythons still have the parent's.
        clocks[thread.ident or 0] = ~native << 3 | 6 if native and sys.platform == "linux" else None
    return clocks


def numbers_in(name: str) -> list[int]:
    return [int(word) for word in Path("/proc/self", name).read_bytes().split() if word.isdigit()]


def resident_bytes() -> int | None:
    try:
        return numbers_in("statm")[1] * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return None


def free_bytes() -> int | None:
    """What the machine and the cgroup's limit leave. Cached files give way, so they count as free."""
    free = []
    with contextlib.suppress(OSError, IndexError):
        free.append(1024 * int(Path("/proc/meminfo").read_text().partition("MemAvailable:")[2].split()[0]))
    for group in control_groups():
        with contextlib.suppress(OSError, ValueError, KeyError):
            used = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
            free.append(int((group / "memory.max").read_text()) - int(used["anon"]) - int(used["shmem"]))
    return min(free, default=None)


def usage() -> Json:
    """Totals so far: memory that is no file's, the main thread's wait for a core, and reads from a disk."""
    found: Json = {"at": now()}
    with contextlib.suppress(OSError, IndexError):
        _, resident, shared, *_ = numbers_in("statm")
        found["memory_bytes"] = (resident - shared) * os.sysconf("SC_PAGE_SIZE")
        found["queued"] = numbers_in("schedstat")[1] / 1e9
        found["disk_bytes"] = numbers_in("io")[4]
    return found


def thread_pools() -> dict[str, int]:
    """The size of each library's pool, for those that the script has imported."""

    def told(*variables: str) -> int:
        values = [os.environ.get(name, "") for name in variables]
        return next((int(value) for value in values if value.isdecimal()), len(allowed_cpus()))

    pools = {}
    if hasattr(sys.modules.get("torch"), "get_num_threads"):
        pools["OpenMP"] = int(sys.modules["torch"].get_num_threads())
    if hasattr(sys.modules.get("cv2"), "getNumThreads"):
        pools["OpenCV"] = int(sys.modules["cv2"].getNumThreads())
    if "tokenizers" in sys.modules and os.environ.get("TOKENIZERS_PARALLELISM", "").lower() != "false":
        pools["tokenizers"] = told("RAYON_NUM_THREADS")
    if "numpy" in sys.modules:
        pools["BLAS"] = told("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS")
    return pools


def of_this_thread() -> Json:
    return {"cpus": allowed_cpus(), "pools": thread_pools()}


def shared_memory_bytes() -> int | None:
    """The size of /dev/shm, through which workers hand their batches over."""
    if sys.platform != "linux" or not os.path.isdir("/dev/shm"):
        return None
    status = os.statvfs("/dev/shm")
    return status.f_blocks * status.f_frsize or None
