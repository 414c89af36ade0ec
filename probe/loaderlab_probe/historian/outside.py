"""From outside a job, a frame is only a file, a function and a line. Its source has to tell the rest."""

from __future__ import annotations

import ast
import functools
import re
from collections import Counter
from collections.abc import Callable

from .. import source
from ..launcher.stacks import is_own
from ..script.stack_table import HANDING_OVER, WAITS
from .stretch import Frame, Stack

MODULE = re.compile(r"(?:^<frozen |.*-packages/|.*/lib(?:64)?/python[\d.]+t?/|.*/Lib/)([\w./]+?)(?:\.py|>)$")
UPDATE = re.compile(r"(?i).*(opt|scaler|sgd|adam)\w*\.step")
MODEL = re.compile(r"(?i)(.*\.)?\w*(model|net)\w*")
MODULE_CALLS = ("_wrapped_call_impl", "_call_impl")

Frames = tuple[Frame, ...]


@functools.cache
def frame_of(path: str, function: str, line: int) -> Frame:
    found = MODULE.match(path.replace("\\", "/"))
    module = found[1].replace("/", ".").removesuffix(".__init__") if found else "__main__"
    words: set[str] = set()
    is_generator = False
    if is_own(path) and (tree := source.tree_of(path)):
        for statement in source.body_of(source.enclosing(tree, line)[0]):
            words |= statement.words
            is_generator |= isinstance(getattr(statement.node, "value", None), (ast.Yield, ast.YieldFrom))
    return Frame(path, module, function, line, None, is_generator, not HANDING_OVER.isdisjoint(words))


def stack_of(frames: Frames, *, is_a_helpers: bool) -> Stack:
    # A fork's stack begins with the lines at which its parent stood.
    starts = [index for index, frame in enumerate(frames) if frame.function == "_bootstrap"]
    frames = frames[max(starts, default=0) :] if is_a_helpers else frames
    return Stack(frames, bool(frames) and frames[-1].function in WAITS.get(frames[-1].module, ()), False)


def step_stacks(seconds_of: Counter[Frames]) -> dict[str, Frames]:
    """Where the loop updates its weights, calls its model and asks for a batch, as far as that shows."""
    stacks = [frames for frames, _ in seconds_of.most_common()]
    asking = up_to(stacks, lambda frame: frame.module == "torch.utils.data.dataloader")
    update = up_to(
        stacks, lambda frame: frame.module == "torch.optim.optimizer" and frame.function == "wrapper"
    )
    # These calls may be too quick for any sample.
    update = update or in_the_source(stacks, UPDATE)
    beside = [each for each in stacks if update and functions_of(each[: len(update)]) == functions_of(update)]
    calls = [up_to([each], lambda frame: frame.function in MODULE_CALLS) for each in beside]
    calls = [each for each in calls if not any(it.module.startswith("torch.utils.data") for it in each)]
    calls.append(in_the_source([update], MODEL))
    forward = min(filter(None, calls), key=lambda frames: [frame.line for frame in frames], default=())
    found = {"update_stack": update, "forward_stack": forward, "asking_stack": asking}
    return {name: mended(frames, stacks) for name, frames in found.items() if frames}


def mended(rare: Frames, stacks: list[Frames]) -> Frames:
    """The job goes on while it is read, so one sample's outer lines may be of a later moment."""
    usual = next((each for each in stacks if functions_of(each[: len(rare)]) == functions_of(rare)), rare)
    return (*usual[: len(rare) - 1], rare[-1])


def functions_of(frames: Frames) -> list[tuple[str, str]]:
    return [(frame.path, frame.function) for frame in frames]


def up_to(stacks: list[Frames], is_it: Callable[[Frame], bool]) -> Frames:
    for frames in stacks:
        for index, frame in enumerate(frames):
            if is_it(frame):
                return frames[:index]
    return ()


def in_the_source(stacks: list[Frames], callee: re.Pattern[str]) -> Frames:
    """A stack that ends at such a call, in one of the functions that were seen."""
    for frames in stacks:
        for index, frame in reversed(list(enumerate(frames))):
            if is_own(frame.path) and (line := line_of_call(frame.path, frame.line, callee)):
                return (*frames[:index], frame._replace(line=line))
    return ()


@functools.cache
def line_of_call(path: str, line: int, callee: re.Pattern[str]) -> int | None:
    tree = source.tree_of(path)
    for statement in source.body_of(source.enclosing(tree, line)[0]) if tree else []:
        parts = [each for each in ast.iter_child_nodes(statement.node) if isinstance(each, ast.expr)]
        for call in [each for part in parts for each in ast.walk(part) if isinstance(each, ast.Call)]:
            # A class is called to make the model, and not to run it.
            names = source.dotted(call.func)
            if callee.fullmatch(".".join(names)) and names[-1].islower():
                return call.lineno
    return None
