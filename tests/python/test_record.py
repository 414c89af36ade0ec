"""`record`, `sweep` and `tune` on real scripts. How close the predictions come is for the benchmarks."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from conftest import FED, JOB, STARVED, is_alive, job, loaderlab, record, run, runs


def losses(output):
    return [line for line in output.splitlines() if line.startswith("loss ")]


@pytest.mark.timed
@pytest.mark.parametrize(
    ("flags", "workers", "verdict"),
    [
        (f"{STARVED} --workers 2 --start fork", 2, "loader-bound"),
        (f"{STARVED} --workers 1 --start spawn", 1, "loader-bound"),
        (f"{STARVED} --workers 1 --start forkserver", 1, "loader-bound"),
        (f"{STARVED} --validate --accumulate 2", 0, "loader-bound"),
        (f"{STARVED} --shape iterable --workers 2", 2, "loader-bound"),
        (f"{STARVED} --shape subclass --workers 1", 1, "loader-bound"),
        (f"{STARVED} --shape thread", 0, "loader-bound"),
        (f"{FED} {STARVED} --shape thread", 0, "gpu-bound"),
        (f"{STARVED} --shape lightning --workers 1", 1, "loader-bound"),
        (f"{STARVED} --shape trainer", 0, "loader-bound"),
    ],
)
def test_it_finds_the_training_loader_and_the_verdict(flags, workers, verdict):
    [recorded] = record(job(flags), steps=40)
    assert (recorded["loader"]["num_workers"], recorded["loader"]["batch_size"]) == (workers, 4)
    assert recorded["summary"]["verdict"] == verdict
    assert {step["worker"] for step in recorded["steps"]} == (set(range(workers)) or {None})
    notices = " ".join(recorded["notices"])
    assert ("Another loader" in notices) == ("validate" in flags or "lightning" in flags)
    assert ("get_worker_info" in notices) == ("iterable" in flags)


@pytest.mark.timed
def test_a_worker_that_keeps_up_is_not_blamed():
    # Taking a batch from a worker is a real wait, of 10 ms on a slow machine, so the step is far longer.
    [recorded] = record(job(f"{STARVED} --step-ms 600 --workers 1"), steps=16)
    assert recorded["summary"]["verdict"] == "gpu-bound"


# This loop keeps every core busy.
@pytest.mark.alone
@pytest.mark.parametrize(("flags", "is_old"), [("--workers 0", False), ("--workers 2 --persistent", True)])
def test_tensors_in_memory_are_not_advised_workers(flags, is_old):
    flags = f"--shape tensors --batch-size 8 --step-ms 0 --samples 9600 --epochs 999 {flags}"
    command = job(flags, os.environ["LOADERLAB_OLD_PYTHON"] if is_old else sys.executable)
    said = loaderlab("record", "--steps", "200", "--report", "report.json", "--", *command)
    [recorded] = runs()
    assert recorded["facts"]["loader"]["processes"]["receive_ms"] > 0
    assert (recorded["summary"]["advised"]["num_workers"], recorded["summary"]["advised_is"]) == (
        0,
        "measured",
    ), said
    assert ("persistent_workers=False" in said) == is_old


@pytest.mark.timed
def test_the_cost_of_starting_a_worker_does_not_include_loading_a_batch():
    loaderlab("record", "--steps", "5", "--report", "report.json", "--", *job("--wait-ms 50 --step-ms 120"))
    assert 0 < runs()[0]["facts"]["loader"]["processes"]["start_ms"] < 4 * 50


@pytest.mark.timed
def test_the_oldest_pytorch():
    python = os.environ["LOADERLAB_OLD_PYTHON"]
    for workers in (0, 2):
        [recorded] = record(job(f"{STARVED} --workers {workers}", python), steps=40)
        assert (recorded["summary"]["verdict"], recorded["loader"]["num_workers"]) == (
            "loader-bound",
            workers,
        )


@pytest.mark.timed
def test_each_rank_is_recorded_and_the_straggler_named():
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
    ]
    said = loaderlab(
        "record", "--steps", "24", "--report", "report.json", "--", *torchrun, JOB, *STARVED.split()
    )
    assert [each["rank"] for each in runs()] == [0, 1]
    assert "Rank 1 is the straggler" in said and "Traceback" not in said


@pytest.mark.timed
def test_our_own_exported_script_with_the_cost_of_each_transform():
    from PIL import Image

    for index in range(64):
        Path(f"photos/{index % 2}").mkdir(parents=True, exist_ok=True)
        Image.effect_noise((64, 64), 50).convert("RGB").save(f"photos/{index % 2}/{index}.jpg")
    settings = "--data photos --model tiny --batch-size 4 --num-workers 1 --read-latency-ms 30 --epochs 50"
    loaderlab("export", *settings.split(), "--output", "train.py")
    assert record([sys.executable, "train.py"], steps=45)[0]["summary"]["verdict"] == "loader-bound"

    [recorded] = record(job("--photos photos --shape augmented --epochs 9"))
    parts = {part["name"] for part in recorded["summary"]["load_parts"]}
    assert {"decoding", "RandomResizedCrop", "ColorJitter", "ToTensor", "collating"} <= parts


def test_losses_are_the_same_bit_for_bit():
    for workers in (0, 2):
        command = job(f"--print-losses --samples 40 --epochs 8 --step-ms 0 --workers {workers}")
        recorded = losses(loaderlab("record", "--steps", "30", "--report", "report.json", "--", *command))
        timed = len(runs()[0]["steps"])
        assert timed >= 30 and recorded[:timed] == losses(run(*command))[:timed]


@pytest.mark.timed
def test_the_probe_alone_writes_a_trace_and_leaves_sitecustomize_and_arguments_as_they_are():
    loaderlab("probe", "--output", "loaderlab_probe.py")
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text("MARK = 'mine'")
    odd = ["a b", "$HOME", "*", "--steps", "'; echo"]
    Path("train.py").write_text(
        "import runpy, sitecustomize, sys\n"
        "print(sitecustomize.MARK, sys.argv[1:])\n"
        f"sys.argv[1:] = {STARVED.split()}\n"
        f"sys.path.append({str(Path(JOB).parent)!r})\n"
        f"runpy.run_path({JOB!r}, run_name='__main__')"
    )
    env = os.environ | {"PYTHONPATH": "site"}
    assert f"mine {odd}" in run(
        sys.executable, "loaderlab_probe.py", "--steps", "12", "train.py", *odd, env=env
    )
    assert "loader-bound" in loaderlab("diagnose", "loaderlab-trace.json")
    assert f"mine {odd}" in loaderlab(
        "record", "--no-trials", "--steps", "12", "--", sys.executable, "train.py", *odd, env=env
    )


def test_a_script_with_a_gpu_is_profiled_after_it_is_timed():
    pretending = "import runpy, torch; torch.xpu.is_initialized = lambda: True; "
    pretending += f"import sys; sys.path.append({str(Path(JOB).parent)!r}); "
    script = f"{pretending}runpy.run_path({JOB!r}, run_name='__main__')"
    loaderlab(
        "record", "--no-trials", "--steps", "12", "--trace", "t.json", "--", sys.executable, "-c", script
    )
    names = [event.get("name", "") for event in json.loads(Path("t.json").read_text())["traceEvents"]]
    assert sum(name.startswith("ProfilerStep#") for name in names) == 8
    assert "The GPU could not be traced" in loaderlab("diagnose", "t.json")


@pytest.mark.timed
@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        (job(f"{STARVED} --crash-at 20"), 1, ["a planted fault", "exit status: 1", "loader-bound"]),
        (job(f"{STARVED} --samples 80"), 0, ["before the recording was complete", "loader-bound"]),
        ([sys.executable, "-c", "import torch"], 1, ["no loop to diagnose"]),
        ([sys.executable, "-c", "print('hello')"], 1, ["did not import torch"]),
        ([sys.executable, "-c", "import no_torch"], 1, ["No module named", "before it had imported torch"]),
    ],
)
def test_a_script_that_cannot_be_recorded_whole_says_why(command, status, words):
    said = loaderlab("record", "--", *command, status=status)
    assert all(text in said for text in words), said


@pytest.mark.timed
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("ending", ["end", "SIGINT", "SIGKILL"])
def test_no_worker_is_left_behind_and_nothing_else_is_ended(ending):
    command = job(f"{STARVED} --workers 2 --print-losses")
    steps = "40" if ending == "end" else "10000"
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        recorder = subprocess.Popen(
            [os.environ["LOADERLAB"], "record", "--steps", steps, "--", *command],
            stdout=subprocess.PIPE,
            text=True,
        )
        for _ in range(20):
            recorder.stdout.readline()
        started = psutil.Process(recorder.pid).children(recursive=True)
        assert len(started) >= 3
        if ending != "end":
            recorder.send_signal(getattr(signal, ending))
        said = recorder.communicate(timeout=60)[0]
        assert recorder.returncode == {"end": 0, "SIGINT": 130, "SIGKILL": -9}[ending]
        assert ("loader-bound" in said) == (ending != "SIGKILL")
        deadline = time.monotonic() + 30
        while any(map(is_alive, started)):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert bystander.poll() is None
        bystander.communicate(b"\n")


# A group of several tests starts early. Left until last, this one would run for a minute by itself.
@pytest.mark.xdist_group("sweeps")
@pytest.mark.timed
def test_sweep_and_tune_set_the_training_loader_from_outside():
    command = job(f"{STARVED} --step-ms 25 --validate")
    loaderlab(
        "sweep", "--steps", "32", "--vary", "num_workers=2,0", "--report", "report.json", "--", *command
    )
    assert [each["loader"]["num_workers"] for each in runs()] == [2, 0]
    assert all("with num_workers=0" in " ".join(each["notices"]) for each in runs())
    words = ["tune", "--no-trials", "--steps", "32", "--max-workers", "2", "--report", "report.json"]
    said = loaderlab(*words, "--", *command)
    assert json.loads(Path("report.json").read_text())["best"]["num_workers"] == 2
    assert "--workers 2" in said


@pytest.mark.timed
def test_in_a_sweep_the_script_as_it_is_has_a_row_and_can_win():
    said = loaderlab(
        "sweep", "--steps", "24", "--vary", "num_workers=0", "--", *job(f"{STARVED} --workers 2")
    )
    assert "num_workers=2 (as it is)" in said and "--workers 2" in said


@pytest.mark.xdist_group("sweeps")
@pytest.mark.timed
@pytest.mark.parametrize(
    ("later", "status", "why"), [("--wait-ms 30", 0, "speed changed"), ("--crash-at 5", 1, "never run")]
)
def test_a_sweep_whose_later_runs_are_slowed_or_fail_has_no_winner(later, status, why):
    line = f"if [ -e ran ]; then later='{later}'; fi; touch ran; exec {' '.join(job(STARVED))} $later"
    words = ["sweep", "--keep-writes", "--steps", "12", "--vary", "num_workers=1"]
    said = loaderlab(*words, "--", "sh", "-c", line, status=status)
    assert why in said and "There is no winner" in said and "The cheapest settings" not in said
