"""`cargo xtask test --python` names the program and an old PyTorch, and runs these with a new one."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "probe"))
JOB = str(Path(__file__).with_name("job.py"))
# Loading a batch takes 40 ms and training on it 5, or the other way round, by a wide margin.
STARVED, FED = "--wait-ms 10", "--step-ms 60"


def pytest_configure(config):
    # A shell has its background commands ignore SIGINT, and the tests' own would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # xtask/src/test.rs runs the unmarked tests several to a core, and then each of these kinds by itself.
    config.addinivalue_line("markers", "timed: it mostly sleeps, and heavy work beside it would upset it")
    config.addinivalue_line("markers", "alone: no other test may run beside it")


def job(flags, python=sys.executable):
    return [python, JOB, *flags.split()]


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def loaderlab(*arguments, **options):
    return run(os.environ["LOADERLAB"], *arguments, **options)


def runs(file="report.json"):
    return json.loads(Path(file).read_text())["runs"]


def record(command, steps=24, **options):
    loaderlab(
        "record", "--no-trials", "--steps", str(steps), "--report", "report.json", "--", *command, **options
    )
    return runs()


def script(name, *arguments):
    return [sys.executable, str(Path(__file__).with_name(name)), *map(str, arguments)]


def awkward(*arguments):
    return script("awkward.py", *arguments)


WITHOUT_SECCOMP = script("without_seccomp.py")


def start(*command, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True} | options
    return subprocess.Popen(command, start_new_session=True, **options)


def start_recording(*arguments, **options):
    return start(os.environ["LOADERLAB"], "record", *arguments, **options)


def read_until(process, words):
    seen = ""
    for line in process.stdout:
        seen += line
        if words in line:
            return seen
    raise AssertionError(f"it ended before it said {words!r}:\n{seen}")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def kill_everything(recording):
    front = psutil.Process(recording.pid)
    family = [front, *front.children(recursive=True)]
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for process in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(number)
    wait_until(lambda: not any(map(is_alive, family)))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def snapshot(folder="out"):
    """All that a later run could tell of a folder: names, kinds, modes, times and bytes."""
    found = {}
    for parent, folders, files in os.walk(folder):
        for path in [Path(parent), *(Path(parent, name) for name in folders + files)]:
            status = path.lstat()
            content = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
            found[str(path)] = (oct(status.st_mode), status.st_mtime_ns, content)
    assert found
    return found


@pytest.fixture(autouse=True)
def no_test_hangs():
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the test has hung"))
    signal.alarm(400)
    yield
    signal.alarm(0)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(autouse=True)
def temporary_folder(monkeypatch):
    """Each test has its own, or a recording could undo what the test beside it needs there."""
    # A socket's path has to be short, so this is not in pytest's own folder.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        monkeypatch.setenv("TMPDIR", folder)
        yield Path(folder)
