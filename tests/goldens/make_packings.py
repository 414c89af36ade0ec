"""Writes small files in packings that only other writers have, for src/data/tests/layouts.rs."""

import io
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

HERE = Path(__file__).parent
ROWS = [("light", 250), ("dark", 10), ("light", 240), ("dark", 20)]


def png(shade: int) -> bytes:
    Image.new("RGB", (4, 4), (shade,) * 3).save(file := io.BytesIO(), "png")
    return file.getvalue()


def main() -> None:
    table = pa.table(
        {"image": [{"bytes": png(shade)} for _, shade in ROWS], "label": [name for name, _ in ROWS]}
    )
    pq.write_table(table, HERE / "text-zstd.parquet", compression="zstd", data_page_version="2.0")
    pq.write_table(table, HERE / "text-lz4.parquet", compression="lz4")
    pq.write_table(table.select(["label"]), HERE / "no-images.parquet")
    for packing, method in [("bzip2", zipfile.ZIP_BZIP2), ("lzma", zipfile.ZIP_LZMA)]:
        with zipfile.ZipFile(HERE / f"shades-{packing}.zip", "w") as archive:
            for name, shade in ROWS:
                archive.writestr(zipfile.ZipInfo(f"{name}/{shade}.png"), png(shade), method)


if __name__ == "__main__":
    main()
