"""Volumes that are warped on the CPU, in the loop's own process."""

import torch
from common import train
from monai import data, transforms

volumes = [{"image": torch.rand(1, 64, 64, 64)}] * 10**5
warp = transforms.RandAffined("image", prob=1.0, rotate_range=0.5)
loader = data.DataLoader(data.Dataset(volumes, transforms.Compose([warp])), batch_size=4)
train(batch["image"].as_tensor() for batch in loader)
