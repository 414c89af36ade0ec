"""awkward.py SHAPE: loops that a probe could disturb, or wait on for ever."""

import gc
import multiprocessing
import os
import signal
import sys
import time

from quick_torch import torch
from torch.utils.data import DataLoader, Dataset, IterableDataset

model = torch.nn.Linear(4, 1)
optimizer = torch.optim.SGD(model.parameters(), 0.1)


class Rows(Dataset):
    def __init__(self, length=10**6, stuck_at=None):
        self.length, self.stuck_at = length, stuck_at

    def __len__(self):
        return self.length

    def __getitem__(self, index):
        while index == self.stuck_at:
            time.sleep(1000)  # the worker stands here
        time.sleep(0.004)
        return torch.zeros(4)


def step(batch, updates=True):
    model(batch).sum().backward()
    time.sleep(0.01)
    if updates:
        optimizer.step()


def new_loader():
    while True:
        for batch in DataLoader(Rows(10), num_workers=1, persistent_workers=True):
            step(batch)
        gc.collect()
        # A sample that is being taken holds the loop's frames for that moment.
        for worker in multiprocessing.active_children():
            worker.join(2)
        print("live workers:", len(multiprocessing.active_children()), flush=True)


def no_length():
    class Stream(IterableDataset):
        def __len__(self):
            raise RuntimeError("a stream has no length")

        def __getattr__(self, name):
            raise KeyError(name)

        def __iter__(self):
            return map(Rows().__getitem__, range(10**9))

    for batch in DataLoader(Stream()):
        step(batch)


def no_length_but_a_sampler():
    for batch in DataLoader(Rows(length=-1), sampler=iter(range(10**9))):
        step(batch)


def no_optimizer():
    for batch in DataLoader(Rows()):
        step(batch, updates=False)


def hook_stops():
    while True:
        for batch in DataLoader(Rows(50)):
            step(batch, updates=next(numbers) < 4)


def hangs():
    for batch in DataLoader(Rows()):
        step(batch)
        if next(numbers) == 20:
            time.sleep(1000)  # the loop stands here


def holds_the_gil():
    for batch in DataLoader(Rows()):
        step(batch)
        if next(numbers) == 20:
            sum(range(10**15))  # the GIL is held here


def worker_hangs():
    for batch in DataLoader(Rows(stuck_at=int(sys.argv[2])), num_workers=2):  # the loop asks here
        step(batch)


def slow_first_step():
    for number, batch in enumerate(DataLoader(Rows())):
        if number == 0:
            time.sleep(62)
        step(batch, updates=number % 4 == 3)


def compiles_again():
    def slow_backend(graph, _):
        time.sleep(35)
        return graph.forward

    compiled = torch.compile(lambda batch: batch + 1, backend=slow_backend)
    for number, batch in enumerate(DataLoader(Rows())):
        step(compiled(batch) if number == 20 else batch)


def dies():
    for batch in DataLoader(Rows()):
        step(batch)
        if next(numbers) == 30:
            os._exit(3) if sys.argv[2] == "exit" else os.kill(os.getpid(), getattr(signal, sys.argv[2]))


def progress_bar():
    import tty

    tty.setcbreak(0)
    print("\x1b[?25l", end="", file=sys.stderr)
    for number, batch in enumerate(DataLoader(Rows())):
        print(f"\r[{number:5} of many]", end="", file=sys.stderr, flush=True)
        step(batch)


def ranks():
    """Rank 0's host runs four steps ahead of its collectives, as a host does with NCCL."""
    names = ("RANK", "SLURM_PROCID", "OMPI_COMM_WORLD_RANK")
    rank = int(next(os.environ[name] for name in names if name in os.environ))
    torch.distributed.init_process_group("gloo", rank=rank, world_size=2)
    if sys.argv[2:] == ["profiled"]:
        torch.xpu.is_initialized = lambda: True
    pending = []
    for batch in DataLoader(Rows()):
        step(batch)
        os.makedirs("out/run", exist_ok=True)
        with open("out/log.csv", "a") as log:
            print(rank, file=log)
        pending.append(torch.distributed.all_reduce(torch.ones(1), async_op=True))
        while len(pending) > (4 if rank == 0 else 0):
            pending.pop(0).wait()


if __name__ == "__main__":
    numbers = iter(range(10**9))
    torch.set_num_threads(1)
    globals()[sys.argv[1]]()
