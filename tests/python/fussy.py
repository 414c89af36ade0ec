"""fussy.py SHAPE: loops and data sets that do not take kindly to being fed from elsewhere."""

import itertools
import os
import sys
import time

from quick_torch import torch
from torch.utils.data import DataLoader, Dataset, IterableDataset, get_worker_info

model = torch.nn.Linear(4, 1)
optimizer = torch.optim.SGD(model.parameters(), 1e-4)


class Rows(Dataset):
    def __init__(self, before=lambda: None):
        self.before = before

    def __len__(self):
        return 10**6

    def __getitem__(self, _):
        self.before()
        time.sleep(0.008)
        return {"x": torch.ones(4), "y": torch.tensor(1)}


def train(batches):
    for batch in batches:
        model(batch["x"]).sum().backward()
        time.sleep(0.012)
        optimizer.step()


def changes_its_batches():
    for batch in DataLoader(Rows(), 4):
        labels = batch.pop("y").sub_(1)
        assert labels.sum() == 0
        train([batch])


def fails_in_a_worker():
    def needs_the_main_process():
        if get_worker_info():
            raise ConnectionError

    train(DataLoader(Rows(needs_the_main_process), 4))


def dies_in_a_trial():
    # A later worker's parent is the launcher, which adopts it once the script is dead.
    script = os.getpid()
    train(DataLoader(Rows(lambda: get_worker_info() and os.kill(script, 9)), 4))


def workers_do_not_help():
    one_at_a_time = torch.multiprocessing.Lock()

    def read_a_single_drive():
        with one_at_a_time:
            time.sleep(0.02)

    train(DataLoader(Rows(read_a_single_drive), 2, num_workers=2))


def in_two_shards():
    class Stream(IterableDataset):
        def __iter__(self):
            worker = get_worker_info()
            return map(Rows().__getitem__, itertools.count() if not worker or worker.id < 2 else [])

    train(DataLoader(Stream(), 8))


def slows_down():
    began = time.time()
    train(DataLoader(Rows(lambda: time.sleep((time.time() - began) / 2e3)), 2))


torch.set_num_threads(1)
if sys.argv[1] == "has_no_guard":
    torch.multiprocessing.set_start_method("spawn")
    print("the script begins")
    train(DataLoader(Rows(), 4))
else:
    globals()[sys.argv[1]]()
