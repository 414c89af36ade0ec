"""Connects a job's loaders, optimizers and child processes to the watching, in a way that can be undone."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import weakref
from collections.abc import Callable
from typing import Any

from ..protocol import Folder, say
from ..script import imports, origins, other_steps, torch_adapter
from ..script.torch_adapter import torch
from .loop import Loop
from .reporter import Reporter

watchers: weakref.WeakSet[Watcher] = weakref.WeakSet()


class Watcher:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.loop: Loop | None = None
        self.reporter: Reporter | None = None
        self.is_on = True
        self.undoings: list[Callable[[], None]] = []
        self.stop_counting_backward: Callable[[], None] = lambda: None
        watchers.add(self)

    def begin(self) -> None:
        patches = {"torch": self.watch_torch, "multiprocessing.process": self.watch_children}
        imports.patch_on_import(patches)
        self.undoings += [functools.partial(imports.forget, *each) for each in patches.items()]

    def end(self) -> None:
        self.stop_reporting()
        if self.loop:
            self.loop.stop_studying()
        self.is_on, self.loop = False, None
        self.stop_counting_backward()
        while self.undoings:
            self.undoings.pop()()

    def stop_reporting(self) -> None:
        if self.reporter:
            self.reporter.stop()
            self.reporter = None

    def keep(self, owner: Any, name: str) -> None:
        """For an attribute that is about to be replaced."""
        self.undoings.append(functools.partial(setattr, owner, name, getattr(owner, name)))

    def watch_torch(self, _: Any) -> None:
        for owner, name in [*torch_adapter.methods_of_iteration(), (torch.utils.data.DataLoader, "__init__")]:
            self.keep(owner, name)
        origins.watch_making(torch.utils.data.DataLoader)
        torch_adapter.wrap_making_an_iterator(self.pass_began)
        torch_adapter.wrap_iteration(self.around_iter, self.around_next)
        self.undoings.append(torch_adapter.after_each_optimizer_step(self.optimizer_stepped))
        self.stop_counting_backward = other_steps.count_backward_passes(torch, self.stepped)

    def watch_children(self, process: Any) -> None:
        run = process.BaseProcess.run

        # The historian cuts a fork's stack at a function of this name.
        @functools.wraps(run)
        def run_sampled(child: Any) -> None:
            if self.is_on:
                with contextlib.suppress(RuntimeError):
                    self.reporter = Reporter(self.folder, None, process.parent_process().pid)
            try:
                run(child)
            finally:
                self.stop_reporting()

        self.keep(process.BaseProcess, "run")
        process.BaseProcess.run = run_sampled

    def tell(self, method: Callable[..., Any], *arguments: Any) -> Any:
        if not self.is_on or (self.loop is None and torch_adapter.is_worker()):
            return None
        try:
            self.loop = self.loop or Loop(self.report_on)
            self.is_on = not (self.reporter and self.reporter.has_ended)
            return method(self.loop, *arguments)
        except Exception as error:
            self.is_on = False
            self.stop_reporting()
            say(f"it failed, and the job goes on unwatched: {error!r}")
            return None

    def report_on(self, loop: Loop) -> None:
        self.stop_reporting()
        self.reporter = Reporter(self.folder, loop, os.getppid())

    def stepped(self, _: str) -> None:
        self.tell(Loop.updated)

    def optimizer_stepped(self, _: Any) -> None:
        # In a notebook, the optimizer may have been made before the watching began.
        self.stop_counting_backward()
        self.stop_counting_backward = lambda: None
        self.tell(Loop.updated)

    def pass_began(self, iterator: Any, loader: Any) -> None:
        self.tell(Loop.pass_began, iterator, loader)

    def around_iter(self, begin: Callable[[Any], Any], loader: Any) -> Any:
        if not self.tell(Loop.asks_for_a_pass, loader):
            return begin(loader)
        try:
            iterator = begin(loader)
        finally:
            self.tell(Loop.stops_waiting)
        self.pass_began(iterator, loader)
        return iterator

    def around_next(self, ask: Callable[[Any], Any], iterator: Any) -> Any:
        if not self.tell(Loop.asks_for_a_batch, iterator):
            return ask(iterator)
        try:
            batch = ask(iterator)
        except BaseException:
            self.tell(Loop.pass_ended)
            raise
        self.tell(Loop.is_given, iterator, batch)
        return batch


def forget_the_parents() -> None:
    for watcher in watchers:
        if watcher.reporter:
            watcher.reporter.ticks.set_switching(is_short=False)
        watcher.loop = watcher.reporter = None


if sys.platform != "win32":
    os.register_at_fork(after_in_child=forget_the_parents)
