"""Why a recording ends before something is done."""

from __future__ import annotations

import os
import shutil

# Room that is left for whatever else writes to the disk, such as the real job.
RESERVED_BYTES, RESERVED_SHARE = 1 << 28, 0.02


class Refusal(Exception):
    """`reason` is one of the keys of `wording.REFUSALS`, and `subject` is a path or a program."""

    def __init__(self, reason: str, subject: str, cause: str = "") -> None:
        super().__init__(reason, subject, cause)
        self.reason, self.subject, self.cause = reason, subject, cause


def check_room(path: str, size: int, folder: str | os.PathLike[str]) -> None:
    disk = shutil.disk_usage(folder)
    # Some network drives report no size at all.
    if disk.total and size and disk.free < size + min(RESERVED_BYTES, RESERVED_SHARE * disk.total):
        raise Refusal("no_room", path)
