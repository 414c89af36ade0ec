"""`cargo xtask test --python` names the program and an old PyTorch, and runs these with a new one."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
JOB = str(Path(__file__).with_name("job.py"))
# Loading a batch takes 40 ms and training on it 5, or the other way round, by a wide margin.
STARVED, FED = "--wait-ms 10", "--step-ms 60"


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
    loaderlab("record", "--steps", str(steps), "--report", "report.json", "--", *command, **options)
    return runs()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
