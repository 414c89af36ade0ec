"""Records what PyTorch computes, so that the Rust tests can check against it without PyTorch.

Run it with torch, torchvision and pillow installed: python tests/goldens/make_goldens.py

Weights come from a formula and batches from the embedded sample, so only results are stored.
PyTorch runs in f64, which makes the files the same on any machine and leaves all rounding to us.
src/device/goldens.rs mirrors the formulas and reads the files.
"""

import hashlib
import io
import json
import math
import struct
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torchvision.transforms import InterpolationMode
from torchvision.transforms import functional as image_ops

HERE = Path(__file__).parent
TRAIN_IMAGES = 2000
EVALUATION_IMAGES = 4
UPDATES_PER_TENSOR = 128
WORD = 0xFFFF_FFFF


def read_sample() -> list[tuple[Image.Image, int]]:
    file = io.BytesIO((HERE.parents[1] / "assets/sample.bin").read_bytes())
    records: list[tuple[Image.Image, int]] = []
    while header := file.read(3):
        label, length = struct.unpack("<BH", header)
        records.append((Image.open(io.BytesIO(file.read(length))), label))
    return records


SAMPLE = read_sample()


def batch(start: int, size: int) -> tuple[Tensor, Tensor]:
    images, labels = zip(*SAMPLE[start : start + size], strict=True)
    pixels = torch.stack([image_ops.pil_to_tensor(image) for image in images]).double()
    return (pixels / 255 - 0.5) / 0.5, torch.tensor(labels)


def mix(x: Tensor) -> Tensor:
    """MurmurHash3's finaliser on 32-bit words."""
    x = x & WORD
    x = ((x ^ (x >> 16)) * 0x85EB_CA6B) & WORD
    x = ((x ^ (x >> 13)) * 0xC2B2_AE35) & WORD
    return x ^ (x >> 16)


def noise(tensor_number: int, count: int) -> Tensor:
    return mix(torch.arange(count) + mix(torch.tensor(tensor_number + 1)))


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


class HashedDropout(nn.Module):
    """Dropout with loaderlab's mask for seed 0, so that autograd checks what flows through it."""

    def __init__(self, probability: float, layer: int) -> None:
        super().__init__()
        self.probability, self.layer, self.step = probability, layer, 0

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        key = torch.tensor(0)
        for word in (0, 0, self.step, 0):
            key = mix(mix(key ^ 0x9E37_79B9) + word)
        self.step += 1
        index = torch.arange(x.numel()).reshape(x.movedim(1, -1).shape).movedim(-1, 1)
        kept = mix(mix(index) ^ mix(key + self.layer)) >= int(self.probability * 2**32)
        return x * kept / (1 - self.probability)


class Scale(nn.Module):
    def __init__(self, factor: float) -> None:
        super().__init__()
        self.factor = factor

    def forward(self, x: Tensor) -> Tensor:
        return x * self.factor


def frozen(layer: nn.Conv2d | nn.BatchNorm2d) -> nn.Module:
    layer.weight.requires_grad = False
    return layer


@dataclass
class Case:
    """`model` is what loaderlab is told, and the layers passed to `record` are what it should mean."""

    model: str
    batch_sizes: list[int]
    optimizer: str = "adam"
    lr: float = 0.001
    momentum: float = 0.9
    weight_decay: float = 0.0
    schedule: str = "constant"
    nesterov: bool = False
    bias_lr_scale: float = 1.0
    label_smoothing: float = 0.0
    lookahead: bool = False


def tensors_of(model: nn.Module) -> list[Tensor]:
    return [tensor for tensor in model.state_dict().values() if tensor.is_floating_point()]


def fill_from_formula(model: nn.Module) -> None:
    """Weights at PyTorch's scale. Batch norm starts away from 0 and 1, where mistakes could hide."""
    ranges: list[tuple[float, float]] = []
    for layer in model.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            ranges += 2 * [(0, 1 / math.sqrt(layer.weight[0].numel()))]
        elif isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d):
            ranges += [(1, 0.25), (0, 0.25), (0, 0.25), (1, 0.25)]
    for number, (tensor, (centre, spread)) in enumerate(zip(tensors_of(model), ranges, strict=True)):
        values = centre + spread * (noise(number, tensor.numel()).double() / 2**31 - 1)
        tensor.copy_(values.float().reshape(tensor.shape))


