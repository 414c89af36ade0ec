"""JPEGs in one tar for two workers. Batches are taken apart and made anew, as WebDataset advises."""

from pathlib import Path

import numpy as np
import webdataset
from common import train, write_photos

if not Path("shard.tar").exists():
    jpeg = write_photos("one-photo", 1, (500, 375))[0].read_bytes()
    with webdataset.TarWriter("shard.tar") as shard:
        for index in range(8000):
            shard.write({"__key__": str(index), "jpg": jpeg})

pictures = webdataset.WebDataset("shard.tar", shardshuffle=False, empty_check=False).decode("pil")
batches = pictures.to_tuple("jpg").map_tuple(lambda it: np.array(it.resize((8, 8)))).batched(32)
loader = webdataset.WebLoader(batches, batch_size=None, num_workers=2).unbatched().batched(16)
train(x for (x,) in loader.repeat())
