"""The user's command with all that it starts, under the guard."""

from __future__ import annotations

import contextlib
import ctypes
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .. import processes, programs
from ..guard.changes import Guard
from ..guard.hooks import Hooks
from ..guard.inotify import Closings
from ..guard.refusal import Refusal
from ..guard.restore import Restored
from ..protocol import FOLDER_VARIABLE, GUARD_VARIABLE, Folder
from ..script import trackers

DIE_WITH_PARENT, ADOPT_ORPHANS = 1, 36
# A process that holds a GPU, or waits for a network drive, can take seconds to die.
DYING_SECONDS = 60.0
GRACE_SECONDS = 0.6
# Torch and OpenMP remove this shared memory of theirs only at a normal exit.
NAMED_BY_PID = re.compile(r"(torch|__KMP_REGISTERED_LIB)_(\d+)_")


def send(number: int, pids: list[int]) -> None:
    for pid in pids:
        with contextlib.suppress(OSError):
            os.kill(pid, number)


class Command:
    def __init__(self, folder: Folder, words: list[str]) -> None:
        self.folder, self.words = folder, words
        paths = [str(folder.python), os.environ.get("PYTHONPATH")]
        self.environment = os.environ | {FOLDER_VARIABLE: str(folder.path)}
        self.environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        # The kernel's filter holds for one thread and what it starts, so the command has a thread to itself.
        self.starter = ThreadPoolExecutor(1)
        self.process: subprocess.Popen[bytes] | None = None
        self.guard: Guard | None = None
        self.serving: threading.Thread | None = None
        self.after_serving: Callable[[], None] = lambda: None

    def set_guard(self) -> None:
        self.folder.scratch.mkdir()
        self.environment |= trackers.environment(str(self.folder.scratch))
        if sys.platform == "linux":
            from ..guard import seccomp
            from ..guard.syscalls import Syscalls

            if (listener := self.starter.submit(seccomp.filter_this_thread).result()) is not None:
                self.guard = Guard(self.folder.path, Closings())
                syscalls = Syscalls(self.guard, listener)
                return self.serve(syscalls.serve, syscalls.finish)
        if not programs.is_python(self.words):
            raise Refusal("unguarded", programs.name_of(self.words[0]))
        self.guard = Guard(self.folder.path, None)
        hooks = Hooks(self.guard, self.folder.path)
        self.environment[GUARD_VARIABLE] = hooks.address
        return self.serve(hooks.serve, hooks.finish)

    def serve(self, serve: Callable[[], None], finish: Callable[[], None]) -> None:
        self.serving, self.after_serving = threading.Thread(target=serve, daemon=True), finish
        self.serving.start()

    def start(self) -> subprocess.Popen[bytes]:
        before_exec = None
        if sys.platform == "linux":
            prctl = ctypes.CDLL(None).prctl
            prctl(ADOPT_ORPHANS, ctypes.c_ulong(1))

            # Having this at all makes Python use `fork`. With `vfork` the guard would wait for the GIL for
            # ever.
            def before_exec() -> None:
                prctl(DIE_WITH_PARENT, ctypes.c_ulong(signal.SIGKILL))

        # MPI hands a rank its connection as a descriptor, so those are left open.
        starting = self.starter.submit(
            subprocess.Popen, self.words, env=self.environment, close_fds=False, preexec_fn=before_exec
        )
        while not starting.done():
            if self.guard and self.guard.refusal:
                raise self.guard.refusal
            time.sleep(0.002)
        try:
            self.process = starting.result()
        except OSError as error:
            raise Refusal("cannot_start", self.words[0], error.strerror or repr(error)) from None
        return self.process

    def status(self) -> int | None:
        """Negative for a signal. Orphans that the launcher has adopted are buried on the way."""
        if self.process is None:
            return None
        if self.process.poll() is not None:
            return self.process.returncode
        if sys.platform == "linux":
            while (ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)) is not None:
                if ended.si_pid == self.process.pid:
                    break
                os.waitpid(ended.si_pid, 0)
        return None

    def wait_for_other_launchers(self) -> None:
        """Their ranks first have to hear that all are done, and then to be stopped before ours disappear."""
        time.sleep(GRACE_SECONDS)
        if sys.platform != "win32":
            send(signal.SIGSTOP, processes.descendants())
            time.sleep(GRACE_SECONDS)

    def end(self) -> None:
        """At once, so that no `finally` block saves a model, and torchrun starts no rank again."""
        if self.guard:
            self.guard.open_files.is_ending = True
        killed: set[int] = set()
        if sys.platform == "win32":
            if self.process and self.process.poll() is None:
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(self.process.pid)], capture_output=True)
        else:
            deadline = time.monotonic() + DYING_SECONDS
            while (family := processes.descendants()) and time.monotonic() < deadline:
                # All are stopped first, or some would report the death of the others.
                send(signal.SIGSTOP, family)
                send(signal.SIGKILL, family)
                killed.update(family)
                time.sleep(0.01)
        self.remove_leftovers(killed)

    def remove_leftovers(self, pids: set[int]) -> None:
        for file in Path("/dev/shm").glob("*"):
            if (named := NAMED_BY_PID.match(file.name)) and int(named[2]) in pids:
                with contextlib.suppress(OSError):
                    file.unlink()
        with contextlib.suppress(FileNotFoundError):
            for path in set(map(os.fsdecode, self.folder.leftovers.read_bytes().split(b"\0")[:-1])):
                if os.path.basename(path).startswith("pymp-"):
                    shutil.rmtree(path, ignore_errors=True)
                elif path.startswith("/dev/shm/sem."):
                    Path(path).unlink(missing_ok=True)

    def put_back(self) -> Restored | None:
        if self.guard is None or self.serving is None:
            return None
        self.guard.stop.set()
        self.serving.join()
        self.after_serving()
        return self.guard.put_back()