def rounded(values: Tensor, digits: int = 8) -> list[float]:
    return [float(f"{value:.{digits}g}") for value in values.flatten().tolist()]


@torch.no_grad()
def evaluate(model: nn.Module) -> dict[str, Any]:
    images, labels = batch(TRAIN_IMAGES, EVALUATION_IMAGES)
    logits = model.eval()(images)
    return {"loss": rounded(nn.functional.cross_entropy(logits, labels))[0], "logits": rounded(logits)}


def summarise(number: int, update: Tensor) -> dict[str, Any]:
    """The whole update's norm, and its values at up to 128 scattered places."""
    values = update.flatten()
    if len(values) > UPDATES_PER_TENSOR:
        values = values[noise(number, UPDATES_PER_TENSOR) % len(values)]
    return {"shape": list(update.shape), "norm": rounded(update.norm())[0], "sample": rounded(values, 5)}


def parameter_groups(model: nn.Module, case: Case) -> list[dict[str, Any]]:
    biases = [layer.bias for layer in model.modules() if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d)]
    others = [tensor for tensor in model.parameters() if all(tensor is not bias for bias in biases)]
    scale = case.bias_lr_scale
    return [
        {"params": others, "lr": case.lr, "weight_decay": case.weight_decay},
        {"params": biases, "lr": case.lr * scale, "weight_decay": case.weight_decay / scale},
    ]


def record(name: str, case: Case, *layers: nn.Module) -> None:
    model = nn.Sequential(*layers).double()
    fill_from_formula(model)
    initial = [tensor.clone() for tensor in tensors_of(model)]
    before = evaluate(model)

    groups, steps = parameter_groups(model, case), len(case.batch_sizes)
    optimizer: torch.optim.Optimizer
    if case.optimizer == "adam":
        optimizer = torch.optim.Adam(groups)
    else:
        optimizer = torch.optim.SGD(groups, momentum=case.momentum, nesterov=case.nesterov)
    scheduler: torch.optim.lr_scheduler.LRScheduler | None = None
    if case.schedule == "one-cycle":
        scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, [group["lr"] for group in groups], steps)
    elif case.schedule == "triangle":
        scheduler = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: float(np.interp(step / steps, [0, 0.23, 1], [0.2, 1, 0.07]))
        )

    losses = []
    slow_weights = [tensor.clone() for tensor in initial]
    model.train()
    for step, size in enumerate(case.batch_sizes):
        images, labels = batch(sum(case.batch_sizes[:step]), size)
        loss = nn.functional.cross_entropy(model(images), labels, label_smoothing=case.label_smoothing)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if scheduler:
            scheduler.step()
        if case.lookahead and ((step + 1) % 5 == 0 or step + 1 == steps):
            for slow, tensor in zip(slow_weights, tensors_of(model), strict=True):
                tensor.copy_(slow.lerp_(tensor, 1 - 0.95**5 * ((step + 1) / steps) ** 3))
        losses += rounded(loss)

    pairs = enumerate(zip(tensors_of(model), initial, strict=True))
    updates = [summarise(number, new - old) for number, (new, old) in pairs]
    results = {"before": before, "losses": losses, "after": evaluate(model), "updates": updates}
    write(name, asdict(case) | results)


def write(name: str, fields: dict[str, Any]) -> None:
    lines = [f'"{key}":{json.dumps(value, separators=(",", ":"))}' for key, value in fields.items()]
    (HERE / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def block(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, 3, 1, 1), nn.BatchNorm2d(outputs), nn.ReLU()]


