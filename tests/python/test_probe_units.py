"""The parts of the probe that need no process, no torch and no clock."""

import ast
import itertools
import os
from pathlib import Path

import pytest
from conftest import ROOT
from loaderlab_probe import programs, source
from loaderlab_probe.launcher import origin, stacks
from loaderlab_probe.launcher.deadline import Deadline
from loaderlab_probe.records import Records, Writer
from loaderlab_probe.script.phases import CloserLook, Progress, Tally


def until_enough(turns, **options):
    """Each step is its loader, its seconds and whether it updates. Gives the batches and seconds it took."""
    progress, moment = Progress(**options), 0.0
    for count, (tally, seconds, updates) in enumerate(itertools.islice(turns, 10**6), 1):
        if tally:
            if tally.given_in_pass == tally.length:
                tally.given_in_pass = 0
            progress.note_batch(tally, moment)
            if progress.has_enough(moment):
                return count, moment
        moment += seconds
        if updates:
            progress.note_update(moment)
            if progress.has_enough(moment):
                return count, moment
    raise AssertionError("it never has enough")


def loop(seconds, every=1, length=None, queue=0):
    tally = Tally(length, queue)
    return ((tally, seconds, every and number % every == 0) for number in itertools.count(1))


def test_quick_steps_are_timed_for_three_seconds_and_slow_ones_for_forty_steps_or_a_minute():
    assert until_enough(loop(0.01))[1] == pytest.approx(3, abs=0.1)
    assert until_enough(loop(0.5))[0] == 40
    assert until_enough(loop(0.5, queue=8))[0] == 64
    assert until_enough(loop(10))[1] == 110


def test_short_epochs_with_workers_are_timed_whole():
    assert until_enough(loop(0.1, length=60, queue=2))[0] == 121


def test_an_epoch_of_seconds_is_timed_until_the_next_begins_and_a_long_one_is_not():
    assert until_enough(loop(0.01, length=800))[0] == 801
    assert until_enough(loop(0.01, length=100))[0] == 401
    assert until_enough(loop(0.01, length=2000))[1] < 3.1


def test_a_closer_look_waits_for_each_loader_with_slow_workers():
    training, validation = Tally(None, 2, waited=0.1), Tally(None, 2, waited=5)
    look = CloserLook([training, validation], timed_seconds=10, moment=0)
    training.given += 1
    assert not look.is_done(4)
    validation.given += 1
    assert not look.is_done(5) and look.is_done(6.1)
    assert CloserLook([validation], timed_seconds=10, moment=0).is_done(13)


def test_a_lines_text_tells_what_it_calls_and_what_its_result_is_for():
    Path("train.py").write_text(
        "def main():\n"
        "    for index in order:\n"
        "        x = table.iloc[index][['a']]\n"
        "        out = model(x)\n"
        "        score = metrics.f1(out)\n"
        "        loss = (out - y).mean()\n"
        "        loss.backward()\n"
    )
    frames = [{"path": os.path.abspath("train.py"), "line": line, "span": None} for line in range(3, 7)]
    assert [source.call_of(frame) for frame in frames] == ["table.iloc", "model", "metrics.f1", "mean"]
    marks = [set(source.marks_of(frame, [frames[1]])) - {"in_loop"} for frame in frames]
    assert marks == [{"makes_input", "makes_loss"}, {"makes_loss"}, set(), {"makes_loss"}]


@pytest.mark.parametrize("slow_step", [0, 3, 4])
@pytest.mark.parametrize("options", [{}, {"steps": 100}])
def test_a_first_step_that_compiles_for_minutes_is_not_counted(slow_step, options):
    steps = ((tally, 300 if n == slow_step else 0.1, it) for n, (tally, _, it) in enumerate(loop(0, every=4)))
    assert until_enough(steps, **options)[0] >= options.get("steps", 40)


def test_a_loop_needs_neither_an_optimizer_nor_a_loader_to_end():
    assert until_enough(loop(0.01, every=0))[1] < 9
    assert until_enough(itertools.repeat((None, 0.01, True)))[1] < 4
    leaves_its_loader = itertools.chain(itertools.islice(loop(0.01), 5), itertools.repeat((None, 0.01, True)))
    assert until_enough(leaves_its_loader, steps=100)[1] < 61


def test_a_loop_whose_only_loader_validates_takes_seconds():
    validation = itertools.islice(loop(0.01, every=0), 20)
    assert until_enough(itertools.chain(validation, itertools.repeat((None, 0.01, True))))[1] < 4


def test_a_validation_that_comes_first_is_waited_out():
    validation = itertools.islice(loop(0.1, every=0, length=300), 300)
    assert until_enough(itertools.chain(validation, loop(0.1)))[0] == 340


def test_each_loaders_first_steps_may_take_long_and_so_may_what_follows_a_pass_with_no_optimizer():
    progress, statistics, training, validation = Progress(), Tally(50, 0), Tally(None, 0), Tally(None, 0)
    preparing = []
    for tally, count in ((statistics, 50), (training, 10), (validation, 10)):
        for number in range(1, count + 1):
            progress.note_batch(tally, 0)
            if tally is training:
                progress.note_update(0)
            if progress.may_be_preparing(tally):
                preparing.append(number)
    assert preparing == [*range(1, 40), 50, 1, 2, 3, 1, 2, 3]


