"""PyTorch's side of the benchmarks. Prints one figure as JSON.

step      the median milliseconds of an Adam step of `classic` at batch 64
speedrun  the same for an SGD step of `airbench` at batch 1024, with channels last
loader    images per second from a DataLoader with two workers, crop and flip, on the built-in sample
"""

import argparse
import io
import json
import statistics
import struct
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import nn
from torch.utils.data import DataLoader, Dataset
from torchvision import transforms

SAMPLE = Path(__file__).parents[2] / "assets" / "sample.bin"
SAMPLE_TRAIN_IMAGES = 2000
BATCH_SIZE = 64


def median_seconds(work: Callable[[], object]) -> float:
    """Repeats the work for a second to warm up, and then for three."""

    def repeat(seconds: float) -> list[float]:
        times: list[float] = []
        while sum(times) < seconds:
            begin = time.perf_counter()
            work()
            times.append(time.perf_counter() - begin)
        return times

    repeat(1)
    return statistics.median(repeat(3))


def step_ms(device: str) -> float:
    model = nn.Sequential(
        nn.Conv2d(3, 16, kernel_size=3, padding=1),
        nn.ReLU(),
        nn.Conv2d(16, 32, kernel_size=3, padding=1),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(32 * 32 * 32, 256),
        nn.ReLU(),
        nn.Linear(256, 10),
    ).to(device)
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)

    # Fresh labels keep the gradients at their usual size: one fixed batch would soon be learnt.
    images = torch.rand(BATCH_SIZE, 3, 32, 32) * 2 - 1

    def step() -> float:
        labels = torch.randint(10, (BATCH_SIZE,))
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(images.to(device)), labels.to(device))
        loss.backward()
        optimizer.step()
        return loss.item()

    return 1000 * median_seconds(step)


def speedrun_ms() -> float:
    def block(inputs: int, outputs: int) -> list[nn.Module]:
        first, second = (nn.Conv2d(channels, outputs, 3, padding=1) for channels in (inputs, outputs))
        norms = [nn.BatchNorm2d(outputs) for _ in range(2)]
        return [first, nn.MaxPool2d(2), norms[0], nn.GELU(), second, norms[1], nn.GELU()]

    whiten = nn.Conv2d(3, 24, 2)
    whiten.weight.requires_grad = False
    blocks = [*block(24, 64), *block(64, 256), *block(256, 256)]
    model = nn.Sequential(whiten, nn.GELU(), *blocks, nn.MaxPool2d(3), nn.Flatten(), nn.Linear(256, 10))
    model.to(memory_format=torch.channels_last)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.85, nesterov=True)
    images = (torch.rand(1024, 3, 32, 32) * 2 - 1).contiguous(memory_format=torch.channels_last)

    def step() -> None:
        labels = torch.randint(10, (len(images),))
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images) / 9, labels, label_smoothing=0.2).backward()
        optimizer.step()

    step()
    return 1000 * statistics.median(median_seconds(step) for _ in range(2))


class Sample(Dataset[tuple[torch.Tensor, int]]):
    """Holds the images as torchvision's CIFAR10 does, or as PNG files in memory."""

    def __init__(self, encoding: str) -> None:
        self.pngs: list[bytes] = []
        self.labels: list[int] = []
        with SAMPLE.open("rb") as file:
            for _ in range(SAMPLE_TRAIN_IMAGES):
                label, length = struct.unpack("<BH", file.read(3))
                self.labels.append(label)
                self.pngs.append(file.read(length))
        self.arrays = [np.array(Image.open(io.BytesIO(png))) for png in self.pngs]
        self.encoding = encoding
        self.augment = transforms.Compose(
            [
                transforms.RandomCrop(32, padding=4),
                transforms.RandomHorizontalFlip(),
                transforms.ToTensor(),
                transforms.Normalize(mean=0.5, std=0.5),
            ]
        )

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        if self.encoding == "png":
            return self.augment(Image.open(io.BytesIO(self.pngs[index]))), self.labels[index]
        return self.augment(Image.fromarray(self.arrays[index])), self.labels[index]


def loader_images_per_s(encoding: str) -> float:
    loader = DataLoader(
        Sample(encoding), BATCH_SIZE, shuffle=True, drop_last=True, num_workers=2, persistent_workers=True
    )
    return len(loader) * BATCH_SIZE / median_seconds(lambda: sum(1 for _ in loader))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["step", "speedrun", "loader"])
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--encoding", choices=["raw", "png"], default="raw")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    measures: dict[str, Callable[[], float]] = {
        "step": lambda: step_ms(options.device),
        "speedrun": speedrun_ms,
        "loader": lambda: loader_images_per_s(options.encoding),
    }
    figure = measures[options.measure]()
    print(json.dumps({"figure": figure, "version": torch.__version__}))


if __name__ == "__main__":
    main()
