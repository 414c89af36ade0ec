"""Where the user sets a loader: the line that makes it, and the options that its settings come from."""

from __future__ import annotations

import ast
import os
import re

from .. import source
from ..protocol import Json
from .stacks import is_own

# What an option for each setting is called, where the line does not tell.
NAMES = {
    "num_workers": re.compile(r"worker|^j$|^nw$"),
    "prefetch_factor": re.compile(r"prefetch.factor"),
    "persistent_workers": re.compile(r"persistent"),
}
OF_SOMETHING_ELSE = re.compile(r"val|test|persistent|init|preprocess")


def of(loader: Json) -> Json | None:
    """Its place has the `source`, which is for the caller to take out."""
    frames = [
        each for each in (loader.get("origin") or {}).get("frames", []) if "loaderlab_" not in each["module"]
    ]
    own = next((frame for frame in frames if is_own(frame["path"])), None)
    if own is None:
        return None
    libraries = frames[: frames.index(own)]
    call = source.call_with_most_arguments(own)
    keywords = {each.arg: each.value for each in call.keywords} if call else {}
    # A library may have a name of its own for the setting.
    its_names = [name for name in keywords if name and is_for_training_workers(name)]
    keyword = "num_workers" if "num_workers" in keywords or not its_names else its_names[0]
    keywords |= {"num_workers": keywords[keyword]} if keyword in keywords else {}
    options = {}
    for setting in NAMES:
        # A library or `**` may pass on what the line does not name.
        if setting in keywords or None in keywords or libraries:
            options[setting] = option_for(setting, keywords.get(setting), loader)
    place = {"file": os.path.basename(own["path"]), "line": own["line"], "function": own["function"]}
    return {
        "place": place | {"source": source.text_of(own)},
        "options": {setting: typed for setting, typed in options.items() if typed},
        "is_of_the_trainer": any(each["module"].startswith("transformers.trainer") for each in libraries),
        "workers_keyword": keyword,
        "sets_prefetch_factor": "prefetch_factor" in keywords,
    }


def is_for_training_workers(name: str) -> bool:
    return bool(NAMES["num_workers"].search(name)) and not OF_SOMETHING_ELSE.search(name)


def option_for(setting: str, given: ast.expr | None, loader: Json) -> str | None:
    """What to type ahead of the value. For a switch, that is all."""
    if isinstance(given, ast.Constant):
        return None
    options = [each for each in loader["origin"]["options"] if gives(each, setting, loader[setting])]
    # A line like `num_workers=args.jobs` or `config["jobs"]` names its option.
    parts = ast.walk(given) if given else []
    named = {getattr(part, field, None) for part in parts for field in ("attr", "id", "value")}
    for option in options:
        if option["name"] in named:
            return str(option["typed"])
    is_alike = is_for_training_workers if setting == "num_workers" else NAMES[setting].search
    alike = [each for each in options if is_alike(each["name"])]
    return str(alike[0]["typed"]) if alike else None


def gives(option: Json, setting: str, value: int) -> bool:
    if setting == "persistent_workers":
        return option["value"] is False and option.get("switches_on", False) and not value
    is_left_to_torch = setting == "prefetch_factor" and option["value"] is None
    return is_left_to_torch or (type(option["value"]) is int and option["value"] == value)
