"""Linux's seccomp notifications: a process that is about to change a file waits until the guard has answered.

A filter in the kernel picks those calls, so reading costs next to nothing. It needs no privilege, works in
containers, and holds for every descendant in whatever language. See seccomp_unotify(2).
"""

from __future__ import annotations

import ctypes
import fcntl
import os
import platform
import re
import struct
from pathlib import Path
from typing import NamedTuple

# A call's number on x86-64 and on 64-bit ARM, what it does, and its arguments. A path `at` a folder's
# descriptor is relative to that. An `at` with no path stands for the open file itself.
CALLS: list[tuple[int, int | None, str, str]] = [
    (2, None, "open", "path flags"),
    (257, 56, "open", "at path flags"),
    (437, 437, "open", "at path how"),
    (85, None, "open", "path"),
    (76, 45, "truncate", "path"),
    (83, None, "mkdir", "path"),
    (258, 34, "mkdir", "at path"),
    (133, None, "mknod", "path"),
    (259, 33, "mknod", "at path"),
    (88, None, "symlink", "text path"),
    (266, 36, "symlink", "text at path"),
    (86, None, "link", "path path2"),
    (265, 37, "link", "at path at2 path2 flags"),
    (84, None, "remove", "path"),
    (87, None, "remove", "path"),
    (263, 35, "remove", "at path flags"),
    (82, None, "rename", "path path2"),
    (264, 38, "rename", "at path at2 path2"),
    (316, 276, "rename", "at path at2 path2 flags"),
    (90, None, "metadata", "path"),
    (91, 52, "metadata", "at"),
    (268, 53, "metadata", "at path"),
    (452, 452, "metadata", "at path _ flags"),
    (92, None, "metadata", "path"),
    (93, 55, "metadata", "at"),
    (94, None, "link metadata", "path"),
    (260, 54, "metadata", "at path _ _ flags"),
    (132, None, "metadata", "path"),
    (235, None, "metadata", "path"),
    (261, None, "metadata", "at path"),
    (280, 88, "metadata", "at path _ flags"),
    (59, 221, "execute", "path"),
]
# For each processor, the kernel's name for it and the number of `seccomp` itself.
MACHINES = {"x86_64": (0xC000003E, 317), "aarch64": (0xC00000B7, 277)}
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

LOAD, IF_EQUAL, IF_ANY_BIT, RETURN = 0x20, 0x15, 0x45, 0x06
ALLOW, NOTIFY = 0x7FFF0000, 0x7FC00000
NUMBER_OFFSET, MACHINE_OFFSET, ARGUMENTS_OFFSET = 0, 4, 16
SET_NO_NEW_PRIVILEGES, SET_FILTER = 38, 1
NO_SLOW_MITIGATIONS, NEW_LISTENER, WAIT_KILLABLY = 4, 8, 32
RECEIVE, SEND, SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
CONTINUE = WAKE_ON_THE_SAME_CORE = 1
NOTIFICATION, RESPONSE = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")

libc = ctypes.CDLL(None, use_errno=True)


class Call(NamedTuple):
    id: int
    thread: int
    number: int
    kind: str
    arguments: dict[str, int]


def calls_here() -> dict[int, tuple[str, list[str]]]:
    column = list(MACHINES).index(platform.machine())
    numbered = [((x86, arm)[column], kind, names) for x86, arm, kind, names in CALLS]
    return {number: (kind, names.split()) for number, kind, names in numbered if number is not None}


def program() -> bytes:
    """The filter's instructions. Each has its code, what to skip if true and if false, and a value."""
    code = [
        (LOAD, 0, 0, MACHINE_OFFSET),
        (IF_EQUAL, 1, 0, MACHINES[platform.machine()][0]),
        (RETURN, 0, 0, ALLOW),
        (LOAD, 0, 0, NUMBER_OFFSET),
    ]
    for number, (kind, names) in calls_here().items():
        answer = [(RETURN, 0, 0, NOTIFY)]
        if kind == "open" and "flags" in names:
            flags = ARGUMENTS_OFFSET + 8 * names.index("flags")
            answer = [(LOAD, 0, 0, flags), (IF_ANY_BIT, 0, 1, WRITING), *answer, (RETURN, 0, 0, ALLOW)]
        code += [(IF_EQUAL, 0, len(answer), number), *answer]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in [*code, (RETURN, 0, 0, ALLOW)])


def is_supported() -> bool:
    """Letting a call go on came with Linux 5.5. And the guard has to read paths from the script's memory."""
    version = tuple(int(part) for part in re.findall(r"\d+", platform.release())[:2])
    yama = Path("/proc/sys/kernel/yama/ptrace_scope")
    may_read = not yama.exists() or int(yama.read_text()) < 2
    return version >= (5, 5) and may_read and platform.machine() in MACHINES and struct.calcsize("P") == 8


def system_call(number: int, *arguments: int | bytes) -> int:
    """Gives the result, or the error's number negated."""
    words = [each if isinstance(each, bytes) else ctypes.c_ulong(each) for each in arguments]
    result: int = libc.syscall(ctypes.c_long(number), *words)
    return -ctypes.get_errno() if result < 0 else result


def filter_this_thread() -> int | None:
    """Gives the descriptor on which the calls of this thread and of all that it starts arrive, if it can."""
    if not is_supported():
        return None
    code = program()
    memory = ctypes.create_string_buffer(code)
    header = struct.pack("HP", len(code) // 8, ctypes.addressof(memory))
    libc.prctl(SET_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    # Before Linux 5.19 there is no way to keep a signal from interrupting a call that is being answered.
    for newer in (WAIT_KILLABLY, 0):
        flags = NEW_LISTENER | NO_SLOW_MITIGATIONS | newer
        listener = system_call(MACHINES[platform.machine()][1], SET_FILTER, flags, header)
        if listener >= 0:
            libc.ioctl(listener, ctypes.c_ulong(SET_FLAGS), ctypes.c_ulong(WAKE_ON_THE_SAME_CORE))
            return listener
    return None


class Listener:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.calls = calls_here()

    def receive(self) -> Call | None:
        """Gives None if the caller has been interrupted meanwhile."""
        notification = bytearray(NOTIFICATION.size)
        try:
            fcntl.ioctl(self.descriptor, RECEIVE, notification)
        except OSError:
            return None
        identity, thread, _, number, _, _, *values = NOTIFICATION.unpack(notification)
        kind, names = self.calls[number]
        return Call(identity, thread, number, kind, dict(zip(names, values)))

    def answer(self, call: Call, result: int | None) -> bool:
        """With no result the kernel makes the call. Says whether the caller was still waiting."""
        response = RESPONSE.pack(call.id, 0, result or 0, CONTINUE if result is None else 0)
        try:
            fcntl.ioctl(self.descriptor, SEND, response)
        except OSError:
            return False
        return True
