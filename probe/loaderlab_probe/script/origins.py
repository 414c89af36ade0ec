"""Notes where each loader is made, and the script's options. `launcher/origin.py` puts the two together."""

from __future__ import annotations

import contextlib
import functools
import re
import sys
import weakref
from types import CodeType, FrameType
from typing import Any

from ..protocol import Json
from .stack_table import module_of, position_in

# These make a loader anew from the script's, which they have in a variable called `dataloader`.
REMAKERS = ("accelerate.", "lightning.", "pytorch_lightning.", "lightning_fabric.")
# As typed for click, absl, Hydra and the like.
TYPED_WORKERS = re.compile(r"(--?[\w.-]*workers?[\w.-]*[ =]|[\w.+]*workers?[\w.]*=)(\d+)")

stacks: weakref.WeakKeyDictionary[Any, list[tuple[CodeType, int, str]]] = weakref.WeakKeyDictionary()
flags: dict[str, Json] = {}
values: dict[str, int | None] = {}


def watch_making(loader_class: Any) -> None:
    make = loader_class.__init__

    @functools.wraps(make)
    def note_and_make(self: Any, *args: Any, **kwargs: Any) -> None:
        # A subclass may have no hash.
        with contextlib.suppress(Exception):
            stacks[self] = stack_of_making(self, sys._getframe(1))
        make(self, *args, **kwargs)

    loader_class.__init__ = note_and_make


def stack_of_making(loader: Any, frame: FrameType | None) -> list[tuple[CodeType, int, str]]:
    """The innermost first, from the call of the loader's class on."""
    stack: list[tuple[CodeType, int, str]] = []
    while frame is not None:
        if module_of(frame).startswith(REMAKERS):
            earlier = frame.f_locals.get("dataloader")
            if any(earlier is each for each in stacks):
                return stacks[earlier]
        is_its_class = (
            not stack and frame.f_code.co_name == "__init__" and frame.f_locals.get("self") is loader
        )
        if not is_its_class and not module_of(frame).endswith("utilities.data"):
            stack.append((frame.f_code, frame.f_lasti, module_of(frame)))
        frame = frame.f_back
    return stack


def of(loader: Any) -> Json | None:
    stack = next((stack for each, stack in stacks.items() if each is loader), None)
    if stack is None:
        return None
    frames = []
    for code, offset, module in stack:
        line, span = position_in(code, offset)
        place = {"path": code.co_filename, "line": line, "span": span}
        frames.append(place | {"function": code.co_name, "module": module})
    options = [flags[name] | {"value": value} for name, value in values.items() if name in flags]
    for found in TYPED_WORKERS.finditer(" ".join(sys.argv[1:])):
        options.append({"name": found[1], "typed": found[1], "value": int(found[2])})
    return {"frames": frames, "options": options}


def watch_argparse(argparse: Any) -> None:
    make, parse = argparse.Action.__init__, argparse.ArgumentParser.parse_known_args

    @functools.wraps(make)
    def make_and_note(self: Any, *args: Any, **kwargs: Any) -> None:
        make(self, *args, **kwargs)
        if self.option_strings:
            flag = next((each for each in self.option_strings if each[:2] == "--"), self.option_strings[0])
            typed = flag if self.nargs == 0 else flag + " "
            flags.setdefault(
                self.dest, {"name": self.dest, "typed": typed, "switches_on": self.const is True}
            )

    @functools.wraps(parse)
    def parse_and_note(*args: Any, **kwargs: Any) -> Any:
        parsed = parse(*args, **kwargs)
        for name, value in getattr(parsed[0], "__dict__", {}).items():
            if value is None or type(value) in (int, bool):
                values[name] = value
        return parsed

    argparse.Action.__init__, argparse.ArgumentParser.parse_known_args = make_and_note, parse_and_note


PATCHES = {"argparse": watch_argparse}
