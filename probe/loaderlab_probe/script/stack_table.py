"""Gives each distinct stack a number, so that a sample is only a few numbers."""

from __future__ import annotations

import dis
import inspect
import itertools
from types import CodeType, FrameType
from typing import NamedTuple

from ..protocol import Json

# A thread whose innermost frame is one of these waits for another thread or process.
WAITS = {
    "threading": {"wait", "join", "_wait_for_tstate_lock", "acquire"},
    "selectors": {"select"},
    "socket": {"accept"},
    "concurrent.futures.thread": {"_worker"},
    "multiprocessing.connection": {"_recv", "wait", "_exhaustive_wait", "_recv_bytes"},
    "multiprocessing.synchronize": {"__enter__", "wait"},
    "multiprocessing.pool": {"_handle_tasks", "_handle_results", "worker"},
    "loaderlab_probe.locks": {"lock", "is_locked"},
    "loaderlab_probe.script.lifeline": {"exit_with_launcher"},
}
# A function that uses one of these names passes what it makes on to another thread.
HANDING_OVER = {"put", "put_nowait", "set_result", "notify", "notify_all"}


class Stack(NamedTuple):
    number: int
    is_waiting: bool


class Call(NamedTuple):
    code: CodeType
    module: str


def position_in(code: CodeType, offset: int) -> tuple[int, list[int] | None]:
    """The instruction's line, and from Python 3.11 on where its expression begins and ends."""
    if hasattr(code, "co_positions"):
        line, last, column, end = next(itertools.islice(code.co_positions(), max(offset, 0) // 2, None))
        if line and last and column is not None and end is not None:
            return line, [line, column, last, end]
    lines = [line for start, line in dis.findlinestarts(code) if start <= offset and line]
    return (lines[-1] if lines else code.co_firstlineno), None


class StackTable:
    def __init__(self) -> None:
        self.stacks: dict[tuple[int, ...], Stack] = {}
        self.frame_numbers: dict[tuple[int, int], int] = {}
        # A code object is held, so that no other is given its id.
        self.codes: list[CodeType] = []
        self.new_frames: list[Json] = []
        self.new_stacks: list[Json] = []

    def look_up(self, frames: dict[int, FrameType]) -> dict[int, Stack]:
        """Takes each thread's innermost frame out of `frames`, and gives its stack.

        A frame keeps the script's variables alive, so all are let go before the slow part.
        """
        seen = {thread: self.glance_at(frame) for thread, frame in frames.items()}
        frames.clear()
        return {thread: self.stacks.get(key) or self.add(key, calls) for thread, (key, calls) in seen.items()}

    def glance_at(self, innermost: FrameType) -> tuple[tuple[int, ...], list[Call]]:
        """The script stands still meanwhile, so the calls are read only of a stack that is new."""
        frames: list[FrameType] = []
        key: list[int] = []
        frame: FrameType | None = innermost
        while frame is not None:
            frames.append(frame)
            key += (id(frame.f_code), frame.f_lasti)
            frame = frame.f_back
        if tuple(key) in self.stacks:
            return tuple(key), []
        return tuple(key), [Call(frame.f_code, module_of(frame)) for frame in frames]

    def add(self, key: tuple[int, ...], calls: list[Call]) -> Stack:
        is_waiting = calls[0].code.co_name in WAITS.get(calls[0].module, ())
        numbers = [self.frame_number(*call, offset) for call, offset in zip(calls, key[1::2])]
        self.stacks[key] = Stack(len(self.stacks), is_waiting)
        self.new_stacks.append({"frames": numbers[::-1], "is_waiting": is_waiting})
        return self.stacks[key]

    def frame_number(self, code: CodeType, module: str, offset: int) -> int:
        if (id(code), offset) not in self.frame_numbers:
            self.frame_numbers[id(code), offset] = len(self.frame_numbers)
            self.codes.append(code)
            line, span = position_in(code, offset)
            self.new_frames.append(
                {
                    "path": code.co_filename,
                    "module": module,
                    "function": code.co_name,
                    "line": line,
                    "span": span,
                    "is_generator": bool(code.co_flags & inspect.CO_GENERATOR),
                    "hands_over": not HANDING_OVER.isdisjoint(code.co_names),
                }
            )
        return self.frame_numbers[id(code), offset]

    def take_new(self) -> Json:
        """The frames and stacks since the last call. Their numbers go on from there."""
        new = {"frames": self.new_frames, "stacks": self.new_stacks}
        self.new_frames, self.new_stacks = [], []
        return new


def module_of(frame: FrameType) -> str:
    name = frame.f_globals.get("__name__")
    return name if isinstance(name, str) else ""


def stack_from(frame: FrameType) -> Json:
    """One stack by itself, with its frames."""
    table = StackTable()
    table.look_up({0: frame})
    return table.take_new()


def lines_of(stack: Json) -> list[int]:
    return [stack["frames"][number]["line"] for number in stack["stacks"][0]["frames"]]
