"""Every private name of torch that the probe uses. A new release can break this file, and no other.

It works with 2.0 and later. A script may have no torch, so none is imported here.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import signal
import sys
from collections.abc import Callable, Iterator, Sized
from types import CodeType, FrameType
from typing import Any

from ..protocol import Folder, Json
from . import lifeline, sampler
from .timing import clocks, now, state, timed


class OnceImported:
    """Stands for a module, which the script has imported by the time that it is used."""

    def __init__(self, name: str) -> None:
        self.module_name = name

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.modules[self.module_name], name)


torch: Any = OnceImported("torch")
loaders: Any = OnceImported("torch.utils.data.dataloader")
utils: Any = OnceImported("torch.utils.data._utils")

# This is set in the workers whose batches the probe will unwrap.
worker_id: int | None = None
fetches = 0


class Timed:
    """A batch on its way from a worker, with how it was loaded."""

    def __init__(self, batch: Any, load: Json) -> None:
        self.batch, self.load = batch, load

    def pin_memory(self) -> Timed:
        began = now()
        self.batch = utils.pin_memory.pin_memory(self.batch)
        self.load["pin"] = now() - began
        return self


def is_imported() -> bool:
    return hasattr(sys.modules.get("torch.utils.data"), "DataLoader")


def is_worker() -> bool:
    return is_imported() and utils.worker._worker_info is not None


def time_fetches() -> None:
    """Leaves how each batch was loaded in `state.load` of the thread that asked for it."""
    for fetcher in (utils.fetch._MapDatasetFetcher, utils.fetch._IterableDatasetFetcher):
        fetcher.fetch = with_timing(fetcher.fetch)
    multi = loaders._MultiProcessingDataLoaderIter
    start, process = multi.__init__, multi._process_data

    @functools.wraps(start)
    def start_workers(self: Any, loader: Any) -> None:
        loop = utils.worker._worker_loop
        will_unwrap = type(self)._process_data is unwrap and type(self)._next_data is multi._next_data
        if will_unwrap and loop is not worker_loop:
            utils.worker._worker_loop, vars(worker_loop)["original"] = worker_loop, loop
        try:
            start(self, loader)
        finally:
            utils.worker._worker_loop = loop
        # Torch now hears when a worker exits. That must not fail a call which is waiting for the guard.
        if sys.platform == "linux":
            signal.siginterrupt(signal.SIGCHLD, False)

    @functools.wraps(process)
    def unwrap(self: Any, data: Any, *rest: Any) -> Any:
        if isinstance(data, Timed):
            data, state.load = data.batch, data.load
        return process(self, data, *rest)

    multi.__init__, multi._process_data = start_workers, unwrap


def with_timing(fetch: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def timed_fetch(self: Any, indices: Any) -> Any:
        global fetches
        # With parts, this is a data set that reads a loader of its own.
        if state.parts is not None or state.is_untimed:
            return fetch(self, indices)
        parts: dict[str, float] = {}
        collate = self.collate_fn
        state.parts, self.collate_fn, began = parts, timed("collate", collate), clocks()
        try:
            batch = fetch(self, indices)
        finally:
            state.parts, self.collate_fn = None, collate
        samples = len(indices) if self.auto_collation and isinstance(indices, Sized) else 1
        state.load = {"from": began, "to": clocks(), "parts": parts, "samples": samples, "worker": worker_id}
        fetches += 1
        if is_worker() and (fetches == 1 or fetches % 16 == 0):
            sampler.note_facts()
        return batch if worker_id is None else Timed(batch, state.load)

    return timed_fetch


def worker_loop(*args: Any, **kwargs: Any) -> None:
    global worker_id, fetches
    loop = getattr(utils.worker._worker_loop, "original", utils.worker._worker_loop)
    state.is_untimed, fetches = False, 0  # A fork has its parent's.
    worker_id = args[loop.__code__.co_varnames.index("worker_id")]
    lifeline.watch_launcher(Folder.of_this_process())
    loop(*args, **kwargs)


def wrap_iteration(around_iter: Callable[..., Any], around_next: Callable[..., Any]) -> None:
    """Each is given torch's own method, and then the loader or its iterator."""
    begin, ask = loaders.DataLoader.__iter__, loaders._BaseDataLoaderIter.__next__
    loaders.DataLoader.__iter__ = functools.wraps(begin)(lambda self: around_iter(begin, self))
    loaders._BaseDataLoaderIter.__next__ = functools.wraps(ask)(lambda self: around_next(ask, self))


def wrap_making_an_iterator(before: Callable[[Any, Any], None]) -> None:
    """A subclass may never call `DataLoader.__iter__`, but its iterator is still one of torch's."""
    make = loaders._BaseDataLoaderIter.__init__

    @functools.wraps(make)
    def tell_and_make(self: Any, loader: Any) -> None:
        before(self, loader)
        make(self, loader)

    loaders._BaseDataLoaderIter.__init__ = tell_and_make


