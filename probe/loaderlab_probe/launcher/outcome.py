"""What the launcher tells the front, as JSON. src/cli/script/outcome.rs reads the same fields."""

from __future__ import annotations

import json
import os
import re
from dataclasses import asdict, dataclass, field
from typing import Any

from ..guard import places
from ..guard.restore import Restored
from ..protocol import Json


@dataclass
class Outcome:
    # One of `enough`, `ended`, `stopped`, `hung`, `refused` and `failed`, which is the probe's own failure.
    ending: str = "failed"
    # The command's exit status if it ended by itself, which is negative for a signal.
    status: int | None = None
    has_torch: bool = False
    # The ranks that have a trace in the folder.
    ranks: list[int] = field(default_factory=list)
    # The front's files that another front, with other ranks of the job, has been told to write too.
    shared_outputs: list[str] = field(default_factory=list)
    # Its `seconds`, and the `standings` that `stacks.py` gives.
    hang: Json | None = None
    # The user's own sampled lines: `file`, `line`, `function`, and the `source` that no file gets.
    lines: list[Json] = field(default_factory=list)
    # Its `reason`, `subject` and `cause`, as in a `Refusal`.
    refusal: Json | None = None
    # As `summary` gives it, unless writes were kept.
    restored: Json | None = None

    def to_json(self) -> str:
        return json.dumps(printable(asdict(self)))


def printable(value: Any) -> Any:
    """A file's name may hold bytes that are no text, or a terminal's commands."""
    if isinstance(value, str):
        return re.sub("[\0-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", value)
    if isinstance(value, dict):
        return {name: printable(each) for name, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [printable(each) for each in value]
    return value


def summary(restored: Restored) -> Json:
    put_back, removed = worth_telling(restored.put_back), worth_telling(restored.removed)
    # The largest is the likeliest to be what the user would have missed.
    example = max(put_back, key=size_of) if put_back else min(removed, default=None)
    return {
        "put_back": len(put_back),
        "removed": len(removed),
        "example": example and shortest(example),
        "shared": restored.shared,
        "set_aside": [(shortest(path), place) for path, place in restored.set_aside],
        "failed": [(shortest(path), cause) for path, cause in restored.failed],
    }


def worth_telling(paths: list[str]) -> list[str]:
    return [path for path in paths if "__pycache__" not in path and not places.is_a_cache(path)]


def size_of(path: str) -> int:
    try:
        return os.lstat(path).st_size
    except OSError:
        return 0


def working_folder() -> str:
    """The script may have removed it."""
    try:
        return os.getcwd()
    except OSError:
        return ""


def shortest(path: str) -> str:
    folder = working_folder()
    return os.path.relpath(path, folder) if folder and places.is_inside(path, folder) else path
