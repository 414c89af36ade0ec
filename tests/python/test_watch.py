"""`watch` leaves a job as it is, and tells what happens to it over time."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from conftest import is_alive, loaderlab, read_until, run, runs, script, start, wait_until

SOURCE = Path(__file__).with_name("long_job.py").read_text().splitlines()


def long_job(*arguments):
    return script("long_job.py", *arguments)


def watched(command, *flags, **options):
    said = loaderlab("watch", "--report", "report.json", *flags, "--", *command, **options)
    summary = runs()[0]["summary"]
    assert sum(summary["time"].values()) == pytest.approx(1)
    return summary, said


def is_at(finding, comment):
    return SOURCE[finding["place"]["line"] - 1].endswith(f"# {comment}")


def start_watching(*flags, workers=0):
    watching = start(os.environ["LOADERLAB"], "watch", *flags, "--", *long_job("starved", workers))
    return watching, psutil.Process(int(read_until(watching, "pid ").split()[-1]))


def test_output_files_and_status_are_the_same_bit_for_bit():
    results = []
    for before in ([], [os.environ["LOADERLAB"], "watch", "--report", "../report.json", "--"]):
        folder = Path(str(len(results)))
        (folder / "out").mkdir(parents=True)
        done = subprocess.run([*before, *long_job("seeded")], cwd=folder, input=b"typed", capture_output=True)
        files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.*")}
        results.append((done.returncode, done.stdout, files))
        assert b"to stderr typed\n" in done.stderr
    assert results[0] == results[1] and results[0][0] == 3 and len(results[0][2]) == 2
    assert runs()[0]["summary"]["steps"] == 4 * 40 - 4


def test_a_pass_before_the_training_is_left_out_and_a_second_training_loader_counts():
    summary, said = watched(long_job("in_stages"))
    assert 290 < summary["steps"] < 300 and summary["time"]["validation"] == 0, said


def test_a_job_that_a_signal_kills_is_diagnosed_and_loaderlab_dies_of_the_same():
    summary, said = watched(long_job("dies"), status=-signal.SIGTERM)
    assert summary["verdict"] == "loader-bound", said


def test_a_signal_reaches_the_job_once_whether_it_is_for_loaderlab_or_for_the_group():
    watching, _ = start_watching()
    for send, number in [
        (os.kill, "SIGTERM"),
        (os.killpg, "SIGINT"),
        (os.kill, "SIGINT"),
        (os.killpg, "SIGUSR1"),
    ]:
        send(watching.pid, getattr(signal, number))
        assert read_until(watching, "got ").endswith(f"got {number}\n")
        time.sleep(0.6)
    Path("stop").touch()
    assert "got " not in watching.communicate()[0] and watching.returncode == 0


@pytest.mark.parametrize("killed", ["front", "historian", "both"])
def test_the_job_goes_on_if_loaderlab_is_killed(killed, temporary_folder):
    watching, job = start_watching("--trace", "t.json", workers=1)
    wait_until(Path("t.json").exists)
    front = psutil.Process(watching.pid)
    [historian] = [child for child in front.children() if child != job]
    for process in {"front": [front], "historian": [historian], "both": [historian, front]}[killed]:
        process.kill()
    # Nothing piles up once nobody reads it.
    time.sleep(4)
    pieces = set(temporary_folder.glob("*/pieces/*"))
    time.sleep(1.5)
    assert set(temporary_folder.glob("*/pieces/*")) == pieces and is_alive(job)
    Path("stop").touch()
    said = watching.communicate()[0]
    assert "done, with" in said and "Traceback" not in said
    assert killed == "both" or not list(temporary_folder.glob("loaderlab-*"))


def test_the_job_goes_on_while_nothing_can_be_written(temporary_folder):
    Path("out").mkdir()
    watching, _ = start_watching("--trace", "out/t.json")
    wait_until(Path("out/t.json").exists)
    os.rename("out", "gone")
    read_until(watching, "will be tried again")
    # A full disk fails the write of a piece, as this does.
    [pieces] = temporary_folder.glob("*/pieces")
    pieces.rename("pieces")
    time.sleep(2.5)
    os.rename("pieces", pieces)
    os.rename("gone", "out")
    Path("stop").touch()
    said = watching.communicate()[0]
    assert watching.returncode == 0 and "done, with" in said and "loader-bound" in said, said


def test_a_command_with_no_loop_keeps_its_status_and_is_told_so():
    said = loaderlab("watch", "--", "sh", "-c", "exit 7", status=7)
    assert "No training loop was seen" in said


def test_the_users_own_sitecustomize_runs_once_even_under_two_watches(monkeypatch):
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text("print('customised')")
    monkeypatch.setenv("PYTHONPATH", "site")
    said = loaderlab("watch", "--", os.environ["LOADERLAB"], "watch", "--", sys.executable, "-c", "pass")
    assert said.count("customised") == 1 and "Error" not in said


def test_with_no_temporary_folder_the_job_runs_unwatched(monkeypatch):
    monkeypatch.setenv("TMPDIR", "missing")
    said = loaderlab("watch", "--", sys.executable, "-c", "print('it ran')")
    assert "it ran" in said and "runs unwatched" in said


@pytest.mark.timed
def test_a_finding_is_told_once_and_the_files_open_while_they_grow():
    watching, _ = start_watching("--trace", "t.json", "--html", "t.html", workers=1)
    assert "long_job.py" in read_until(watching, "loaderlab: Slow input").splitlines()[-1]
    said, page = loaderlab("diagnose", "t.json"), Path("t.html").read_text()
    assert "loader-bound" in said and "still running" in said and "num_workers=" in said
    wait_until(lambda: Path("t.html").read_text() != page)
    Path("stop").touch()
    said = watching.communicate()[0]
    assert "loaderlab: Slow input" not in said and "# a slow row" in said
    for text in (Path("t.json").read_text(), Path("t.html").read_text()):
        assert "# a slow row" not in text and str(Path(__file__).parent) not in text


@pytest.mark.timed
def test_a_healthy_job_has_no_finding():
    summary, said = watched(long_job("healthy"))
    assert (summary["verdict"], summary["findings"]) == ("gpu-bound", []), said
    assert summary["images_per_s"] * summary["step_ms"] == pytest.approx(4000)


@pytest.mark.timed
def test_a_validation_that_comes_late():
    summary, said = watched(long_job("validates_late"))
    first = summary["findings"][0]
    assert (summary["verdict"], first["kind"]) == ("overhead-bound", "validation"), said
    assert is_at(first, "a slow row") and 0.35 < summary["time"]["validation"] < 0.6, said
    over_time = summary["wall_clock"]["over_time"]
    assert over_time[0]["validation"] == 0 and over_time[-1]["validation"] > 0.9


@pytest.mark.timed
@pytest.mark.parametrize(
    ("shape", "comment"), [("cache_runs_out", "a slow row"), ("grows", "a growing history")]
)
def test_steps_that_get_slower_are_told_with_their_line(shape, comment):
    summary, said = watched(long_job(shape))
    [found] = [finding for finding in summary["findings"] if finding["kind"] == "slowing_down"]
    assert is_at(found, comment), said
    assert shape == "grows" or summary["wall_clock"]["changed_at_s"] == pytest.approx(6, abs=1.2)


@pytest.mark.timed
def test_a_rank_that_begins_to_lag_midway():
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node", "2"]
    _, said = watched([*torchrun, *long_job("one_rank_lags")[1:]], "--trace", "t.json")
    assert "Rank 1 has been the straggler since" in said
    first = runs()[1]["summary"]["findings"][0]
    assert first["kind"] == "slowing_down" and is_at(first, "a slow row"), said
    assert "Rank 1 has been the straggler" in loaderlab("diagnose", "t-rank-0.json", "t-rank-1.json")


@pytest.mark.timed
@pytest.mark.parametrize(
    "flags", ["--load 45 --gpu 70", "--load 60 --gpu 25", "--load 60 --gpu 20 --validates"]
)
def test_a_gpu_behind_the_host_loses_only_what_it_waits_for(flags):
    watching = start(
        os.environ["LOADERLAB"],
        "watch",
        "--report",
        "report.json",
        "--",
        *script("behind.py", *flags.split()),
    )
    said = read_until(watching, "true ")
    time.sleep(8)
    watching.terminate()
    said += watching.communicate()[0]
    truth = json.loads([line for line in said.splitlines() if line.startswith("true ")][-1][5:])
    assert runs()[0]["summary"]["gpu_starved_share"] == pytest.approx(truth["starved"], abs=0.06), said
    assert "the probe synchronised" not in said


@pytest.mark.timed
@pytest.mark.parametrize("others", [0, 1])
def test_what_nvml_says_of_the_gpu(others, monkeypatch):
    run("cc", "-shared", "-fPIC", "-o", "libnvidia-ml.so.1", Path(__file__).with_name("nvml.c"))
    monkeypatch.setenv("LD_LIBRARY_PATH", os.getcwd())
    monkeypatch.setenv("OTHERS", str(others))
    summary, said = watched(long_job("on_a_gpu"), "--html", "t.html")
    kinds = {finding["kind"] for finding in summary["findings"]}
    assert "throttled_gpu" in kinds and ("shared_gpu" in kinds) == bool(others), said
    reading = summary["wall_clock"]["readings"][-1]
    assert (reading["gpu_utilization"], reading["gpu_memory_bytes"]) == pytest.approx((0.3, 5e9), rel=1e-3)
    assert others or summary["gpu_utilization"] == pytest.approx(0.3, rel=1e-3)
    assert "&lt;b&gt;Imitation" in Path("t.html").read_text()
