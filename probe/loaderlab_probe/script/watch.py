"""Connects torch's loaders and optimizers to the recorder, and keeps its failures from the script."""

from __future__ import annotations

import atexit
import contextlib
import os
from collections.abc import Callable
from typing import Any

from ..protocol import Folder, say
from . import facts, torch_adapter
from .recorder import Recorder
from .timing import clocks, now, state
from .torch_adapter import torch

recorder: Recorder | None = None
has_failed = False


def begin() -> None:
    torch_adapter.time_fetches()
    torch_adapter.wrap_iteration(around_iter, around_next)
    torch_adapter.after_each_optimizer_step(lambda optimizer: tell(Recorder.optimizer_stepped, optimizer))
    atexit.register(at_exit)
    tell(lambda _: None)


def tell(method: Callable[..., Any], *arguments: Any) -> Any:
    global recorder, has_failed
    if has_failed or torch.utils.data.get_worker_info() is not None:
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


def at_exit() -> None:
    if recorder and recorder.pid == os.getpid():
        tell(Recorder.script_ended)


def before_pass(recorder: Recorder, loader: Any) -> str:
    key = facts.key_of(loader)
    if key == recorder.options.get("loader") and not state.is_in_trial:
        settings = recorder.options["override"]
        if settings.get("in_order") is False and not hasattr(loader, "in_order"):
            say("this PyTorch has no in_order, which came with 2.6")
        torch_adapter.set_settings(loader, settings)
    return key


def around_iter(begin: Callable[[Any], Any], loader: Any) -> Any:
    # With parts, this is a data set that reads a loader of its own.
    key = tell(before_pass, loader) if state.parts is None else None
    began = now()
    iterator = begin(loader)
    if key is not None:
        tell(Recorder.pass_began, loader, key, iterator, began)
    return iterator


def around_next(ask: Callable[[Any], Any], iterator: Any) -> Any:
    if state.is_asking:
        return ask(iterator)
    if recorder and state.is_left_alone and (alone := recorder.left_alone(iterator)):
        if alone.is_done():
            tell(Recorder.before_batch, iterator)
        return alone.next_batch(ask, iterator)
    tell(Recorder.before_batch, iterator)
    state.is_asking, state.load, asked = True, None, clocks()
    try:
        batch = ask(iterator)
    except StopIteration:
        tell(Recorder.batch_given, iterator, asked, None, None)
        raise
    finally:
        state.is_asking = False
    tell(Recorder.batch_given, iterator, asked, batch, state.load)
    return batch
