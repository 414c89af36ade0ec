"""A recording waits out what is only slow, and says where a job stands that hangs."""

import os
import sys
from pathlib import Path

import pytest
from conftest import awkward, loaderlab, runs, start_recording

# A group's tests run in one process, so the long waits are started only once.
pytestmark = [pytest.mark.timed, pytest.mark.xdist_group("deadlines")]

SOURCE = Path(__file__).with_name("awkward.py").read_text().splitlines()


def line_of(comment):
    return "awkward.py:" + str(next(number for number, text in enumerate(SOURCE, 1) if comment in text))


@pytest.fixture(scope="module", autouse=True)
def long_waits(tmp_path_factory):
    """These sleep for the real deadlines' sake, so they do it while the other tests run."""
    folder = tmp_path_factory.mktemp("waits")
    options = {"cwd": folder, "env": os.environ | {"XDG_STATE_HOME": str(folder / "state")}}
    waits = {
        shape: start_recording("--report", f"{shape}.json", "--", *awkward(shape), **options)
        for shape in ("hangs", "slow_first_step", "compiles_again")
    }
    yield folder, waits
    for recording in waits.values():
        recording.terminate()


@pytest.mark.parametrize(
    ("shape", "notice"), [("no_optimizer", "No optimizer"), ("hook_stops", "no longer heard")]
)
def test_a_loop_whose_optimizer_is_silent_takes_seconds(shape, notice):
    loaderlab("record", "--no-trials", "--report", "report.json", "--", *awkward(shape))
    [recorded] = runs()
    notices = " ".join(recorded["notices"])
    assert notice in notices and "accumulated" not in notices and "before the recording" not in notices
    # A step sleeps for 14 ms, so these are the steps of 10 s at most, however slow the machine.
    assert 40 <= len(recorded["steps"]) < 720


def test_a_hang_is_reported_with_the_line_of_the_loop_and_of_each_worker():
    said = loaderlab(
        "record", "--patience", "10", "--trace", "t.json", "--", *awkward("worker_hangs", 21), status=1
    )
    assert f"The loop stands at {line_of('the loop asks here')} in worker_hangs, inside" in said
    assert (
        f"Worker 1 stands at {line_of('the worker stands here')} in __getitem__.\n      time.sleep(1000)"
        in said
    )
    assert "Worker 0 has nothing to load" in said and "Throughput" in said
    assert line_of("the loop asks here") in loaderlab("diagnose", "t.json")
    assert "sleep(1000)" not in Path("t.json").read_text()


@pytest.mark.parametrize(
    ("arguments", "comment"),
    [(["worker_hangs", 0], "the worker stands here"), (["holds_the_gil"], "GIL is held")],
)
def test_a_hang_before_the_first_batch_or_inside_native_code_has_its_line_too(arguments, comment):
    said = loaderlab("record", "--patience", "10", "--", *awkward(*arguments), status=1)
    assert "took no step for 10 s" in said and line_of(comment) in said


def test_a_command_that_never_gets_to_torch_is_ended_too():
    line = f"{sys.executable} -c 'import time; time.sleep(1000)'; true"
    said = loaderlab("record", "--patience", "2", "--", "sh", "-c", line, status=1)
    assert "The loop stands at <string>:1" in said and "did not import torch" in said


def test_a_hang_is_ended_by_default(long_waits):
    folder, waits = long_waits
    said = waits["hangs"].communicate(timeout=120)[0]
    assert waits["hangs"].returncode == 1
    assert (
        "took no step for 30 s" in said
        and f"The loop stands at {line_of('the loop stands here')} in hangs." in said
    )
    assert len(runs(folder / "hangs.json")[0]["steps"]) == 21


def test_a_later_step_that_compiles_is_no_hang(long_waits):
    recording = long_waits[1]["compiles_again"]
    said = recording.communicate(timeout=180)[0]
    assert recording.returncode == 0 and "took no step" not in said


def test_a_first_step_of_a_minute_is_waited_for(long_waits):
    folder, waits = long_waits
    said = waits["slow_first_step"].communicate(timeout=180)[0]
    assert waits["slow_first_step"].returncode == 0 and "before the recording was complete" not in said
    [recorded] = runs(folder / "slow_first_step.json")
    assert len(recorded["steps"]) >= 40 and recorded["summary"]["step_ms"] < 200
