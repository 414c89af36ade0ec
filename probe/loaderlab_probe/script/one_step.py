"""Follows one step of the warm-up call by call, to see where the model is called and on how many samples.

A hook on torch's modules would do the same, but makes `torch.compile` warn and compile again.
"""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from ..protocol import Json
from . import facts, torch_adapter
from .stack_table import stack_from
from .timing import now, state

MOST_SECONDS = 2.0


class OneStep:
    def __init__(self, before_the_model: Callable[[], None]) -> None:
        self.before_the_model = before_the_model
        self.began, self.module_call = now(), torch_adapter.code_of_module_call()
        self.model = 0
        self.found: Json = {}
        self.is_whole = True
        sys.setprofile(self.on_call)

    @staticmethod
    def is_safe() -> bool:
        return torch_adapter.is_imported() and sys.getprofile() is None and not torch_adapter.has_compiled()

    def on_call(self, frame: FrameType, event: str, _: Any) -> None:
        if event != "call":
            return
        if now() - self.began > MOST_SECONDS or torch_adapter.is_compiler(frame):
            self.is_whole = False
            sys.setprofile(None)
        elif frame.f_code is self.module_call and not state.is_asking:
            # An error here would be raised in the script.
            with contextlib.suppress(Exception):
                self.on_module(frame)

    def on_module(self, frame: FrameType) -> None:
        variables = frame.f_locals
        # The model is the first module with something to learn. A transform can be a module too.
        if not self.model and torch_adapter.learns(variables["self"]) and frame.f_back:
            self.before_the_model()
            self.model = id(variables["self"])
            self.found = {"forward_stack": stack_from(frame.f_back), "step_samples": 0}
        if id(variables["self"]) == self.model:
            self.found["step_samples"] += facts.rows_in([variables["args"], variables["kwargs"]]) or 0

    def finish(self) -> Json:
        if sys.getprofile() == self.on_call:
            sys.setprofile(None)
        return self.found if self.is_whole else self.found | {"step_samples": 0}
