"""The script's own loop with no workers and no timing, but for one reading of the clock in each step.

Quick steps are slowed by being timed, and by a worker's company. So the workers deliver what they have been
given, and the loop's own process loads the rest from the same sampler. The script gets the very same batches.
"""

from __future__ import annotations

import contextlib
import pickle
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

from . import facts, torch_adapter
from .phases import LEAST_STEPS
from .timing import now
from .torch_adapter import torch

QUICK_LOOP_SECONDS, QUICK_LOAD_SECONDS, ALONE_SECONDS = 0.01, 0.003, 1.5


def suits(loader: Any, loop_seconds: float, load_seconds: float) -> bool:
    if loop_seconds >= QUICK_LOOP_SECONDS or load_seconds >= QUICK_LOAD_SECONDS:
        return False
    if loader.num_workers == 0:
        return True
    needs_workers = facts.is_iterable(loader) or loader.worker_init_fn is not None
    return not needs_workers and getattr(loader, "in_order", True) and loads_alike_anywhere(loader.dataset)


def loads_alike_anywhere(dataset: Any) -> bool:
    """A worker has random numbers of its own, and a data set may count on being in one."""
    generators = [(torch.get_rng_state, torch.set_rng_state), (random.getstate, random.setstate)]
    if numpy := sys.modules.get("numpy"):
        generators.append((numpy.random.get_state, numpy.random.set_state))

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
    def __init__(self, *, has_workers: bool) -> None:
        self.has_workers, self.began = has_workers, now()
        self.seconds, self.steps = 0.0, 0
        self.asked: float | None = None
        self.indices: Iterator[Any] | None = None
        self.fetch: Callable[[Any], Any] | None = None

    def is_done(self) -> bool:
        return self.seconds > ALONE_SECONDS or now() - self.began > 3 * ALONE_SECONDS

    def step_seconds(self) -> float | None:
        return self.seconds / self.steps if self.steps >= LEAST_STEPS else None

    def begin_pass(self) -> None:
        self.indices = self.fetch = None

    def next_batch(self, ask: Callable[[Any], Any], iterator: Any) -> Any:
        moment, asked, self.asked = now(), self.asked, None
        if asked is not None:
            self.seconds, self.steps = self.seconds + moment - asked, self.steps + 1
        if not self.has_workers:
            batch = ask(iterator)
        else:
            if self.indices is None:
                self.indices = torch_adapter.take_sampler(iterator)
            if self.fetch is None:
                with contextlib.suppress(StopIteration):
                    return ask(iterator)
                self.fetch = torch_adapter.fetcher_without_workers(iterator)
                return self.fetch(next(self.indices))
            batch = self.fetch(next(self.indices))
        self.asked = moment
        return batch
