"""No DataLoader: get_batch slices a mapped file, between the forward and the backward pass."""

import time
from pathlib import Path

import numpy as np
import torch
from common import Timer

ROWS, LENGTH = 1024, 256
if not Path("tokens.bin").exists():
    np.random.default_rng(0).integers(0, 500, 10**7, dtype=np.uint16).tofile("tokens.bin")
timer = Timer()


def get_batch() -> torch.Tensor:
    timer.asked()
    tokens = np.memmap("tokens.bin", dtype=np.uint16, mode="r")
    starts = torch.randint(len(tokens) - LENGTH, (ROWS,))
    x = torch.stack([torch.from_numpy(tokens[at : at + LENGTH].astype(np.int64)) for at in starts])
    timer.got()
    return x


torch.set_num_threads(1)
model = torch.nn.Embedding(500, 4)
optimizer = torch.optim.AdamW(model.parameters())
x = get_batch()
while True:
    for _ in range(2):
        loss = model(x[:, :4]).mean()
        x = get_batch()
        loss.backward()
        time.sleep(0.005)
    optimizer.step()
    optimizer.zero_grad()
