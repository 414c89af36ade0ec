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
# A call with no more than this share of its kind's samples may never have been made.
MOST_TORN = 0.1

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


def step_stacks(samples_of: Counter[Frames]) -> dict[str, Frames]:
    """Where the loop updates its weights, calls its model and asks for a batch, as far as that shows.

    The job goes on while a stack is read, from the inside out. So a sample may be torn: its outer frames are
    missing, or are those of a later moment. Quick calls have few samples, and many of those are torn.
    """
    root = [functions_of(frames[:1]) for frames, _ in samples_of.most_common(1)]
    whole = {frames: count for frames, count in samples_of.most_common() if functions_of(frames[:1]) in root}
    update = update_stack(whole)
    asking = most_seen(callers(whole, lambda frame: frame.module == "torch.utils.data.dataloader"))
    found = {"update_stack": update, "forward_stack": forward_stack(whole, update), "asking_stack": asking}
    return {name: frames for name, frames in found.items() if frames}


def update_stack(samples_of: dict[Frames, int]) -> Frames:
    """Samples that the source bears out come first. The call may also be too quick for any."""
    seen = callers(samples_of, lambda it: it.module == "torch.optim.optimizer" and it.function == "wrapper")
    borne_out = {frames: count for frames, count in seen.items() if any(map(is_at_an_update, frames))}
    return most_seen(borne_out) or in_the_source(list(samples_of), UPDATE) or most_seen(seen)


def is_at_an_update(frame: Frame) -> bool:
    return bool(UPDATE.match(source.text_of(frame._asdict())))


def forward_stack(samples_of: dict[Frames, int], update: Frames) -> Frames:
    """The first call of a module below the function that updates. Only its samples can bear that out."""
    if not update:
        return ()
    seen = {
        frames: count
        for frames, count in callers(samples_of, lambda frame: frame.function in MODULE_CALLS).items()
        if begins_as(frames, update) and not any(it.module.startswith("torch.utils.data") for it in frames)
    }
    most_torn = max(1, MOST_TORN * sum(seen.values()))
    calls = [frames for frames, count in seen.items() if count > most_torn]
    calls.append(in_the_source([update], MODEL))
    return min(filter(None, calls), key=lambda frames: [it.line for it in frames], default=most_seen(seen))


def callers(samples_of: dict[Frames, int], is_it: Callable[[Frame], bool]) -> dict[Frames, int]:
    """The stacks that have called such a frame, with their samples. The commonest must be given first."""
    seen: Counter[Frames] = Counter()
    for frames, count in samples_of.items():
        if depth := next((index for index, frame in enumerate(frames) if is_it(frame)), 0):
            seen[frames[:depth]] += count
    found: Counter[Frames] = Counter()
    for frames, count in seen.items():
        # The outer lines are taken from the commonest stack through the same functions, which is not torn.
        usual = next(each for each in samples_of if begins_as(each, frames))
        found[(*usual[: len(frames) - 1], frames[-1])] += count
    return found


def most_seen(samples_of: dict[Frames, int]) -> Frames:
    return max(samples_of, key=lambda frames: samples_of[frames], default=())


def begins_as(frames: Frames, outer: Frames) -> bool:
    return functions_of(frames[: len(outer)]) == functions_of(outer)


def functions_of(frames: Frames) -> list[tuple[str, str]]:
    return [(frame.path, frame.function) for frame in frames]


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
