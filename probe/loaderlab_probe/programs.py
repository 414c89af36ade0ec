"""Which commands a guard that lives in Python can let run."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Sequence

PYTHON = re.compile(r"(python|pypy)[\d.]*[wt]?")
# On Windows these are programs. Elsewhere their first line names Python.
LAUNCHERS = {"py", "torchrun", "accelerate", "deepspeed"}
# Libraries run these to learn about the machine, or to fill a compile cache.
QUERIES = (
    "nvidia-smi rocm-smi rocminfo uname hostname lscpu nproc sysctl sw_vers ver ldconfig file which where"
)
COMPILERS = "cc c++ gcc g++ clang clang++ cl ld nvcc ptxas ninja objdump"
GIT_QUERIES = {"rev-parse", "describe", "status", "log", "diff", "show", "version", "--version"}


def name_of(program: str) -> str:
    return os.path.basename(program).lower().removesuffix(".exe")


def is_python(command: Sequence[str]) -> bool:
    """Whether the command is a Python that will have the probe."""
    if PYTHON.fullmatch(name_of(command[0])):
        for word in command[1:]:
            if word in ("-c", "-m") or word.endswith(".py"):
                break
            if re.fullmatch(r"-[a-zA-Z]*[EIS][a-zA-Z]*", word) and not word.startswith(("-W", "-X")):
                return False
        return True
    if name_of(command[0]) in LAUNCHERS:
        return True
    try:
        with open(shutil.which(command[0]) or command[0], "rb") as file:
            first_line = file.readline(512)
    except OSError:
        return False
    return first_line.startswith(b"#!") and b"python" in first_line


def unguarded_program(command: Sequence[str]) -> str | None:
    """The name of the program, if the command could write files that no guard hears of."""
    if name_of(command[0]) in ("sh", "bash") and command[1:2] == ["-c"] and len(command) > 2:
        return unguarded_in_shell(command[2])
    name = name_of(command[0])
    is_harmless = name in (QUERIES + " " + COMPILERS).split() or (
        name == "git" and GIT_QUERIES & {*command[1:4]}
    )
    if is_harmless or is_python(command) or not shutil.which(command[0]):
        return None
    return name


def unguarded_in_shell(line: str) -> str | None:
    line = re.sub(r"\d?>\s*(/dev/null|&\d|NUL)", "", line)
    try:
        words = shlex.split(line, posix=os.name == "posix")
    except ValueError:
        return "sh"
    # A word that is no program may be one of the shell's own commands.
    if re.search(r"[>;&|`\n]|\$\(", line) or not words or not (shutil.which(words[0]) or words[0] == "ver"):
        return "sh"
    return unguarded_program(words)
