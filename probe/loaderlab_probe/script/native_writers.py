"""Writers in C, C++ or Rust raise no audit event, so where those are all the guard has, these are wrapped."""

from __future__ import annotations

import functools
import os
import tempfile
from collections.abc import Callable
from typing import Any

from ..guard.places import SCRATCH_PREFIX
from .audit import REPLACING, UPDATING, ask, path_of
from .imports import Patch


def argument(position: int, name: str, default: Any = None) -> Callable[..., Any]:
    return lambda *args, **kwargs: args[position] if position < len(args) else kwargs.get(name, default)


def flags_by_mode(mode: Callable[..., Any]) -> Callable[..., int]:
    flags = {"r": 0, "w": REPLACING, "x": UPDATING | os.O_EXCL, "w-": UPDATING | os.O_EXCL}
    return lambda *args, **kwargs: flags.get(mode(*args, **kwargs) or "r", UPDATING)


def replaces(*_: Any, **__: Any) -> int:
    return REPLACING


# For each module: a function, its path, and how it opens that.
Writer = tuple[str, Callable[..., Any], Callable[..., int]]
WRITERS: dict[str, list[Writer]] = {
    "torch.serialization": [("save", argument(1, "f"), replaces)],
    "torch.jit": [("RecursiveScriptModule.save", argument(1, "f"), replaces)],
    "h5py": [("File.__init__", argument(1, "name"), flags_by_mode(argument(2, "mode")))],
    "pyarrow.parquet": [("ParquetWriter.__init__", argument(1, "where"), replaces)],
    "pyarrow.feather": [("write_feather", argument(1, "dest"), replaces)],
    "cv2": [("imwrite", argument(0, "filename"), replaces)],
}


def wrap_writers(writers: list[Writer], module: Any) -> None:
    for dotted, file_of, flags_of in writers:
        owner_name, _, name = dotted.rpartition(".")
        owner = getattr(module, owner_name) if owner_name else module
        setattr(owner, name, reporting(getattr(owner, name), file_of, flags_of))


def reporting(write: Any, file_of: Callable[..., Any], flags_of: Callable[..., int]) -> Any:
    @functools.wraps(write)
    def report_and_write(*args: Any, **kwargs: Any) -> Any:
        file, flags = file_of(*args, **kwargs), flags_of(*args, **kwargs)
        if not (flags and isinstance(file, (str, bytes, os.PathLike))):
            return write(*args, **kwargs)
        path = path_of(file, follows=True)
        ask("before_open", [path], flags=flags, pid=os.getpid(), is_native=True)
        try:
            return write(*args, **kwargs)
        finally:
            ask("after_native_call", [path])

    return report_and_write


def wrap_safetensors(module: Any) -> None:
    """It writes a file with a name of its own choosing, and renames that. So it gets a folder to itself."""
    write = reporting(module.serialize_file, argument(1, "filename"), replaces)

    def serialize_file(tensor_dict: Any, filename: Any, *args: Any, **kwargs: Any) -> None:
        with tempfile.TemporaryDirectory(
            prefix=SCRATCH_PREFIX, dir=os.path.dirname(path_of(filename))
        ) as folder:
            scratch = os.path.join(folder, "weights")
            write(tensor_dict, scratch, *args, **kwargs)
            os.replace(scratch, filename)

    module.serialize_file = serialize_file


PATCHES: dict[str, Patch] = {name: functools.partial(wrap_writers, it) for name, it in WRITERS.items()}
PATCHES["safetensors"] = wrap_safetensors
