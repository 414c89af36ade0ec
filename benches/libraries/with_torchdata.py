"""A StatefulDataLoader, whose one worker copies an annotation for each sample."""

import copy

import torch
from common import train
from torchdata.stateful_dataloader import StatefulDataLoader


class Annotated(torch.utils.data.Dataset):
    def __init__(self) -> None:
        self.annotation = [{"box": [1.0, 2.0, 3.0, 4.0], "label": [float(index)]} for index in range(600)]

    def __len__(self) -> int:
        return 10**6

    def __getitem__(self, index: int) -> torch.Tensor:
        annotation = copy.deepcopy(self.annotation)
        return torch.tensor(annotation[0]["box"] * 2)


train(StatefulDataLoader(Annotated(), batch_size=32, num_workers=1))
