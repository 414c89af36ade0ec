"""Reads a copy of the training loader with one worker if it has none, and with none if it has some.

A run without workers does not show what they cost, nor one with them what they add to a batch.
"""

from __future__ import annotations

import sys
from typing import Any

from ..protocol import Json
from . import facts, torch_adapter
from .timing import name_of, now, state
from .torch_adapter import torch

TRIAL_BATCHES, TRIAL_SECONDS = 48, 1.5
# To a batch that loads for longer, being in a worker adds little.
LIGHT_SECONDS = 0.02


def suits(loader: Any, load_seconds: float) -> bool:
    if loader.num_workers == 0:
        return sys.platform == "linux"
    return not facts.is_iterable(loader) and loader.worker_init_fn is None and load_seconds <= LIGHT_SECONDS


def run(original: Any) -> Json:
    """The batches are recorded as any others are. This gives what else was learned."""
    loader = torch_adapter.copy_without_workers(original)
    workers = 0 if loader.num_workers > 0 else 1
    torch_adapter.set_settings(loader, {"num_workers": workers, "persistent_workers": False})
    state.is_in_trial, state.is_left_alone = True, False
    try:
        loader.multiprocessing_context = "fork" if workers else None
        if workers:  # A process's first worker also pays for imports, which no later one does.
            first = torch.utils.data.DataLoader([0], num_workers=1, multiprocessing_context="fork")
            list(torch_adapter.unrecorded_iterator(first))
        last_given = read_some(torch.utils.data.DataLoader.__iter__(loader))
        return {"trial_shutdown": now() - last_given} if workers else {}
    except Exception as error:
        return {"trial_error": name_of(error)} if workers else {}
    finally:
        state.is_in_trial = False


def read_some(iterator: Any) -> float:
    """Says when the last batch came."""
    began = last_given = now()
    last = sys.maxsize
    for count, _ in enumerate(iterator):
        last_given = now()
        if count >= TRIAL_BATCHES or (count >= 3 and last_given - began > TRIAL_SECONDS):
            # It ends as an epoch does. To stop a worker in the middle of a batch takes longer.
            torch_adapter.take_sampler(iterator)
            last = min(last, count + torch_adapter.batches_under_way(iterator))
        if count > last:  # A subclass has a sampler of its own.
            break
    return last_given
