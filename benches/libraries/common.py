"""What the jobs on real libraries share: generated data, a stand-in for a GPU, and a timer of their own."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

Batch = TypeVar("Batch")
WARMUP_STEPS = 4


class Timer:
    """Prints the share of the wall clock that went on input after `TIMER_SECONDS`, and ends the job."""

    def __init__(self, *, ends_with_an_epoch: bool = False) -> None:
        self.seconds = float(os.environ.get("TIMER_SECONDS", "inf"))
        self.ends_with_an_epoch = ends_with_an_epoch
        self.steps = 0
        self.began = self.asked_at = self.waited = 0.0

    def asked(self, *_: Any, **__: Any) -> None:
        self.asked_at = time.perf_counter()
        self.steps += 1
        if self.steps == WARMUP_STEPS:
            self.began, self.waited = self.asked_at, 0.0
        if not self.ends_with_an_epoch:
            self.end_if_due()

    def got(self, *_: Any, **__: Any) -> None:
        self.waited += time.perf_counter() - self.asked_at

    def end_if_due(self) -> None:
        elapsed = time.perf_counter() - self.began
        if self.steps > WARMUP_STEPS and elapsed > self.seconds:
            print(f"\ninput share {self.waited / elapsed}", flush=True)
            raise SystemExit

    def around(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        self.asked()
        for batch in batches:
            self.got()
            yield batch
            self.asked()


def write_photos(folder: str, count: int, size: tuple[int, int]) -> list[Path]:
    from PIL import Image

    paths = [Path(folder, f"{index}.jpg") for index in range(count)]
    if not paths[-1].exists():
        Path(folder).mkdir(parents=True, exist_ok=True)
        bands = [Image.effect_noise((size[0] // 4, size[1] // 4), 90).resize(size) for _ in range(3)]
        Image.merge("RGB", bands).save(paths[0], quality=92)
        for path in paths[1:]:
            path.write_bytes(paths[0].read_bytes())
    return paths


def train(batches: Iterable[Any], gpu_seconds: float = 0.02) -> None:
    """A sleep stands for the GPU."""
    import torch

    torch.set_num_threads(1)
    model = torch.nn.Linear(8, 2)
    optimizer = torch.optim.SGD(model.parameters(), 1e-6)
    for x in Timer().around(batches):
        loss = model(x.flatten(1)[:, :8].float()).mean()
        optimizer.zero_grad()
        loss.backward()
        time.sleep(gpu_seconds)
        optimizer.step()
