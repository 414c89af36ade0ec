"""What a GPU that works behind the host loses, against the books of an imitated one."""

import json
import os
import random

import pytest
from conftest import loaderlab, runs, script

pytestmark = pytest.mark.timed
# `LOADERLAB_HABITS=40` tries more.
SEEDS = range(int(os.environ.get("LOADERLAB_HABITS", 4)))


def measured(flags, *words):
    """Gives the summary, the job's last true shares, and all that was said."""
    command = script("behind.py", *flags.split())
    said = loaderlab("record", *(words or ["--no-trials"]), "--report", "report.json", "--", *command)
    truths = [json.loads(line[5:]) for line in said.splitlines() if line.startswith("true ")]
    [recorded] = runs()
    assert recorded["device"] == {"kind": "gpu", "name": "an imitation"}, said
    return recorded["summary"], truths[-1], said


def assert_true(summary, truth):
    assert summary["gpu_starved_share"] == pytest.approx(truth["starved"], abs=0.05)
    assert summary["gpu_utilization"] == pytest.approx(truth["busy"], abs=0.08)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_costs_and_habits(seed):
    rng = random.Random(seed)
    habits = ["--item", "--groups 3", "--skip-every 6", "--accumulate 3", "--validates", "--workers 1"]
    flags = f"--load {rng.randint(10, 70)} --gpu {rng.randint(15, 50)} " + " ".join(rng.sample(habits, 2))
    summary, truth, _ = measured(flags)
    assert_true(summary, truth)


def test_accelerate_with_short_epochs_and_validation():
    summary, truth, said = measured("--load 60 --gpu 20 --accelerate --validates")
    assert_true(summary, truth)
    assert summary["verdict"] == "loader-bound" and "will not help" not in said


def test_skipped_optimizer_steps_leave_the_step_as_long_as_it_is():
    summary, _, said = measured("--load 2 --gpu 100 --skip-every 7")
    assert summary["step_ms"] == pytest.approx(100, rel=0.03)
    assert (summary["verdict"], summary["findings"]) == ("gpu-bound", []), said


def test_three_optimizer_steps_for_a_batch_and_the_profiler_counts_batches():
    summary, truth, said = measured("--groups 3", "--no-trials", "--trace", "t.json")
    assert_true(summary, truth)
    assert summary["verdict"] == "gpu-bound", said
    with open("t.json") as trace:
        names = [
            event.get("name", "") for event in json.load(trace)["traceEvents"] if event["pid"] != "loaderlab"
        ]
    assert sum(name.startswith("ProfilerStep#") for name in names) == 8
    assert names.count("Optimizer.step#SGD.step") == 24


def test_loading_that_hides_behind_the_gpu_is_no_loss_and_the_probe_waits_for_nothing():
    summary, _, said = measured("--captures", "--steps", "32")
    assert summary["time"]["input"] > 0.5 and summary["gpu_starved_share"] < 0.05, said
    assert summary["findings"] == [] and summary["ceiling_gain"] < 1.05, said
    assert "spoilt" not in said and said.split("the probe synchronised")[0].count("true ") >= 24


@pytest.mark.parametrize("flags", ["--gpu 60", "--gpu 20", "--gpu 20 --item"])
def test_host_code_is_blamed_for_what_the_gpu_lost(flags):
    summary, truth, said = measured(f"--load 0 --metric 40 {flags}")
    blamed = [each for each in summary["findings"] if each["kind"] == "slow_host"]
    assert sum(each["share"] for each in blamed) == pytest.approx(truth["host"], abs=0.08), said
    assert all(each["place"]["function"] == "keep_a_metric" for each in blamed)


def test_a_loop_with_no_loader_is_half_hidden_too():
    summary, truth, _ = measured("--no-loader --load 60 --gpu 30")
    assert_true(summary, truth)


def test_a_profiler_that_crashes_costs_only_its_own_part():
    summary, truth, said = measured("--load 60 --gpu 30 --profiler crashes")
    assert_true(summary, truth)
    assert "failed or hung under torch.profiler" in said
