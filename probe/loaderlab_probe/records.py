"""The file that a recorded process appends to, and that the launcher reads as it grows.

Each record is written at once, so a crash or a kill loses nothing. They are pickled, since that costs the
loop less time than JSON would. The launcher makes the trace of them afterwards.
"""

from __future__ import annotations

import os
import pickle
import struct
from pathlib import Path
from typing import Any

from .protocol import Json

LENGTH = struct.Struct("<I")
# The launcher's Python may be older than the script's.
PICKLE_PROTOCOL = 4


class Writer:
    def __init__(self, path: Path) -> None:
        self.file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0))

    def about(self, **facts: Any) -> None:
        """Says something of the process, in place of what was said under those names before."""
        self.append("about", facts)

    def loader(self, index: int, **facts: Any) -> None:
        self.append("loader", (index, facts))

    def event(self, name: str, began: float, ended: float, args: Json) -> None:
        self.append("event", (name, began, ended, args))

    def append(self, kind: str, content: Any) -> None:
        data = pickle.dumps((kind, content), PICKLE_PROTOCOL)
        os.write(self.file, LENGTH.pack(len(data)) + data)


class Records:
    """All that one process has written so far."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.offset = 0
        self.about: Json = {}
        self.loaders: dict[int, Json] = {}
        self.events: list[tuple[str, float, float, Json]] = []
        self.loader_of_worker: dict[int, int] = {}
        self.device_events: list[tuple[float, float, str]] = []
        # These are what `script/sampler.py` writes.
        self.pieces: list[Json] = []

    def read_more(self) -> bool:
        """Says whether there was any more. A record that is not yet whole is left for the next time."""
        with self.path.open("rb") as file:
            file.seek(self.offset)
            data = file.read()
        start = 0
        while start + LENGTH.size <= len(data):
            end = start + LENGTH.size + LENGTH.unpack_from(data, start)[0]
            if end > len(data):
                break
            self.add(*pickle.loads(data[start + LENGTH.size : end]))
            start = end
        self.offset += start
        return start > 0

    def add(self, kind: str, content: Any) -> None:
        if kind == "about":
            self.about.update(content)
        elif kind == "loader":
            index, facts = content
            self.loaders.setdefault(index, {}).update(facts)
            self.loader_of_worker |= dict.fromkeys(facts.get("worker_pids", []), index)
        elif kind == "device_events":
            self.device_events += content
        elif kind == "samples":
            self.pieces.append(content)
        else:
            self.events.append(content)
