"""What is known of a loader and of the machine."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..protocol import Json
from .timing import name_of
from .torch_adapter import torch

PROBE_FOLDER = os.path.dirname(__file__)


def caller() -> str:
    """The line of the script's own code that this was reached from."""
    frame: Any = sys._getframe()
    while frame.f_back and (
        frame.f_code.co_filename.startswith(PROBE_FOLDER) or "-packages" in frame.f_code.co_filename
    ):
        frame = frame.f_back
    return f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}"


def is_iterable(loader: Any) -> bool:
    return isinstance(loader.dataset, torch.utils.data.IterableDataset)


def length(loader: Any, sized: Any) -> int | None:
    """A stream is not asked: it may read everything to answer, and its loader would act on the answer."""
    if is_iterable(loader):
        return None
    try:
        return len(sized)
    except Exception:
        return None


def key_of(loader: Any) -> str:
    """The same in each epoch and each run, even where the script makes its loader anew."""
    return (
        f"{name_of(loader.dataset)}[{length(loader, loader.dataset)}] in {loader.batch_size}s at {caller()}"
    )


def describe(loader: Any) -> Json:
    data, sampler = torch.utils.data, type(loader.sampler)
    has_own_batches = loader.batch_sampler is not None and loader.batch_size is None
    is_plain = (
        is_iterable(loader) or has_own_batches or sampler in (data.RandomSampler, data.SequentialSampler)
    )
    arguments = {
        "dataset": True,
        "batch_sampler=batch_sampler": has_own_batches,
        f"batch_size={loader.batch_size}": not has_own_batches,
        "shuffle=True": sampler is data.RandomSampler,
        "sampler=sampler": not is_plain,
        "collate_fn=collate_fn": name_of(loader.collate_fn) not in ("default_collate", "default_convert"),
        "worker_init_fn=worker_init_fn": loader.worker_init_fn is not None,
        "drop_last=True": loader.drop_last,
        "pin_memory=True": loader.pin_memory,
    }
    return {
        "dataset": name_of(loader.dataset),
        "batches": length(loader, loader),
        "samples": length(loader, loader.dataset),
        "iterable": is_iterable(loader),
        "num_workers": int(loader.num_workers),
        "prefetch_factor": int(loader.prefetch_factor or 2),
        "persistent_workers": bool(loader.persistent_workers),
        "in_order": bool(getattr(loader, "in_order", True)),
        "pin_memory": bool(loader.pin_memory),
        "arguments": ", ".join(text for text, is_given in arguments.items() if is_given),
    }


def has_gpu() -> bool:
    for name in ("cuda", "xpu"):
        device = getattr(torch, name, None)
        if device and hasattr(device, "is_initialized") and device.is_initialized():
            return True
    return False


def usable_cores() -> float:
    """What affinity and the cgroup's quota leave."""
    cores = float(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    root = Path("/sys/fs/cgroup")
    quotas = [[root / "cpu/cpu.cfs_quota_us", root / "cpu/cpu.cfs_period_us"]]
    with contextlib.suppress(OSError):
        group = Path(Path("/proc/self/cgroup").read_text().strip().rpartition(":")[2].lstrip("/"))
        quotas += [[root / folder / "cpu.max"] for folder in (group, *group.parents)]
    for files in quotas:
        with contextlib.suppress(OSError, ValueError):
            quota, period = map(int, " ".join(file.read_text() for file in files).split())
            if quota > 0:
                cores = min(cores, quota / period)
    return cores


def memory_bytes(pids: Sequence[int]) -> int | None:
    """Proportional set sizes, in which a page that is shared with the script counts only in part."""
    try:
        rollups = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids]
        return sum(1024 * int(rollup.partition("\nPss:")[2].split()[0]) for rollup in rollups)
    except (OSError, IndexError, ValueError):
        return None


def resident_bytes() -> int | None:
    try:
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return None


def tensor_bytes(batch: Any) -> int:
    if isinstance(batch, torch.Tensor):
        return int(batch.element_size() * batch.nelement())
    if isinstance(batch, dict):
        return sum(map(tensor_bytes, dict.values(batch)))
    if isinstance(batch, (list, tuple)):
        return sum(map(tensor_bytes, batch))
    return 0