# fmt: off
def record_presets() -> None:
    record(
        "tiny", Case("tiny", 9 * [64] + [16]),
        nn.Conv2d(3, 16, 3, 2, 1), nn.ReLU(), nn.Conv2d(16, 32, 3, 2, 1), nn.ReLU(),
        nn.Flatten(), nn.Linear(2048, 10),
    )
    record(
        "classic", Case("classic", 10 * [8]),
        nn.Conv2d(3, 16, 3, 1, 1), nn.ReLU(), nn.Conv2d(16, 32, 3, 1, 1), nn.ReLU(),
        nn.Flatten(), nn.Linear(32768, 256), nn.ReLU(), nn.Linear(256, 10),
    )
    # A bias just before batch norm has no gradient, so it takes weight decay to give it an update to check.
    record(
        "resnet9", Case("resnet9", 3 * [4], "sgd", lr=0.0001, weight_decay=0.5),
        *block(3, 64), *block(64, 128), nn.MaxPool2d(2), Residual(*block(128, 128), *block(128, 128)),
        *block(128, 256), nn.MaxPool2d(2), *block(256, 512), nn.MaxPool2d(2),
        Residual(*block(512, 512), *block(512, 512)), nn.MaxPool2d(4), nn.Flatten(), nn.Linear(512, 10),
    )


def record_layers() -> None:
    record(
        "odd-shapes",
        Case("conv:5:5:3:1,relu,conv:7:2:1:2,relu,conv:9:1:2,flatten,linear:37,relu,linear", 9 * [7] + [1]),
        nn.Conv2d(3, 5, 5, 3, 1), nn.ReLU(), nn.Conv2d(5, 7, 2, 1, 2), nn.ReLU(), nn.Conv2d(7, 9, 1, 2, 0),
        nn.Flatten(), nn.Linear(441, 37), nn.ReLU(), nn.Linear(37, 10),
    )
    record(
        "pooling", Case("conv:6,relu,maxpool:3,conv:5,avgpool:4,flatten,linear", 10 * [6]),
        nn.Conv2d(3, 6, 3, 1, 1), nn.ReLU(), nn.MaxPool2d(3), nn.Conv2d(6, 5, 3, 1, 1), nn.AvgPool2d(4),
        nn.Flatten(), nn.Linear(20, 10),
    )
    record(
        "batch-norm",
        Case(
            "conv:5:3:2,batchnorm,relu,avgpool:4,flatten,batchnorm,linear:11,batchnorm,relu,linear",
            9 * [13] + [6], "sgd", lr=0.01, weight_decay=0.01,
        ),
        nn.Conv2d(3, 5, 3, 2, 1), nn.BatchNorm2d(5), nn.ReLU(), nn.AvgPool2d(4), nn.Flatten(),
        nn.BatchNorm1d(80), nn.Linear(80, 11), nn.BatchNorm1d(11), nn.ReLU(), nn.Linear(11, 10),
    )
    record(
        "residual",
        Case(
            "residual(conv:3),conv:6:4:4:0,residual(conv:5,relu,residual(conv:5:1),conv:6,relu,batchnorm),"
            "flatten,linear:12,residual(relu,linear:12),linear",
            10 * [5],
        ),
        Residual(nn.Conv2d(3, 3, 3, 1, 1)), nn.Conv2d(3, 6, 4, 4, 0),
        Residual(
            nn.Conv2d(6, 5, 3, 1, 1), nn.ReLU(), Residual(nn.Conv2d(5, 5, 1)),
            nn.Conv2d(5, 6, 3, 1, 1), nn.ReLU(), nn.BatchNorm2d(6),
        ),
        nn.Flatten(), nn.Linear(384, 12), Residual(nn.ReLU(), nn.Linear(12, 12)), nn.Linear(12, 10),
    )
    record(
        "dropout", Case("conv:5:4:4:0,relu,dropout:0.25,flatten,dropout:0.5,linear", 10 * [6]),
        nn.Conv2d(3, 5, 4, 4, 0), nn.ReLU(), HashedDropout(0.25, 0),
        nn.Flatten(), HashedDropout(0.5, 1), nn.Linear(320, 10),
    )
    # The CPU computes these by Winograd's tiles, which these sides cut short.
    record(
        "wide-odd-sides",
        Case("conv:16:3:3,gelu,conv:24,gelu,maxpool:2,conv:32,flatten,linear", 6 * [19] + [3], "sgd", 0.05),
        nn.Conv2d(3, 16, 3, 3, 1), nn.GELU(), nn.Conv2d(16, 24, 3, 1, 1), nn.GELU(), nn.MaxPool2d(2),
        nn.Conv2d(24, 32, 3, 1, 1), nn.Flatten(), nn.Linear(800, 10),
    )