def after_each_optimizer_step(hook: Callable[[Any], None]) -> Callable[[], None]:
    """Gives what takes the hook away again."""
    optimizers = importlib.import_module("torch.optim.optimizer")
    is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", bool)

    def after_step(optimizer: Any, *_: Any) -> None:
        # The compiler follows hooks too, and the probe's would break the graph of a compiled step.
        if not is_compiling():
            hook(optimizer)

    return optimizers.register_optimizer_step_post_hook(after_step).remove


def methods_of_iteration() -> list[tuple[Any, str]]:
    """Those that `wrap_iteration` and `wrap_making_an_iterator` replace."""
    iterator = loaders._BaseDataLoaderIter
    return [(loaders.DataLoader, "__iter__"), (iterator, "__next__"), (iterator, "__init__")]


def worker_pids(iterator: Any) -> list[int]:
    return [int(worker.pid) for worker in getattr(iterator, "_workers", [])]


def copy_without_workers(loader: Any) -> Any:
    """A copy that keeps no iterator alive, and so none of its workers."""
    twin = object.__new__(type(loader))
    for name, value in vars(loader).items():
        vars(twin)[name] = None if issubclass(type(value), Iterator) else value
    return twin


def set_settings(loader: Any, settings: Json) -> None:
    # DataLoader refuses to have some of these set once it is made.
    attributes = vars(loader)
    attributes.update({name: value for name, value in settings.items() if name in attributes})
    if loader.num_workers == 0:
        attributes.update(prefetch_factor=None, persistent_workers=False, timeout=0)
    elif loader.prefetch_factor is None:
        attributes.update(prefetch_factor=2)


def loads_as_torch_does(iterator: Any) -> bool:
    kinds = (loaders._SingleProcessDataLoaderIter, loaders._MultiProcessingDataLoaderIter)
    return type(iterator)._next_data in [kind._next_data for kind in kinds]


def copy_for_a_trial(loader: Any, settings: Json, indices: Any) -> Any:
    twin = copy_without_workers(loader)
    set_settings(twin, settings)
    if not isinstance(twin.dataset, torch.utils.data.IterableDataset):
        vars(twin)["batch_sampler" if twin._auto_collation else "sampler"] = indices
    # Whether there are too many workers is what the trial is to find out.
    vars(twin)["check_worker_number_rationality"] = lambda: None
    vars(twin)["_IterableDataset_len_called"] = None
    return twin


def sampler_of(iterator: Any) -> Any:
    return iterator._index_sampler


def take_sampler(iterator: Any) -> Iterator[Any]:
    """Gives the indices that are still to come."""
    indices, iterator._sampler_iter = iterator._sampler_iter, iter(())
    return indices


def giving_workers(iterator: Any) -> int:
    """Those that have not come to the end of their part of a stream."""
    return sum(getattr(iterator, "_workers_status", []))


def pause_workers(iterator: Any) -> int | None:
    """Waits until they have nothing to do. Gives the orders that were held back, or None if the pass ends."""
    held_back: list[None] = []
    if not worker_pids(iterator):
        return 0
    vars(iterator)["_try_put_index"] = lambda: held_back.append(None)
    try:
        while iterator._rcvd_idx < iterator._send_idx:
            next(iterator)
    except StopIteration:
        return None
    finally:
        del vars(iterator)["_try_put_index"]
    return len(held_back)


def resume_workers(iterator: Any, orders: int) -> None:
    for _ in range(orders):
        iterator._try_put_index()


def stop_workers(iterator: Any, loader: Any) -> None:
    """A loader with persistent workers has an iterator of its own."""
    for each in (iterator, getattr(loader, "_iterator", None)):
        if each is not None and worker_pids(each):
            # Torch raises here what a worker has died of, and that has been heard already.
            with contextlib.suppress(RuntimeError):
                each._shutdown_workers()
    if loader is not None:
        loader._iterator = None


def pins(iterator: Any) -> bool:
    return bool(iterator._pin_memory)


def pinned(batch: Any) -> Any:
    return utils.pin_memory.pin_memory(batch)


def changes_of(tensor: Any) -> int:
    """How often it has been changed in place."""
    return int(tensor._version)


def code_of_module_call() -> CodeType:
    code: CodeType = torch.nn.Module.__call__.__code__
    return code


def learns(module: Any) -> bool:
    return any(parameter.requires_grad for parameter in torch.nn.Module.parameters(module))


def has_compiled() -> bool:
    counters = getattr(sys.modules.get("torch._dynamo.utils"), "counters", {})
    return bool(counters.get("frames") or counters.get("stats"))


def is_compiler(frame: FrameType) -> bool:
    return frame.f_code.co_name == "compile_wrapper" or frame.f_code.co_filename.endswith("convert_frame.py")


def is_profiling() -> bool:
    return bool(torch.autograd._profiler_enabled())


def has_process_group() -> bool:
    return is_imported() and bool(torch.distributed.is_available() and torch.distributed.is_initialized())


def store_of_ranks() -> Any:
    """The key-value store through which the ranks found each other, if any. MPI's backend has none."""
    if not has_process_group() or torch.distributed.get_backend() == "mpi":
        return None
    return torch.distributed.distributed_c10d._get_default_store()
