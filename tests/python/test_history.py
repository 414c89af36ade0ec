"""The historian's sums stay bounded and true, however long a job runs."""

import json
import random
from collections import Counter

import pytest
from loaderlab_probe.historian import history, outside, trace

FACTS = {"rank": 0, "world_size": 1, "local_ranks": 1, "cores": 2}


def frame(function, line):
    fields = {"path": "train.py", "module": "__main__", "function": function, "line": line, "span": None}
    return fields | {"is_generator": False, "hands_over": False}


def piece(second, rng):
    """A quarter of it is at line 1. The rest is spread over more stacks than a stretch can hold."""
    lines = [1 if index % 4 == 0 else rng.randrange(2, 3000) for index in range(20)]
    samples = [
        [True, line, second + index / 20, 0.05, 0.05, 0.05, False, "step", second]
        for index, line in enumerate(lines)
    ]
    return {
        "name": "job",
        "parent": 0,
        "counts": {"seconds": 1.0, "updates": 100},
        "memory_bytes": 1e9,
        "facts": {"cpus": [0], "pools": {}},
        "gpus": None,
        "cells": {},
        "loop": {"usual_step": 1.0, "device_events": [], "validation_pids": [], "facts": FACTS},
        "samples": samples,
        "stacks": {str(line): {"frames": [line], "is_waiting": False} for line in lines},
        "frames": {str(line): frame("main" if line < 1500 else "other", line) for line in lines},
    }


def test_a_million_steps_keep_their_totals_and_their_shares_in_a_small_file():
    kept, rng = history.History("job", 1), random.Random(1)
    for second in range(10_000):
        kept.add_loop(piece(second, rng))
    content, _ = trace.of(kept, {"source": "watch", "with_source": False}, is_running=True)
    stretches, stacks = content["loaderlabHistory"]["stretches"], content["loaderlabStacks"]
    assert len(stretches) <= history.MOST_STRETCHES and len(json.dumps(content)) < 2e6
    assert sum(each["updates"] for each in stretches) == 1_000_000

    def share(is_it):
        samples = [sample for each in stretches for sample in each["samples"]]
        at = [stacks["frames"][stacks["stacks"][sample[1]]["frames"][0]] for sample in samples]
        return sum(sample[3] for sample, place in zip(samples, at, strict=True) if is_it(place)) / 1e7

    assert share(lambda _: True) == pytest.approx(1)
    assert share(lambda place: place["line"] == 1) == pytest.approx(0.25, abs=0.005)
    assert share(lambda place: place["function"] == "other") == pytest.approx(0.375, abs=0.02)


@pytest.mark.parametrize(
    ("path", "module"),
    [
        ("/env/lib/python3.12/site-packages/torch/utils/data/dataloader.py", "torch.utils.data.dataloader"),
        ("/usr/lib/python3/dist-packages/torch/autograd/__init__.py", "torch.autograd"),
        ("/usr/lib64/python3.9/multiprocessing/connection.py", "multiprocessing.connection"),
        ("C:\\Python\\Lib\\threading.py", "threading"),
        ("<frozen importlib._bootstrap>", "importlib._bootstrap"),
        ("/project/train.py", "__main__"),
    ],
)
def test_a_frame_seen_from_outside_gets_its_module(path, module):
    assert outside.frame_of(path, "f", 1).module == module


LOOP = """\
def draw():
    return read()
def step(x):
    x = scaled(x)
    {model}(x).backward()
    {optimizer}.step()
    log()
while True:
    x = draw()
    step(x)
"""
OPTIMIZER = ("/site-packages/torch/optim/optimizer.py", "wrapper", 1)
MODULE_CALL = ("/site-packages/torch/nn/modules/module.py", "_call_impl", 1)
LOADER = ("/site-packages/torch/utils/data/dataloader.py", "__next__", 1)
TORN = {
    "the next function": [("<module>", 9), ("draw", 2), OPTIMIZER],
    "a library's function": [("<module>", 9), LOADER, OPTIMIZER],
    "the next line": [("<module>", 10), ("step", 7), OPTIMIZER],
    "a later outer line": [("<module>", 9), ("step", 6), OPTIMIZER],
    "no outer frame": [("step", 6), OPTIMIZER],
    "a line of the next step": [("<module>", 10), ("step", 4), MODULE_CALL],
    "an outer line of the next step": [("<module>", 9), ("step", 7), MODULE_CALL],
}


@pytest.mark.parametrize("tear", TORN)
@pytest.mark.parametrize(
    ("model", "optimizer", "true_samples"), [("model", "opt", 0), ("model", "opt", 1), ("f", "o", 2)]
)
def test_a_torn_sample_does_not_say_where_the_loop_steps(tear, model, optimizer, true_samples, tmp_path):
    """Where the names tell nothing, the true samples have to outnumber it."""
    path = tmp_path / "train.py"
    path.write_text(LOOP.format(model=model, optimizer=optimizer))

    def stack(*places):
        return tuple(outside.frame_of(*[str(path), *place][-3:]) for place in places)

    samples = Counter({stack(*TORN[tear]): 1})
    samples[stack(("<module>", 9), ("draw", 2))] = 300
    samples[stack(("<module>", 10), ("step", 7))] = 100
    samples[stack(("<module>", 10), ("step", 6), OPTIMIZER)] = true_samples
    samples[stack(("<module>", 10), ("step", 5), MODULE_CALL)] = true_samples
    found = outside.step_stacks(+samples)
    assert found["update_stack"] == stack(("<module>", 10), ("step", 6))
    assert found["forward_stack"] == stack(("<module>", 10), ("step", 5))
