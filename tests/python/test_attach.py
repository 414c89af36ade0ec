"""`attach` reads a running job from outside."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from conftest import kill_everything, loaderlab, read_until, runs, script, start, wait_until

CAUSES = Path(__file__).with_name("causes.py")
# Says when the job has taken some steps, and changes nothing else.
TELLING = """
import os, runpy, sys
sys.path.insert(0, os.path.dirname(sys.argv[1]))
import quick_torch
from torch.optim.optimizer import register_optimizer_step_post_hook
steps = []
def count(*_):
    steps.append(0)
    if len(steps) == 5:
        print("training", flush=True)
register_optimizer_step_post_hook(count)
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@contextlib.contextmanager
def running(name, *arguments, before=(), python=sys.executable):
    job = start(*before, python, "-c", TELLING, *script(name, *arguments)[1:])
    try:
        read_until(job, "training")
        yield job
    finally:
        kill_everything(job)


def attached(job, *flags):
    said = loaderlab("attach", str(job.pid), "--seconds", "4", "--report", "report.json", *flags)
    assert psutil.Process(job.pid).status() != psutil.STATUS_STOPPED
    return runs()[0]["summary"], said


def line_of(finding, name="causes.py"):
    return CAUSES.with_name(name).read_text().splitlines()[finding["place"]["line"] - 1]


@pytest.mark.timed
@pytest.mark.parametrize(
    ("cause", "verdict", "kind", "comment"),
    [
        ("function", "loader-bound", "slow_input", "a function"),
        ("own_iterator", "loader-bound", "slow_input", "a slow row"),
        ("metric", "overhead-bound", "slow_host", "a metric"),
        ("checkpoints", "overhead-bound", "checkpoint", "a checkpoint"),
        ("healthy", "gpu-bound", None, None),
    ],
)
def test_the_verdict_and_the_line(cause, verdict, kind, comment):
    with running("causes.py", cause) as job:
        summary, said = attached(job)
    assert summary["verdict"] == verdict, said
    assert [finding["kind"] for finding in summary["findings"][:1]] == [kind] * bool(kind), said
    assert not kind or line_of(summary["findings"][0]).endswith(f"# {comment}"), said


@pytest.mark.alone
@pytest.mark.parametrize(("cause", "kind"), [("floats", "large_batches"), ("threads", "too_many_threads")])
def test_causes_that_only_the_system_can_tell_of(cause, kind):
    with running("causes.py", cause) as job:
        summary, said = attached(job)
    assert summary["findings"][0]["kind"] == kind, said


@pytest.mark.timed
def test_a_workers_line_is_found_from_a_shell_above_the_job_and_steps_are_unknown():
    with running("long_job.py", "starved", 1, before=["sh", "-c", '"$@"; true', "sh"]) as job:
        summary, said = attached(job, "--html", "t.html")
        [worker] = psutil.Process(job.pid).children()[0].children()
        refusal = loaderlab("attach", str(worker.pid), "--seconds", "1", status=1)
        assert f"loaderlab attach {worker.ppid()}" in refusal
    first = summary["findings"][0]
    assert summary["verdict"] == "loader-bound" and line_of(first, "long_job.py").endswith("# a slow row"), (
        said
    )
    unknown = [summary[name] for name in ("steps", "step_ms", "images_per_s", "loader_wait_ms")]
    assert unknown == [None] * 4 and "ms" not in first and " ms" not in said
    for text in (loaderlab("diagnose", "report.json"), Path("t.html").read_text()):
        assert "Slow input: " in text and "0.00 ms" not in text


@pytest.mark.timed
def test_the_oldest_python_is_read_too():
    with running("causes.py", "function", python=os.environ["LOADERLAB_OLD_PYTHON"]) as job:
        summary, said = attached(job)
    assert line_of(summary["findings"][0]).endswith("# a function"), said


def test_a_job_is_left_running_when_attach_is_killed():
    with running("causes.py", "healthy") as job:
        for seconds in (0.05, 0.3):
            attaching = start(os.environ["LOADERLAB"], "attach", str(job.pid))
            read_until(attaching, "reading process")
            time.sleep(seconds)
            attaching.kill()
            attaching.wait()
            assert psutil.Process(job.pid).status() in (psutil.STATUS_RUNNING, psutil.STATUS_SLEEPING)


def test_a_wrong_pid_gets_a_clear_message():
    assert "is no process id" in loaderlab("attach", "train.py", status=2)
    assert "--seconds must be from 1" in loaderlab("attach", "1", "--seconds", "nan", status=2)
    dead = subprocess.Popen(["true"])
    wait_until(lambda: psutil.Process(dead.pid).status() == psutil.STATUS_ZOMBIE)
    assert f"No process {dead.pid} is running" in loaderlab("attach", str(dead.pid), status=1)
    dead.wait()
    assert f"No process {dead.pid} is running" in loaderlab("attach", str(dead.pid), status=1)
    idle = [sys.executable, "-c", "print('up', flush=True); input()"]
    for command, words in [(["sh", "-c", "echo up; read _"], "is a Python"), (idle, "No training was seen")]:
        with start(*command, stdin=subprocess.PIPE) as other:
            read_until(other, "up")
            assert words in loaderlab("attach", str(other.pid), "--seconds", "1", status=1)


def test_without_permission_it_says_what_to_run(temporary_folder):
    """A process that has made itself undumpable is closed to its own user. Root first becomes nobody."""
    closed = "import ctypes; ctypes.CDLL(None).prctl(4, 0); print('up', flush=True); input()"
    temporary_folder.chmod(0o755)
    program = shutil.copy(os.environ["LOADERLAB"], temporary_folder)
    as_nobody = {"user": 65534, "cwd": temporary_folder} if os.getuid() == 0 else {}
    with start(sys.executable, "-c", closed, stdin=subprocess.PIPE) as other:
        read_until(other, "up")
        done = subprocess.run(
            [program, "attach", str(other.pid)], capture_output=True, text=True, **as_nobody
        )
    assert done.returncode == 1 and f'sudo "{program}" attach {other.pid}' in done.stderr, done.stderr
