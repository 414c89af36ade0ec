"""A small detector on large JPEGs. On a CPU, ultralytics loads with no workers."""

import os
from pathlib import Path

from common import Timer, write_photos

os.environ |= {"YOLO_OFFLINE": "true", "YOLO_CONFIG_DIR": os.path.abspath("yolo")}
# It would download a font that it does not find.
Path("yolo/Ultralytics").mkdir(parents=True, exist_ok=True)
Path("yolo/Ultralytics/Arial.ttf").touch()
Path("boxes/labels").mkdir(parents=True, exist_ok=True)
if not Path("boxes.yaml").exists():
    for photo in write_photos("boxes/images", 1200, (1600, 1200)):
        Path("boxes/labels", photo.stem + ".txt").write_text("0 0.5 0.5 0.4 0.4\n")
    folder = os.path.abspath("boxes")
    Path("boxes.yaml").write_text(f"path: {folder}\ntrain: images\nval: images\nnames: [box]\n")


def main() -> None:
    from ultralytics import YOLO

    model, timer = YOLO("yolov8n.yaml"), Timer()
    model.add_callback("on_train_batch_end", timer.asked)
    model.add_callback("on_train_batch_start", timer.got)
    model.train(
        data="boxes.yaml", imgsz=64, batch=8, nbs=8, amp=False, plots=False, device="cpu", project="runs"
    )


main()
