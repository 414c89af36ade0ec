"""The job of the lesson `read-a-diagnosis`. Record it with: loaderlab record -- python slow_job.py"""

import copy

import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset


class Rows(Dataset[tuple[torch.Tensor, int]]):
    def __init__(self) -> None:
        self.rows = torch.randn(1024, 512)
        self.labels = {f"row {index}": index % 10 for index in range(1024)}

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        labels = copy.deepcopy(self.labels)
        return self.rows[index], labels[f"row {index}"]


def main() -> None:
    model = nn.Sequential(nn.Linear(512, 2048), nn.ReLU(), nn.Linear(2048, 10))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    loader = DataLoader(Rows(), batch_size=64)
    for _ in range(100):
        for rows, labels in loader:
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(rows), labels).backward()
            optimizer.step()
        save(model)


def save(model: nn.Module) -> None:
    for copy_number in range(20):
        torch.save(model.state_dict(), f"model-{copy_number}.pt")


if __name__ == "__main__":
    main()
