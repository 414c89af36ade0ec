"""Times a batch and its parts, in whichever thread or process loads it."""

from __future__ import annotations

import functools
import os
import threading
import time
from collections.abc import Callable
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from ..protocol import Json

now = time.perf_counter


class ThreadState(threading.local):
    parts: dict[str, float] | None = None  # These are of the batch that is being loaded.
    inner = 0.0  # This is the time in parts that the current one called.
    load: Json | None = None  # This is of the batch that was loaded last.
    is_beginning = False  # This is set inside `DataLoader.__iter__`.
    is_asking = False
    is_untimed = False
    is_in_trial = False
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


def name_of(thing: Any) -> str:
    """A class's or a function's own name, or else its class's. It runs none of the script's code."""
    has_a_name = issubclass(type(thing), (type, FunctionType, BuiltinFunctionType, MethodType))
    return str(getattr(thing, "__name__", "")) if has_a_name else type(thing).__name__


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


class TimedCompose:
    """What `Compose`'s own code is given as `self`, so that the script's transforms stay as they are."""

    def __init__(self, compose: Any) -> None:
        self.compose = compose
        self.transforms = [timed("transform " + name_of(each), each) for each in compose.transforms]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.compose, name)


def time_transforms(compose: Any, method: str) -> None:
    call = getattr(compose, method)

    @functools.wraps(call)
    def timed_call(self: Any, *args: Any, **kwargs: Any) -> Any:
        return call(self if state.parts is None else TimedCompose(self), *args, **kwargs)

    setattr(compose, method, timed_call)


def time_functions(owner: Any, part: str, names: str) -> None:
    for name in names.split():
        if function := getattr(owner, name, None):
            setattr(owner, name, functools.wraps(function)(timed(part, function)))


PATCHES: dict[str, Callable[[Any], None]] = {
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
