"""The real job writes at the worst moment. The test plays it and the script, and says when the guard runs."""

import os
from pathlib import Path

import pytest
from loaderlab_probe import processes
from loaderlab_probe.guard.changes import Guard
from loaderlab_probe.guard.inotify import Closings

EARLIER, JUNK, BETTER = b"three days of training\0", b"junk\0", b"better\0"


@pytest.fixture
def guard(temporary_folder):
    made = Guard(temporary_folder, Closings())
    yield made
    os.close(made.open_files.closings.descriptor)


@pytest.fixture
def best():
    Path("best.pt").write_bytes(EARLIER)
    return Path("best.pt").resolve()


def script_saves(guard, path):
    guard.before_open(str(path), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, os.getpid())
    path.write_bytes(JUNK)


def script_renames(guard, source, target):
    guard.before_rename(str(source), str(target))
    source.replace(target)


def ends(guard):
    """Gives what was set aside."""
    guard.open_files.read_closings()
    return [Path(place).read_bytes() for _, place in guard.put_back().set_aside]


def as_the_guard_looks(monkeypatch, write):
    """The guard looks among the script's descriptors after it hears of a closing, and before it stamps."""

    def look(*_):
        monkeypatch.setattr(processes, "writing_descriptor", lambda *_: None)
        write()

    monkeypatch.setattr(processes, "writing_descriptor", look)


def test_a_save_before_the_guard_hears_of_the_scripts_stays(guard, best):
    script_saves(guard, best)
    best.write_bytes(BETTER)
    assert ends(guard) == [EARLIER] and best.read_bytes() == BETTER


@pytest.mark.parametrize("does_the_script_save_again", [False, True])
def test_a_save_while_the_guard_stamps_the_scripts_stays(
    guard, best, monkeypatch, does_the_script_save_again
):
    script_saves(guard, best)
    as_the_guard_looks(monkeypatch, lambda: best.write_bytes(BETTER))
    guard.open_files.read_closings()
    if does_the_script_save_again:
        script_saves(guard, best)
    assert ends(guard) == [EARLIER] and best.read_bytes() == BETTER


@pytest.mark.parametrize("begins", ["before the guard hears", "while it stamps"])
def test_a_text_that_is_half_written_at_the_stamp_is_not_taken_for_appended_lines(
    guard, best, monkeypatch, begins
):
    script_saves(guard, best)
    with best.open("r+b", buffering=0) as real:
        as_the_guard_looks(monkeypatch, lambda: begins == "while it stamps" and real.write(b"first line\n"))
        if begins == "before the guard hears":
            real.write(b"first line\n")
        guard.open_files.read_closings()
        real.write(b"second line\n")
    assert ends(guard) == [EARLIER] and best.read_bytes() == b"first line\nsecond line\n"


def test_a_save_that_overlaps_the_scripts_and_is_closed_later_stays(guard, best, monkeypatch):
    guard.before_open(str(best), os.O_WRONLY | os.O_TRUNC, os.getpid())
    as_the_guard_looks(monkeypatch, lambda: None)
    with best.open("wb", buffering=0) as real:
        with best.open("wb", buffering=0) as scripts:
            scripts.write(JUNK)
            real.write(BETTER)
        guard.open_files.read_closings()
    assert ends(guard) == [EARLIER] and best.read_bytes() == BETTER


@pytest.mark.parametrize("is_renamed", [False, True])
def test_a_save_just_after_the_script_has_set_the_mode_stays(guard, best, is_renamed):
    saved = best.with_name("tmp") if is_renamed else best
    script_saves(guard, saved)
    guard.open_files.read_closings()
    guard.before_metadata(str(saved))
    saved.chmod(0o600)
    if is_renamed:
        script_renames(guard, saved, best)
    best.write_bytes(BETTER)
    assert ends(guard) == [EARLIER] and best.read_bytes() == BETTER


def test_a_save_just_after_the_script_has_cut_the_file_stays(guard, best):
    guard.before_open(str(best), os.O_WRONLY, os.getpid(), has_descriptor=False)
    os.truncate(best, 1)
    best.write_bytes(BETTER)
    assert ends(guard) == [EARLIER] and best.read_bytes() == BETTER


@pytest.mark.parametrize("call", ["truncate", "utime"])
def test_a_call_that_is_made_after_another_threads_closing_is_still_the_scripts(guard, best, call):
    script_saves(guard, best)
    if call == "truncate":
        guard.before_open(str(best), os.O_WRONLY, os.getpid(), has_descriptor=False)
    else:
        guard.before_metadata(str(best))
    guard.open_files.read_closings()
    getattr(os, call)(best, 1 if call == "truncate" else (1, 1))
    assert ends(guard) == [] and best.read_bytes() == EARLIER


def test_a_time_that_the_script_sets_through_another_name_is_its_own(guard, best):
    last = best.with_name("last.pt")
    script_saves(guard, best)
    guard.open_files.read_closings()
    guard.before_link(str(best), str(last))
    os.link(best, last)
    guard.before_metadata(str(last))
    os.utime(last, (1, 1))
    guard.before_remove(str(last))
    last.unlink()
    assert ends(guard) == [] and best.read_bytes() == EARLIER


def test_a_save_into_an_original_does_not_let_the_scripts_later_one_stay(guard, best):
    guard.before_metadata(str(best))
    best.write_bytes(BETTER)
    guard.open_files.read_closings()
    script_saves(guard, best)
    assert ends(guard) == [] and best.read_bytes() == BETTER


def test_a_file_renamed_onto_one_that_the_script_has_just_created_stays(guard):
    last = Path("last.pt").resolve()
    script_saves(guard, last)
    Path("tmp").write_bytes(BETTER)
    Path("tmp").replace(last)
    assert ends(guard) == [] and last.read_bytes() == BETTER


def test_the_scripts_own_renames_are_not_taken_for_the_real_jobs(guard, best):
    for saved in (best, best.with_name("tmp"), best.with_name("tmp")):
        script_saves(guard, saved)
        guard.open_files.read_closings()
        script_renames(guard, saved, best)
    assert ends(guard) == [] and best.read_bytes() == EARLIER and os.listdir() == ["best.pt"]


def test_a_log_that_the_real_job_has_opened_meanwhile_is_not_taken_from_it(guard, best):
    script_saves(guard, best)
    guard.open_files.read_closings()
    with best.open("ab", buffering=0) as real:
        real.write(b"during\n")
        assert ends(guard) == [EARLIER]
        real.write(b"after\n")
    assert best.read_bytes().endswith(b"during\nafter\n")


def test_an_open_original_that_the_script_has_moved_goes_back(guard, best):
    with best.open("ab", buffering=0) as real:
        script_renames(guard, best, best.with_name("old.pt"))
        assert ends(guard) == []
        real.write(b"after\n")
    assert best.read_bytes() == EARLIER + b"after\n" and os.listdir() == ["best.pt"]
