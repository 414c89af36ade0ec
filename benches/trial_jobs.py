"""trial_jobs.py JOB: a job that trains for ever. With `--plain`, it times itself with some loaders."""

from __future__ import annotations

import argparse
import hashlib
import io
import itertools
import json
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import torch
from PIL import Image, ImageFilter
from torch.utils.data import DataLoader, Dataset, IterableDataset, get_worker_info
from torchvision import transforms

BATCH_SIZE = 8
BLOCK = bytes(1000)
Make = Callable[[int], Any]


def waits(ms: float, slow_every: int = 0) -> Make:
    def make(index: int) -> Any:
        is_slow = slow_every and index // BATCH_SIZE % slow_every == 0
        time.sleep((4 if is_slow else 1) * ms / BATCH_SIZE / 1e3)
        return torch.zeros(16)

    return make


def computes(hashes: int, wait_ms: float = 0) -> Make:
    def make(index: int) -> Any:
        for _ in range(hashes):
            hashlib.md5(BLOCK).digest()
        return waits(wait_ms)(index) if wait_ms else torch.zeros(16)

    return make


def decodes(*steps: Any) -> Make:
    noise = [Image.effect_noise((125, 94), 90).resize((500, 375)) for _ in range(3)]
    jpeg = io.BytesIO()
    Image.merge("RGB", noise).filter(ImageFilter.SHARPEN).save(jpeg, "JPEG", quality=92)
    transform = transforms.Compose([*steps, transforms.ToTensor()])
    return lambda _: transform(Image.open(io.BytesIO(jpeg.getvalue())).convert("RGB"))


class Job(NamedTuple):
    make: Callable[[], Make]
    # A sleep stands for the GPU.
    step_ms: float
    workers: int = 0
    batches: int = 100_000
    # A stream has some.
    shards: int = 0


JOBS = {
    "waits": Job(lambda: waits(64), 12),
    "waits, with two workers": Job(lambda: waits(120), 20, workers=2),
    "waits unevenly": Job(lambda: waits(30, slow_every=7), 15, workers=1),
    "waits, in short epochs": Job(lambda: waits(40), 10, workers=2, batches=16),
    "is fed": Job(lambda: waits(20), 30, workers=4),
    "computes": Job(lambda: computes(2500), 10),
    "computes a little": Job(lambda: computes(800), 20),
    "computes and waits": Job(lambda: computes(800, wait_ms=40), 12, workers=1),
    "decodes": Job(lambda: decodes(transforms.CenterCrop(64)), 15),
    "decodes and augments": Job(
        lambda: decodes(transforms.RandomResizedCrop(128), transforms.ColorJitter(0.4)), 10
    ),
    "streams": Job(lambda: waits(50), 12, shards=16),
    "streams three shards": Job(lambda: waits(80), 10, workers=1, shards=3),
    "streams and computes": Job(lambda: computes(1500), 15, shards=8),
}


class Rows(Dataset):
    def __init__(self, job: Job) -> None:
        self.job, self.make = job, job.make()

    def __len__(self) -> int:
        return self.job.batches * BATCH_SIZE

    def __getitem__(self, index: int) -> Any:
        return self.make(index)


class Stream(IterableDataset):
    def __init__(self, job: Job) -> None:
        self.job, self.make = job, job.make()

    def __iter__(self) -> Iterator[Any]:
        worker = get_worker_info()
        if worker is None or worker.id < self.job.shards:
            yield from map(self.make, itertools.count())


def steps(job: Job, loader: Iterable[Any]) -> Iterator[None]:
    model = torch.nn.Linear(16, 1)
    optimizer = torch.optim.SGD(model.parameters(), 1e-4)
    while True:
        for batch in loader:
            model(batch.flatten(1)[:, :16]).sum().backward()
            time.sleep(job.step_ms / 1e3)
            optimizer.step()
            yield


def speed(job: Job, loader: Iterable[Any], workers: int, seconds: float) -> float:
    """Over whole epochs if they are short, and else over whole rounds of the workers, after two such."""
    period = job.batches if job.batches < 100 else max(1, min(workers, job.shards or workers))
    training = steps(job, loader)
    for _ in range(period if job.batches < 100 else 2 * period):
        next(training)
    began, count = time.perf_counter(), 0
    while count % period or time.perf_counter() - began < seconds:
        next(training)
        count += 1
    return BATCH_SIZE * count / (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("job", nargs="?")
    parser.add_argument("--plain", help="a JSON list of DataLoader's settings, with null for loaded batches")
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--start-up", type=float, default=0, help="seconds to wait before training")
    options = parser.parse_args()
    if options.job is None:
        return print(json.dumps(list(JOBS)))
    torch.set_num_threads(1)
    job = JOBS[options.job]
    data = Stream(job) if job.shards else Rows(job)
    if options.plain is None:
        time.sleep(options.start_up)
        print("first step at", time.time(), flush=True)
        for _ in steps(job, DataLoader(data, BATCH_SIZE, num_workers=job.workers)):
            pass
    speeds = []
    for settings in json.loads(options.plain):
        if settings is None:
            loaded = list(itertools.islice(DataLoader(data, BATCH_SIZE), 8))
            speeds.append(speed(job, loaded, 0, options.seconds))
        else:
            workers = settings["num_workers"]
            loader = DataLoader(data, BATCH_SIZE, **(settings if workers else {}))
            speeds.append(speed(job, loader, workers, options.seconds))
    return print(json.dumps(speeds))


if __name__ == "__main__":
    main()
