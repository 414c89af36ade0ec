"""Records an unedited PyTorch script for a short while, and writes a trace for loaderlab.

    python loaderlab_probe.py train.py --batch-size 64
    python loaderlab_probe.py --steps 200 torchrun --nproc-per-node 2 train.py

Drop the trace on loaderlab's page, or give it to `loaderlab diagnose`. Perfetto opens it too.
The script really runs, and is stopped once enough has been seen. This file needs only the script's torch.
"""

# A launcher (`main` below, or `loaderlab record`) makes a folder with this file and a `sitecustomize` that
# calls `install`, so every Python that the command starts has the probe. Each rank writes its trace into that
# folder. The launcher holds a lock there, and they all exit once it lets go, however that comes about.

from __future__ import annotations

import argparse
import atexit
import contextlib
import copy
import functools
import importlib.machinery
import importlib.util
import json
import os
import pickle
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

FOLDER_VARIABLE = "LOADERLAB_PROBE"
SITECUSTOMIZE = "import loaderlab_probe\nloaderlab_probe.install()\n"

LEAST_STEPS, LEAST_SECONDS, MOST_SECONDS = 40, 3.0, 60.0
MOST_BATCHES = 20_000
PROFILED_STEPS = 8
TRIAL_BATCHES, TRIAL_SECONDS = 48, 1.5
LIGHT_SECONDS = 0.02  # to a batch that loads for longer, being in a worker adds little
# Loops and loads this quick are slowed by being timed, and by a worker's company. They also run left alone.
QUICK_LOOP_SECONDS, QUICK_LOAD_SECONDS, ALONE_SECONDS = 0.01, 0.003, 1.5

now = time.perf_counter
Json = dict[str, Any]


def say(text: str) -> None:
    print(f"loaderlab probe: {text}", file=sys.stderr, flush=True)


# ---- Timing a batch, in whichever thread or process loads it


class ThreadState(threading.local):
    parts: dict[str, float] | None = None  # of the batch that is being loaded
    inner = 0.0  # the time in parts that the current one called
    load: Json | None = None  # of the batch that was loaded last
    is_asking = False
    is_left_alone = False
    schedstat = (0, -1)


state = ThreadState()


def queued_seconds() -> float | None:
    """How long this thread has been ready to run with no core free. Only Linux tells."""
    try:
        if state.schedstat[0] != os.getpid():
            state.schedstat = os.getpid(), os.open("/proc/thread-self/schedstat", os.O_RDONLY)
        return int(os.pread(state.schedstat[1], 80, 0).split()[1]) / 1e9
    except (OSError, IndexError, ValueError):
        return None


def clocks() -> list[Any]:
    return [now(), time.thread_time(), time.process_time(), queued_seconds()]


def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the function's own time to the part of that name, while a batch is being loaded."""

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        parts = state.parts
        if parts is None:
            return function(*args, **kwargs)
        outer, state.inner, began = state.inner, 0.0, now()
        try:
            return function(*args, **kwargs)
        finally:
            spent = now() - began
            parts[name] = parts.get(name, 0.0) + spent - state.inner
            state.inner = outer + spent

    return wrapper


class Timed:
    """A batch on its way from a worker, with how it was loaded."""

    def __init__(self, batch: Any, load: Json) -> None:
        self.batch, self.load = batch, load

    def pin_memory(self) -> Timed:
        began = now()
        self.batch = sys.modules["torch.utils.data._utils.pin_memory"].pin_memory(self.batch)
        self.load["pin"] = now() - began
        return self


worker_id: int | None = None


def time_fetches(fetcher: Any) -> None:
    fetch = fetcher.fetch

    def timed_fetch(self: Any, indices: Any) -> Any:
        # With parts, this is a data set that reads a loader of its own.
        if state.parts is not None or state.is_left_alone:
            return fetch(self, indices)
        parts: dict[str, float] = {}
        collate = self.collate_fn
        state.parts, self.collate_fn, began = parts, timed("collate", collate), clocks()
        try:
            batch = fetch(self, indices)
        finally:
            state.parts, self.collate_fn = None, collate
        samples = len(indices) if self.auto_collation and hasattr(indices, "__len__") else 1
        state.load = {"from": began, "to": clocks(), "parts": parts, "samples": samples, "worker": worker_id}
        return batch if worker_id is None else Timed(batch, state.load)

    fetcher.fetch = timed_fetch


