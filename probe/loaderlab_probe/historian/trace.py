"""Makes one loop's history into a trace, in the format that docs/formats.md describes."""

from __future__ import annotations

import os
from collections import Counter

from ..launcher import origin
from ..launcher.outcome import printable
from ..launcher.samples import STEP_STACKS, Table
from ..launcher.trace import without
from ..protocol import Json
from . import outside
from .history import History
from .stretch import Frame, Stack

VERSION = 2
SAVED = "cores local_ranks has_gpu device_name step_samples shared_memory_bytes seen_batch_bytes"
ROLES = ("training", "validation")


def of(history: History, options: Json, *, is_running: bool) -> tuple[Json, list[Json]]:
    """Gives also the sampled lines of the user's own code, with their source."""
    facts, known = history.facts, step_stacks(history, options)
    table = Table([frame for name in STEP_STACKS[:2] if name in known for frame in known[name]["frames"]])
    stacks: Json = {name: table.add(each["stacks"][0], each["frames"]) for name, each in known.items()}
    stretches = stretches_of(history, table)
    stacks["stacks"] = [{"frames": frames, "is_waiting": is_waiting} for frames, is_waiting in table.stacks]
    roles = [role for role in ROLES if role in facts]
    loaders = [facts[role] | {"origin": printable(origin.of(facts[role]))} for role in roles]
    stacks["frames"], stacks["processes"] = printable(table.described), processes_of(history, roles)

    names = {os.path.basename(path): name for path, name in history.cell_names.items()}
    places, lines = stacks["frames"] + [each["origin"]["place"] for each in loaders if each["origin"]], []
    for place in places:
        place["file"] = names.get(place["file"], place["file"])
        if place["source"]:
            lines.append(without(place, "marks"))
        if not options["with_source"]:
            del place["source"]

    about = {
        "version": VERSION,
        "ending": "running" if is_running else "ended",
        "loaders": printable(loaders),
    }
    about |= {name: facts[name] for name in SAVED.split() if name in facts}
    # Whether a stream shares its data out is not seen, so it is advised no first workers.
    about["has_asked_for_worker"] = False
    whole = {"source": options["source"], "began_s": round(history.began), "stretches": stretches}
    whole |= {role: index for index, role in enumerate(roles)}
    whole["has_device_events"] = history.dry.is_in_use()
    ranks = {"rank": facts["rank"], "world_size": facts["world_size"]}
    trace = {"distributedInfo": ranks, "loaderlab": about, "loaderlabHistory": whole}
    return trace | {"loaderlabStacks": stacks, "traceEvents": []}, lines


def as_fields(frames: tuple[Frame, ...], *, is_waiting: bool = False) -> Json:
    """In the form that the job itself gives a stack."""
    fields = [frame._asdict() | {"span": frame.span and list(frame.span)} for frame in frames]
    return {"frames": fields, "stacks": [{"frames": range(len(frames)), "is_waiting": is_waiting}]}


def step_stacks(history: History, options: Json) -> dict[str, Json]:
    if options["source"] == "watch":
        return {name: history.facts[name] for name in STEP_STACKS if name in history.facts}
    samples_of: Counter[outside.Frames] = Counter()
    for stretch in history.stretches:
        for stack, total in stretch.places["step"].items():
            samples_of[stack.frames] += total.count
    return {name: as_fields(frames) for name, frames in outside.step_stacks(samples_of).items()}


def stretches_of(history: History, table: Table) -> list[Json]:
    numbers: dict[Stack, int] = {}
    stretches = []
    for stretch in history.stretches:
        samples = []
        for place, sums in stretch.places.items():
            for stack, total in sums.items():
                if stack not in numbers:
                    fields = as_fields(stack.frames, is_waiting=stack.is_waiting)
                    numbers[stack] = table.add(fields["stacks"][0], fields["frames"])
                times = (total.seconds, total.on_core, total.process, total.dry)
                ms = [None if seconds is None else round(1e3 * seconds, 2) for seconds in times]
                samples.append([place, numbers[stack], total.count, *ms, stack.has_collected])
        counts = {name: round(count, 6) for name, count in stretch.counts.items()}
        stretches.append(counts | stretch.levels | {"samples": samples})
    return stretches


def processes_of(history: History, roles: list[str]) -> list[Json]:
    """The loop's, and one for all workers of each loader. Their samples are in the stretches."""
    loop, worker = (history.thread_facts.get(name, {"cpus": [], "pools": {}}) for name in ("loop", "worker"))
    worker = worker | {"cpus": history.facts.get("worker_cpus", [])}
    index_of = {role: index for index, role in enumerate(roles)}
    processes = [(loop, None), (worker, index_of.get("training")), (worker, index_of.get("validation"))]
    return [facts | {"loader": loader, "usage": [], "threads": [[]]} for facts, loader in processes]
