"""Keras on JAX, with no torch. A PyDataset reads JPEGs."""

import os
from typing import Any

import numpy as np
from common import Timer, write_photos
from PIL import Image

os.environ["KERAS_BACKEND"] = "jax"
import keras

paths, timer = write_photos("photos/one", 6000, (500, 375)), Timer()


class Photos(keras.utils.PyDataset):
    def __len__(self) -> int:
        return len(paths) // 16

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        timer.asked()
        pictures = [Image.open(path).resize((32, 32)) for path in paths[16 * index : 16 * index + 16]]
        batch = np.stack(pictures).astype("float32"), np.zeros(16)
        timer.got()
        return batch


layers = [keras.layers.Conv2D(8, 3), keras.layers.GlobalAveragePooling2D(), keras.layers.Dense(1)]
model = keras.Sequential([keras.Input((32, 32, 3)), *layers])
model.compile("adam", "mse")
model.fit(Photos(), epochs=1000, verbose=0)