def worker_loop(*args: Any, **kwargs: Any) -> None:
    """Stands in for PyTorch's, in the workers whose batches the probe will unwrap."""
    global worker_id
    loop = importlib.import_module("torch.utils.data._utils.worker")._worker_loop
    loop = getattr(loop, "original", loop)
    state.is_left_alone = False  # a fork has its parent's
    worker_id = args[loop.__code__.co_varnames.index("worker_id")]
    watch_launcher()
    loop(*args, **kwargs)


class TimedCompose:
    """What `Compose`'s own code is given as `self`, so that the script's transforms stay as they are."""

    def __init__(self, compose: Any) -> None:
        self.compose = compose
        self.transforms = [timed("transform " + name_of(each), each) for each in compose.transforms]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.compose, name)


def name_of(thing: Any) -> str:
    return str(getattr(thing, "__name__", type(thing).__name__))


def time_transforms(compose: Any, method: str) -> None:
    call = getattr(compose, method)

    @functools.wraps(call)
    def timed_call(self: Any, *args: Any, **kwargs: Any) -> Any:
        return call(self if state.parts is None else TimedCompose(self), *args, **kwargs)

    setattr(compose, method, timed_call)


def time_functions(owner: Any, part: str, names: str) -> None:
    for name in filter(functools.partial(hasattr, owner), names.split()):
        function = getattr(owner, name)
        setattr(owner, name, functools.wraps(function)(timed(part, function)))


# ---- What is known of a loader and the machine


def caller() -> str:
    """The line of the script's own code that this was reached from."""
    frame: Any = sys._getframe()
    while frame.f_back and (frame.f_code.co_filename == __file__ or "-packages" in frame.f_code.co_filename):
        frame = frame.f_back
    return f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}"


def length(sized: Any) -> int | None:
    try:
        return len(sized)
    except (TypeError, NotImplementedError):
        return None


def key_of(loader: Any) -> str:
    """The same in each epoch and each run, even where the script makes its loader anew."""
    return f"{name_of(loader.dataset)}[{length(loader.dataset)}] in {loader.batch_size}s at {caller()}"


def describe(loader: Any, key: str) -> Json:
    data = sys.modules["torch.utils.data"]
    is_iterable = isinstance(loader.dataset, data.IterableDataset)
    sampler = type(loader.sampler)
    has_own_batches = loader.batch_sampler is not None and loader.batch_size is None
    is_plain = is_iterable or has_own_batches or sampler in (data.RandomSampler, data.SequentialSampler)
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
        "key": key,
        "dataset": name_of(loader.dataset),
        "batches": length(loader),
        "samples": length(loader.dataset),
        "iterable": is_iterable,
        "num_workers": int(loader.num_workers),
        "prefetch_factor": int(loader.prefetch_factor or 2),
        "persistent_workers": bool(loader.persistent_workers),
        "in_order": bool(getattr(loader, "in_order", True)),
        "pin_memory": bool(loader.pin_memory),
        "arguments": ", ".join(text for text, is_given in arguments.items() if is_given),
    }


def override(loader: Any, settings: Json) -> None:
    if settings.get("in_order") is False and not hasattr(loader, "in_order"):
        say("this PyTorch has no in_order, which came with 2.6")
    # DataLoader refuses to have some of these set once it is made.
    attributes = vars(loader)
    attributes.update({name: value for name, value in settings.items() if name in attributes})
    if loader.num_workers == 0:
        attributes.update(prefetch_factor=None, persistent_workers=False, timeout=0)
    elif loader.prefetch_factor is None:
        attributes.update(prefetch_factor=2)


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
            cores = min(cores, quota / period) if quota > 0 else cores
    return cores


def memory_bytes(processes: Sequence[Any]) -> int | None:
    """Proportional set sizes, in which a page that is shared with the script counts only in part."""
    try:
        rollups = [Path(f"/proc/{process.pid}/smaps_rollup").read_text() for process in processes]
        return sum(1024 * int(rollup.partition("\nPss:")[2].split()[0]) for rollup in rollups)
    except (OSError, IndexError, ValueError):
        return None


