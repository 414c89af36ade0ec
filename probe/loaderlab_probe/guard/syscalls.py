"""Answers the calls that `seccomp` reports: finds their paths, has the guard prepare, and lets them go on."""

from __future__ import annotations

import contextlib
import ctypes
import errno
import os
import re
import select
import struct
import time

from . import places, seccomp
from .changes import Guard
from .entry import status_of
from .refusal import Refusal
from .seccomp import Call

CURRENT_FOLDER, NO_FOLLOW, FOLLOW, NO_REPLACE, EXCHANGE = -100, 0x100, 0x400, 1, 2
LONGEST_PATH = 4096
LOOK_SECONDS = 0.05
OWN_PROCESS = re.compile(r"^/proc/(self|thread-self)/")
SHARED_MEMORY = re.compile(r"^/dev/shm/[^/]+$")
# Nobody's work is in these. OpenMP names its own by the pid, and removes what a killed process has left.
OF_THE_SYSTEM = ("/dev/shm/torch_", "/dev/shm/sem.", "/dev/shm/__KMP_REGISTERED_LIB_")


class Syscalls:
    def __init__(self, guard: Guard, listener: int) -> None:
        self.guard, self.listener = guard, seccomp.Listener(listener)
        # Workers make and remove these for every batch, so they are kept out of the undo log.
        self.shared_memory: set[str] = set()
        # For each thread, a call that was made for it just as a signal interrupted it. It will ask again.
        self.unheard: dict[int, tuple[int, dict[str, int], int]] = {}

    def serve(self) -> None:
        open_files, poll = self.guard.open_files, select.poll()
        poll.register(self.listener.descriptor, select.POLLIN)
        if open_files.closings and open_files.closings.descriptor >= 0:
            poll.register(open_files.closings.descriptor, select.POLLIN)
        looked = 0.0
        while not self.guard.stop.is_set():
            ready = dict(poll.poll(1000 * LOOK_SECONDS))
            is_called = ready.pop(self.listener.descriptor, 0) & select.POLLIN
            call = self.listener.receive() if is_called else None
            subject = "a file"
            try:
                # Closings come first, since the caller may have closed the very file just before.
                if ready or open_files.openings:
                    open_files.read_closings()
                if call:
                    names = ("path", "path2") if call.kind in ("link", "rename") else ("path",)
                    paths = [path_in(call, name) for name in names]
                    subject = paths[-1]
                    self.answer(call, paths)
                if time.monotonic() - looked > LOOK_SECONDS:
                    looked = time.monotonic()
                    open_files.look()
            except BadArgument as error:
                if call:
                    self.listener.answer(call, -error.number)
            except Exception as error:
                self.guard.refuse(error, os.path.realpath(subject) if os.path.isabs(subject) else subject)

    def finish(self) -> None:
        with contextlib.suppress(OSError):
            self.guard.open_files.read_closings()
        for path in self.shared_memory:
            with contextlib.suppress(OSError):
                os.unlink(path)

    def answer(self, call: Call, paths: list[str]) -> None:
        unheard = self.unheard.pop(call.thread, None)
        if unheard and unheard[:2] == (call.number, call.arguments):
            result: int | None = unheard[2]
        elif self.is_shared_memory(call, paths[-1]):
            result = None
        else:
            result = self.prepare(call, paths)
        if not self.listener.answer(call, result) and result is not None:
            self.unheard[call.thread] = call.number, call.arguments, result

    def is_shared_memory(self, call: Call, path: str) -> bool:
        """People keep data sets in /dev/shm too. `shm_open` is told from their writes by its flags."""
        if not SHARED_MEMORY.match(path):
            return False
        is_of_the_system = path.startswith(OF_THE_SYSTEM)
        if call.kind == "remove":
            was_made = path in self.shared_memory
            self.shared_memory.discard(path)
            return was_made or is_of_the_system
        flags = call.arguments.get("flags", 0)
        if is_of_the_system or (call.kind == "open" and flags & os.O_NOFOLLOW and flags & os.O_RDWR):
            if not os.access(path, os.F_OK):
                self.shared_memory.add(path)
            return True
        return False

    def prepare(self, call: Call, given: list[str]) -> int | None:
        """Gives the call's result if it has been made here, and None if the kernel is to make it."""
        guard, kind, flags = self.guard, call.kind, call.arguments.get("flags", 0)
        if kind == "execute":
            if os.path.basename(given[0]) in places.GATEWAYS and os.path.isfile(given[0]):
                raise Refusal("gateway", os.path.basename(given[0]))
            return None
        if kind in ("open", "truncate"):
            return self.prepare_to_open(call, given[0])
        if kind in ("metadata", "link metadata"):
            guard.before_metadata(
                resolve(call, given[0], follows=kind == "metadata" and not flags & NO_FOLLOW)
            )
            return None
        path = resolve(call, given[0], follows=kind == "link" and bool(flags & FOLLOW))
        if kind in ("mkdir", "mknod"):
            guard.before_create(path, is_folder=kind == "mkdir")
            return None
        if kind == "symlink":
            guard.before_create(path)
        elif kind == "remove":
            guard.before_remove(path)
        elif kind == "rename":
            target = resolve(call, given[1], follows=False)
            if flags & EXCHANGE:
                guard.before_exchange(path, target)
            elif not (flags & NO_REPLACE and os.path.lexists(target)):
                guard.before_rename(path, target)
        else:
            target = resolve(call, given[1], follows=False)
            if not os.path.lexists(path):  # A file that was opened with no name is getting its first.
                guard.before_create(target)
                return None
            if not os.path.lexists(target) and os.path.isdir(os.path.dirname(target)):
                guard.before_link(path, target)
        return make_here(call, given)

    def prepare_to_open(self, call: Call, given: str) -> int | None:
        if call.kind == "truncate":
            flags = os.O_WRONLY
        elif "how" in call.arguments:
            flags = struct.unpack_from("Q", memory_of(call, "how"))[0]
        else:
            flags = call.arguments.get("flags", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        is_a_descriptor = re.match(r"/dev/(std|fd/)|/proc/\d+/fd/\d+$", given)
        if is_a_descriptor or not flags & seccomp.WRITING:
            return None
        must_be_new = flags & os.O_CREAT and flags & os.O_EXCL
        path = resolve(call, given, follows=not (flags & os.O_NOFOLLOW or must_be_new))
        # A call that would fail now is failed here. Left to the kernel, it might succeed unguarded, once
        # another thread has moved something to the path or away from it.
        if self.guard.covers(path):
            if not os.path.lexists(os.path.dirname(path)):
                return -error_of(os.path.dirname(given) + "/")
            exists = os.path.lexists(path)
            if exists and must_be_new and not given.endswith("/"):
                return -errno.EEXIST
            if not exists and not flags & os.O_CREAT:
                return -error_of(given)
        self.guard.before_open(path, flags, call.thread, has_descriptor=call.kind != "truncate")
        return None


class BadArgument(Exception):
    """The call fails as it would have without the guard, or its caller has died."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


def error_of(path: str) -> int:
    try:
        os.stat(path)
    except OSError as error:
        return error.errno or errno.ENOENT
    return errno.ENOENT


def memory_of(call: Call, name: str) -> bytes:
    try:
        memory = os.open(f"/proc/{call.thread}/mem", os.O_RDONLY)
    except (FileNotFoundError, ProcessLookupError):
        raise BadArgument(errno.ESRCH) from None
    try:
        return os.pread(memory, LONGEST_PATH, call.arguments[name])
    except (OSError, OverflowError):
        raise BadArgument(errno.EFAULT) from None
    finally:
        os.close(memory)


def text_in(call: Call, name: str) -> bytes:
    return memory_of(call, name).partition(b"\0")[0]


def path_in(call: Call, name: str) -> str:
    """The path as this process can use it, with the caller's folders reached through /proc."""
    path = os.fsdecode(text_in(call, name)) if call.arguments.get(name) else ""
    if path.startswith("/"):
        return OWN_PROCESS.sub(f"/proc/{call.thread}/", path)
    at = ctypes.c_int(call.arguments.get(name.replace("path", "at"), CURRENT_FOLDER)).value
    if at != CURRENT_FOLDER:
        return f"/proc/{call.thread}/fd/{at}/{path}" if path else f"/proc/{call.thread}/fd/{at}"
    if not path:
        raise BadArgument(errno.ENOENT)
    return f"/proc/{call.thread}/cwd/{path}"


def resolve(call: Call, given: str, *, follows: bool) -> str:
    path = places.resolved(given, follows=follows or bool(re.fullmatch(r"/proc/\d+/fd/\d+", given)))
    # In a container that the command has started, the same path may be another file.
    folder = os.path.dirname(path)
    theirs, ours = status_of(f"/proc/{call.thread}/root{folder}/"), status_of(folder + "/")
    if theirs and places.is_a_file(path) and not (ours and os.path.samestat(theirs, ours)):
        raise Refusal("container", path)
    return path


def make_here(call: Call, paths: list[str]) -> int:
    """Names are changed by the guard itself, so that no thread can slip between its look and the change."""
    arguments: dict[str, int | bytes] = dict(call.arguments)
    for name, path in zip(("path", "path2"), paths):
        arguments[name] = os.fsencode(path)
    if "text" in arguments:
        arguments["text"] = text_in(call, "text")
    return seccomp.system_call(call.number, *arguments.values())
