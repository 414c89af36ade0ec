"""`write_layouts.py FOLDER IMAGES` writes pictures of noise in each layout of the `opening` suite."""

import gzip
import io
import json
import random
import struct
import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

CLASSES = ["bird", "cat", "dog"]
Files = Iterable[tuple[str, bytes]]


def picture(number: int, extension: str) -> bytes:
    image = Image.frombytes("RGB", (16, 16), random.Random(number).randbytes(16 * 16 * 3))
    image.save(file := io.BytesIO(), extension, lossless=True, method=0)
    return file.getvalue()


def zipped(files: Files, packing: int = zipfile.ZIP_STORED) -> Files:
    with zipfile.ZipFile(file := io.BytesIO(), "w", packing) as archive:
        for name, content in files:
            archive.writestr(name, content)
    return [("pets.zip", file.getvalue())]


def layouts(count: int) -> Iterable[tuple[str, Files]]:
    labels = [CLASSES[number % 3] for number in range(count)]
    pngs = [picture(number, "png") for number in range(count)]
    for kind in ["webp", "bmp", "tiff", "ppm"]:
        yield kind, zipped((f"{label}/{n}.{kind}", picture(n, kind)) for n, label in enumerate(labels))

    in_folders = [(f"{label}/{n}.png", pngs[n]) for n, label in enumerate(labels)]
    yield "folders", in_folders
    yield "bzip2-zip", zipped(in_folders, zipfile.ZIP_BZIP2)
    yield "lzma-zip", zipped(in_folders, zipfile.ZIP_LZMA)
    yield "zip-beside-its-folder", [*zipped(in_folders), *((f"pets/{name}", it) for name, it in in_folders)]

    flat = [(f"{n}.png", png) for n, png in enumerate(pngs)]
    csv = "file,label\n" + "".join(f"{n}.png,{label}\n" for n, label in enumerate(labels))
    lines = "\n".join(json.dumps({"file_name": f"{n}.png", "label": it}) for n, it in enumerate(labels))
    yield "csv", zipped([*flat, ("labels.csv", csv.encode())])
    yield "json-lines", zipped([*flat, ("metadata.jsonl", lines.encode())])
    yield "cls", zipped([*flat, *((f"{n}.cls", str(n % 3).encode()) for n in range(count))])
    yield "file-names", zipped((f"{label}.{n}.png", pngs[n]) for n, label in enumerate(labels))

    for packing in ["zstd", "lz4"]:
        table = pa.table({"image": [{"bytes": png} for png in pngs], "label": labels})
        pq.write_table(table, file := io.BytesIO(), compression=packing)
        yield f"{packing}-parquet", [("train.parquet", file.getvalue())]

    greys = struct.pack(">4I", 2051, count, 28, 28) + random.Random(0).randbytes(count * 28 * 28)
    numbers = struct.pack(">2I", 2049, count) + bytes(n % 3 for n in range(count))
    yield "idx", [("train-images-idx3-ubyte.gz", gzip.compress(greys)), ("train-labels-idx1-ubyte", numbers)]


def main() -> None:
    for layout, files in layouts(int(sys.argv[2])):
        for name, content in files:
            path = Path(sys.argv[1], layout, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


if __name__ == "__main__":
    main()
