"""The wheel, installed outside the checkout: its program, `import loaderlab`, and a notebook's cell."""

import html
import json
import re
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
from conftest import ROOT, STARVED, job, read_until, run, start
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

# Packing the wheel is heavy work, and the verdicts depend on the clock.
pytestmark = pytest.mark.alone

SETTING_UP = """\
import time, torch
from torch.utils.data import DataLoader
torch.set_num_threads(1)
model = torch.nn.Linear(8, 2)
optimizer = torch.optim.SGD(model.parameters(), 0.1)
class Rows:
    def __len__(self):
        return 10**6
    def __getitem__(self, index):
        time.sleep(0.008)  # a slow row
        return torch.zeros(8)
def train(seconds, workers=0):
    until = time.monotonic() + seconds
    for step, x in enumerate(DataLoader(Rows(), 4, num_workers=workers)):
        model(x).sum().backward()
        time.sleep(0.005)
        optimizer.step()
        if step == 40:
            print("training", flush=True)
        if step > 40 and time.monotonic() > until:
            return
"""
STATE = """\
import multiprocessing, os, sys, threading, psutil
from torch.optim.optimizer import _global_optimizer_post_hooks as hooks
from torch.utils.data.dataloader import _BaseDataLoaderIter as Iterator
print([vars(each).get(name) for each in (DataLoader, Iterator, multiprocessing.process.BaseProcess)
       for name in ("__init__", "__iter__", "__next__", "run")],
      torch.autograd.backward, torch.optim.Optimizer.__init__,
      len(hooks), sys.meta_path, sys.getswitchinterval(), sys.getprofile(), sorted(os.environ.items()),
      [each for each in threading.enumerate() if "loaderlab" in each.name],
      psutil.Process().children(), os.listdir())
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder with its programs. Torch comes from the tests' own Python."""
    folder = tmp_path_factory.mktemp("wheel")
    # The program that the other tests run is the one that goes into the wheel, so nothing is compiled again.
    quickly = ["--profile", "dev", "--compression-method", "stored"]
    run(sys.executable, "-m", "maturin", "build", *quickly, "--out", folder, cwd=ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", folder / "fresh")
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        folder / "fresh",
        "install",
        "--no-index",
        *folder.glob("*.whl"),
    )
    return Path(sysconfig.get_path("scripts", "venv", {"base": str(folder / "fresh")}))


class Kernel:
    def __init__(self, python):
        self.manager = KernelManager(transport="ipc", ip=str(Path("../kernel").resolve()))
        self.manager._kernel_spec = KernelSpec(argv=[python, "-m", "ipykernel", "-f", "{connection_file}"])
        self.manager.start_kernel()
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(60)

    def run(self, cell, *, interrupts=False):
        """Gives the cell's reply, what it printed or gave, and the pages that it showed."""
        said, pages = [], []

        def hear(message):
            content = message["content"]
            said.append(content.get("text", "") + content.get("data", {}).get("text/plain", ""))
            pages.extend(re.findall(r'srcdoc="(.*?)"', content.get("data", {}).get("text/html", ""), re.S))
            if interrupts and "training" in content.get("text", ""):
                self.manager.interrupt_kernel()

        reply = self.client.execute_interactive(cell, output_hook=hear, timeout=120, stop_on_error=False)
        return reply["content"], "".join(said), [html.unescape(page) for page in pages]


@pytest.fixture
def kernel(installed):
    started = Kernel(shutil.which("python", path=installed))
    yield started
    started.client.stop_channels()
    started.manager.shutdown_kernel(now=True)


def test_its_program_trains_records_watches_and_attaches(installed):
    program = shutil.which("loaderlab", path=installed)
    assert "images/s" in run(program, "train", "--device", "cpu", "--model", "tiny", "--steps", "4")
    said = run(program, "record", "--no-trials", "--steps", "12", "--html", "t.html", "--", *job(STARVED))
    assert "loader-bound" in said and "time.sleep(" in said
    assert "Slow input" in Path("t.html").read_text() and "time.sleep(" not in Path("t.html").read_text()
    Path("train.py").write_text(SETTING_UP + "train(2)")
    assert "loader-bound" in run(program, "watch", "--", sys.executable, "train.py")
    with start(sys.executable, "-c", SETTING_UP + "train(5)") as running:
        read_until(running, "training")
        assert "loader-bound" in run(program, "attach", str(running.pid), "--seconds", "2")


def test_a_block_is_watched_even_if_it_imports_torch(installed):
    block = "".join(f"    {line}\n" for line in [*SETTING_UP.splitlines(), "train(2)"])
    ending = "import json\nwith open('report.json', 'w') as file:\n    json.dump(job.report, file)"
    Path("train.py").write_text(f"import loaderlab\nwith loaderlab.watch() as job:\n{block}{ending}")
    assert "loader-bound" in run(shutil.which("python", path=installed), "train.py")
    first = json.loads(Path("report.json").read_text())["runs"][0]["summary"]["findings"][0]
    assert first["place"] == {"file": "train.py", "line": 12, "function": "__getitem__"}
    assert list(installed.parent.glob("**/site-packages/loaderlab/py.typed"))


def test_a_cell_is_watched_twice_raises_and_is_interrupted_and_the_kernel_stays_as_it_was(kernel):
    kernel.run(SETTING_UP)
    kernel.run("%load_ext loaderlab\ntrain(0)")
    _, before, _ = kernel.run(STATE)
    assert "DataLoader.__iter__" in before

    for workers in (0, 1):
        reply, said, [page] = kernel.run(f"%%loaderlab\nanswer = 6\ntrain(2, {workers})\nanswer * 7")
        assert reply["status"] == "ok" and "loader-bound" in said and said.endswith("42"), said
        assert "In[1]:10 in __getitem__" in page and "# a slow row" not in page
    reply, _, [page] = kernel.run("%%loaderlab --with-source\n\ntrain(2)\n1 / 0")
    assert reply["ename"] == "ZeroDivisionError" and "# a slow row" in page
    assert "In[6], line 4" in re.sub(r"\x1b\[[\d;]*m", "", "".join(reply["traceback"]))
    reply, said, [page] = kernel.run("%%loaderlab\ntrain(600)", interrupts=True)
    assert reply["ename"] == "KeyboardInterrupt" and "loader-bound" in said
    reply, said, pages = kernel.run("%%loaderlab\nanswer")
    assert "No training loop was seen" in said and not pages

    assert kernel.run(STATE)[1] == before
