"""A recording ends by itself, on every rank, with what was seen, and disturbs neither job nor terminal."""

import json
import os
import pty
import re
import shutil
import socket
import subprocess
import sys
import termios
from pathlib import Path

import pytest
from conftest import awkward, loaderlab, record, runs, snapshot, start


def test_a_loader_that_the_script_has_dropped_takes_its_workers_with_it():
    said = loaderlab("record", "--no-trials", "--steps", "60", "--", *awkward("new_loader"))
    counts = re.findall(r"live workers: (\d+)", said)
    assert len(counts) >= 5 and set(counts) == {"0"}


@pytest.mark.parametrize("shape", ["no_length", "no_length_but_a_sampler"])
def test_a_data_set_that_raises_when_asked_about_itself_is_recorded(shape):
    [recorded] = record(awkward(shape))
    assert len(recorded["steps"]) >= 24


@pytest.mark.parametrize(
    ("way", "status"), [("exit", "exit status: 3"), ("SIGKILL", "signal: 9"), ("SIGSEGV", "signal: 11")]
)
def test_a_script_that_dies_gives_every_step_that_it_took(way, status):
    said = loaderlab("record", "--report", "report.json", "--", *awkward("dies", way), status=1)
    assert status in said and len(runs()[0]["steps"]) == 31


def test_the_terminal_is_left_as_it_was_by_a_script_with_a_progress_bar():
    ours, theirs = pty.openpty()
    modes = termios.tcgetattr(theirs)
    command = [os.environ["LOADERLAB"], "record", "--seconds", "6", "--", *awkward("progress_bar")]
    in_the_terminal = ["sh", "-c", f'exec "$@" <>{os.ttyname(theirs)} >&0 2>&0', "sh", *command]
    recording, shown = start(*in_the_terminal, env=os.environ | {"TERM": "xterm"}), b""
    while b"samples/s" not in shown:
        shown += os.read(ours, 1 << 16)
    assert recording.wait() == 0
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")
    assert b"batches so far" in shown and not re.search(rb"[^\n]loaderlab: ", shown)
    assert termios.tcgetattr(theirs) == modes


def rendezvous():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return os.environ | {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1])}


def torchrun(env, *flags):
    address = ["--master-addr=127.0.0.1", f"--master-port={env['MASTER_PORT']}"]
    return [sys.executable, "-m", "torch.distributed.run", *address, *flags]


RECORD = [os.environ["LOADERLAB"], "record", "--trace", "t.json", "--report", "report.json"]


def start_ranks(launcher, env):
    if launcher == "torchrun":
        return [start(*RECORD, "--", *torchrun(env, "--nproc-per-node=2"), *awkward("ranks", "profiled")[1:])]
    if launcher == "torchrun on two machines":
        nodes = [torchrun(env, "--nnodes=2", f"--node-rank={node}") for node in (0, 1)]
        return [start(*RECORD, "--", *node, *awkward("ranks")[1:]) for node in nodes]
    if launcher == "srun":
        # Slurm needs a cluster. This is what it gives each task, and the ranks differ in what is enough.
        tasks = [env | {"SLURM_PROCID": str(rank), "SLURM_NNODES": "2"} for rank in (0, 1)]
        steps = [["--steps", "20"], ["--steps", "200"]]
        return [
            start(*RECORD, *more, "--", *awkward("ranks"), env=task)
            for task, more in zip(tasks, steps, strict=True)
        ]
    mpirun = [
        shutil.which("mpirun", path=Path(sys.executable).parent),
        "--allow-run-as-root",
        "--oversubscribe",
        "-n",
        "2",
    ]
    if launcher == "mpirun":
        return [start(*mpirun, *RECORD, "--", *awkward("ranks"), env=env, stdin=subprocess.DEVNULL)]
    return [start(*RECORD, "--", *mpirun, *awkward("ranks"), env=env, stdin=subprocess.DEVNULL)]


@pytest.mark.parametrize(
    "launcher", ["torchrun", "torchrun on two machines", "srun", "mpirun", "mpirun inside"]
)
def test_ranks_whose_hosts_are_steps_apart_end_together(launcher):
    Path("out").mkdir()
    Path("out/log.csv").write_text("three days of training\n")
    before = snapshot()
    for recording in start_ranks(launcher, rendezvous()):
        said = recording.communicate(timeout=120)[0]
        assert recording.returncode == 0 and "Traceback" not in said, said
    assert snapshot() == before
    for rank in (0, 1):
        trace = json.loads(Path(f"t-rank-{rank}.json").read_text())
        assert (trace["loaderlab"]["ending"], trace["distributedInfo"]["rank"]) == ("enough", rank)
        profiled = [it for it in trace["traceEvents"] if it.get("name", "").startswith("ProfilerStep#")]
        assert len(profiled) == (8 if launcher == "torchrun" else 0)
    reports = (
        ["report.json"]
        if launcher in ("torchrun", "mpirun inside")
        else ["report-rank-0.json", "report-rank-1.json"]
    )
    assert [each["rank"] for report in reports for each in runs(report)] == [0, 1]
