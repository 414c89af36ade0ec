"""Traces that the real torch.profiler writes."""

import pytest
from conftest import FED, STARVED, job, loaderlab, run, runs


@pytest.mark.timed
@pytest.mark.parametrize(
    ("flags", "steps", "wait_ms"),
    [
        (f"{STARVED} --profile schedule", 6, 40),
        (f"{FED} --workers 2 --profile stack", 6, 0),
        (f"{STARVED} --profile whole --accumulate 2 --validate --epochs 2", 12, 80),
        (f"{STARVED} --profile schedule --shape lightning", 6, 40),
        (f"{STARVED} --profile whole --shape trainer --accumulate 2", 6, 80),
    ],
)
def test_steps_and_loader_wait(flags, steps, wait_ms):
    run(*job(f"{flags} --samples 48"))
    loaderlab("diagnose", ".", "--report", "report.txt")
    summary = runs("report.txt")[0]["summary"]
    assert summary["warmup_steps"] + summary["steps"] == steps
    assert summary["loader_wait_ms"] >= wait_ms
    assert summary["verdict"] in (["loader-bound"] if wait_ms else ["gpu-bound", "mixed"])
    assert "No GPU was traced" in summary["headline"]
