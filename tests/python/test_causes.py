"""A recording names the true cause, down to the line, in loops of any shape."""

import json
import os
import sys
from pathlib import Path

import pytest
from conftest import loaderlab, run, runs, script
from planted import SITES, epoch_seconds, plant

SOURCE = Path(__file__).with_name("causes.py").read_text().splitlines()
# `LOADERLAB_PLANTED=60` tries more.
SEEDS = range(int(os.environ.get("LOADERLAB_PLANTED", len(SITES))))


def diagnosis(cause, *flags, python=sys.executable):
    said = loaderlab(
        "record",
        "--no-trials",
        "--report",
        "report.json",
        *flags,
        "--",
        python,
        *script("causes.py", cause)[1:],
    )
    [recorded] = runs()
    assert sum(recorded["summary"]["time"].values()) == pytest.approx(1)
    return recorded, recorded["summary"], said


def is_at(finding, comment):
    place = finding["place"]
    return place["file"] == "causes.py" and SOURCE[place["line"] - 1].endswith(f"# {comment}")


def error_of_share(planted):
    said = loaderlab(
        "record", "--no-trials", "--report", "report.json", "--", sys.executable, "train.py", "1000"
    )
    first = runs()[0]["summary"]["findings"][0]
    kinds = {"loop": "slow_host", "before": "slow_host", "validation": "validation"}
    assert first["kind"] == kinds.get(planted.site, "slow_input"), said
    assert (first["place"]["file"], first["place"]["line"]) == ("train.py", planted.line), said
    # What the loop loses by a worker's or a thread's line shows only in a run without it.
    lost = planted.seconds or epoch_seconds(said) - epoch_seconds(run(sys.executable, "healthy.py", "3"))
    return abs(first["share"] - lost / epoch_seconds(said))


@pytest.mark.alone
@pytest.mark.parametrize("seed", SEEDS)
def test_a_planted_cost_is_the_first_finding_with_its_line_and_its_share(seed):
    planted = plant(seed)
    Path("train.py").write_text(planted.script)
    Path("healthy.py").write_text(planted.healthy_script)
    # The line must be right each time. Its share is sampled, so that gets a second try.
    assert error_of_share(planted) < 0.05 or error_of_share(planted) < 0.05


@pytest.mark.timed
@pytest.mark.parametrize(
    ("cause", "kind", "comment", "verdict"),
    [
        ("storage", "slow_storage", "a slow drive", "loader-bound"),
        ("one_shard", "idle_workers", None, "loader-bound"),
        ("small_rows", "per_sample_overhead", None, "loader-bound"),
        ("metric", "slow_host", "a metric", "overhead-bound"),
        ("checkpoints", "checkpoint", "a checkpoint", "overhead-bound"),
        ("collects", "garbage_collection", "a collection", "overhead-bound"),
        ("anomalies", "anomaly_mode", None, None),
        ("grows", "slowing_down", "a growing history", "overhead-bound"),
    ],
)
def test_the_first_finding_is_the_cause(cause, kind, comment, verdict):
    _, summary, said = diagnosis(cause)
    first = summary["findings"][0]
    assert first["kind"] == kind and verdict in (None, summary["verdict"]), said
    assert comment is None or is_at(first, comment), said


@pytest.mark.alone
@pytest.mark.parametrize(
    ("cause", "kind"), [("floats", "large_batches"), ("threads", "too_many_threads"), ("pinned", "affinity")]
)
def test_causes_that_need_the_cores_to_themselves(cause, kind):
    _, summary, said = diagnosis(cause)
    assert summary["findings"][0]["kind"] == kind, said
    assert "waiting for storage" not in said


@pytest.mark.timed
@pytest.mark.parametrize(
    ("shape", "comment", "samples", "workers"),
    [
        ("own_iterator", "a slow row", 8, 0),
        ("split", "a slow row", 8, 0),
        ("pool", "a slow row", 8, 0),
        ("function", "a function", 6, None),
        ("only_validates", "a function", 6, None),
        ("by_hand", "a function", 6, None),
    ],
)
def test_any_loop_gets_its_verdict_and_its_line(shape, comment, samples, workers):
    recorded, summary, said = diagnosis(shape)
    assert summary["verdict"] == "loader-bound" and summary["time"]["input"] > 0.6, said
    assert summary["findings"][0]["kind"] == "slow_input" and is_at(summary["findings"][0], comment), said
    assert {step["samples"] for step in recorded["steps"]} == {samples}
    assert recorded["loader"]["num_workers"] == workers and "waiting for storage" not in said
    if shape == "pool":  # Each of two workers would give the whole stream.
        assert (summary["advised"] or {"num_workers": 0})["num_workers"] <= 1


@pytest.mark.timed
def test_the_oldest_python_names_the_line_too():
    _, summary, said = diagnosis("function", python=os.environ["LOADERLAB_OLD_PYTHON"])
    assert summary["verdict"] == "loader-bound" and is_at(summary["findings"][0], "a function"), said


@pytest.mark.timed
def test_slow_code_that_the_gpu_hides_is_no_finding():
    _, summary, said = diagnosis("hidden", "--steps", "24")
    assert not any(
        finding["kind"] == "slow_input" and is_at(finding, "a slow row") for finding in summary["findings"]
    )
    assert any("slow_row" in flame["name"] for flame in summary["wall_clock"]["worker_flames"]), said


@pytest.mark.alone
def test_a_healthy_job_has_no_finding_and_says_what_it_has_not_seen():
    _, summary, said = diagnosis("healthy")
    assert (summary["verdict"], summary["findings"]) == ("gpu-bound", []), said
    assert "No validation or checkpoint was seen" in said


@pytest.mark.timed
def test_a_validation_after_some_seconds_is_waited_for_and_its_loader_gets_advice():
    _, summary, said = diagnosis("validation")
    first = summary["findings"][0]
    assert (summary["verdict"], first["kind"]) == ("overhead-bound", "validation") and is_at(
        first, "a slow row"
    )
    assert 0.3 < summary["time"]["validation"] < 0.8 and "num_workers=" in first["code"], said


@pytest.mark.timed
def test_memory_that_grows_is_told():
    _, summary, said = diagnosis("leaks")
    assert "memory_growth" in [finding["kind"] for finding in summary["findings"]], said


@pytest.mark.timed
@pytest.mark.parametrize("is_asked_for", [False, True])
def test_source_is_shown_where_the_job_ran_and_saved_only_if_asked_for(is_asked_for):
    flags = ["--trace", "t.json", "--stacks", "stacks.txt", *["--with-source"] * is_asked_for]
    _, _, said = diagnosis("function", "--steps", "20", *flags)
    assert "work(30)  # a function" in said
    for text in (
        Path("report.json").read_text(),
        Path("t.json").read_text(),
        loaderlab("diagnose", "t.json"),
    ):
        assert ("# a function" in text) == is_asked_for and str(Path(__file__).parent) not in text
    stacks = [line.rpartition(" ") for line in Path("stacks.txt").read_text().splitlines()]
    seconds = json.loads(Path("report.json").read_text())["runs"][0]["summary"]["wall_clock"]["seconds"]
    assert sum(int(us) for *_, us in stacks) / 1e6 == pytest.approx(seconds, rel=0.02)
    assert any(";draw (causes.py:" in stack for stack, *_ in stacks)
