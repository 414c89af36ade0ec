"""causes.py CAUSE: small jobs that are each slow in one way. A sleep within the step stands for the GPU."""

import gc
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from quick_torch import torch
from torch.utils.data import DataLoader, Dataset, IterableDataset, TensorDataset, get_worker_info

model = torch.nn.Linear(8, 2)
optimizer = None if sys.argv[1] == "by_hand" else torch.optim.SGD(model.parameters(), 0.1)


def work(ms):
    end = time.thread_time() + ms / 1e3
    while time.thread_time() < end:
        pass


class Made(Dataset):
    def __init__(self, make, length=10**6):
        self.make, self.length = make, length

    def __len__(self):
        return self.length

    def __getitem__(self, index):
        return self.make()


def row():
    return torch.zeros(8)


def slow_row():
    work(4)  # a slow row
    return row()


def step(x, gpu_ms=10):
    model(x).sum().backward()
    time.sleep(gpu_ms / 1e3)
    optimizer.step()


def train(batches, after_each=lambda: None):
    for x in batches:
        step(x)
        after_each()


def healthy():
    train(DataLoader(Made(row), 8))


def hidden():
    for x in DataLoader(Made(slow_row), 4, num_workers=2):
        step(x, gpu_ms=120)


def own_iterator():
    class Repeating(DataLoader):
        def __iter__(self):
            batches = self._get_iterator()
            while True:
                yield next(batches)

    train(Repeating(Made(slow_row), 8))


def draw():
    work(30)  # a function
    return torch.zeros(6, 8)


def function():
    while True:
        x = draw()
        step(x)


def only_validates():
    while True:
        for _ in range(30):
            step(draw())
        for x in DataLoader(Made(row, 80), 8):
            model(x)


def by_hand():
    while True:
        x = draw()
        model(x).sum().backward()
        time.sleep(0.01)
        with torch.no_grad():
            model.weight -= 0.1 * model.weight.grad


def split():
    for large in DataLoader(Made(slow_row), 48):
        train(large.split(8))


def pool():
    class Stream(IterableDataset):
        def __iter__(self):
            with ThreadPoolExecutor(1) as threads:
                while True:
                    yield threads.submit(slow_row).result()

    train(DataLoader(Stream(), 8))


def one_shard():
    class Stream(IterableDataset):
        def __iter__(self):
            while get_worker_info().id == 0:
                time.sleep(0.004)
                yield row()

    train(DataLoader(Stream(), 8, num_workers=2))


def storage():
    trickle = "import os, time\nwhile os.write(1, b'x'): time.sleep(0.004)"
    drive = subprocess.Popen([sys.executable, "-I", "-c", trickle], stdout=subprocess.PIPE, bufsize=0)

    def read_row():
        drive.stdout.read(1)  # a slow drive
        return row()

    train(DataLoader(Made(read_row), 8))


def small_rows():
    gc.disable()  # So many tuples would be a second cause.
    for x, _, _ in DataLoader(TensorDataset(*torch.zeros(3, 10**6, 8)), 2048):
        step(x)


def floats():
    picture = torch.zeros(3, 512, 512, dtype=torch.uint8)
    train(x[:, 0, 0, :8] for x in DataLoader(Made(picture.float), 12, num_workers=1))


def threads():
    torch.set_num_threads(32 * len(os.sched_getaffinity(0)))
    picture = torch.zeros(3, 128, 128)
    train(x[:, 0, 0, :8] for x in DataLoader(Made(lambda: picture * 2 + 1), 16))


def pinned():
    one = {min(os.sched_getaffinity(0))}
    train(DataLoader(Made(slow_row), 8, num_workers=2, worker_init_fn=lambda _: os.sched_setaffinity(0, one)))


def metric():
    labels = np.random.default_rng(0).integers(0, 9, (20_000, 2))
    train(DataLoader(Made(row), 8), lambda: np.unique(labels, axis=0))  # a metric


def checkpoints():
    weights = torch.zeros(10**7)
    while True:
        train(DataLoader(Made(row, 32), 8))
        torch.save(weights, "last.pt")  # a checkpoint


def validation():
    while True:
        train(DataLoader(Made(row, 2800), 8))
        with torch.no_grad():
            for x in DataLoader(Made(slow_row, 800), 8):
                model(x)


def collects():
    gc.unfreeze()
    train(DataLoader(Made(row), 8), lambda: gc.collect())  # a collection


def anomalies():
    torch.autograd.set_detect_anomaly(True)
    layers = torch.nn.Sequential(*[torch.nn.Linear(8, 8) for _ in range(40)])
    for x in DataLoader(Made(row), 8):
        step(layers(x))


def grows():
    losses = []
    for x in DataLoader(Made(row), 8):
        step(x)
        losses.append(0.1)
        work(sum(losses))  # a growing history


def leaks():
    kept = []
    train(DataLoader(Made(row), 8), lambda: kept.append(torch.ones(100_000)))


if __name__ == "__main__":
    torch.set_num_threads(1)
    globals()[sys.argv[1]]()
