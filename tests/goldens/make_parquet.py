"""Remake the two parquet files that the browser tests open, as Hugging Face would write them.

The images are those of `stripes` in tests/browser/harness/datasets.mjs.
"""

import io
import json
from pathlib import Path

import pyarrow
import pyarrow.parquet
from PIL import Image

CLASSES = ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"]


def png(number: int) -> bytes:
    pixels = bytes((number * 41 + place % 96 * 2 + place // 96 * 3) % 256 for place in range(3072))
    file = io.BytesIO()
    Image.frombytes("RGB", (32, 32), pixels).save(file, "PNG")
    return file.getvalue()


if __name__ == "__main__":
    metadata = {"huggingface": json.dumps({"info": {"features": {"label": {"names": CLASSES}}}})}
    for split, numbers in [("train", range(20)), ("test", range(20, 30))]:
        columns = {
            "img": [{"bytes": png(number)} for number in numbers],
            "label": [number % 10 for number in numbers],
        }
        table = pyarrow.table(columns, metadata=metadata)
        pyarrow.parquet.write_table(
            table, Path(__file__).with_name(f"stripes-{split}.parquet"), store_schema=True
        )
