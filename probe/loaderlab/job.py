"""Watches a block of code. The `loaderlab` program works the diagnosis out, so this process hardly does."""

from __future__ import annotations

import contextlib
import importlib.metadata
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from loaderlab_probe.protocol import Folder
from loaderlab_probe.watching.watcher import Watcher

from . import display


class Job:
    """What `watch` gives. The attributes are set when the block ends, however it ends."""

    def __init__(self, *, with_source: bool) -> None:
        self.report: dict[str, Any] | None = None
        """The diagnosis, as `--report` writes it. It is None if the block trained too little to tell."""
        self.text = ""
        """The same as the terminal shows it."""
        self.html: str | None = None
        """The same as one page, as `--html` writes it."""
        self._with_source = with_source
        self._ending: contextlib.ExitStack | None = None

    def __enter__(self) -> Job:
        if self._ending:
            raise RuntimeError("This job is being watched already. Call loaderlab.watch() for each block.")
        with contextlib.ExitStack() as stack:
            outputs = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="loaderlab-")))
            program = stack.enter_context(start(outputs, with_source=self._with_source))
            assert program.stdout is not None
            folder = program.stdout.readline().rstrip("\n")
            if not folder:
                raise RuntimeError(program.communicate()[1].strip())
            stack.callback(self._read, program, outputs)
            watcher = Watcher(Folder(folder))
            stack.callback(watcher.end)
            watcher.begin()
            self._ending = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        ending, self._ending = self._ending, None
        if ending:
            ending.close()

    def _read(self, program: subprocess.Popen[str], outputs: Path) -> None:
        self.text = program.communicate("\n")[1].strip()
        # One rank of several has its number in the names.
        self.report = next((json.loads(path.read_bytes()) for path in outputs.glob("job*.json")), None)
        self.html = next((path.read_text("utf-8") for path in outputs.glob("job*.html")), None)
        display.show(self.text, self.html)


def watch(*, with_source: bool = False) -> Job:
    """Watches the training loop in a `with` block, and then shows its diagnosis.

    Source lines can hold secrets, so `report` and `html` have them only `with_source`.
    """
    return Job(with_source=with_source)


def start(outputs: Path, *, with_source: bool) -> subprocess.Popen[str]:
    words = [find_program(), "watch", "--for-python", sys.executable, *["--with-source"] * with_source]
    words += ["--report", str(outputs / "job.json"), "--html", str(outputs / "job.html")]
    pipe = subprocess.PIPE
    # A notebook's interrupt goes to its whole process group.
    return subprocess.Popen(
        words, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8", start_new_session=True
    )


def find_program() -> str:
    """A kernel's environment is often not on its PATH."""
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files("loaderlab") or []:
            if file.name in ("loaderlab", "loaderlab.exe"):
                return str(file.locate())
    if found := shutil.which("loaderlab"):
        return found
    raise RuntimeError("The loaderlab program is missing. Install loaderlab's wheel into this Python.")
