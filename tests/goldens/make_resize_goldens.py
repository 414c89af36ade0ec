"""Remake resize.json: what Pillow and torchvision make of pictures of other sizes and orientations."""

import json
from pathlib import Path

from PIL import ExifTags, Image, ImageOps
from torchvision.transforms import CenterCrop, Resize

CASES = [
    (32, 32, 1),
    (7, 5, 1),
    (33, 32, 1),
    (32, 35, 1),
    (640, 480, 1),
    *((150, 97, code) for code in range(1, 9)),
]


def case(width: int, height: int, orientation: int) -> dict[str, object]:
    values = (
        (x * x // 7 + 5 * y + x * y // 11 + 80 * channel) % 256
        for y in range(height)
        for x in range(width)
        for channel in range(3)
    )
    picture = Image.frombytes("RGB", (width, height), bytes(values))
    picture.getexif()[ExifTags.Base.Orientation] = orientation
    pixels = CenterCrop(32)(Resize(32)(ImageOps.exif_transpose(picture))).tobytes()
    return {"width": width, "height": height, "orientation": orientation, "every_37th": list(pixels[::37])}


if __name__ == "__main__":
    lines = ",\n".join(json.dumps(case(*arguments), separators=(",", ":")) for arguments in CASES)
    Path(__file__).with_name("resize.json").write_text(f"[\n{lines}\n]\n")
