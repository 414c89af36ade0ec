"""Makes one rank's records into a Chrome trace, in the format that docs/formats.md describes."""

from __future__ import annotations

import json
from collections.abc import Iterator

from ..protocol import Folder, Json, say
from ..script import process_facts
from . import origin, samples
from .job import Process
from .outcome import printable

VERSION = 1
SAVED = (
    "cores local_ranks torch worker_bytes has_gpu device_name trials trial_shutdown updates_stopped "
    "step_samples shared_memory_bytes has_asked_for_worker lacks_main_guard is_profiled_by_batches"
)


def write(folder: Folder, process: Process, ending: str, hang: Json | None) -> list[Json]:
    """Gives the sampled lines of the user's own code, with their source."""
    records = process.records
    # A rank can be ended with the others before it has had enough itself.
    own_ending = "ended" if ending in ("enough", "cut") else ending
    about: Json = {"version": VERSION, "ending": "enough" if records.about.get("has_enough") else own_ending}
    about |= {name: records.about[name] for name in SAVED.split() if name in records.about}
    keeps_source = folder.read_options().get("with_source")
    about["loaders"], lines = [], []
    for loader in records.loaders.values():
        if made := printable(origin.of(loader)):
            lines.append(made["place"])
            made = made if keeps_source else made | {"place": without(made["place"], "source")}
        about["loaders"].append(without(loader, "worker_pids") | {"origin": made})
    about["device_events"] = records.device_events
    if ending == "cut":
        about["cut_in"] = records.about["phase"].lower()
    about["granted_cores"] = process_facts.usable_cores()
    if hang:
        # A line of source can hold a secret, and a trace is sent on.
        standings = [
            each | {"place": each["place"] and without(each["place"], "source")} for each in hang["standings"]
        ]
        about["hang"] = hang | {"standings": standings}
    ranks = {"rank": process.rank, "world_size": records.about["world_size"]}
    trace: Json = {"loaderlab": about, "distributedInfo": ranks, "traceEvents": []}
    if records.about.get("is_profiled"):
        try:
            trace |= json.loads(folder.profile(process.pid).read_text("utf-8", "replace"), strict=False)
        except (OSError, ValueError) as error:
            say(f"the profiler's trace cannot be read, so the GPU is left out: {error}")
        trace.pop("traceName", None)
    began = records.about["clock_origin"] - trace.get("baseTimeNanoseconds", 0) / 1e9
    trace["traceEvents"] += events(process, began)
    try:
        stacks = samples.of_loop(folder, process)
    except Exception as error:
        stacks = None
        say(f"the sampled stacks cannot be read, so the lines are left out: {error!r}")
    if stacks:
        stacks["frames"] = printable(stacks["frames"])
        lines += [frame for frame in stacks["frames"] if frame["source"]]
        if not keeps_source:
            stacks["frames"] = [without(frame, "source") for frame in stacks["frames"]]
        trace["loaderlabStacks"] = stacks
    folder.trace(process.rank).write_text(json.dumps(trace), encoding="utf-8")
    return lines


def without(fields: Json, left_out: str) -> Json:
    return {name: value for name, value in fields.items() if name != left_out}


def events(process: Process, zero: float) -> Iterator[Json]:
    def event(category: str, name: str, lane: str, began: float, ended: float, args: Json) -> Json:
        times = {"ts": round(1e6 * (zero + began), 1), "dur": round(1e6 * (ended - began), 1)}
        return {
            "ph": "X",
            "cat": category,
            "name": name,
            "pid": "loaderlab",
            "tid": lane,
            **times,
            "args": args,
        }

    for name, began, ended, args in process.records.events:
        lane = "optimizer" if args["kind"] == "optimizer" else f"loader {args['loader']}"
        yield event("loaderlab", name, lane, began, ended, args | {"at": [began, ended]})
        if load := args.get("load"):
            if load["worker"] is not None:
                lane += f", worker {load['worker']}"
            yield event("load", "load a batch", lane, load["from"][0], load["to"][0], {})