def record_speedrun() -> None:
    def case(model: str, batch_sizes: list[int], lr: float) -> Case:
        return Case(model, batch_sizes, "sgd", lr, 0.85, 0.5, "triangle", True, 64, 0.2, lookahead=True)

    def normalised(channels: int) -> list[nn.Module]:
        return [frozen(nn.BatchNorm2d(channels, momentum=0.4)), nn.GELU()]

    def group(inputs: int, outputs: int) -> list[nn.Module]:
        first = [nn.Conv2d(inputs, outputs, 3, 1, 1), nn.MaxPool2d(2), *normalised(outputs)]
        return [*first, nn.Conv2d(outputs, outputs, 3, 1, 1), *normalised(outputs)]

    record(
        "speedrun-options",
        case("whiten,gelu,conv:6:3:3,batchnorm:0.4:fixed,gelu,flatten,linear,scale:0.5", 12 * [6], 0.01),
        frozen(nn.Conv2d(3, 24, 2)), nn.GELU(), nn.Conv2d(24, 6, 3, 3, 1), *normalised(6),
        nn.Flatten(), nn.Linear(726, 10), Scale(0.5),
    )
    record(
        "airbench", case("airbench", 3 * [4], 0.002),
        frozen(nn.Conv2d(3, 24, 2)), nn.GELU(), *group(24, 64), *group(64, 256), *group(256, 256),
        nn.MaxPool2d(3), nn.Flatten(), nn.Linear(256, 10), Scale(0.111),
    )
# fmt: on


def record_optimizers() -> None:
    model, sizes = "conv:4:4:4:0,relu,flatten,linear", 10 * [8]
    cases = {
        "sgd": Case(model, sizes, "sgd", lr=0.05, momentum=0.7),
        "sgd-one-cycle": Case(model, sizes, "sgd", lr=0.1, weight_decay=0.05, schedule="one-cycle"),
        "adam-one-cycle": Case(model, sizes, lr=0.01, weight_decay=0.05, schedule="one-cycle"),
    }
    for name, case in cases.items():
        record(name, case, nn.Conv2d(3, 4, 4, 4, 0), nn.ReLU(), nn.Flatten(), nn.Linear(256, 10))


def record_schedule() -> None:
    """[lr, momentum] at each step, by the number of steps. The shortest runs have no rising part."""
    runs: dict[str, list[list[float]]] = {}
    for total in (1, 2, 3, 4, 10, 33):
        optimizer = torch.optim.SGD([torch.zeros(1)], momentum=0.5)
        scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.4, total)
        runs[str(total)] = []
        for _ in range(total):
            runs[str(total)].append(
                [float(f"{optimizer.param_groups[0][key]:.9g}") for key in ("lr", "momentum")]
            )
            optimizer.step()
            scheduler.step()
    write("schedule", runs)


def record_augmentations() -> None:
    """The sample's first image through torchvision, laid out as [row][column][channel]."""
    image = SAMPLE[0][0]
    crops = []
    for x, y, flip in [(0, 0, 1), (-4, -4, 0), (4, 4, 0), (-4, 4, 1), (3, -2, 1), (-1, 0, 0)]:
        cropped = image_ops.crop(image_ops.pad(image, [4]), top=y + 4, left=x + 4, height=32, width=32)
        pixels = (image_ops.hflip(cropped) if flip else cropped).tobytes()
        crops.append({"x": x, "y": y, "flip": flip, "sha256": hashlib.sha256(pixels).hexdigest()})

    def every_23rd(values: Tensor) -> list[float]:
        return rounded(values.permute(1, 2, 0).flatten()[::23] * 2 - 1, 6)

    values = image_ops.pil_to_tensor(image).double() / 255
    rotated = image_ops.rotate(values, 12, InterpolationMode.BILINEAR, fill=None)
    jittered = image_ops.adjust_brightness(values, 1.3)
    jittered = image_ops.adjust_saturation(image_ops.adjust_contrast(jittered, 0.7), 1.4)
    write("augment", {"crops": crops, "rotated": every_23rd(rotated), "jittered": every_23rd(jittered)})


if __name__ == "__main__":
    record_presets()
    record_layers()
    record_speedrun()
    record_optimizers()
    record_schedule()
    record_augmentations()