def tensor_bytes(batch: Any) -> int:
    if hasattr(batch, "element_size"):
        return int(batch.element_size() * batch.nelement())
    parts = batch.values() if isinstance(batch, dict) else batch if isinstance(batch, (list, tuple)) else ()
    return sum(map(tensor_bytes, parts))


# ---- Quick steps, left alone


def loads_alike_anywhere(dataset: Any) -> bool:
    """A worker has random numbers of its own, and a data set may count on being in one."""
    torch, numpy = sys.modules["torch"], sys.modules.get("numpy")
    generators = [(torch.get_rng_state, torch.set_rng_state), (random.getstate, random.setstate)]
    generators += [(numpy.random.get_state, numpy.random.set_state)] if numpy else []

    def fingerprint() -> bytes:
        states: list[Any] = [get() for get, _ in generators]
        return pickle.dumps([states[0].tolist(), *states[1:]])

    saved, before = [get() for get, _ in generators], fingerprint()
    try:
        dataset[0]
        return fingerprint() == before
    except Exception:
        return False
    finally:
        for (_, restore), value in zip(generators, saved):
            restore(value)


class Alone:
    """The script's own loop with no workers and no timing, but for one reading of the clock in each step.

    The workers deliver what they have been given. The loop's own process then loads the rest of the epoch
    from the same sampler, so the script gets the very batches that it would have.
    """

    def __init__(self, loader: Any) -> None:
        self.loader, self.began = loader, now()
        self.seconds, self.steps = 0.0, 0
        self.asked: float | None = None
        self.iterator: Any = None
        self.indices: Iterator[Any] = iter(())
        self.fetcher: Any = None

    def is_done(self) -> bool:
        return self.seconds > ALONE_SECONDS or now() - self.began > 3 * ALONE_SECONDS

    def next_batch(self, iterator: Any, ask: Callable[[Any], Any]) -> Any:
        moment, asked, self.asked = now(), self.asked, None
        if asked is not None:
            self.seconds, self.steps = self.seconds + moment - asked, self.steps + 1
        if self.loader.num_workers == 0:
            batch = ask(iterator)
        else:
            if self.iterator is not iterator:
                self.iterator, self.fetcher = iterator, None
                self.indices, iterator._sampler_iter = iterator._sampler_iter, iter(())
            if self.fetcher is None:
                with contextlib.suppress(StopIteration):
                    return ask(iterator)
                fetch = sys.modules["torch.utils.data"]._utils.fetch
                self.fetcher = fetch._MapDatasetFetcher(
                    iterator._dataset, iterator._auto_collation, iterator._collate_fn, iterator._drop_last
                )
                return self.load(iterator)
            batch = self.load(iterator)
        self.asked = moment
        return batch

    def load(self, iterator: Any) -> Any:
        torch = sys.modules["torch"]
        with torch.autograd.profiler.record_function(iterator._profile_name):
            batch = self.fetcher.fetch(next(self.indices))
            return torch.utils.data._utils.pin_memory.pin_memory(batch) if iterator._pin_memory else batch


# ---- The recording of one rank


def guarded(method: Callable[..., None]) -> Callable[..., None]:
    """If the probe fails, the script goes on."""

    @functools.wraps(method)
    def wrapper(self: Recorder, *args: Any) -> None:
        if self.pid == os.getpid() and not self.is_over:
            try:
                method(self, *args)
            except Exception as error:
                self.is_over = True
                say(f"it failed, and the script goes on without it: {error!r}")

    return wrapper


