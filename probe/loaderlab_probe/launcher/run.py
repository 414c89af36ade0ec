"""One recording, from the start of the command until its files are back and its traces are written."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import sys
import threading
import time

from .. import locks, wording
from ..guard.refusal import Refusal
from ..protocol import Folder, Json, say
from . import stacks, terminal, trace
from .command import Command
from .job import Job
from .outcome import Outcome, printable, shortest, summary

LOOK_SECONDS = 0.05
SITECUSTOMIZE = "import loaderlab_probe.script\n\nloaderlab_probe.script.install()\n"


def launch(folder: Folder, words: list[str]) -> None:
    options, outcome, stop = folder.read_options(), Outcome(), stop_on_signals()
    # The script waits for the guard's thread, which must not have to wait long for this one.
    sys.setswitchinterval(0.0005)
    (folder.python / "sitecustomize.py").write_text(SITECUSTOMIZE)
    command, job = Command(folder, words), Job(folder, time.monotonic(), options.get("patience"))
    with folder.launcher_lock.open("wb") as lifeline, terminal.kept():
        locks.lock(lifeline)
        try:
            if not options.get("keep_writes"):
                command.set_guard()
            pid = command.start().pid
            leave_the_process_group()
            outcome.ending = wait(folder, command, job, stop)
            if outcome.ending == "ended":
                outcome.status = command.status()
            if outcome.ending == "enough" and len(job.recorded()) < job.world_size():
                command.wait_for_other_launchers()
            if outcome.ending == "hung":
                outcome.hang = hang(folder, job, pid)
        except Refusal as refusal:
            outcome.ending = "refused"
            outcome.refusal = {
                "reason": refusal.reason,
                "subject": shortest(refusal.subject),
                "cause": refusal.cause,
            }
        finally:
            command.end()
            if restored := command.put_back():
                outcome.restored = summary(restored)
    if not locks.is_locked(folder.front_lock):
        shutil.rmtree(folder.path, ignore_errors=True)
        for line in wording.of_restored(printable(outcome.restored)) if outcome.restored else []:
            say(line)
        return
    write_traces(folder, job, outcome)
    outcome.ending = outcome.ending.replace("cut", "enough")
    folder.outcome.write_text(outcome.to_json(), encoding="utf-8")


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"):
        # One that is ignored, as under `nohup`, is to stay so for the command.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda *_: stop.set())
    return stop


def leave_the_process_group() -> None:
    """Editors and `timeout` kill a whole group. The command stays in it, so that it keeps the terminal."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.setpgid(0, 0)


def wait(folder: Folder, command: Command, job: Job, stop: threading.Event) -> str:
    """Says how the recording ends."""
    told: Json = {}
    while True:
        # The status comes first, so that the records which are then read are all of a script that has ended.
        status, moment = command.status(), time.monotonic()
        job.read(moment)
        if command.guard and command.guard.refusal:
            raise command.guard.refusal
        if job.is_done(moment):
            return "enough"
        if stop.is_set() or folder.stop.exists() or not locks.is_locked(folder.front_lock):
            return "stopped"
        overdue = job.overdue(moment)
        # What follows the timing is the probe's own doing, and the script is not to blame for it.
        if job.is_whole() and (status is not None or overdue or job.has_failed()):
            return "enough" if status == 0 else "cut"
        if status is not None:
            return "ended"
        if job.has_failed():
            return "failed"
        if overdue:
            if overdue.is_preparing or not stacks.is_compiling(folder, job):
                return "hung"
            overdue.is_preparing = True
        if (plan := job.awaited_plan()) and not folder.request_for_plan(plan).exists():
            write_traces(folder, job, Outcome(ending="enough"))
            folder.request_for_plan(plan).touch()
        progress: Json = {"batches": job.batches(), "patience": job.deadline.allowed_seconds()}
        progress["is_trying"] = job.is_trying()
        if progress != told:
            told = progress
            with contextlib.suppress(OSError):
                folder.progress.write_text(json.dumps(progress))
        time.sleep(LOOK_SECONDS)


def hang(folder: Folder, job: Job, command_pid: int) -> Json:
    overdue = job.overdue(time.monotonic()) or job.deadline
    return {"seconds": overdue.allowed_seconds(), "standings": stacks.standings(folder, job, command_pid)}


def write_traces(folder: Folder, job: Job, outcome: Outcome) -> None:
    job.read(time.monotonic())
    recorded = job.recorded()
    outcome.has_torch = bool(job.processes)
    for process in recorded:
        outcome.lines += trace.write(folder, process, outcome.ending, printable(outcome.hang))
        outcome.ranks.append(process.rank)
    if recorded and len(recorded) < job.world_size():
        told = recorded[0].about.get("ranks_of_output") or {}
        outputs = folder.read_options().get("outputs", [])
        outcome.shared_outputs = [path for path in outputs if told.get(path, sys.maxsize) > len(recorded)]
