"""Patches a module once the script imports it. To import it early could change the script."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable, Mapping
from typing import Any

from ..protocol import say

Patch = Callable[[Any], None]


class Patcher:
    def __init__(self) -> None:
        self.patches: dict[str, list[Patch]] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        # Comet puts a finder of its own first, which would then import torch unseen.
        if sys.meta_path[0] is not self and self in sys.meta_path:
            sys.meta_path.remove(self)
            sys.meta_path.insert(0, self)
        patches = self.patches.pop(name, None)
        if patches is None:
            return None
        try:
            spec = importlib.util.find_spec(name)
        finally:
            # A library may look a module up, to see if it is there, long before it imports it.
            self.patches[name] = patches
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_patch(module: Any) -> None:
            execute(module)
            for patch in self.patches.pop(module.__name__, []):
                apply(patch, module)

        vars(spec.loader)["exec_module"] = execute_and_patch
        return spec


patcher = Patcher()


def apply(patch: Patch, module: Any) -> None:
    try:
        patch(module)
    except Exception as error:
        say(f"it cannot watch {module.__name__}, and the script goes on without that: {error!r}")


def patch_on_import(patches: Mapping[str, Patch]) -> None:
    if patcher not in sys.meta_path:
        sys.meta_path.insert(0, patcher)
    for name, patch in patches.items():
        if name in sys.modules:
            apply(patch, sys.modules[name])
        else:
            patcher.patches.setdefault(name, []).append(patch)


def forget(name: str, patch: Patch) -> None:
    """For a patch whose module has not been imported after all."""
    if patch in patcher.patches.get(name, []):
        patcher.patches[name].remove(patch)
    if not any(patcher.patches.values()) and patcher in sys.meta_path:
        sys.meta_path.remove(patcher)
