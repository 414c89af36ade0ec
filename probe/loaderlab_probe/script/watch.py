"""Connects the script's loaders and steps to the recorder, and keeps its failures from the script."""

from __future__ import annotations

import atexit
import contextlib
import math
import os
import threading
from collections.abc import Callable
from typing import Any

from ..protocol import Folder, Json, say
from . import facts, origins, other_steps, torch_adapter
from .collector import pass_of
from .recorder import Recorder
from .timing import clocks, name_of, now, state
from .torch_adapter import torch
from .trials import Trials

recorder: Recorder | None = None
has_failed = False
# These end what only a script with no loader needs.
on_first_pass: list[Callable[[], None]] = []


def begin() -> None:
    torch_adapter.time_fetches()
    torch_adapter.wrap_iteration(around_iter, around_next)
    torch_adapter.wrap_making_an_iterator(before_making)
    torch_adapter.after_each_optimizer_step(lambda optimizer: stepped(name_of(optimizer)))
    on_first_pass.append(other_steps.count_backward_passes(torch, stepped))
    origins.watch_making(torch.utils.data.DataLoader)
    facts.note_who_asks_for_the_worker()
    tell(Recorder.note_torch)


def stepped(name: str) -> None:
    tell(Recorder.stepped, name)


def tell(method: Callable[..., Any], *arguments: Any) -> Any:
    global recorder, has_failed
    if has_failed or torch_adapter.is_worker():
        return None
    try:
        # A fork may be a rank of its own.
        if recorder is None or recorder.pid != os.getpid():
            recorder = Recorder(Folder.of_this_process())
        return method(recorder, *arguments)
    except Exception as error:
        has_failed = True
        say(f"it failed, and the recording ends here: {error!r}")
        with contextlib.suppress(OSError):
            if recorder:
                recorder.writer.about(has_failed=True)
        return None


@atexit.register
def at_exit() -> None:
    if recorder and recorder.pid == os.getpid():
        tell(Recorder.script_ended)


def before_pass(recorder: Recorder, loader: Any) -> str:
    while on_first_pass:
        on_first_pass.pop()()
    recorder.begin_sampling()
    key = facts.key_of(loader)
    recorder.collector.note_origin(loader, key)
    recorder.before_pass()
    if key == recorder.options.get("loader"):
        settings = recorder.options["override"]
        if settings.get("in_order") is False and not hasattr(loader, "in_order"):
            say("this PyTorch has no in_order, which came with 2.6")
        torch_adapter.set_settings(loader, settings)
    return key


def around_iter(begin: Callable[[Any], Any], loader: Any) -> Any:
    # With parts, this is a data set that reads a loader of its own.
    key = tell(before_pass, loader) if state.parts is None and not state.is_in_trial else None
    if recorder and key is not None and (trials := recorder.feeding(recorder.collector.watched.get(key))):
        return Fed(trials)
    began, was_beginning, state.is_beginning = now(), state.is_beginning, True
    try:
        iterator = begin(loader)
    finally:
        state.is_beginning = was_beginning
    if key is not None:
        tell(Recorder.pass_began, loader, key, iterator, began)
    return iterator


def before_making(iterator: Any, loader: Any) -> None:
    """The pass of a subclass's own iterator begins with its first batch, by when its workers are known."""
    if not state.is_beginning and state.parts is None and not state.is_in_trial:
        tell(lambda recorder: recorder.iterator_made(iterator, loader, before_pass(recorder, loader)))


def around_next(ask: Callable[[Any], Any], iterator: Any) -> Any:
    if state.is_asking or state.is_in_trial:
        return ask(iterator)
    if pass_of(iterator) is None:
        tell(Recorder.begin_own_pass, iterator)
    if feeding(iterator) is None:
        tell(Recorder.before_batch, iterator)
    if trials := feeding(iterator):
        return next_of(trials)
    state.is_asking, state.load, asked = True, None, clocks()
    try:
        batch = ask(iterator)
    except StopIteration:
        tell(Recorder.batch_given, iterator, asked, None, None)
        raise
    finally:
        state.is_asking = False
    tell(Recorder.batch_given, iterator, asked, batch, state.load or unseen_load(asked))
    return batch


def unseen_load(asked: list[Any]) -> Json:
    """For an iterator whose workers run code of its own, and do not say how they loaded a batch."""
    return {"from": asked, "to": asked, "parts": {}, "samples": 0, "worker": None}


def feeding(iterator: Any) -> Trials | None:
    current = pass_of(iterator)
    return recorder.feeding(current.watched) if recorder and current else None


def next_of(trials: Trials) -> Any:
    batch = tell(Recorder.next_of, trials)
    if has_failed:
        threading.Event().wait()  # The script's own workers are gone, and the launcher ends it in a moment.
    return batch


class Fed:
    """A pass that the script begins during the trials. It starts no workers of its own."""

    def __init__(self, trials: Trials) -> None:
        self.trials, self.left = trials, trials.epoch_batches or math.inf

    def __iter__(self) -> Fed:
        return self

    def __next__(self) -> Any:
        if self.left <= 0:
            raise StopIteration
        self.left -= 1
        return next_of(self.trials)
