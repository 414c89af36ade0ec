"""What the system tells of other processes: who descends from whom, and which files they are writing."""

from __future__ import annotations

import contextlib
import os
import stat
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


def parents() -> dict[int, int]:
    """The parent of each living process. Windows does not tell."""
    found = {}
    if sys.platform == "linux":
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError, ValueError):
                fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
                state, parent, threads = fields[0], int(fields[1]), int(fields[17])
                # A process is shown as a zombie once its first thread has ended, though others may still
                # write.
                if state != b"Z" or threads > 1:
                    found[int(pid)] = parent
    elif sys.platform != "win32":
        with subprocess.Popen(["ps", "-A", "-o", "pid=,ppid=,stat="], stdout=subprocess.PIPE) as listing:
            for row in listing.communicate()[0].splitlines():
                child, parent_text, state = row.split()
                if int(child) != listing.pid and not state.startswith(b"Z"):
                    found[int(child)] = int(parent_text)
    return found


def descendants() -> list[int]:
    """Those of this process, with parents before their children."""
    children: dict[int, list[int]] = {}
    for pid, parent in parents().items():
        children.setdefault(parent, []).append(pid)
    family = [os.getpid()]
    for pid in family:
        family += children.get(pid, [])
    return family[1:]


def writing_descriptors(pid: int) -> Iterator[tuple[str, str]]:
    """Each descriptor that a process on Linux has open for writing, with its path."""
    with contextlib.suppress(OSError):
        for descriptor in os.listdir(f"/proc/{pid}/fd"):
            link = f"/proc/{pid}/fd/{descriptor}"
            with contextlib.suppress(OSError):
                if os.lstat(link).st_mode & stat.S_IWUSR:
                    yield descriptor, os.readlink(link)


def writing_descriptor(pid: int, path: str) -> str | None:
    return next((descriptor for descriptor, its_path in writing_descriptors(pid) if its_path == path), None)


def files_being_written() -> set[str]:
    """By any process that this user may look at. Only Linux tells that quickly."""
    pids = parents() if sys.platform == "linux" else {}
    return {path for pid in pids for _, path in writing_descriptors(pid) if os.path.isabs(path)}


def position(pid: int, descriptor: str) -> int | None:
    try:
        return int(Path(f"/proc/{pid}/fdinfo/{descriptor}").read_text().split()[1])
    except OSError:
        return None


def has_mapped(pid: int, path: str) -> bool:
    try:
        return b" " + os.fsencode(path) + b"\n" in Path(f"/proc/{pid}/maps").read_bytes()
    except OSError:
        return False


def may_be_writing(pids: list[int], path: str) -> bool:
    """Whether any of these has the file open or mapped. On Windows, whether any process at all has."""
    if sys.platform == "linux":
        return any(writing_descriptor(pid, path) or has_mapped(pid, path) for pid in pids)
    try:
        if sys.platform == "win32":
            os.rename(path, path)
            return False
        holders = subprocess.run(["lsof", "-t", "--", path], capture_output=True, check=False).stdout
        return any(int(pid) in pids for pid in holders.split())
    except OSError:
        return True
