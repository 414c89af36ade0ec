"""Records an unedited PyTorch script for a short while, and writes a trace for loaderlab.

    python loaderlab_probe.py train.py --batch-size 64
    python loaderlab_probe.py --steps 200 torchrun --nproc-per-node 2 train.py

Drop the trace on loaderlab's page, or give it to `loaderlab diagnose`. Perfetto opens it too.
The script really runs, and is stopped once enough has been seen. Its changes to files are then undone.
This file needs only the script's torch.
"""

from __future__ import annotations

import json
import os
import sys
import tempfile
from pathlib import Path

# The probe is a package. This file unpacks it into a temporary folder, and runs it from there.
FILES: dict[str, str] = {}


def unpack(folder: str) -> None:
    for name, source in FILES.items():
        path = Path(folder, "python", "loaderlab_probe", name)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(source, encoding="utf-8")
    sys.path.insert(0, os.path.join(folder, "python"))


def run_for_a_front(task: str, folder: str, command: list[str]) -> None:
    unpack(folder)
    from loaderlab_probe.guard import recovery
    from loaderlab_probe.launcher import outcome, run
    from loaderlab_probe.protocol import Folder

    if task == "--launch-in":
        run.launch(Folder(folder), command)
    elif task == "--keep-history-in":
        from loaderlab_probe.historian.run import keep_history

        keep_history(Folder(folder))
    else:
        print(json.dumps(outcome.printable(outcome.summary(recovery.put_right()))))


def main() -> int:
    if len(sys.argv) > 2 and sys.argv[1] in ("--launch-in", "--keep-history-in", "--put-right-in"):
        run_for_a_front(sys.argv[1], sys.argv[2], sys.argv[3:])
        # A thread that started the command may still wait for the guard, and would hold up a normal exit.
        sys.stdout.flush()
        os._exit(0)
    with tempfile.TemporaryDirectory(prefix="loaderlab-") as folder:
        unpack(folder)
        from loaderlab_probe import front, protocol

        return front.main(protocol.Folder(folder), __file__, __doc__)


if __name__ == "__main__":
    sys.exit(main())
