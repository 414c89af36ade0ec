"""Writes a healthy training script, and plants a cost on one of its lines."""

import random
import statistics
from dataclasses import dataclass

SITES = ["dataset", "transform", "collate", "thread", "loop", "validation", "before"]
# Each takes about that many milliseconds, whatever the machine's speed.
COSTS = [
    "time.sleep({ms} / 1e3)",
    "sum(1 for _ in iter(lambda until=time.perf_counter() + {ms} / 1e3: time.perf_counter() < until, False))",
    "spin({ms})",
]
FILLERS = [
    "count = len(str(COUNT))",
    "scale = torch.ones(4) * 2",
    "order = sorted(range(8))",
    "row = np.zeros(8)",
]
BATCH_SIZE, STEP_MS, EPOCH_BATCHES, VALIDATION_BATCHES = 4, 10, 40, 10

SCRIPT = """\
import queue
import sys
import threading
import time

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset, default_collate

COUNT = 0


def spin(ms):
    until = time.perf_counter() + ms / 1e3
    while time.perf_counter() < until:
        sum(range(100))


class Shift:
    def __call__(self, x):
        @transform
        return x + 1


class Rows(Dataset):
    def __init__(self):
        self.transform = Shift()

    def __len__(self):
        return {rows}

    def __getitem__(self, index):
        @dataset
        return self.transform(torch.zeros(8)), index % 2


def join(samples):
    @collate
    return default_collate(samples)


def produce(ready):
    while True:
        @thread
        ready.put((torch.zeros({batch_size}, 8), torch.zeros({batch_size}, dtype=torch.long)))


def validate(model):
    with torch.no_grad():
        for x in {validation}:
            @validation
            model(x)


def main():
    torch.set_num_threads(1)
    model = torch.nn.Linear(8, 2)
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    loader = DataLoader(Rows(), {batch_size}, collate_fn=join{workers})
    ready = queue.Queue(2)
    if {has_thread}:
        threading.Thread(target=produce, args=(ready,), daemon=True).start()
    for _ in range(int(sys.argv[1])):
        began = time.perf_counter()
        for x, y in {batches}:
            @before
            loss = torch.nn.functional.cross_entropy(model(x), y)
            optimizer.zero_grad()
            loss.backward()
            time.sleep({step_ms} / 1e3)
            optimizer.step()
            @loop
        validate(model)
        print("epoch", time.perf_counter() - began, flush=True)


if __name__ == "__main__":
    main()
"""


@dataclass
class Planted:
    script: str
    healthy_script: str
    line: int
    site: str
    # What it takes in an epoch, where the loop itself runs it.
    seconds: float | None


def plant(seed):
    """The cost is one to three times the model's, so that a worker with it cannot keep up."""
    rng = random.Random(seed)
    site = SITES[seed % len(SITES)]
    start = rng.choice([None, "fork", "spawn", "forkserver"]) if site in SITES[:3] else None
    calls = {"dataset": BATCH_SIZE, "transform": BATCH_SIZE, "validation": VALIDATION_BATCHES / EPOCH_BATCHES}
    ms = rng.uniform(2, 3) if start or site == "thread" else rng.uniform(0.5, 2)
    source = rng.choice(COSTS).format(ms=round(ms * STEP_MS / calls.get(site, 1), 2))
    validation = f"torch.zeros({VALIDATION_BATCHES}, 1, 8)"
    script = SCRIPT.format(
        rows=BATCH_SIZE * EPOCH_BATCHES,
        batch_size=BATCH_SIZE,
        step_ms=STEP_MS,
        workers=f", num_workers=1, persistent_workers=True, multiprocessing_context={start!r}"
        if start
        else "",
        has_thread=site == "thread",
        batches=f"(ready.get() for _ in range({EPOCH_BATCHES}))" if site == "thread" else "loader",
        validation=rng.choice([validation, f"DataLoader({validation})"]),
    )
    lines, planted_at = [], 0
    for text in script.splitlines():
        indent, mark, name = text.partition("@")
        if not mark:
            lines.append(text)
            continue
        block = rng.sample(FILLERS, rng.randint(1, 3))
        if name == site:
            block.insert(place := rng.randint(0, len(block)), source)
            planted_at = len(lines) + place + 1
        lines += [indent + each for each in block]
    seconds = None if start or site == "thread" else ms * STEP_MS * EPOCH_BATCHES / 1e3
    healthy = lines[: planted_at - 1] + lines[planted_at:]
    return Planted("\n".join(lines), "\n".join(healthy), planted_at, site, seconds)


def epoch_seconds(output):
    """By the script's own clock. The first epoch is a warm-up."""
    epochs = [float(line.split()[1]) for line in output.splitlines() if line.startswith("epoch ")]
    return statistics.median(epochs[1:])
