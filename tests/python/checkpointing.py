"""checkpointing.py lightning|trainer STEPS: trains with the framework's checkpoints in ./out, and resumes."""

import os
import sys
import time
from pathlib import Path

from quick_torch import torch

framework, steps = sys.argv[1], int(sys.argv[2])
samples = [{"x": torch.full((4,), index / 40)} for index in range(40)]


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear, self.steps = torch.nn.Linear(4, 1), 0

    def forward(self, x):
        print("step", self.steps, "in", os.getpid(), flush=True)
        if self.steps == int(os.environ.get("CRASH_AT", -1)):
            os.abort()
        self.steps += 1
        time.sleep(0.01)
        return {"loss": self.linear(x).square().mean()}


def with_lightning():
    import lightning
    from lightning.pytorch.callbacks import ModelCheckpoint
    from lightning.pytorch.loggers import CSVLogger

    class Module(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.model = Model()

        def training_step(self, batch):
            self.log("progress", float(self.global_step))
            return self.model(**batch)

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), lr=0.01)

    often = {"dirpath": "out", "every_n_train_steps": 3, "monitor": "progress", "mode": "max"}
    callbacks = [
        ModelCheckpoint(save_top_k=2, save_last=True, enable_version_counter=False, **often),
        ModelCheckpoint("out", "best", every_n_train_steps=4, enable_version_counter=False),
    ]
    logger = CSVLogger("out", version=0, flush_logs_every_n_steps=2)
    trainer = lightning.Trainer(
        max_steps=steps, callbacks=callbacks, logger=logger, log_every_n_steps=1, enable_progress_bar=False
    )
    last = Path("out/last.ckpt")
    trainer.fit(Module(), torch.utils.data.DataLoader(samples, 2), ckpt_path=last if last.exists() else None)


def with_trainer():
    from transformers import Trainer, TrainingArguments

    quiet = {"report_to": [], "disable_tqdm": True, "use_cpu": True, "remove_unused_columns": False}
    arguments = TrainingArguments(
        "out", per_device_train_batch_size=2, max_steps=steps, save_steps=3, save_total_limit=2, **quiet
    )
    is_resumed = any(Path("out").glob("checkpoint-*"))
    Trainer(Model(), arguments, train_dataset=samples).train(resume_from_checkpoint=is_resumed)


globals()[f"with_{framework}"]()
