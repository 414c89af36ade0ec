"""A script that does random things to the files in ./out, of the kinds that training scripts do.

random_writes.py fill SEED              makes the results of an earlier run
random_writes.py alone SEED COUNT       does so many, with no torch, and prints what it then sees
random_writes.py train SEED CRASH_AT    does them from a training loop, a thread and a worker
"""

import contextlib
import hashlib
import mmap
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from pathlib import Path

# There are few names, so that operations meet. Any of them may come to be a file, a folder or a link.
FOLDERS = ["out", "out/a", "out/b", "out/a/b"]
NAMES = ["a", "b", "best.pt", "log.csv", "runs.db", "naïve name"]
HAS_SHELL = "LOADERLAB_GUARD" not in os.environ
held = []


def some_path(rng):
    return Path(rng.choice(FOLDERS), rng.choice(NAMES))


def data(rng):
    return rng.randbytes(rng.choice([0, 1, 100, 20_000]))


def write(rng, path):
    with path.open(rng.choice(["wb", "ab", "r+b", "xb", "w+b"])) as file:
        file.write(data(rng))


def hold_open(rng, path):
    held.append(path.open(rng.choice(["wb", "ab", "r+b"]), buffering=0))
    if len(held) > 4:
        held.pop(0).close()


def write_to_held(rng, _):
    for file in list(held):
        file.write(data(rng))


def save_and_replace(rng, path):
    scratch = path.with_name("last.tmp")
    scratch.write_bytes(data(rng))
    scratch.replace(path)


def change_mapped(rng, path):
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        file.close()
        # Another thread may cut the file short, and a write past its end would end the process.
        if sys.argv[1] == "alone":
            mapped[:1] = rng.randbytes(1)


def change_database(rng, path):
    with contextlib.closing(sqlite3.connect(path.with_name("runs.db"), timeout=0)) as database, database:
        database.execute("create table if not exists losses(step)")
        database.execute(rng.choice(["delete from losses", "insert into losses values (1)"]))


def shell(rng, path):
    line = rng.choice(['rm -rf "$1"', 'echo new > "$1"', 'echo more >> "$1"', 'mv "$1" "$2"', 'touch "$1"'])
    words = ["sh", "-c", line, "sh", path, some_path(rng)]
    if HAS_SHELL:
        subprocess.run(words, stderr=subprocess.DEVNULL)


OPERATIONS = [
    *[write] * 4,
    *[save_and_replace] * 2,
    hold_open,
    write_to_held,
    change_mapped,
    change_database,
    shell,
    lambda rng, path: path.unlink(),
    lambda rng, path: path.rmdir(),
    lambda rng, path: shutil.rmtree(path),
    lambda rng, path: os.makedirs(rng.choice(FOLDERS), exist_ok=True),
    lambda rng, path: path.replace(some_path(rng)),
    lambda rng, path: Path(rng.choice(FOLDERS[1:])).replace(some_path(rng)),
    lambda rng, path: shutil.copy2(path, some_path(rng)),
    lambda rng, path: path.symlink_to(rng.choice(NAMES)),
    lambda rng, path: os.truncate(path, 10),
    lambda rng, path: path.chmod(rng.choice([0o700, 0o755])),
    lambda rng, path: os.utime(path, (1e9, 1e9)),
]
# A write through one name of a file is not seen through another, so this is left out where results are
# compared.
HARD_LINK = lambda rng, path: os.link(path, some_path(rng))  # noqa: E731


def do_one(rng, operations=(*OPERATIONS, HARD_LINK)):
    try:
        rng.choice(operations)(rng, some_path(rng))
    except (OSError, ValueError, sqlite3.Error) as error:
        return type(error).__name__
    return "done"


def fill(rng):
    for folder in FOLDERS:
        os.makedirs(folder, exist_ok=True)
        for name in NAMES[2:]:
            if name == "runs.db":
                change_database(rng, Path(folder, name))
            else:
                Path(folder, name).write_bytes(b"three days of training\n" * rng.randrange(1, 2000))
    Path("out/b/a").symlink_to("../best.pt")


def alone(rng, count):
    for _ in range(count):
        result, seen = do_one(rng, OPERATIONS), hashlib.md5()
        for path in sorted(Path("out").rglob("*")):
            seen.update(os.fsencode(path) + (path.read_bytes() if path.is_file() else b""))
        print("saw", result, seen.hexdigest(), flush=True)


def train(seed, crash_at):
    import h5py
    import pyarrow.parquet
    import safetensors.torch
    import torch

    def with_h5py(rng, path):
        with h5py.File(path, rng.choice("wa")) as file:
            file.attrs["loss"] = 1

    native = [
        lambda rng, path: torch.save(torch.zeros(1000), path),
        with_h5py,
        lambda rng, path: pyarrow.parquet.write_table(pyarrow.table({"loss": [1]}), path),
        lambda rng, path: safetensors.torch.save_file({"weight": torch.zeros(1000)}, path),
    ]

    def do_some(rng):
        do_one(rng)
        with contextlib.suppress(Exception):
            if rng.random() < 0.3:
                rng.choice(native)(rng, some_path(rng))

    class Samples(torch.utils.data.Dataset):
        def __len__(self):
            return 10**6

        def __getitem__(self, index):
            do_some(random.Random(f"{seed} {index}"))
            return torch.zeros(4)

    def in_a_thread(rng):
        while True:
            do_some(rng)
            time.sleep(0.005)

    rng, model = random.Random(seed), torch.nn.Linear(4, 1)
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    # A trial would fork while the thread holds one of a library's locks, so the loader is one that gets none.
    batches = iter(torch.utils.data.DataLoader(Samples(), num_workers=1, worker_init_fn=random.seed))
    threading.Thread(target=in_a_thread, args=(random.Random(-seed),), daemon=True).start()
    try:
        for step, batch in enumerate(batches):
            model(batch).sum().backward()
            optimizer.step()
            do_some(rng)
            time.sleep(0.01)
            print("step", step, "in", os.getpid(), flush=True)
            if step == crash_at:
                os.abort()
    except KeyboardInterrupt:
        torch.save(model.state_dict(), "out/best.pt")


if __name__ == "__main__":
    task, seed, *rest = sys.argv[1], *map(int, sys.argv[2:])
    if task == "train":
        train(seed, *rest)
    else:
        globals()[task](random.Random(seed), *rest)
