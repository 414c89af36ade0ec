"""A job on an imitated GPU, which works through a queue while the host goes on. It keeps its own books.

After each step, or each round with a validation, it prints the true shares since its warm-up.
"""

import argparse
import json
import os
import time
from collections import Counter

import torch
from torch.utils.data import DataLoader, Dataset

clock = time.perf_counter
QUEUE_SECONDS = 0.15


def sleep_until(moment):
    if moment > clock():
        time.sleep(moment - clock())


class Gpu:
    def __init__(self):
        self.done_at, self.books, self.is_capturing = 0.0, Counter(), False

    def run(self, ms):
        sleep_until(self.done_at - QUEUE_SECONDS)
        self.done_at = max(self.done_at, clock()) + ms / 1e3
        self.books["busy"] += ms / 1e3

    def synchronize(self):
        sleep_until(self.done_at)

    def charge(self, account, since):
        self.books[account] += max(0.0, clock() - max(since, self.done_at))

    def become_cuda(self):
        def refuse_while_capturing():
            if self.is_capturing:
                print("an event spoilt the capture", flush=True)

        def synchronize(*_):
            print("the probe synchronised", flush=True)
            self.synchronize()

        class Event:
            def __init__(_, enable_timing):
                assert enable_timing

            def record(event):
                refuse_while_capturing()
                event.moment = max(self.done_at, clock())

            def query(event):
                refuse_while_capturing()
                return event.moment <= clock()

            def elapsed_time(event, later):
                assert event.query() and later.query()
                return 1e3 * (later.moment - event.moment)

        torch.cuda.Event, torch.cuda.synchronize = Event, synchronize
        torch.cuda.is_initialized = lambda: True
        torch.cuda.is_current_stream_capturing = lambda: self.is_capturing
        torch.cuda.get_device_name = lambda: "an imitation"


gpu = Gpu()


class Slow(Dataset):
    def __init__(self, batches, ms):
        self.batches, self.ms = batches, ms

    def __len__(self):
        return 2 * self.batches

    def __getitem__(self, _):
        time.sleep(self.ms / 2e3)
        return torch.ones(4)


def draw(ms):
    time.sleep(ms / 1e3)
    return torch.ones(2, 4)


def keep_a_metric(ms):
    began = clock()
    time.sleep(ms / 1e3)  # the metric
    gpu.charge("host", began)


def validate(model):
    with torch.no_grad():
        for x in DataLoader(Slow(12, 10), 2):
            model(x)
            gpu.run(20)
            gpu.synchronize()


def main(options):
    model = torch.nn.Linear(4, 1)
    optimizer = torch.optim.SGD(model.parameters(), 1e-4)
    loader = DataLoader(
        Slow(20 if options.validates else 10**6, options.load), 2, num_workers=options.workers
    )
    if options.accelerate:
        from accelerate import Accelerator

        loader = Accelerator(cpu=True).prepare(loader)
    if options.profiler == "crashes":
        torch.profiler.profile.start = lambda _: os.abort()
    gpu.become_cuda()
    steps, began = 0, None

    def tell():
        nonlocal began
        until = max(clock(), gpu.done_at)
        if began is None:
            began = until
            gpu.books.clear()
        else:
            print("true", json.dumps({name: each / (until - began) for name, each in gpu.books.items()}))

    while True:
        asked = clock()
        for x in iter(int, 1) if options.no_loader else loader:
            if options.no_loader:
                x = draw(options.load)
            gpu.charge("starved", asked)
            loss = model(x).sum()
            gpu.run(options.gpu)
            loss.backward()
            steps += 1
            gpu.is_capturing = options.captures and steps == 6
            if steps % options.accumulate == 0 and steps % options.skip_every != 0:
                for _ in range(options.groups):
                    optimizer.step()
            gpu.is_capturing = False
            if options.item:
                gpu.synchronize()
            if options.metric:
                keep_a_metric(options.metric)
            if steps >= 8 and not options.validates:
                tell()
            asked = clock()
        validate(model)
        tell()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    numbers = {
        "load": 45,
        "gpu": 70,
        "metric": 0,
        "workers": 0,
        "accumulate": 1,
        "groups": 1,
        "skip-every": 10**9,
    }
    for name, default in numbers.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    for name in ("item", "validates", "accelerate", "captures", "no-loader"):
        parser.add_argument(f"--{name}", action="store_true")
    parser.add_argument("--profiler")
    torch.set_num_threads(1)
    main(parser.parse_args())
