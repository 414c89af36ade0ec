"""The historian's life: it takes pieces in until the front says that the job is over."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import sys
import threading
import time
from pathlib import Path

from .. import locks
from ..protocol import Folder, Json
from . import trace
from .history import History

# A job may call a tool that has an older Python.
SITECUSTOMIZE = """import sys

if sys.version_info >= (3, 9):
    import loaderlab_probe.watching

    loaderlab_probe.watching.install()
"""
LOOK_SECONDS = 0.5
# The traces are written after this share of the time so far, within these bounds.
WRITING_SHARE, LEAST_WRITING_SECONDS, MOST_WRITING_SECONDS = 0.05, 2.0, 60.0
# A loop that has run for this long takes the place of an earlier one of its rank.
SETTLED_SECONDS = 10.0
MOST_ENDED = 256
PASSED_ON = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGBREAK")


class Historian:
    def __init__(self, folder: Folder) -> None:
        self.folder, self.options = folder, folder.read_options()
        # By pid, with the one that was begun last at the end.
        self.histories: dict[int, History] = {}
        self.editions = 0

    def take_pieces(self) -> None:
        gpus = read_json(self.folder.gpus) if self.folder.gpus.exists() else None
        paths = sorted(self.folder.pieces.glob("*.json"))
        for path in paths:
            if piece := read_json(path):
                self.take({"gpus": gpus} | piece)
            path.unlink()

    def take(self, piece: Json) -> None:
        pid = piece["pid"]
        if "loop" not in piece:
            if history := self.histories.get(piece["parent"]):
                history.add_helper(piece)
            return
        if pid not in self.histories or self.histories[pid].name != piece["name"]:
            self.histories.pop(pid, None)
            self.histories[pid] = History(piece["name"], pid)
        self.histories[pid].add_loop(piece)
        if len(self.histories) > MOST_ENDED:
            del self.histories[min(list(self.histories)[:-1], key=lambda it: self.histories[it].seconds())]

    def of_ranks(self, *, is_running: bool) -> dict[int, History]:
        """A command may run several scripts. At the end, the one that trained the longest counts."""
        histories = [each for each in self.histories.values() if each.facts and each.stretches]
        longest = sorted(histories, key=History.seconds)
        settled = [each for each in histories if is_running and each.seconds() > SETTLED_SECONDS]
        return {each.facts["rank"]: each for each in longest + settled}

    def write(self, *, is_running: bool) -> None:
        histories, lines = self.of_ranks(is_running=is_running), []
        for rank, history in histories.items():
            content, own_lines = trace.of(history, self.options, is_running=is_running)
            write_json(self.folder.trace(rank), content)
            lines += own_lines
        self.editions += 1
        world_size = max((each.facts["world_size"] for each in histories.values()), default=1)
        edition = {"number": self.editions, "ranks": sorted(histories), "world_size": world_size}
        write_json(self.folder.outcome, edition | {"lines": lines})


def read_json(path: Path) -> Json | None:
    with contextlib.suppress(OSError, ValueError):
        return json.loads(path.read_text(encoding="utf-8"))
    return None


def write_json(path: Path, content: Json) -> None:
    unfinished = path.with_suffix(".part")
    unfinished.write_text(json.dumps(content, separators=(",", ":")), encoding="utf-8")
    unfinished.replace(path)


def tell_of_signals() -> None:
    """Each one's number goes to the front, which so knows that the whole process group has had it."""
    for name in PASSED_ON:
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: None)
    if sys.platform != "win32":
        os.set_blocking(1, False)
        signal.set_wakeup_fd(1, warn_on_full_buffer=False)


def keep_history(folder: Folder) -> None:
    (folder.python / "sitecustomize.py").write_text(SITECUSTOMIZE)
    folder.pieces.mkdir()
    historian, heard, is_over = Historian(folder), [], threading.Event()

    def listen() -> None:
        heard.append(os.read(0, 1))
        is_over.set()

    threading.Thread(target=listen, daemon=True).start()
    with folder.launcher_lock.open("wb") as lifeline:
        locks.lock(lifeline)
        tell_of_signals()
        os.write(1, b"\0")
        began = written = time.monotonic()
        while not is_over.wait(LOOK_SECONDS):
            historian.take_pieces()
            due = max(WRITING_SHARE * (written - began), LEAST_WRITING_SECONDS)
            if time.monotonic() - written > min(due, MOST_WRITING_SECONDS):
                written = time.monotonic()
                # The disk may have room again later.
                with contextlib.suppress(OSError):
                    historian.write(is_running=True)
    if heard == [b""]:  # The front was killed.
        shutil.rmtree(folder.path, ignore_errors=True)
        return
    historian.take_pieces()
    for history in historian.histories.values():
        history.take_in_held()
    historian.write(is_running=False)
