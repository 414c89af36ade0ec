"""Runs the scripts that `loaderlab export` writes under real PyTorch, and checks them against loaderlab.

    python benches/exported_script.py LOADERLAB CIFAR10 [MORE_FORMS...] [--only CHECK]

LOADERLAB is the built program. CIFAR10 and MORE_FORMS are the same data set in any forms that it opens.
"""

import argparse
import hashlib
import json
import re
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

ROOT = Path(__file__).parents[1]
WAITS_FILE = ROOT / "tests/goldens/exported-waits.json"

# Small batches keep Python's own cost of loading, which the simulator is not told of, well below the latency.
WAIT_BASE = "model=tiny batch_size=16 steps=72 steps_in_flight=1 device=cpu threads=1 evaluate=false"
WAIT_CASES = [
    "num_workers=0 read_latency_ms=4",
    "num_workers=2 read_latency_ms=5",
    "num_workers=4 prefetch_factor=1 read_latency_ms=2.5 slow_every=7",
]
EVERY_LAYER = (
    "conv:8:3:2,batchnorm,relu,residual(conv:8,relu),maxpool:2,avgpool:2,flatten,batchnorm,dropout:0.1,linear"
)
OPTION_BASE = "model=tiny steps=5 train_limit=64 batch_size=16 num_workers=1 evaluate=false"
OPTION_CASES = [
    "augment=crop,flip,rotate,jitter,cutout optimizer=sgd schedule=one-cycle evaluate=true",
    "augment=crop,flip,rotate,jitter,cutout cache=gpu precision=f16 fuse=false",
    "cache=memory augment_on=gpu encoding=raw steps=none seconds=0.1 schedule=one-cycle epochs=1",
    "encoding=jpeg stored_size=64 cpu_work_ms=0.1 slow_every=3 worker_start_ms=10 trainers=2 threads=1",
    "encoding=png dry_run=true in_order=false persistent_workers=false timeout=30 drop_last=true",
    "recipe=speedrun model=airbench evaluate=true",
    "recipe=speedrun cache=memory steps=none seconds=0.1",
    "augment=alternate-flip augment_on=gpu bias_lr_scale=4 schedule=one-cycle lookahead=true",
]


def run(*command: object) -> str:
    return subprocess.run(
        [str(part) for part in command], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


class Checks:
    def __init__(self, program: Path, data: list[Path], folder: Path) -> None:
        self.program, self.data, self.folder = program, data, folder

    def loaderlab(self, command: str, settings: str, *flags: object) -> str:
        values = dict(setting.split("=", 1) for setting in settings.split())
        return run(self.program, command, *(f"--{name}={value}" for name, value in values.items()), *flags)

    def export(self, settings: str, data: Path | None = None) -> Path:
        script = self.folder / "train.py"
        script.write_text(self.loaderlab("export", settings, "--data", data or self.data[0]))
        return script

    def waits(self) -> None:
        """Records each script's own figures, which a Rust test holds the simulator to."""
        runs = []
        for case in WAIT_CASES:
            printed = run(sys.executable, self.export(f"{WAIT_BASE} {case}"))
            wait_ms, step_ms = map(float, re.findall(r"([\d.]+) ms per step", printed))
            runs.append({"settings": f"{WAIT_BASE} {case}", "loader_wait_ms": wait_ms, "step_ms": step_ms})
            print(f"{case}: wait {wait_ms} ms, step {step_ms} ms")
        WAITS_FILE.write_text(json.dumps(runs, indent=2) + "\n")
        print("Recorded. Compare with: cargo test --lib the_simulator_predicts -- --nocapture")

    def weights(self) -> None:
        """Weights trained on either side predict the same class for each test image on the other."""
        ours, theirs = self.folder / "ours.safetensors", self.folder / "theirs.safetensors"
        for model in ("tiny", EVERY_LAYER):
            settings = f"model={model} device=cpu num_workers=0 steps=150"
            self.compare(f"{model}, trained by loaderlab", settings, "--save", ours)
        script = self.export("model=tiny num_workers=0 steps=150 evaluate=false")
        run(sys.executable, script, "--save", theirs)
        # With no batch norm, a step at a learning rate of 0 leaves the weights as they were loaded.
        self.compare("tiny, trained by PyTorch", "model=tiny device=cpu steps=1 lr=0", "--init", theirs)

    def compare(self, title: str, settings: str, flag: str, weights: Path) -> None:
        """Makes PyTorch's predictions the test labels. Training repeats, so loaderlab must score 100%."""
        module = runpy.run_path(str(self.export(settings)))
        data, report = self.folder / "relabelled", self.folder / "report.json"
        data.mkdir(exist_ok=True)

        def write(name: str, split: Any) -> None:
            records = (bytes([label]) + module["decode"](image).numpy().tobytes() for image, label in split)
            (data / name).write_bytes(b"".join(records))

        def accuracy_on(split: Any) -> float:
            write("test_batch.bin", split)
            self.loaderlab("train", settings, "--data", data, "--report", report, flag, weights)
            return json.loads(report.read_text())["summary"]["test_accuracy"]

        model, (train, test) = module["Net"](), module["read_splits"]()
        write("data_batch_1.bin", train)
        accuracy = accuracy_on(test)
        model.load_state_dict(load_file(weights))
        predictions = module["predict"](model, test, torch.device("cpu")).tolist()
        agreed = accuracy_on(zip((image for image, _ in test), predictions, strict=True))
        print(f"{title}: {accuracy:.1%} right; PyTorch agrees on {agreed * len(test):.0f} of {len(test)}")
        if agreed != 1:
            sys.exit("They differ.")

    def forms(self) -> None:
        """Every form gives the same images and labels, in whatever order."""
        seen = set()
        for data in self.data:
            module = runpy.run_path(str(self.export("", data)))
            splits = tuple(
                tuple(
                    sorted(
                        (hashlib.sha256(module["decode"](r).numpy().tobytes()).digest(), n) for r, n in split
                    )
                )
                for split in module["read_splits"]()
            )
            print(f"{data.name}: {len(splits[0])} training and {len(splits[1])} test images")
            seen.add(splits)
            if len(seen) > 1:
                sys.exit(f"{data} reads differently from {self.data[0]}.")

    def options(self) -> None:
        """The scripts for the other settings run to their end."""
        for case in OPTION_CASES:
            print(f"{case}: {run(sys.executable, self.export(f'{OPTION_BASE} {case}')).splitlines()[-1]}")


if __name__ == "__main__":
    names = ["waits", "weights", "forms", "options"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--only", choices=names)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        checks = Checks(options.program.resolve(), options.data, Path(folder))
        for name in [options.only] if options.only else names:
            print(f"\n{name}", flush=True)
            getattr(checks, name)()
