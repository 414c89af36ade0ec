"""What is known of a loader and of its batches."""

from __future__ import annotations

import functools
import os
import sys
from collections import UserDict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..protocol import Json
from . import torch_adapter
from .timing import name_of
from .torch_adapter import torch

PROBE_FOLDER = os.path.dirname(os.path.dirname(__file__))
MOST_WRAPPERS = 4

# Whether anything in this process has asked which worker it is, as a stream must to share its data out.
has_asked_for_worker = False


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


def settings_of(loader: Any) -> Json:
    return {
        "num_workers": int(loader.num_workers),
        "prefetch_factor": int(loader.prefetch_factor or 2),
        "persistent_workers": bool(loader.persistent_workers),
        "in_order": bool(getattr(loader, "in_order", True)),
    }


def effective(settings: Json) -> Json:
    """With no workers, the other settings do nothing."""
    defaults = {"prefetch_factor": 2, "persistent_workers": False, "in_order": True}
    return settings if settings["num_workers"] else settings | defaults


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
        "iterable": is_iterable(loader),
        **settings_of(loader),
        "pin_memory": bool(loader.pin_memory),
        "shards": shards_of(loader.dataset) if is_iterable(loader) else None,
        "batch_size": loader.batch_size if isinstance(loader.batch_size, int) else None,
        "is_unbatched": loader.batch_sampler is None,
        # Keras makes a loader around whatever it is given, and has no way to set that.
        "is_hidden": type(loader.dataset).__module__.startswith("keras."),
        "arguments": ", ".join(text for text, is_given in arguments.items() if is_given),
    }


def shards_of(dataset: Any) -> int | None:
    """Only the libraries' own streams are asked, since the script's could do anything to answer."""
    for _ in range(MOST_WRAPPERS):
        packages = {kind.__module__.partition(".")[0] for kind in type(dataset).__mro__}
        if "datasets" in packages:
            return getattr(dataset, "n_shards", None)
        attributes = getattr(dataset, "__dict__", {})
        if "webdataset" in packages and attributes.get("pipeline"):
            source = attributes["pipeline"][0]
            is_listed = name_of(source) == "SimpleShardList"
            return len(source.urls) if is_listed else None
        if "dataset" not in attributes:
            break
        dataset = attributes["dataset"]
    return None


def note_who_asks_for_the_worker() -> None:
    ask = torch.utils.data.get_worker_info

    @functools.wraps(ask)
    def get_worker_info() -> Any:
        global has_asked_for_worker
        has_asked_for_worker |= not sys._getframe(1).f_globals.get("__name__", "").startswith("torch.")
        return ask()

    # Under its own name there, it can still be pickled.
    get_worker_info.__module__ = "torch.utils.data"
    torch.utils.data.get_worker_info = get_worker_info


def has_gpu() -> bool:
    if not torch_adapter.is_imported():
        return False
    for name in ("cuda", "xpu"):
        device = getattr(torch, name, None)
        if device and hasattr(device, "is_initialized") and device.is_initialized():
            return True
    return False


def memory_bytes(pids: Sequence[int]) -> int | None:
    """Proportional set sizes, in which a page that is shared with the script counts only in part."""
    try:
        rollups = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids]
        return sum(1024 * int(rollup.partition("\nPss:")[2].split()[0]) for rollup in rollups)
    except (OSError, IndexError, ValueError):
        return None


def tensors_in(batch: Any) -> Iterator[Any]:
    if isinstance(batch, torch.Tensor):
        yield batch
    elif isinstance(batch, (dict, UserDict, list, tuple)):
        parts = batch.data if isinstance(batch, UserDict) else batch
        for part in dict.values(parts) if isinstance(parts, dict) else parts:
            yield from tensors_in(part)


def sizes_of(batch: Any) -> Json:
    """`picture_bytes` are of floats in four dimensions or more, which could mostly have been bytes."""
    sizes = {"batch_bytes": 0, "picture_bytes": 0}
    for tensor in tensors_in(batch):
        size = int(tensor.element_size() * tensor.nelement())
        sizes["batch_bytes"] += size
        if tensor.is_floating_point() and tensor.dim() >= 4:
            sizes["picture_bytes"] += size
    return sizes


def rows_in(batch: Any) -> int | None:
    return next((int(tensor.size(0)) for tensor in tensors_in(batch) if tensor.dim() > 0), None)
