"""A plain JAX loop that draws each batch with a permutation of all rows."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from common import Timer

rng, timer = np.random.default_rng(0), Timer()
rows = rng.standard_normal((2_000_000, 8), dtype=np.float32)


@jax.jit
def update(weights: Any, x: Any) -> tuple[Any, Any]:
    loss, gradient = jax.value_and_grad(lambda it: jnp.tanh(jnp.tile(x, 64) @ it @ it).mean())(weights)
    return weights - 0.01 * gradient, loss


weights = jnp.eye(512)
while True:
    timer.asked()
    x = rows[rng.permutation(len(rows))[:512]]
    timer.got()
    weights, loss = update(weights, x)
    latest = float(loss)
