"""Events on the GPU that the loop trains on. Each tells when the GPU got to that point of the loop.

Only the loop's own thread may use them. From any other, even a query can spoil the capture of a CUDA graph.
"""

from __future__ import annotations

import contextlib
from collections import deque
from typing import Any, NamedTuple, Protocol

from . import torch_adapter
from .timing import now
from .torch_adapter import torch

WRITE_SECONDS = 0.1


class Device:
    """`backend` is `torch.cuda`, which serves ROCm too, `torch.xpu` or `torch.mps`."""

    def __init__(self, backend: Any, index: int | None) -> None:
        self.backend = backend
        self.index = [] if index is None else [index]
        self.stream: list[Any] = []
        self.is_apples = backend is getattr(torch, "mps", None)

    @classmethod
    def find(cls) -> Device | None:
        """The one that holds the most. To touch any other would take memory on it."""
        if not torch_adapter.is_imported():
            return None
        for backend in (torch.cuda, getattr(torch, "xpu", None)):
            if backend and hasattr(backend, "is_initialized") and backend.is_initialized():
                held = []
                # An allocator of the script's own keeps no count.
                with contextlib.suppress(RuntimeError, AttributeError):
                    held = [backend.memory_allocated(index) for index in range(backend.device_count())]
                if len(held) < 2:
                    return cls(backend, 0 if any(held) else None)
                if any(held):
                    return cls(backend, held.index(max(held)))
        if torch.backends.mps.is_available() and torch.mps.current_allocated_memory() > 0:
            return cls(torch.mps, None)
        return None

    def name(self) -> str | None:
        ask = getattr(self.backend, "get_device_name", None)
        return str(ask(*self.index)) if ask else None

    def uuid(self) -> str | None:
        """By which NVML knows it. An old torch does not tell."""
        with contextlib.suppress(Exception):
            return str(self.backend.get_device_properties(self.index[0] if self.index else None).uuid)
        return None

    def follow_the_current_stream(self) -> None:
        """Not at every event, since a prefetcher may ask for its batches on a stream of its own."""
        if self.index and not self.is_capturing():
            self.stream = [self.backend.current_stream(*self.index)]

    def is_capturing(self) -> bool:
        return self.backend is torch.cuda and bool(self.backend.is_current_stream_capturing())

    def event(self) -> Any:
        event = self.backend.Event(enable_timing=True)
        event.record(*self.stream)
        return event

    def synchronize(self) -> None:
        self.backend.synchronize(*self.index)

    def seconds_between(self, earlier: Any, later: Any) -> float:
        try:
            return float(earlier.elapsed_time(later)) / 1e3
        except RuntimeError:
            if not self.is_apples:
                raise
            return 0.0  # MPS refuses two events of the same moment.


class Mark(NamedTuple):
    at: float
    kind: str
    event: Any


class Writer(Protocol):
    def about(self, **facts: Any) -> None: ...

    def append(self, kind: str, content: Any) -> None: ...


class DeviceEvents:
    """Records an event at each mark, and reads it once the GPU has passed it. So nothing waits."""

    def __init__(self, writer: Writer, most_events: float) -> None:
        self.writer, self.most_events = writer, most_events
        self.device: Device | None = None
        self.unread: deque[Mark] = deque()
        self.last_read: Mark | None = None
        self.count, self.write_due = 0, 0.0
        self.has_failed = False

    def mark(self, kind: str, *, may_search: bool, is_on_its_stream: bool) -> None:
        """The kind is `asked` or `given` for a batch, `updated`, or `called` for the model."""
        if self.has_failed or self.count >= self.most_events:
            return
        try:
            if self.device is None and may_search and (found := Device.find()):
                self.device, is_on_its_stream = found, True
                self.writer.about(has_gpu=True)
                with contextlib.suppress(Exception):
                    self.writer.about(device_name=found.name())
            if self.device is None or self.device.is_capturing():
                return
            if is_on_its_stream:
                self.device.follow_the_current_stream()
            self.count += 1
            self.unread.append(Mark(now(), kind, self.device.event()))
        except Exception:  # This build of torch has no events for the device, and the rest goes on.
            self.device, self.has_failed = None, True
        # To read an event of MPS waits for all of its work, so that is left until the timing is over.
        if self.device and not self.device.is_apples and now() >= self.write_due:
            self.read()

    def read(self) -> None:
        if self.device is None or self.device.is_capturing():
            return
        self.write_due, read = now() + WRITE_SECONDS, []
        try:
            while self.unread and self.unread[0].event.query():
                mark, last = self.unread.popleft(), self.last_read
                seconds = self.device.seconds_between(last.event, mark.event) if last else 0.0
                read.append((round(mark.at, 6), round(seconds, 7), mark.kind))
                self.last_read = mark
        except Exception:
            self.device, self.has_failed = None, True
        if read:
            self.writer.append("device_events", read)

    def read_the_rest(self, *, may_wait: bool) -> None:
        """For when the timing is over. Among several ranks, the GPU may be waiting for one that has ended."""
        if may_wait and self.device and self.unread and not self.device.is_capturing():
            with contextlib.suppress(RuntimeError):
                self.device.synchronize()
        self.read()
