"""The probe's own command line, for where loaderlab is not installed. It is the second front."""

from __future__ import annotations

import argparse
import json
import math
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from . import locks, wording
from .guard import recovery
from .launcher.outcome import printable, summary
from .protocol import Folder, Json, say

INTERRUPTED = 130


def main(folder: Folder, probe_file: str, description: str | None) -> int:
    options = parse(probe_file, description)
    put_right()
    names = ("steps", "seconds", "patience", "keep_writes", "no_trials", "with_source")
    settings = {name: getattr(options, name) for name in names}
    folder.options.write_text(json.dumps(settings | {"outputs": [str(options.trace.absolute())]}))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: folder.stop.touch())
    with folder.front_lock.open("wb") as lifeline:
        locks.lock(lifeline)
        launcher = [sys.executable, "-I", probe_file, "--launch-in", str(folder.path), *options.command]
        subprocess.run(launcher, close_fds=False, check=False)
    if not folder.outcome.exists():
        put_right()
        say("its launcher was killed, or failed.")
        return 1
    outcome = json.loads(folder.outcome.read_text(encoding="utf-8"))
    tell(outcome)
    save_traces(folder, outcome, options.trace)
    if folder.stop.exists() or outcome["ending"] == "stopped":
        return INTERRUPTED
    if status := outcome["status"]:
        return status if status > 0 else 128 - status
    return 0 if outcome["ranks"] and outcome["ending"] in ("enough", "ended") else 1


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def parse(probe_file: str, description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--steps", type=int, help="time at least this many batches")
    add("--seconds", type=float, help="time for at least this long")
    add("--patience", type=positive, metavar="SECONDS", help="call it a hang after so long with no step")
    add("--keep-writes", action="store_true", help="let the script change files, and reach its trackers")
    add("--no-trials", action="store_true", help="do not feed the loop from other sources after timing it")
    add("--with-source", action="store_true", help="put the sampled lines' source into the trace")
    add("--trace", type=Path, default=Path("loaderlab-trace.json"), help="the file to write")
    add("-m", dest="is_module", action="store_true", help="the script is a module, as for python -m")
    add("command", nargs=argparse.REMAINDER, help="a script or a program, with its arguments")
    options = parser.parse_args()
    if options.command[:1] == ["--"]:
        del options.command[0]
    if not options.command:
        parser.error("give the script to record")
    if problem := problem_with_output(options.trace, [probe_file, *options.command]):
        parser.error(f"--trace {options.trace}: {problem}")
    if options.is_module:
        options.command = [sys.executable, "-m", *options.command]
    elif options.command[0].endswith(".py"):
        options.command = [sys.executable, *options.command]
    if not shutil.which(options.command[0]):
        parser.error(f"there is no program {options.command[0]}")
    return options


def problem_with_output(trace: Path, inputs: list[str]) -> str | None:
    if not trace.parent.is_dir():
        return f"there is no folder {trace.parent}"
    if trace.is_dir():
        return "that is a folder. Name a file in it"
    if not os.access(trace if trace.exists() else trace.parent, os.W_OK):
        return "it cannot be written"
    if trace.is_file():
        named = [part for word in inputs for part in (word, word.partition("=")[2]) if os.path.isfile(part)]
        with trace.open("rb") as file:
            head = file.read(1 << 16)
        is_a_trace = head.lstrip().startswith(b"{") and (b'"loaderlab"' in head or b'"traceEvents"' in head)
        if any(map(trace.samefile, named)) or (head and not is_a_trace):
            return "that would replace a file which is no trace. Give another name"
    return None


def put_right() -> None:
    restored = printable(summary(recovery.put_right()))
    if restored["example"] or restored["set_aside"] or restored["failed"]:
        say("a recording was killed before it could put your files back, so that was done now.")
        for line in wording.of_restored(restored):
            say(line)


def tell(outcome: Json) -> None:
    if outcome["restored"]:
        for line in wording.of_restored(outcome["restored"]):
            say(line)
    if outcome["refusal"]:
        say(wording.of_refusal(outcome["refusal"]))
        return
    if outcome["hang"]:
        say(wording.of_hang(outcome["hang"]))
    if not outcome["ranks"]:
        say(
            "the script took no training step."
            if outcome["has_torch"]
            else "the script did not import torch."
        )


def save_traces(folder: Folder, outcome: Json, trace: Path) -> None:
    for rank in outcome["ranks"]:
        is_one_of_several = len(outcome["ranks"]) > 1 or outcome["shared_outputs"]
        target = trace.with_stem(f"{trace.stem}-rank-{rank}") if is_one_of_several else trace
        shutil.copyfile(folder.trace(rank), target)
        say(f"wrote {target}. Drop it on loaderlab's page, or give it to `loaderlab diagnose`.")