def test_the_deadline_allows_for_compiling_and_for_steps_that_have_always_been_slow():
    deadline = Deadline(0, None)
    assert not deadline.has_passed(599) and deadline.has_passed(601)
    deadline.hear(400, "TIMING", is_preparing=False)
    assert not deadline.has_passed(429) and deadline.has_passed(431)
    deadline.hear(420, "TIMING", is_preparing=False)
    assert not deadline.has_passed(519) and deadline.has_passed(521)


@pytest.mark.parametrize("phase", ["STARTING", "TIMING", "CLOSER_LOOK", "TRIALS", "PROFILING"])
def test_the_deadline_holds_in_every_phase(phase):
    for patience, limit in ((None, 600), (5, 5)):
        deadline = Deadline(0, patience)
        deadline.hear(0, phase, is_preparing=True)
        assert deadline.has_passed(limit + 1)


def test_records_that_are_cut_anywhere_give_those_that_are_whole():
    writer = Writer(Path("whole"))
    writer.about(rank=1)
    for number in range(3):
        writer.event("step", number, number + 1, {})
    data, counts = Path("whole").read_bytes(), []
    growing = Records(Path("cut"))
    for length in range(len(data) + 1):
        Path("cut").write_bytes(data[:length])
        growing.read_more()
        counts.append(len(growing.events))
    assert sorted(set(counts)) == [0, 1, 2, 3] and counts[-2:] == [2, 3] and growing.about == {"rank": 1}


def test_a_stack_is_told_by_the_users_own_innermost_line():
    dump = """Thread 0x00000a [loader] (most recent call first):
  File "/usr/lib/python3.14/queue.py", line 9 in get
  File "/env/lib/python3.14/site-packages/torch/utils/data/dataloader.py", line 8 in __next__
  File "/home/me/\\u8bad\\u7ec3.py", line 7 in feed
  File "/home/me/\\u8bad\\u7ec3.py", line 2 in run

Current thread 0x00000b (most recent call first):
  File "/home/me/main.py", line 5 in <module>
"""
    threads = stacks.parse(dump)
    place = stacks.place(threads, 10)
    assert (place["file"], place["line"], place["inside"]) == ("训练.py", 7, "get (queue.py)")
    assert stacks.place(threads, None)["file"] == "main.py" and stacks.place({}, None) is None


@pytest.mark.parametrize(
    ("line", "program"),
    [
        ("uname -p", None),
        ("git rev-parse HEAD", None),
        ("git clean -f", "git"),
        ("uname > a", "sh"),
        ("cd a", "sh"),
    ],
)
def test_only_commands_that_change_no_file_may_run_where_python_is_all_that_is_guarded(line, program):
    assert programs.unguarded_in_shell(line) == program


@pytest.mark.parametrize(
    ("line", "through", "typed", "keyword"),
    [
        ("DataLoader(data, num_workers=args.jobs)", None, "-j ", "num_workers"),
        ("DataLoader(data, num_workers=config['val_workers'])", None, "--val-workers ", "num_workers"),
        ("DataLoader(data, num_workers=count)", None, "--workers ", "num_workers"),
        ("DataLoader(data, **common)", None, "--workers ", "num_workers"),
        ("DataLoader(data, num_workers=2)", None, None, "num_workers"),
        ("DataLoader(data)", None, None, "num_workers"),
        ("model.train(data='a.yaml', workers=2)", "ultralytics.data.build", None, "workers"),
    ],
)
def test_a_loaders_line_tells_which_option_sets_its_workers(line, through, typed, keyword, tmp_path):
    (tmp_path / "train.py").write_text(f"loader = {line}\n")
    frame = {
        "path": str(tmp_path / "train.py"),
        "line": 1,
        "span": None,
        "function": "f",
        "module": "__main__",
    }
    frames = [frame | {"path": "/site-packages/a.py", "module": through}] * bool(through) + [frame]
    flags = {"epochs": "--epochs ", "val_workers": "--val-workers ", "jobs": "-j ", "workers": "--workers "}
    options = [{"name": name, "typed": flag, "value": 2} for name, flag in flags.items()]
    loader = {"num_workers": 2, "prefetch_factor": 2, "persistent_workers": False}
    made = origin.of(loader | {"origin": {"frames": frames, "options": options}})
    assert (made["options"].get("num_workers"), made["workers_keyword"]) == (typed, keyword)


def test_only_the_adapter_uses_private_names():
    def is_private(name):
        pythons = ("_exit", "_getframe", "_current_frames", "_replace", "_asdict")
        return name.startswith("_") and not name.startswith("__") and name not in pythons

    users = set()
    for file in (ROOT / "probe/loaderlab_probe").rglob("*.py"):
        nodes = ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if any(isinstance(node, ast.Attribute) and is_private(node.attr) for node in nodes):
            users.add(file.name)
    # The trackers' private names are not torch's.
    assert users == {"torch_adapter.py", "trackers.py"}
