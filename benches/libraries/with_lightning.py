"""Short epochs, each followed by a long validation."""

import time
from typing import Any

import lightning
import torch
from common import Timer
from torch.utils.data import DataLoader, TensorDataset

timer = Timer(ends_with_an_epoch=True)


class Module(lightning.LightningModule):
    def __init__(self) -> None:
        super().__init__()
        self.linear = torch.nn.Linear(8, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        time.sleep(0.02)
        return self.linear(x).mean()

    def training_step(self, batch: Any) -> torch.Tensor:
        return self(batch[0])

    def validation_step(self, batch: Any) -> None:
        self.log("loss", self(batch[0]))

    def on_train_epoch_start(self) -> None:
        timer.end_if_due()

    def configure_optimizers(self) -> Any:
        return torch.optim.SGD(self.parameters(), 1e-3)


class Timed(DataLoader):
    def __iter__(self) -> Any:
        return timer.around(super().__iter__())


torch.set_num_threads(1)
training, validation = TensorDataset(torch.rand(1600, 8)), TensorDataset(torch.rand(6400, 8))
trainer = lightning.Trainer(max_epochs=1000, logger=False, enable_progress_bar=False)
trainer.fit(Module(), Timed(training, 32, shuffle=True), DataLoader(validation, 32))
