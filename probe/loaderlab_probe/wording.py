"""What the probe says when it runs without loaderlab, which has the same in assets/locales."""

from __future__ import annotations

from .protocol import Json

REFUSALS = {
    "no_room": "the disk has no room to keep {subject} while the script changes it, so the recording ended "
    "before that. Make room, or give --keep-writes to run with no guard.",
    "cannot_keep": "{subject} cannot be kept safe ({cause}), so the recording ended before the script "
    "changed it. --keep-writes runs it with no guard.",
    "database": "another process has the database {subject} open, so the recording ended before the script "
    "could write to it. Give the script a copy, or have it open the database read-only.",
    "own_store": "the script was about to change {subject}, where the originals are kept, so the recording "
    "ended before that. --keep-writes runs it with no guard.",
    "container": "the script was about to change {subject} from inside a container, where the guard cannot "
    "follow. Run the probe inside the container.",
    "gateway": "what {subject} starts is out of the guard's reach, so it was not run. Have it start the "
    "probe, and the probe start Python. --keep-writes runs it with no guard.",
    "unguarded": "on this system only Python's own writes can be undone, and not those of {subject}, so it "
    "was not run. Record the Python command itself, or give --keep-writes to run with no guard.",
    "cannot_start": "cannot run {subject}: {cause}.",
}


def of_refusal(refusal: Json) -> str:
    return REFUSALS[refusal["reason"]].format(**refusal)


def of_restored(restored: Json) -> list[str]:
    lines = []
    if restored["example"]:
        counts = f"{restored['put_back']} put back and {restored['removed']} removed"
        lines.append(
            f"the script's changes to your files are undone: {counts}, such as {restored['example']}."
        )
    elif not (restored["shared"] or restored["failed"] or restored["set_aside"]):
        lines.append("the script changed none of your files.")
    if restored["shared"]:
        lines.append(
            f"another recording has changed {restored['shared']} of the same files, and will put them back."
        )
    for path, place in restored["set_aside"]:
        lines.append(
            f"another process wrote {path} meanwhile, and that stays. The earlier file is now {place}."
        )
    for path, cause in restored["failed"]:
        lines.append(f"{path} cannot be put back: {cause}. The next start tries again.")
    return lines


def of_hang(hang: Json) -> str:
    lines = [
        f"the script took no step for {hang['seconds']:.0f} s. If it needs longer, give --patience SECONDS."
    ]
    for standing in hang["standings"]:
        who = "the loop" if standing["worker"] is None else f"worker {standing['worker']}"
        if standing["rank"] is not None:
            who += f" of rank {standing['rank']}"
        if place := standing["place"]:
            inside = f", inside {place['inside']}" if place["inside"] else ""
            lines.append(f"  {who} stands at {place['file']}:{place['line']} in {place['function']}{inside}")
            lines.append(f"      {place['source']}")
        elif standing.get("is_idle"):
            lines.append(f"  {who} has nothing to load")
        else:
            lines.append(f"  {who} does not answer")
    return "\n".join(lines)
