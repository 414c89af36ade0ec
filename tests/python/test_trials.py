"""Advice is tried on the script's loop, and given in its terms. How close it comes is for a benchmark."""

import json
from pathlib import Path

import pytest
from conftest import JOB, STARVED, job, loaderlab, runs, script

pytestmark = pytest.mark.timed
MADE_AT = next(
    number for number, line in enumerate(Path(JOB).read_text().splitlines(), 1) if "loader = (" in line
)


def tried(command, *words):
    said = loaderlab("record", "--steps", "24", *words, "--report", "report.json", "--", *command)
    summary = runs()[0]["summary"]
    advice = next((each for each in summary["findings"] if each["kind"] == "loader_settings"), None)
    return summary, advice, said


def workers_in(summary):
    return [trial["settings"]["num_workers"] for trial in summary["trials"] if trial["settings"]]


def test_the_ceiling_and_the_advice_are_measured_and_the_advice_is_the_scripts_own_option():
    summary, advice, said = tried(job("--wait-ms 20 --step-ms 30"), "--trace", "t.json")
    assert 2.5 < summary["ceiling_gain"] < 4.2 and "A perfect loader would make this job" in said
    assert (summary["advised_is"], advice["gain_is"]) == ("measured", "measured")
    assert 2.3 < advice["gain"] <= summary["ceiling_gain"] and advice["gain_spread"] >= 0
    assert advice["code"].startswith(f"--workers {summary['advised']['num_workers']}")
    assert (advice["place"]["file"], advice["place"]["line"]) == ("job.py", MADE_AT)
    assert "DataLoader(dataset" not in said and "pin_memory" not in said
    assert advice["text"] in " ".join(loaderlab("diagnose", "t.json").split())


@pytest.mark.parametrize(
    ("shape", "code"),
    [("trainer", "dataloader_num_workers="), ("lightning", "--workers ")],
)
def test_frameworks_with_short_epochs(shape, code):
    summary, advice, said = tried(job(f"{STARVED} --step-ms 15 --shape {shape} --samples 240 --epochs 999"))
    assert summary["advised_is"] == "measured" and code in advice["code"], said
    assert advice["place"]["file"] == "job.py" and "Traceback" not in said


def test_workers_that_start_slowly_in_each_short_epoch_are_kept():
    summary, advice, said = tried(job("--step-ms 20 --samples 40 --epochs 999 --workers 1 --start spawn"))
    advised = summary["advised"]
    assert advised["persistent_workers"] or advised["num_workers"] == 0, said
    assert advice["gain"] > 2 and advice["gain_is"] == "measured", said


def test_nothing_is_tried_where_writes_are_kept():
    summary, advice, said = tried(job(STARVED), "--keep-writes")
    assert (summary["trials"], summary["ceiling_gain"], summary["advised_is"]) == (None, None, "predicted")
    assert advice["gain_is"] == "predicted" and "other sources" not in said


def test_a_loop_that_changes_its_batches_is_given_fresh_ones():
    summary, advice, said = tried(script("fussy.py", "changes_its_batches"))
    assert summary["ceiling_gain"] > 2 and "Traceback" not in said, said
    assert advice["code"].startswith("num_workers=")


def test_workers_that_gain_nothing_are_not_advised():
    summary, advice, said = tried(script("fussy.py", "workers_do_not_help"))
    assert advice is None and max(workers_in(summary)) > 2 >= summary["advised"]["num_workers"], said


def test_workers_that_fail_are_not_advised():
    summary, advice, said = tried(script("fussy.py", "fails_in_a_worker"))
    assert advice is None and summary["ceiling_gain"] > 2 and "raised ConnectionError" in said, said


def test_a_script_that_dies_in_a_trial_keeps_its_recording():
    summary, _, said = tried(script("fussy.py", "dies_in_a_trial"))
    assert summary["verdict"] == "loader-bound" and "while its loop was fed from other sources" in said


def test_a_stream_is_advised_no_more_workers_than_it_has_shards():
    summary, _, said = tried(script("fussy.py", "in_two_shards"))
    assert (summary["advised"]["num_workers"], summary["advised_is"]) == (2, "measured"), said


def test_a_script_with_no_main_guard_is_told_so_and_never_run_by_a_worker():
    summary, advice, said = tried(script("fussy.py", "has_no_guard"))
    assert '__name__ == "__main__"' in advice["text"] and said.count("the script begins") == 1
    assert summary["advised_is"] == "predicted" and summary["ceiling_gain"] > 2


def tuned(command):
    said = loaderlab("tune", "--steps", "24", "--report", "report.json", "--", *command)
    return json.loads(Path("report.json").read_text())["best"]["num_workers"], said


def test_tune_launches_once_and_tries_the_winners_neighbours():
    best, said = tuned(["sh", "-c", "echo launched; exec " + " ".join(job("--wait-ms 36 --step-ms 40"))])
    tried_workers = {each["loader"]["num_workers"] for each in runs()}
    assert (
        said.count("launched") == 1 and best >= 3 and min(tried_workers - {0}) < best < max(tried_workers)
    ), said
    assert f"--workers {best}" in said and f"job.py:{MADE_AT}" in said
    assert "with num_workers" in loaderlab("diagnose", "report.json").lower()


def test_tune_is_not_misled_by_a_load_that_rises():
    best, said = tuned(script("fussy.py", "slows_down"))
    assert best >= 2, said
