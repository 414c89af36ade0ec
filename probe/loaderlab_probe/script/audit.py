"""Reports this Python's changes to the guard, where the system does not. guard/hooks.py is the other end.

Python's audit events tell of its own calls. `native_writers.py` has those that raise none.
"""

from __future__ import annotations

import contextlib
import json
import os
import shlex
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Client
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from .. import programs
from ..guard.places import is_a_file, resolved
from ..protocol import FOLDER_VARIABLE

REPLACING, UPDATING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC, os.O_RDWR | os.O_CREAT
WRITING = REPLACING | UPDATING

address = ""
local = threading.local()


def report_changes(guard: str) -> None:
    global address
    address = guard
    sys.addaudithook(on_event)


def ask(kind: str, paths: list[str], **options: Any) -> None:
    """Returns once the change is safe. If the guard has gone, nothing is."""
    local.is_asking = True
    try:
        with Client(address) as connection:
            connection.send_bytes(json.dumps([kind, paths, options]).encode())
            connection.recv_bytes()
    except (OSError, EOFError):
        os._exit(1)
    finally:
        local.is_asking = False


def path_of(given: Any, folder: int | None = None, *, follows: bool = False) -> str:
    if isinstance(given, int):
        return path_of_descriptor(given)
    path = os.fsdecode(given)
    if not is_a_file(path):
        return path
    if folder is not None and folder >= 0:
        path = os.path.join(path_of_descriptor(folder), path)
    return resolved(path, follows=follows)


def path_of_descriptor(descriptor: int) -> str:
    if sys.platform == "darwin":
        import fcntl

        return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).partition(b"\0")[0])
    return os.path.realpath(f"/proc/self/fd/{descriptor}")


def on_event(event: str, arguments: tuple[Any, ...]) -> None:
    handle = EVENTS.get(event)
    if handle and not getattr(local, "is_asking", False):
        # The call itself will say what is wrong with its arguments.
        with contextlib.suppress(TypeError, ValueError, OSError):
            handle(*arguments)


def on_open(file: Any, _: Any, flags: int) -> None:
    if flags & WRITING and not isinstance(file, int):
        ask("before_open", [path_of(file, follows=True)], flags=flags, pid=os.getpid())


def on_rename(source: Any, target: Any, source_folder: int, target_folder: int) -> None:
    ask("before_rename", [path_of(source, source_folder), path_of(target, target_folder)])


def on_link(source: Any, target: Any, source_folder: int, target_folder: int) -> None:
    ask("before_link", [path_of(source, source_folder), path_of(target, target_folder)])


def on_remove(path: Any, folder: int) -> None:
    ask("before_remove", [path_of(path, folder)])


def on_metadata(path: Any, *rest: Any) -> None:
    ask("before_metadata", [path_of(path, rest[-1], follows=True)])


def on_database(name: Any) -> None:
    name = os.fsdecode(name)
    if name.startswith("file:"):
        uri = urlsplit(name)
        is_untouched = parse_qs(uri.query).get("mode", [""])[0] in ("ro", "memory")
        name = "" if is_untouched else unquote(uri.path)
    if name not in ("", ":memory:"):
        # SQLite makes and removes the other three whenever it likes.
        for ending in ("", "-journal", "-wal", "-shm"):
            path = path_of(name, follows=True) + ending
            ask("before_open", [path], flags=UPDATING, pid=os.getpid(), is_native=True)


def on_command(program: Any, arguments: Any, environment: Any) -> None:
    if isinstance(arguments, str):  # Windows has a command as one line.
        arguments = [word.strip('"') for word in shlex.split(arguments, posix=False)]
    command = [os.fsdecode(word) for word in (program or arguments[0], *arguments[1:])]
    if programs.name_of(command[0]) == "cmd" and command[1:2] == ["/c"]:
        return on_shell(" ".join(command[2:]))
    variables = os.environ if environment is None else environment
    has_probe = (
        os.environ[FOLDER_VARIABLE] in variables.get("PYTHONPATH", "") and FOLDER_VARIABLE in variables
    )
    name = programs.unguarded_program(command)
    if name is None and programs.is_python(command) and not has_probe:
        name = programs.name_of(command[0])
    if name:
        ask("refuse", [name], reason="unguarded")
    return None


def on_shell(line: Any) -> None:
    if name := programs.unguarded_in_shell(os.fsdecode(line)):
        ask("refuse", [name], reason="unguarded")


EVENTS: dict[str, Callable[..., None]] = {
    "open": on_open,
    "os.truncate": lambda file, _: on_open(file, None, os.O_WRONLY),
    "os.rename": on_rename,
    "os.link": on_link,
    "os.remove": on_remove,
    "os.rmdir": on_remove,
    "os.mkdir": lambda path, _, folder: ask("before_create", [path_of(path, folder)], is_folder=True),
    "os.symlink": lambda _, path, folder: ask("before_create", [path_of(path, folder)]),
    "os.chmod": on_metadata,
    "os.chown": on_metadata,
    "os.utime": on_metadata,
    "sqlite3.connect": on_database,
    "subprocess.Popen": lambda program, arguments, _, environment: on_command(
        program, arguments, environment
    ),
    "os.exec": on_command,
    "os.posix_spawn": on_command,
    "os.system": on_shell,
}
