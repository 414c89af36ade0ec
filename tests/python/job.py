"""A training script with known costs, in each of the shapes that people give theirs."""

import argparse
import hashlib
import os
import queue
import threading
import time

from quick_torch import torch
from torch.utils.data import DataLoader, Dataset, IterableDataset, TensorDataset, get_worker_info

BLOCK = bytes(4096)


class Samples(Dataset):
    def __init__(self, options, count):
        self.options, self.count = options, count

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        if self.options.wait_ms:
            time.sleep(self.options.wait_ms / 1e3)
        for _ in range(self.options.hashes):
            hashlib.md5(BLOCK).digest()
        return {"x": torch.rand(16), "labels": index % 2}


class Stream(IterableDataset):
    def __init__(self, samples):
        self.samples = samples

    def __iter__(self):
        worker = get_worker_info()
        first, stride = (worker.id, worker.num_workers) if worker else (0, 1)
        return (self.samples[index] for index in range(first, len(self.samples), stride))


class Subclass(DataLoader):
    def __iter__(self):
        yield from (dict(batch) for batch in super().__iter__())


class Model(torch.nn.Module):
    def __init__(self, step_ms):
        super().__init__()
        self.linear, self.step_ms = torch.nn.Linear(16, 2), step_ms

    def forward(self, x, labels):
        if self.step_ms:  # stands for a GPU, which takes time and no core
            time.sleep(self.step_ms / 1e3)
        return {"loss": torch.nn.functional.cross_entropy(self.linear(x.flatten(1)[:, :16]), labels)}


def dataset(options):
    if options.photos:
        from torchvision import datasets, transforms

        steps = [transforms.RandomResizedCrop(224), transforms.ColorJitter(0.4, 0.4, 0.4, 0.1)]
        steps = steps if options.shape == "augmented" else [transforms.CenterCrop(32)]
        return datasets.ImageFolder(options.photos, transforms.Compose([*steps, transforms.ToTensor()]))
    if options.shape == "tensors":
        return TensorDataset(torch.rand(options.samples, 16), torch.arange(options.samples) % 2)
    samples = Samples(options, options.samples)
    return Stream(samples) if options.shape == "iterable" else samples


def in_background(loader):
    ready = queue.Queue(2)
    threading.Thread(target=lambda: [*map(ready.put, loader), ready.put(None)], daemon=True).start()
    return iter(ready.get, None)


def with_lightning(options, model, loader, validation):
    import lightning

    class Module(lightning.LightningModule):
        def training_step(self, batch):
            return self.model(**batch)

        def validation_step(self, batch):
            self.model(**batch)

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), lr=0.1)

    module, profiler = Module(), None
    module.model = model
    if options.profile:
        schedule = torch.profiler.schedule(wait=4, warmup=1, active=6, repeat=1)
        profiler = lightning.pytorch.profilers.PyTorchProfiler(".", "trace", schedule=schedule)
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    lightning.Trainer(max_epochs=options.epochs, profiler=profiler, **quiet).fit(module, loader, validation)


def with_trainer(options, model, loader):
    from transformers import Trainer, TrainingArguments

    arguments = TrainingArguments(
        "out",
        per_device_train_batch_size=options.batch_size,
        gradient_accumulation_steps=options.accumulate,
        dataloader_num_workers=options.workers,
        num_train_epochs=options.epochs,
        save_strategy="no",
        report_to=[],
        disable_tqdm=True,
        use_cpu=True,
    )
    return Trainer(model, arguments, train_dataset=loader.dataset).train


def train(options, model, loader, validation, after_step):
    optimizer, steps = torch.optim.SGD(model.parameters(), lr=0.1), 0
    for _ in range(options.epochs):
        began = time.perf_counter()
        if options.validate:
            with torch.no_grad():
                for batch in validation:
                    model(**batch)
        batches = in_background(loader) if options.shape == "thread" else loader
        for batch in batches:
            loss = (model(**batch) if isinstance(batch, dict) else model(*batch))["loss"]
            loss.backward()
            steps += 1
            if steps % options.accumulate == 0:
                optimizer.step()
                optimizer.zero_grad()
                after_step()
            if options.print_losses:
                print("loss", loss.item().hex(), flush=True)
            if steps == options.crash_at:
                raise RuntimeError("a planted fault")
        print("images/s", options.samples / (time.perf_counter() - began), flush=True)


def main():
    parser = argparse.ArgumentParser()
    defaults = {
        "workers": 0,
        "batch-size": 4,
        "samples": 100_000,
        "epochs": 1,
        "accumulate": 1,
        "crash-at": 0,
    }
    defaults |= {
        "wait-ms": 0.0,
        "hashes": 0,
        "step-ms": 5.0,
        "shape": "",
        "start": "",
        "profile": "",
        "photos": "",
    }
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    for name in ("validate", "print-losses", "persistent"):
        parser.add_argument(f"--{name}", action="store_true")
    options = parser.parse_args()

    torch.manual_seed(0)
    torch.set_num_threads(1)
    model, data = Model(options.step_ms), dataset(options)
    if options.photos:
        options.samples = len(data)
    if "RANK" in os.environ:
        torch.distributed.init_process_group("gloo")
        model = torch.nn.parallel.DistributedDataParallel(model)
        options.wait_ms *= int(os.environ["RANK"])
    loader = (Subclass if options.shape == "subclass" else DataLoader)(
        data,
        options.batch_size,
        shuffle=options.shape != "iterable",
        num_workers=options.workers,
        persistent_workers=options.persistent and options.workers > 0,
        multiprocessing_context=options.start or None,
    )
    validation = DataLoader(Samples(argparse.Namespace(wait_ms=0, hashes=0), 200), 2)
    if options.shape == "lightning":
        return with_lightning(options, model, loader, validation)

    def run(after_step):
        if options.shape == "trainer":
            return with_trainer(options, model, loader)()
        return train(options, model, loader, validation, after_step)

    if not options.profile:
        return run(lambda: None)
    schedule = (
        None if options.profile == "whole" else torch.profiler.schedule(wait=2, warmup=1, active=6, repeat=1)
    )
    with torch.profiler.profile(
        schedule=schedule,
        with_stack=options.profile == "stack",
        on_trace_ready=lambda profiler: profiler.export_chrome_trace("trace.json"),
    ) as profiler:
        return run(profiler.step)


if __name__ == "__main__":
    main()
