"""long_job.py SHAPE: jobs that run to an end of their own. A sleep within the step stands for the GPU."""

import json
import os
import random
import signal
import sys
import time
from pathlib import Path

import psutil
from quick_torch import torch
from torch.utils.data import DataLoader, Dataset

torch.set_num_threads(1)
torch.manual_seed(0)
random.seed(0)
model = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.Dropout(), torch.nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), 0.01)
began = None


def seconds():
    global began
    began = began or time.monotonic()
    return time.monotonic() - began


class Rows(Dataset):
    def __init__(self, length=10**6, wait_ms=lambda: 0):
        self.length, self.wait_ms = length, wait_ms

    def __len__(self):
        return self.length

    def __getitem__(self, index):
        if ms := self.wait_ms():
            time.sleep(ms / 1e3)  # a slow row
        return torch.rand(8) + index % 7


def step(x, network=model, gpu_ms=10):
    loss = network(x).square().mean()
    optimizer.zero_grad()
    loss.backward()
    time.sleep(gpu_ms / 1e3)
    optimizer.step()
    return loss.item()


def train(loader, until, network=model):
    for x in loader:
        step(x, network)
        if until():
            return


def seeded():
    class Buckets:
        """As some do, it shuffles to tell its length."""

        def __len__(self):
            return len(list(iter(self)))

        def __iter__(self):
            return iter([random.sample(range(99), 4) for _ in range(40)])

    for epoch in range(4):
        for x in DataLoader(Rows(), batch_sampler=Buckets(), num_workers=epoch % 3):
            print(step(x).hex())
        torch.save(model.state_dict(), "out/last.pt")
        with open("out/log.txt", "a") as log:
            log.write(f"{random.random()} {torch.rand(1).item()}\n")
    print("to stderr", sys.stdin.read(), file=sys.stderr)
    sys.exit(3)


def healthy():
    train(DataLoader(Rows(), 4), lambda: seconds() > 6)


def in_stages():
    for _ in DataLoader(Rows(400), 4):
        time.sleep(0.002)
    for batch_size in (4, 8):
        train(DataLoader(Rows(150 * batch_size), batch_size), lambda: False)


def starved():
    """It goes on until there is a file called `stop`, and says which signals it gets."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
        signal.signal(number, lambda number, _: print("got", signal.Signals(number).name, flush=True))
    print("pid", os.getpid(), flush=True)
    train(DataLoader(Rows(wait_ms=lambda: 8), 4, num_workers=int(sys.argv[2])), Path("stop").exists)
    print("done, with", psutil.Process().num_threads(), "threads", flush=True)


def dies():
    train(DataLoader(Rows(wait_ms=lambda: 8), 4), lambda: seconds() > 3)
    os.kill(os.getpid(), signal.SIGTERM)


def validates_late():
    for _ in range(2):
        train(DataLoader(Rows(1000), 4), lambda: False)
        with torch.no_grad():
            for x in DataLoader(Rows(400, lambda: 7), 4):
                model(x)


def cache_runs_out():
    train(DataLoader(Rows(wait_ms=lambda: 6 if seconds() > 6 else 0), 4), lambda: seconds() > 15)


def grows():
    history = []
    for x in DataLoader(Rows(), 4):
        history.append(step(x))
        time.sleep(len(history) / 1e4)  # a growing history
        if seconds() > 12:
            return


def one_rank_lags():
    torch.distributed.init_process_group("gloo")
    lags, steps = torch.distributed.get_rank() == 1, []
    loader = DataLoader(Rows(wait_ms=lambda: 10 if lags and len(steps) > 350 else 0), 4)
    train(
        loader, lambda: steps.append(0) or len(steps) == 500, torch.nn.parallel.DistributedDataParallel(model)
    )


def on_a_gpu():
    Path("pid").write_text(str(os.getpid()))
    train(DataLoader(Rows(wait_ms=lambda: 8), 4), lambda: seconds() > 4)


def timed():
    """For the benchmark: so many steps, of so many milliseconds. It prints their mean, and its memory."""
    steps, gpu_ms, workers = map(int, sys.argv[2:])
    memory, batches = [], iter(DataLoader(Rows(10**8), 4, num_workers=workers))
    for _ in range(20):
        step(next(batches), gpu_ms=gpu_ms)
    seconds()
    for number in range(steps):
        step(next(batches), gpu_ms=gpu_ms)
        if (number + 1) % (steps // 10) == 0:
            # The pages of libraries come and go with what else the machine does.
            held = psutil.Process().memory_info()
            memory.append((held.rss - getattr(held, "shared", 0)) / 1e6)
    print(json.dumps({"step_ms": 1e3 * seconds() / steps, "memory_mb": memory}))


if __name__ == "__main__":
    globals()[sys.argv[1]]()
