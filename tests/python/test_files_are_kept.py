"""However a recording ends, and whatever the script has done, the user's files are as they were."""

import os
import random
import shutil
import signal
import sys
import time

import psutil
import pytest
from conftest import (
    WITHOUT_SECCOMP,
    is_alive,
    kill_everything,
    loaderlab,
    read_until,
    run,
    script,
    snapshot,
    start,
    wait_until,
)

ENDINGS = {
    "enough": 0,
    "Ctrl-C": 130,
    "SIGTERM": 130,
    "crash": 1,
    "kill the script": 1,
    "kill the front": -9,
    "kill the launcher": 1,
    "kill the group": -9,
    "kill everything": -9,
}


def record_and_end(command, ending, at_step, rng, front):
    """Says what was printed, once all of the recording's processes have gone."""
    steps = at_step if ending == "enough" else 10_000
    recording = start(*front, "--steps", str(steps), "--", *command)
    said = read_until(recording, "step 2 in")
    script_pid = int(said.split()[-1])
    family = [psutil.Process(recording.pid), *psutil.Process(recording.pid).children(recursive=True)]
    if ending not in ("enough", "crash"):
        said += read_until(recording, f"step {at_step} in")
        time.sleep(rng.uniform(0, 0.03))
    if ending in ("Ctrl-C", "kill the group"):
        os.killpg(recording.pid, signal.SIGINT if ending == "Ctrl-C" else signal.SIGKILL)
    elif ending == "SIGTERM":
        recording.terminate()
    elif ending == "kill the script":
        os.kill(script_pid, signal.SIGKILL)
    elif ending in ("kill the front", "kill the launcher"):
        family[ending == "kill the launcher"].kill()
    elif ending == "kill everything":
        kill_everything(recording)
    said += recording.stdout.read()
    wait_until(lambda: not any(map(is_alive, family)))
    return recording.wait(), said


def check(command, ending, at_step, rng, system=()):
    before = snapshot()
    status, said = record_and_end(command, ending, at_step, rng, [*system, os.environ["LOADERLAB"], "record"])
    assert status == ENDINGS[ending], said
    if ending == "kill everything":
        assert snapshot() != before
        said = loaderlab("--version")
        assert "a recording was killed" in said
        assert "killed" not in loaderlab("--version")
    assert "changes to your files are undone" in said and "Another process" not in said, said
    assert snapshot() == before
    assert os.listdir() == ["out"]


@pytest.mark.parametrize(("seed", "ending"), list(enumerate(ENDINGS, 1)))
def test_random_writes_from_the_loop_a_thread_and_a_worker(seed, ending, temporary_folder):
    rng = random.Random(seed)
    run(*script("random_writes.py", "fill", seed))
    at_step = rng.randrange(20, 80)
    check(
        script("random_writes.py", "train", seed, at_step if ending == "crash" else -1), ending, at_step, rng
    )
    assert not list(temporary_folder.glob("loaderlab-*")) + list(temporary_folder.glob("pymp-*"))


@pytest.mark.parametrize("system", [[], WITHOUT_SECCOMP], ids=["seccomp", "hooks"])
@pytest.mark.parametrize("seed", range(int(os.environ.get("LOADERLAB_SEEDS", 4))))
def test_the_script_sees_what_it_would_without_the_guard(seed, system):
    run(*script("random_writes.py", "fill", seed))
    before, command = snapshot(), script("random_writes.py", "alone", seed, 300)
    guarded = run(*system, os.environ["LOADERLAB"], "record", "--", *command, status=1)
    assert snapshot() == before and "Another process" not in guarded
    plain = run(*command, env=os.environ | ({"LOADERLAB_GUARD": ""} if system else {}))
    assert [line for line in guarded.splitlines() if line.startswith("saw")] == plain.splitlines()


# A group's tests run in one process, so each framework trains only once.
@pytest.fixture(
    scope="module",
    params=[pytest.param(it, marks=pytest.mark.xdist_group(it)) for it in ("lightning", "trainer")],
)
def framework(request, tmp_path_factory):
    """Its name, and the folder in which it has trained for a while."""
    folder = tmp_path_factory.mktemp(request.param)
    run(*script("checkpointing.py", request.param, 12), cwd=folder)
    return request.param, folder / "out"


@pytest.mark.parametrize(
    "ending", [it for it in ENDINGS if it not in ("kill the launcher", "kill the group")]
)
def test_a_framework_that_resumes_and_rotates_its_checkpoints(framework, ending, monkeypatch):
    name, earlier = framework
    shutil.copytree(earlier, "out")
    rng = random.Random(name + ending)
    at_step = rng.randrange(12, 30)
    if ending == "crash":
        monkeypatch.setenv("CRASH_AT", str(at_step))
    check(script("checkpointing.py", name, 10**6), ending, at_step, rng)


@pytest.mark.parametrize("ending", ["enough", "Ctrl-C", "kill everything"])
def test_without_seccomp_python_reports_its_own_writes(ending):
    rng = random.Random(ending)
    run(*script("random_writes.py", "fill", 1))
    check(script("random_writes.py", "train", 1, -1), ending, rng.randrange(20, 80), rng, WITHOUT_SECCOMP)


@pytest.mark.parametrize("ending", ["enough", "Ctrl-C", "kill the front", "kill everything"])
def test_the_probe_alone(ending, tmp_path):
    probe, rng = str(tmp_path / "loaderlab_probe.py"), random.Random(ending)
    loaderlab("probe", "--output", probe)
    run(*script("random_writes.py", "fill", 2))
    before, front = snapshot(), [os.environ["LOADERLAB_OLD_PYTHON"], probe]
    status, said = record_and_end(script("random_writes.py", "train", 2, -1), ending, 30, rng, front)
    assert status == ENDINGS[ending], said
    if ending == "kill everything":
        said = run(*front, sys.executable, "-c", "pass", status=1)
        assert "a recording was killed" in said
    assert "changes to your files are undone" in said
    assert snapshot() == before
