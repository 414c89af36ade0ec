"""How the three kinds of process in a recording talk, which is through one temporary folder.

    front       `loaderlab record`, or the probe run by hand. It asks, waits, and words the outcome.
    launcher    A Python that the front starts. It guards the files, and starts and ends the command.
    script      Every Python that the command starts. `PYTHONPATH` gives each the probe's `sitecustomize`.

Whichever of them is killed, the ones below it notice by a lock that is let go. The launcher outlives the
front to put the files back. src/cli/script/launch.rs is the other reader of this protocol.
"""

from __future__ import annotations

import enum
import json
import os
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

FOLDER_VARIABLE = "LOADERLAB_PROBE"
# The same for a job that is watched. `historian/__init__.py` says how its processes talk.
WATCH_VARIABLE = "LOADERLAB_WATCH"
# Set only where the system does not report the script's writes, so that each Python has to report its own.
GUARD_VARIABLE = "LOADERLAB_GUARD"


class Pace(enum.Enum):
    """How a loop's process and its workers sample their stacks. `script/sampler.py` says why."""

    TIMED = "timed"
    CLOSE = "close"


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        # The front writes these. The options are `steps`, `seconds`, `patience`, `keep_writes`,
        # `with_source`, and the paths of its `outputs`. For trials they are `no_trials`, `has_a_planner`
        # and `most_workers`, and in their place the key of a `loader` to `override`.
        self.options = self.path / "options.json"
        self.front_lock = self.path / "front"
        self.stop = self.path / "stop"
        # The launcher writes these. `launcher/outcome.py` has the fields of the outcome.
        self.python = self.path / "python"
        self.launcher_lock = self.path / "launcher"
        self.progress = self.path / "progress"
        self.outcome = self.path / "outcome.json"
        # The script writes these: its stacks when it is asked, and the temporary files that a kill would
        # leave.
        self.stacks = self.path / "stacks"
        self.leftovers = self.path / "leftovers"
        self.scratch = self.path / "scratch"
        # A watched job writes into the first, and its front writes the second.
        self.pieces = self.path / "pieces"
        self.gpus = self.path / "gpus.json"

    @classmethod
    def of_this_process(cls) -> Folder:
        return cls(os.environ[FOLDER_VARIABLE])

    def read_options(self) -> Json:
        return json.loads(self.options.read_text(encoding="utf-8"))

    def records(self, pid: int | str) -> Path:
        """What one process has measured, in the format of `records.py`."""
        return self.path / f"records-{pid}"

    def samples(self, pid: int | str) -> Path:
        """One process's stacks, in the same format."""
        return self.path / f"samples-{pid}"

    def pace(self, loop_pid: int) -> Pace | None:
        return next((pace for pace in Pace if (self.path / f"{pace.value}-{loop_pid}").exists()), None)

    def set_pace(self, loop_pid: int, pace: Pace | None) -> None:
        if pace:
            (self.path / f"{pace.value}-{loop_pid}").touch()
        for other in set(Pace) - {pace}:
            (self.path / f"{other.value}-{loop_pid}").unlink(missing_ok=True)

    def request_for_plan(self, number: int) -> Path:
        """The launcher makes this once the trace has all trials so far."""
        return self.path / f"request-{number}"

    def plan(self, number: int) -> Path:
        """The front's answer: a list of the settings to try next. An empty one ends the trials."""
        return self.path / f"plan-{number}.json"

    def profile(self, pid: int) -> Path:
        return self.path / f"profile-{pid}"

    def stack_request(self, pid: int) -> Path:
        """Stands in for a signal on Windows."""
        return self.path / f"stack-{pid}"

    def trace(self, rank: int) -> Path:
        return self.path / f"trace-{rank}.json"


def say(text: str) -> None:
    print(f"loaderlab probe: {text}", file=sys.stderr, flush=True)
