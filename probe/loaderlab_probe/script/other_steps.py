"""Tells of the steps of loops that have no torch optimizer: Keras's, JAX's, and updates written by hand."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from types import CodeType, MethodType
from typing import Any

from .imports import Patch

# It is given the name of what has taken a step.
Stepped = Callable[[str], None]


def patches(stepped: Stepped) -> dict[str, Patch]:
    return {
        "keras": lambda keras: watch_keras(keras, stepped),
        "jax": lambda jax: watch_jax(jax, stepped),
    }


def watch_keras(keras: Any, stepped: Stepped) -> None:
    end_batch = keras.callbacks.CallbackList.on_train_batch_end

    @functools.wraps(end_batch)
    def tell_and_end_batch(*args: Any, **kwargs: Any) -> Any:
        stepped("Keras")
        return end_batch(*args, **kwargs)

    keras.callbacks.CallbackList.on_train_batch_end = tell_and_end_batch


def mentions_gradients(code: CodeType) -> bool:
    names = code.co_names + code.co_varnames + code.co_freevars
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return any("grad" in name for name in names) or any(map(mentions_gradients, inner))


class CountedStep:
    """A compiled function of JAX's that deals in gradients. Of several, only the first to return counts."""

    first: Any = None

    def __init__(self, compiled: Any, stepped: Stepped) -> None:
        functools.update_wrapper(self, compiled, updated=())
        self.compiled, self.stepped = compiled, stepped

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        result = self.compiled(*args, **kwargs)
        jax = sys.modules["jax"]
        if CountedStep.first is None:
            # Inside another compiled function this is only traced, and takes no step.
            is_traced = any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree_util.tree_leaves(result))
            CountedStep.first = None if is_traced else self
        if CountedStep.first is self:
            self.stepped("JAX")
        return result

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.compiled, name)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.compiled.__reduce_ex__(protocol)


def watch_jax(jax: Any, stepped: Stepped) -> None:
    def counting(compile_it: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(compile_it)
        def compile_and_count(*args: Any, **kwargs: Any) -> Any:
            compiled = compile_it(*args, **kwargs)
            code = getattr(args[0], "__code__", None) if args else None
            # Keras tells of its own steps.
            is_a_step = isinstance(code, CodeType) and "keras" not in sys.modules and mentions_gradients(code)
            return CountedStep(compiled, stepped) if is_a_step else compiled

        return compile_and_count

    jax.jit, jax.pmap = counting(jax.jit), counting(jax.pmap)


def count_backward_passes(torch: Any, stepped: Stepped) -> Callable[[], None]:
    """For a loop that updates its weights by hand. The first optimizer ends it, as does the result."""
    backward, make_optimizer = torch.autograd.backward, torch.optim.Optimizer.__init__

    def stop() -> None:
        if torch.autograd.backward is backward_and_tell:
            torch.autograd.backward = backward
        if torch.optim.Optimizer.__init__ is stop_and_make:
            torch.optim.Optimizer.__init__ = make_optimizer

    @functools.wraps(backward)
    def backward_and_tell(*args: Any, **kwargs: Any) -> None:
        backward(*args, **kwargs)
        if "keras" not in sys.modules and torch.autograd.backward is backward_and_tell:
            stepped("backward")

    @functools.wraps(make_optimizer)
    def stop_and_make(*args: Any, **kwargs: Any) -> None:
        stop()
        make_optimizer(*args, **kwargs)

    torch.autograd.backward, torch.optim.Optimizer.__init__ = backward_and_tell, stop_and_make
    return stop