class Recorder:
    def __init__(self, folder: Path) -> None:
        self.folder, self.pid = folder, os.getpid()
        self.options: Json = json.loads((folder / "options.json").read_text(encoding="utf-8"))
        self.rank = int(os.environ.get("RANK") or os.environ.get("LOCAL_RANK") or 0)
        self.is_over = self.is_in_trial = self.is_profiled = False
        self.loaders: dict[str, Json] = {}
        self.events: list[tuple[str, float, float, Json]] = []
        self.latest: Json | None = None  # the pass that the latest batch came from
        self.passes = self.updates = self.batches = 0
        self.counted_from: float | None = None
        self.last_update: int | None = None  # agreed on by all ranks
        self.is_ready = False
        self.due: tuple[int, int] | None = None  # the update after which there was enough, and its thread
        self.progress_due = self.waited = 0.0
        self.profiler: Any = None
        self.marker: Any = None
        self.alone: Alone | None = None
        self.about: Json = {}
        self.writing = threading.Lock()

    @guarded
    def before_pass(self, loader: Any, key: str) -> None:
        if key == self.options.get("loader") and not self.is_in_trial:
            override(loader, self.options["override"])

    @guarded
    def pass_began(self, loader: Any, key: str, iterator: Any, began: float) -> None:
        if self.alone and not self.is_in_trial:
            iterator.loaderlab_pass = {"loader": loader}
            if loader is self.alone.loader:
                self.alone.iterator = None
            return
        key += " (trial)" if self.is_in_trial else ""
        if key not in self.loaders:
            self.loaders[key] = describe(loader, key) | {
                "is_trial": self.is_in_trial,
                "index": len(self.loaders),
            }
        about = self.loaders[key]
        number, self.passes = self.passes, self.passes + 1
        record = {"number": number, "about": about, "loader": loader, "given": 0}
        iterator.loaderlab_pass = record
        if not self.is_profiled:
            self.events.append(
                ("iter(DataLoader)", began, now(), {"kind": "iter", "loader": about["index"], "pass": number})
            )

    @guarded
    def batch_given(self, iterator: Any, asked: list[Any], batch: Any, load: Json | None) -> None:
        record = getattr(iterator, "loaderlab_pass", None)
        if record is None or self.is_profiled or (self.alone and not self.is_in_trial):
            return
        given, about = clocks(), record["about"]
        args = {
            "kind": "next",
            "loader": about["index"],
            "pass": record["number"],
            "from": asked,
            "to": given,
        }
        args |= {"load": load, "thread": threading.get_ident() % 2**31}
        if len(self.events) < 4 * MOST_BATCHES:
            self.events.append(
                (f"enumerate(DataLoader)#{name_of(iterator)}.__next__", asked[0], given[0], args)
            )
        if load is None or self.is_in_trial:
            return
        self.latest, self.batches = record, self.batches + 1
        record["given"] += 1
        self.waited += given[0] - asked[0] if self.counted_from else 0.0
        record["load_seconds"] = min(
            record.get("load_seconds", MOST_SECONDS), load["to"][0] - load["from"][0]
        )
        about["given"] = about.get("given", 0) + 1
        if "batch_bytes" not in about:
            about["batch_bytes"] = tensor_bytes(batch)
        record["workers"] = getattr(iterator, "_workers", [])
        if self.updates == 0:
            self.about.setdefault("first_batch", given[0])
            if given[0] - self.about["first_batch"] > MOST_SECONDS or self.batches > 3 * MOST_BATCHES:
                self.finish("enough")

    @guarded
    def optimizer_stepped(self, optimizer: Any) -> None:
        self.updates += 1
        if self.is_profiled:
            return self.profile_step()
        if self.alone:  # the script may have gone on to another loader
            return self.stop_timing() if self.alone.is_done() else None
        moment = clocks()
        args = {"kind": "optimizer", "to": moment, "thread": threading.get_ident() % 2**31}
        self.events.append((f"Optimizer.step#{name_of(optimizer)}", moment[0], moment[0], args))
        if self.updates == 3:  # start-up and compilation are over
            self.counted_from = moment[0]
        if self.rank == 0 and moment[0] >= self.progress_due:
            self.progress_due = moment[0] + 1.0
            (self.folder / "progress").write_text(str(self.updates))
        if self.due is None and self.has_enough(moment[0]) and self.all_ranks_agree():
            self.due = self.updates, threading.get_ident()
        elif self.due and self.updates > self.due[0] + 3:  # this thread asks no loader
            self.stop_timing()
        return None

    @guarded
    def before_batch(self, iterator: Any) -> None:
        """The last step is whole once the loop asks for another batch."""
        is_due = self.due and self.due[1] == threading.get_ident()
        if is_due and not (self.is_profiled or self.is_in_trial or self.alone):
            self.batch_given(iterator, clocks(), None, None)
            if self.latest is None or not self.can_leave_alone(self.latest):
                return self.stop_timing()
            self.about["worker_bytes"] = memory_bytes(self.latest["workers"])
            self.alone, state.is_left_alone = Alone(self.latest["loader"]), True
        return None

    def can_leave_alone(self, latest: Json) -> bool:
        loader, about = latest["loader"], latest["about"]
        loop_seconds = (now() - (self.counted_from or 0.0) - self.waited) / about["given"]
        is_quick = loop_seconds < QUICK_LOOP_SECONDS and latest["load_seconds"] < QUICK_LOAD_SECONDS
        # Ranks have to stop at one step.
        if not is_quick or self.local_ranks() > 1:
            return False
        needs_workers = about["iterable"] or loader.worker_init_fn is not None or not about["in_order"]
        return loader.num_workers == 0 or (not needs_workers and loads_alike_anywhere(loader.dataset))

    def has_enough(self, moment: float) -> bool:
        if self.is_ready or self.counted_from is None:
            return self.is_ready
        seconds = moment - self.counted_from
        if self.latest is None:
            return seconds > LEAST_SECONDS and self.updates > LEAST_STEPS
        about, in_pass = self.latest["about"], self.latest["given"]
        steps, batches = about["given"], about["batches"] or sys.maxsize
        if steps >= MOST_BATCHES:
            return True
        if self.options.get("steps") or self.options.get("seconds"):
            return steps >= (self.options.get("steps") or 0) and seconds >= (self.options.get("seconds") or 0)
        wanted = max(LEAST_STEPS, 8 * about["num_workers"] * about["prefetch_factor"])
        if steps < wanted or seconds < LEAST_SECONDS:
            return seconds > MOST_SECONDS
        # Where an epoch's start and tail matter, whole epochs are timed.
        is_short = about["num_workers"] > 0 and batches < 4 * steps
        return not is_short or (steps >= 2 * batches and in_pass == batches) or seconds > MOST_SECONDS

    def local_ranks(self) -> int:
        distributed = sys.modules.get("torch.distributed")
        is_distributed = distributed and distributed.is_available() and distributed.is_initialized()
        world = distributed.get_world_size() if distributed and is_distributed else 1
        self.rank = distributed.get_rank() if distributed and is_distributed else self.rank
        nodes = int(os.environ.get("SLURM_NNODES") or 1)
        return int(os.environ.get("LOCAL_WORLD_SIZE") or max(1, world // nodes))

    def all_ranks_agree(self) -> bool:
        """A rank that stopped alone would leave the others waiting for it, so they all stop at one step."""
        ranks = self.local_ranks()
        if ranks == 1:
            return True
        if not self.is_ready:
            self.is_ready = True
            (self.folder / f"ready-{self.rank}-{self.updates + 2}").touch()
        if self.last_update is None:
            proposed = [int(file.name.rpartition("-")[2]) for file in self.folder.glob("ready-*")]
            self.last_update = max(proposed) if len(proposed) >= ranks else None
        return self.last_update is not None and self.updates >= self.last_update

    def stop_timing(self) -> None:
        torch = sys.modules["torch"]
        if self.latest and not self.alone:
            self.about["worker_bytes"] = memory_bytes(self.latest["workers"])
        devices = [getattr(torch, name, None) for name in ("cuda", "xpu")]
        has_gpu = any(
            device and hasattr(device, "is_initialized") and device.is_initialized() for device in devices
        )
        self.about["has_gpu"] = has_gpu
        if not (has_gpu or self.options.get("profile")) or torch.autograd._profiler_enabled():
            return self.finish("enough")
        # The profiler slows the host, so it runs only now, to see the GPU.
        self.is_profiled, self.updates = True, 0
        self.profiler = torch.profiler.profile()
        self.profiler.start()
        return None

    def profile_step(self) -> None:
        if self.marker:
            self.marker.__exit__(None, None, None)
        if self.updates <= PROFILED_STEPS:
            self.marker = sys.modules["torch"].profiler.record_function(f"ProfilerStep#{self.updates}")
            self.marker.__enter__()
            return
        self.profiler.stop()
        file = self.folder / f"profile-{self.rank}"
        self.profiler.export_chrome_trace(str(file))
        self.about["profile"], self.is_profiled = file, False
        self.finish("enough")

    def run_trial(self) -> None:
        """A run without workers does not show what they cost, nor one with them what they add to a batch."""
        if self.latest is None:
            return
        loader, about = copy.copy(self.latest["loader"]), self.latest["about"]
        workers = 0 if about["num_workers"] > 0 else 1
        needs_worker = about["iterable"] or loader.worker_init_fn is not None
        if (
            sys.platform != "linux"
            if workers
            else needs_worker or self.latest["load_seconds"] > LIGHT_SECONDS
        ):
            return
        self.is_in_trial, state.is_left_alone = True, False
        override(loader, {"num_workers": workers, "persistent_workers": False, "timeout": MOST_SECONDS})
        try:
            loader.multiprocessing_context = "fork" if workers else None
            plain = sys.modules["torch.utils.data"].DataLoader
            if workers:  # a process's first worker also pays for imports, which no later one does
                list(plain([0], num_workers=1, multiprocessing_context="fork")._get_iterator())
            iterator, last = iter(plain.__iter__(loader)), sys.maxsize
            began = last_given = now()
            for count, _ in enumerate(iterator):
                last_given = now()
                if count >= TRIAL_BATCHES or (count >= 3 and last_given - began > TRIAL_SECONDS):
                    # It ends as an epoch does. To stop a worker in the middle of a batch takes longer.
                    iterator._sampler_iter = iter(())
                    last = min(last, count + getattr(iterator, "_tasks_outstanding", 0))
                if count > last:  # a subclass has a sampler of its own
                    break
            if workers:
                self.about["trial_shutdown"] = now() - last_given
        except Exception as error:
            self.about["trial_error"] = name_of(error) if workers else None

    def finish(self, ending: str) -> None:
        """Only `enough` leaves the script standing, for the launcher to end."""
        with self.writing:
            if self.is_over or not self.events:
                return
            if ending != "stopped":
                self.run_trial()
            self.is_over = True
            self.write(ending)
        if ending == "enough":
            sys.stdout.flush()
            (self.folder / "enough").touch()
            threading.Event().wait()

    def write(self, ending: str) -> None:
        about = {name: value for name, value in self.about.items() if name not in ("profile", "first_batch")}
        about |= {"version": 1, "ending": ending, "cores": usable_cores(), "local_ranks": self.local_ranks()}
        about |= {"torch": sys.modules["torch"].__version__, "loaders": list(self.loaders.values())}
        if alone := self.alone:  # the timing was complete before it began
            step = alone.seconds / alone.steps if alone.steps >= LEAST_STEPS else None
            about |= {"ending": "enough", "alone_step": step}
        trace: Json = {"loaderlab": about, "distributedInfo": {"rank": self.rank}, "traceEvents": []}
        if "profile" in self.about:
            try:
                trace |= json.loads(self.about["profile"].read_text("utf-8", "replace"), strict=False)
            except ValueError as error:
                say(f"the profiler's trace cannot be read, so the GPU is left out: {error}")
            trace.pop("traceName", None)
        origin = time.time() - now() - trace.get("baseTimeNanoseconds", 0) / 1e9
        trace["traceEvents"] += self.trace_events(origin)
        scratch = self.folder / f"writing-{self.rank}"
        scratch.write_text(json.dumps(trace), encoding="utf-8")
        scratch.replace(self.folder / f"trace-{self.rank}-of-{about['local_ranks']}.json")

    def trace_events(self, origin: float) -> Iterator[Json]:
        def event(category: str, name: str, lane: str, began: float, ended: float, args: Json) -> Json:
            times = {"ts": round(1e6 * (origin + began), 1), "dur": round(1e6 * (ended - began), 1)}
            return {
                "ph": "X",
                "cat": category,
                "name": name,
                "pid": "loaderlab",
                "tid": lane,
                **times,
                "args": args,
            }

        for name, began, ended, args in list(self.events):
            lane = "optimizer" if args["kind"] == "optimizer" else f"loader {args['loader']}"
            yield event("loaderlab", name, lane, began, ended, args | {"at": [began, ended]})
            if load := args.get("load"):
                lane += "" if load["worker"] is None else f", worker {load['worker']}"
                yield event("load", "load a batch", lane, load["from"][0], load["to"][0], {})


recorder: Recorder | None = None


def watch_loaders(module: Any) -> None:
    global recorder
    fetch = module._utils.fetch
    for fetcher in (fetch._MapDatasetFetcher, fetch._IterableDatasetFetcher):
        time_fetches(fetcher)
    recording = recorder = Recorder(Path(os.environ[FOLDER_VARIABLE]))
    atexit.register(guarded(Recorder.finish), recording, "ended")
    base, multi = module._BaseDataLoaderIter, module._MultiProcessingDataLoaderIter
    begin, ask, start, process = (
        module.DataLoader.__iter__,
        base.__next__,
        multi.__init__,
        multi._process_data,
    )

    @functools.wraps(begin)
    def iterate(self: Any) -> Any:
        if state.parts is not None or worker_id is not None:
            return begin(self)
        key = key_of(self)
        recording.before_pass(self, key)
        began = now()
        iterator = begin(self)
        recording.pass_began(self, key, iterator, began)
        return iterator

    @functools.wraps(ask)
    def next_batch(self: Any) -> Any:
        if state.is_asking:
            return ask(self)
        recording.before_batch(self)
        alone = recording.alone if state.is_left_alone else None
        if alone and getattr(self, "loaderlab_pass", {}).get("loader") is alone.loader:
            return alone.next_batch(self, ask)
        state.is_asking, state.load, asked = True, None, clocks()
        try:
            batch = ask(self)
        except StopIteration:
            recording.batch_given(self, asked, None, None)
            raise
        finally:
            state.is_asking = False
        recording.batch_given(self, asked, batch, state.load)
        return batch

    @functools.wraps(start)
    def start_workers(self: Any, loader: Any) -> None:
        workers = module._utils.worker
        loop = workers._worker_loop
        if (
            type(self)._process_data is unwrap
            and type(self)._next_data is multi._next_data
            and loop is not worker_loop
        ):
            workers._worker_loop, worker_loop.__dict__["original"] = worker_loop, loop
        try:
            start(self, loader)
        finally:
            workers._worker_loop = loop

    @functools.wraps(process)
    def unwrap(self: Any, data: Any, *rest: Any) -> Any:
        if isinstance(data, Timed):
            data, state.load = data.batch, data.load
        return process(self, data, *rest)

    module.DataLoader.__iter__, base.__next__ = iterate, next_batch
    multi.__init__, multi._process_data = start_workers, unwrap


def watch_optimizers(_: Any) -> None:
    (Path(os.environ[FOLDER_VARIABLE]) / "has-torch").touch()
    optimizers = importlib.import_module("torch.optim.optimizer")
    optimizers.register_optimizer_step_post_hook(
        lambda each, *_: recorder and recorder.optimizer_stepped(each)
    )


PATCHES: dict[str, Callable[[Any], None]] = {
    "torch": watch_optimizers,
    "torch.utils.data.dataloader": watch_loaders,
    "torchvision.transforms.transforms": lambda module: time_transforms(module.Compose, "__call__"),
    "torchvision.transforms.v2._container": lambda module: time_transforms(module.Compose, "forward"),
    "torchvision.io": lambda module: time_functions(
        module, "decode", "decode_image decode_jpeg decode_png read_image"
    ),
    "albumentations.core.composition": lambda module: time_functions(
        module.Compose, "transform Compose", "__call__"
    ),
    "PIL.Image": lambda module: time_functions(module, "open", "open"),
    "PIL.ImageFile": lambda module: time_functions(module.ImageFile, "decode", "load"),
    "cv2": lambda module: time_functions(module, "decode", "imread imdecode"),
}


class Patcher:
    """Patches each of those modules once the script imports it. To import them early could change it."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        patch = PATCHES.pop(name, None)
        spec = importlib.util.find_spec(name) if patch else None
        if patch is None or spec is None or spec.loader is None:
            return None
        loader, execute = spec.loader, spec.loader.exec_module

        def execute_and_patch(module: Any) -> None:
            execute(module)
            try:
                patch(module)
            except Exception as error:
                say(f"it cannot time {name}, and the script goes on without that: {error!r}")
            PATCHES.pop(name, None)

        # A library may look a module up, to see if it is there, long before it imports it.
        PATCHES[name] = patch
        vars(loader)["exec_module"] = execute_and_patch
        return spec


# ---- Living and dying with the launcher


def lock(file: IO[bytes], *, is_shared: bool = False, waits: bool = True) -> bool:
    while True:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(
                    file, (fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX) | (0 if waits else fcntl.LOCK_NB)
                )
            return True
        except OSError:
            if not waits:
                return False
            time.sleep(0.1)


@functools.cache
def watch_from(pid: int) -> list[IO[bytes]]:
    folder = Path(os.environ[FOLDER_VARIABLE])
    launcher, running = (folder / "launcher").open("rb"), (folder / "running").open("rb")
    lock(running, is_shared=True, waits=False)

    def exit_with_launcher() -> None:
        try:
            lock(launcher, is_shared=True)
            launcher.close()
            if recorder and recorder.pid == pid and not recorder.writing.locked():
                recorder.finish("stopped")
            if multiprocessing := sys.modules.get("multiprocessing"):
                for child in multiprocessing.active_children():
                    child.terminate()
            sys.stdout.flush()
        finally:
            # An exception would run the script's own last steps, such as saving over a good checkpoint.
            os._exit(0)

    threading.Thread(target=exit_with_launcher, daemon=True).start()
    return [launcher, running]


def watch_launcher() -> None:
    watch_from(os.getpid())


def install() -> None:
    """Called as `sitecustomize`, in whose stead the user's own is run too."""
    folder = os.path.dirname(__file__)
    try:
        watch_launcher()
        sys.meta_path.insert(0, Patcher())
    except (OSError, KeyError) as error:
        say(f"it failed, and the script goes on without it: {error!r}")
    spec = importlib.machinery.PathFinder.find_spec(
        "sitecustomize", [path for path in sys.path if path != folder]
    )
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


def is_recorded(folder: Path) -> bool:
    traces = list(folder.glob("trace-*.json"))
    return (
        bool(traces)
        and len(traces) >= int(traces[0].stem.rpartition("-")[2])
        and (folder / "enough").exists()
    )


def launch(command: list[str], folder: Path) -> int | None:
    """Gives the script's exit status, unless it was stopped."""
    paths = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    with (folder / "launcher").open("wb") as launcher, (folder / "running").open("wb") as running:
        lock(launcher)
        script = subprocess.Popen(
            command, env=os.environ | {"PYTHONPATH": paths, FOLDER_VARIABLE: str(folder)}
        )
        with contextlib.suppress(KeyboardInterrupt):
            while script.poll() is None and not is_recorded(folder):
                time.sleep(0.05)
        status = script.poll()
        if is_recorded(folder):
            script.kill()
        launcher.close()
        deadline = now() + 5
        while now() < deadline and not (script.poll() is not None and lock(running, waits=False)):
            time.sleep(0.02)
        script.kill()
    return status


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--steps", type=int, help="time at least this many batches")
    parser.add_argument("--seconds", type=float, help="time for at least this long")
    parser.add_argument("--trace", type=Path, default=Path("loaderlab-trace.json"), help="the file to write")
    parser.add_argument(
        "-m", dest="is_module", action="store_true", help="the script is a module, as for python -m"
    )
    parser.add_argument("command", nargs=argparse.REMAINDER, help="a script or a program, with its arguments")
    options = parser.parse_args()
    command = options.command[options.command[:1] == ["--"] :]
    if not command:
        parser.error("give the script to record")
    if options.is_module or command[0].endswith(".py"):
        command = [sys.executable, *["-m"] * options.is_module, *command]
    if not shutil.which(command[0]):
        parser.error(f"there is no program {command[0]}")

    with tempfile.TemporaryDirectory(prefix="loaderlab-") as name:
        folder = Path(name)
        shutil.copy(__file__, folder / "loaderlab_probe.py")
        (folder / "sitecustomize.py").write_text(SITECUSTOMIZE)
        (folder / "options.json").write_text(json.dumps({"steps": options.steps, "seconds": options.seconds}))
        status = launch(command, folder)
        traces = sorted(folder.glob("trace-*.json"))
        for trace in traces:
            rank = f"-rank-{trace.name.split('-')[1]}" if len(traces) > 1 else ""
            target = options.trace.with_stem(options.trace.stem + rank)
            shutil.copy(trace, target)
            say(f"wrote {target}. Drop it on loaderlab's page, or give it to `loaderlab diagnose`.")
        if not traces:
            has_torch = (folder / "has-torch").exists()
            say("the script read no DataLoader." if has_torch else "the script did not import torch.")
    return status or int(not traces)


if __name__ == "__main__":
    sys.exit(main())
