"""Remake sample.bin, the built-in data set, from the official CIFAR-10 binary files.

    python assets/sample.py PATH/TO/cifar-10-batches-bin

The sample is the first 200 training and 50 test images of each class, taken a class at a time in
turn, so that every prefix is balanced. Training images come first. Each is stored as a label
(one byte), a length (two bytes, little-endian) and a PNG of that length. Needs Pillow.

CIFAR-10: Alex Krizhevsky, "Learning Multiple Layers of Features from Tiny Images", 2009.
"""

import io
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

CLASSES = 10
SIDE = 32
PLANE = SIDE * SIDE
RECORD = 1 + 3 * PLANE


def balanced(batch: Path, per_class: int) -> Iterator[bytes]:
    data = batch.read_bytes()
    records = [data[start : start + RECORD] for start in range(0, len(data), RECORD)]
    by_class = [[record for record in records if record[0] == label][:per_class] for label in range(CLASSES)]
    for turn in zip(*by_class, strict=True):
        yield from turn


def packed(record: bytes) -> bytes:
    planes = [
        Image.frombytes("L", (SIDE, SIDE), record[start : start + PLANE]) for start in range(1, RECORD, PLANE)
    ]
    png = io.BytesIO()
    Image.merge("RGB", planes).save(png, "PNG")
    return struct.pack("<BH", record[0], png.tell()) + png.getvalue()


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    records = [*balanced(folder / "data_batch_1.bin", 200), *balanced(folder / "test_batch.bin", 50)]
    Path(__file__).with_suffix(".bin").write_bytes(b"".join(map(packed, records)))


if __name__ == "__main__":
    main()
