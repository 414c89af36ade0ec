"""Where a job that hangs stands: the line of its loop, and of each worker."""

from __future__ import annotations

import linecache
import os
import re
import signal
import sys
import time
from typing import NamedTuple

from .. import processes
from ..protocol import Folder, Json
from .job import Job

ANSWER_SECONDS = 1.0
MOST_ASKED = 4
COMPILERS = {"convert_frame.py", "compile_fx.py", "autotuner.py"}
THREAD = re.compile(r"(?:Current thread|Thread) 0x([0-9a-f]+)")
FRAME = re.compile(r'  File "(.*)", line (\d+) in (.*)')
ESCAPE = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})")
LIBRARY = re.compile(r"^<frozen|-packages/|/lib(64)?/python[\d.]+t?/|/Lib/|/loaderlab_probe/")


class Frame(NamedTuple):
    path: str
    line: int
    function: str


def is_own(path: str) -> bool:
    return not LIBRARY.search(path.replace(os.sep, "/"))


def parse(dump: str) -> dict[int, list[Frame]]:
    """What `faulthandler` writes: each thread's frames, the innermost first. The main thread is the last."""
    threads: dict[int, list[Frame]] = {}
    frames: list[Frame] = []
    for text in ESCAPE.sub(lambda found: chr(int(found[1][1:], 16)), dump).splitlines():
        if thread := THREAD.match(text):
            frames = threads[int(thread[1], 16)] = []
        elif frame := FRAME.fullmatch(text):
            frames.append(Frame(frame[1], int(frame[2]), frame[3]))
    return threads


def ask(folder: Folder, pid: int) -> dict[int, list[Frame]]:
    """A process that is stuck in the kernel, as on a dead network drive, gives no answer."""
    folder.stacks.write_bytes(b"")
    try:
        if sys.platform == "win32":
            folder.stack_request(pid).touch()
        else:
            os.kill(pid, signal.SIGURG)
    except OSError:
        return {}
    deadline, dump = time.monotonic() + ANSWER_SECONDS, b""
    while time.monotonic() < deadline:
        time.sleep(0.03)
        earlier, dump = dump, folder.stacks.read_bytes()
        if dump and dump == earlier:
            break
    return parse(dump.decode(errors="replace"))


def place(threads: dict[int, list[Frame]], thread: int | None) -> Json | None:
    """The innermost line of the user's own code, and the library's function that it has gone into."""
    frames = threads.get(thread or 0) or next(reversed(threads.values()), [])
    frames = [frame for frame in frames if "loaderlab_probe" not in frame.path] or frames
    if not frames:
        return None
    own = next((frame for frame in frames if is_own(frame.path)), frames[0])
    inside = f"{frames[0].function} ({os.path.basename(frames[0].path)})" if own is not frames[0] else None
    source = linecache.getline(own.path, own.line).strip()
    return {
        "file": os.path.basename(own.path),
        "line": own.line,
        "function": own.function,
        "inside": inside,
        "source": source,
    }


def of_worker(threads: dict[int, list[Frame]]) -> Json:
    frames = next(reversed(threads.values()), [])
    # A fork's stack goes on with the line at which its parent stood.
    names = [frame.function for frame in frames]
    if "_worker_loop" in names:
        frames = frames[: names.index("_worker_loop")]
    is_idle = bool(frames) and os.path.basename(frames[-1].path) == "queues.py"
    return {"is_idle": is_idle, "place": None if is_idle else place({0: frames}, None)}


def is_compiling(folder: Folder, job: Job) -> bool:
    """A new shape, such as that of an epoch's last batch, can make torch compile again at any step."""
    stacks = [frames for loop in job.looping() for frames in ask(folder, loop.pid).values()]
    return any(os.path.basename(frame.path) in COMPILERS for frames in stacks for frame in frames)


def standings(folder: Folder, job: Job, command_pid: int) -> list[Json]:
    """Each has a `rank` if there are several, a `worker` unless it is the loop, and a `place` if known."""
    family = set(processes.descendants())
    loops = job.looping() or [each for each in job.processes.values() if each.is_running()]
    if not loops:
        # No Python has imported torch. If one has the probe at all, the youngest is the likeliest to be busy.
        for pid in sorted(family or [command_pid], reverse=True)[:MOST_ASKED]:
            if answer := place(ask(folder, pid), None):
                return [{"rank": None, "worker": None, "place": answer}]
        return []
    found = []
    for loop in loops:
        rank = loop.rank if len(loops) > 1 or job.world_size() > 1 else None
        found.append(
            {"rank": rank, "worker": None, "place": place(ask(folder, loop.pid), loop.about.get("thread"))}
        )
        for loader in loop.records.loaders.values():
            for worker, pid in enumerate(loader.get("worker_pids", [])):
                if pid in family or sys.platform == "win32":
                    found.append({"rank": rank, "worker": worker} | of_worker(ask(folder, pid)))
    return found
