"""The guard beside other writers, and at its limits. It needs no torch, so most commands here have none."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from conftest import (
    JOB,
    WITHOUT_SECCOMP,
    job,
    kill_everything,
    loaderlab,
    read_until,
    run,
    snapshot,
    start,
    start_recording,
)

EARLIER = "three days of training\n"
# The script does each line that it is sent, so that a test can take turns with it.
OBEYS = "import os, shutil, sys\nfor line in sys.stdin: exec(line); print('done', flush=True)"


@pytest.fixture(autouse=True)
def earlier_results(in_an_empty_folder):
    Path("out").mkdir()
    for name in ("best.pt", "log.csv"):
        Path("out", name).write_text(EARLIER)


class Script:
    def __init__(self, system=()):
        command = [*system, os.environ["LOADERLAB"], "record", "--", sys.executable, "-c", OBEYS]
        self.recording = start(*command, stdin=subprocess.PIPE)

    def does(self, line):
        print(line, file=self.recording.stdin, flush=True)
        read_until(self.recording, "done")

    def end(self):
        return self.recording.communicate(timeout=60)[0]


def append(name, text):
    with open(name, "a") as file:
        file.write(text)


def earlier_file(said):
    return Path(said.split("The earlier file is now ")[1].split(".\n")[0]).read_text()


def record_python(code, *flags, system=(), status=1):
    return run(
        *system, os.environ["LOADERLAB"], "record", *flags, "--", sys.executable, "-c", code, status=status
    )


def test_a_shell_scripts_own_writes_are_undone_and_its_python_is_recorded():
    before = snapshot()
    line = f"rm -r out && mkdir out && echo new > out/log.csv && {sys.executable} {JOB} | tee out/train.log"
    said = loaderlab("record", "--steps", "12", "--", "sh", "-c", line)
    assert "2 put back and 1 removed, such as out/" in said and "samples/s" in said
    assert snapshot() == before


@pytest.mark.parametrize("command", ["record", "tune", "sweep --vary num_workers=0,1"])
def test_writes_are_kept_only_on_request(command):
    line = f"echo run >> out/log.csv; exec {' '.join(job('--step-ms 20'))}"
    words = [*command.split(), "--steps", "8", *["--max-workers", "1"] * (command == "tune")]
    before = snapshot()
    loaderlab(*words, "--", "sh", "-c", line)
    assert snapshot() == before
    assert "undone" not in loaderlab(*words, "--keep-writes", "--", "sh", "-c", line)
    assert Path("out/log.csv").read_text().startswith(EARLIER + "run\n")


def test_a_checkpoint_that_is_read_replaced_or_removed_is_never_copied():
    for name in ("read", "replaced", "removed", "moved"):
        Path("out", name).write_bytes(bytes(1 << 24))
    inodes = {path: path.stat().st_ino for path in Path("out").iterdir()}
    running = Script()
    running.does("open('out/read', 'rb').read(); open('out/replaced', 'wb').write(b'new')")
    running.does("os.remove('out/removed'); os.rename('out/moved', 'out/elsewhere')")
    [launcher] = psutil.Process(running.recording.pid).children()
    assert launcher.io_counters().write_chars < 1 << 22
    running.end()
    assert {path: path.stat().st_ino for path in Path("out").iterdir()} == inodes


@pytest.mark.parametrize("system", [[], WITHOUT_SECCOMP], ids=["seccomp", "hooks"])
def test_a_write_for_which_the_disk_has_no_room_ends_the_recording_before_it_happens(system):
    # A file with holes is larger than the disk's free room, without taking any.
    with open("out/huge", "wb") as file:
        file.truncate(2 * shutil.disk_usage(".").free)
    before = os.stat("out/huge")
    loop = "import torch\nfor step, _ in enumerate(torch.utils.data.DataLoader(range(100))):\n"
    write = "    if step == 20: open('out/huge', 'wb'); print('it was written', flush=True)"
    said = record_python(loop + write, system=system)
    assert "no room to keep out/huge" in said and "it was written" not in said
    assert "after 20 steps" in said and "Throughput" in said
    after = os.stat("out/huge")
    assert (after.st_ino, after.st_size, after.st_mtime_ns) == (
        before.st_ino,
        before.st_size,
        before.st_mtime_ns,
    )


@pytest.mark.parametrize("system", [[], WITHOUT_SECCOMP], ids=["seccomp", "hooks"])
def test_the_real_jobs_new_files_and_its_open_log_are_left_to_it(system):
    with open("out/log.csv", "a", buffering=1) as log:
        running = Script(system)
        running.does(
            "shutil.rmtree('out'); os.makedirs('out/new'); print('junk', file=open('out/log.csv', 'w'))"
        )
        log.write("real\n")
        Path("out/new/real.pt").write_text("real")
        running.does("open('out/new/junk.pt', 'w'); assert open('out/log.csv').read() == 'junk\\n'")
        running.end()
        log.write("more\n")
    assert Path("out/log.csv").read_text() == EARLIER + "real\nmore\n"
    assert os.listdir("out/new") == ["real.pt"] and Path("out/best.pt").read_text() == EARLIER


@pytest.mark.parametrize(
    "system", [[], pytest.param(WITHOUT_SECCOMP, marks=pytest.mark.timed)], ids=["seccomp", "hooks"]
)
@pytest.mark.parametrize("way", ["in place", "by renaming"])
@pytest.mark.parametrize("does_the_script_write_again", [False, True])
def test_a_checkpoint_that_the_real_job_saves_meanwhile_stays(system, way, does_the_script_write_again):
    running = Script(system)
    running.does("file = open('out/best.pt', 'w'); file.write('junk'); file.close()")
    if system:  # Without the system's reports, the guard takes a moment to see that a file is closed.
        time.sleep(3)
    Path("out/best.pt" if way == "in place" else "out/tmp").write_bytes(b"better\0")
    if way == "by renaming":
        os.replace("out/tmp", "out/best.pt")
    if does_the_script_write_again:
        running.does("open('out/best.pt', 'w').write('junk')")
    said = running.end()
    assert Path("out/best.pt").read_bytes() == b"better\0"
    assert earlier_file(said) == EARLIER


@pytest.mark.parametrize("mode", ["a", "w"])
@pytest.mark.parametrize("is_held_open", [False, True])
def test_lines_that_the_real_job_appends_stay_and_the_scripts_go(mode, is_held_open):
    running = Script()
    running.does(f"log = open('out/log.csv', '{mode}', buffering=1)")
    for step in range(3):
        if is_held_open:
            running.does("print('junk', file=log)")
        else:
            running.does("log.close(); log = open('out/log.csv', 'a'); print('junk', file=log); log.close()")
        # The guard answers this only after it has heard of what came before.
        running.does("open('out/other', 'w').close()")
        append("out/log.csv", f"real {step}\n")
        running.does("os.remove('out/other')")
    assert "Another process" not in running.end()
    assert Path("out/log.csv").read_text() == EARLIER + "real 0\nreal 1\nreal 2\n"


def test_what_is_written_after_a_kill_of_everything_is_not_undone_by_the_next_start():
    running = Script()
    running.does("open('out/best.pt', 'w').close(); log = open('out/log.csv', 'w'); open('out/junk', 'w')")
    kill_everything(running.recording)
    running.end()
    time.sleep(1)
    for name in ("best.pt", "log.csv"):
        Path("out", name).write_text("the next real run")
    assert "a recording was killed" in loaderlab("--version")
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == dict.fromkeys(
        ["best.pt", "log.csv"], "the next real run"
    )


def test_the_next_start_says_where_a_killed_recording_has_set_an_original_aside():
    running = Script()
    running.does("open('out/best.pt', 'w').write('junk')")
    Path("out/best.pt").write_bytes(b"better\0")
    running.does("open('out/best.pt', 'w').write('junk')")
    kill_everything(running.recording)
    running.end()
    assert earlier_file(loaderlab("--version")) == EARLIER
    assert Path("out/best.pt").read_bytes() == b"better\0"


# The store is then in a folder above every test, and any other start of the program would find it.
@pytest.mark.alone
def test_a_store_is_found_from_the_folder_where_the_home_folder_has_gone(monkeypatch):
    # With no state folder to be had, the store lies above the files.
    monkeypatch.setenv("XDG_STATE_HOME", "/dev/null/state")
    before, running = snapshot(), Script()
    running.does("shutil.rmtree('out')")
    kill_everything(running.recording)
    running.end()
    assert "2 put back" in loaderlab("--version")
    assert snapshot() == before


@pytest.mark.parametrize("first_to_end", [0, 1])
def test_two_recordings_that_share_files_put_them_back_between_them(first_to_end):
    before, both = snapshot(), [Script(), Script()]
    for rank, running in [*enumerate(both)] * 2:
        running.does("os.makedirs('out/run/logs', exist_ok=True); log = open('out/log.csv', 'w')")
        running.does(f"open('out/run/logs/{rank}', 'w').close(); open('out/best.pt', 'w').write('{rank}')")
    assert "will put them back" in both[first_to_end].end()
    both[1 - first_to_end].does("open('out/run/logs/late', 'w').close()")
    assert "Another process" not in both[1 - first_to_end].end()
    assert snapshot() == before


def test_a_database_that_the_real_job_has_open_is_not_taken_from_it():
    with contextlib.closing(sqlite3.connect("out/runs.db", isolation_level=None)) as database:
        database.execute("create table losses as select 1")
        said = record_python("import sqlite3; sqlite3.connect('out/runs.db').execute('drop table losses')")
        assert "Another process has the database out/runs.db open" in said
        database.execute("insert into losses values (2)")
        assert database.execute("select * from losses").fetchall() == [(1,), (2,)]


@pytest.mark.parametrize("system", [[], WITHOUT_SECCOMP], ids=["seccomp", "hooks"])
def test_a_finished_download_stays_and_an_unfinished_one_goes(system, monkeypatch, tmp_path):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    cache = tmp_path / "torch/hub/checkpoints"
    running = Script(system)
    running.does(f"import torch; os.makedirs('{cache}')")
    running.does(
        f"torch.hub.download_url_to_file('{Path('out/best.pt').resolve().as_uri()}', '{cache}/a.pt')"
    )
    running.does(f"unfinished = open('{cache}/b.pt', 'w')")
    # Hugging Face's sets the mode between closing the file and naming it.
    running.does(f"os.chdir('{cache}'); open('c.part', 'ab').close(); os.chmod('c.part', 0o644)")
    running.does("os.rename('c.part', 'c.pt'); early = open('d.part', 'ab'); os.rename('d.part', 'd.pt')")
    running.end()
    assert sorted(os.listdir(cache)) == ["a.pt", "c.pt"]


@pytest.mark.timed
def test_compiled_code_stays_unless_the_end_cut_it_short(temporary_folder):
    cache, running = temporary_folder / "torchinductor_me", Script()
    running.does(
        f"os.mkdir('{cache}'); open('{cache}/a.so', 'w').close(); unfinished = open('{cache}/b.so', 'w')"
    )
    running.does("import time; time.sleep(3)")
    running.end()
    assert os.listdir(cache) == ["a.so"]


def test_what_cannot_be_guarded_is_refused_unless_writes_are_kept():
    before, shell = snapshot(), ["sh", "-c", "rm out/best.pt"]
    record = [*WITHOUT_SECCOMP, os.environ["LOADERLAB"], "record"]
    assert "not those of sh" in run(*record, "--", *shell, status=2)
    assert "not those of python" in run(*record, "--", sys.executable, "-I", "-c", "pass", status=2)
    for code in ("os.system('rm out/best.pt')", "subprocess.run(['rm', 'out/best.pt'])"):
        assert "not those of rm" in record_python(
            f"import os, subprocess; {code}", system=WITHOUT_SECCOMP, status=2
        )
    harmless = (
        "import subprocess; subprocess.run(['uname']); subprocess.run('uname 2> /dev/null', shell=True)"
    )
    assert record_python(harmless, system=WITHOUT_SECCOMP).count("Linux") == 2
    assert snapshot() == before
    run(*record, "--keep-writes", "--", *shell, status=1)
    assert os.listdir("out") == ["log.csv"]


def test_a_program_that_hands_the_job_to_another_machine_is_not_run():
    Path("srun").write_text("#!/bin/sh\necho it ran")
    Path("srun").chmod(0o755)
    for command in (["./srun"], ["sh", "-c", "./srun python train.py"]):
        said = loaderlab("record", "--", *command, status=2)
        assert "srun … loaderlab record" in said and "it ran" not in said


@pytest.mark.parametrize(
    ("trace", "words"),
    [
        ("train.py", "no trace"),
        ("./link.json", "no trace"),
        ("out/best.pt", "no trace"),
        ("loaderlab_probe.py", "no trace"),
        ("nodir/t.json", "no folder nodir"),
        ("out", "is a folder"),
    ],
)
def test_the_probe_alone_refuses_a_trace_that_it_must_not_or_cannot_write(trace, words):
    loaderlab("probe", "--output", "loaderlab_probe.py")
    Path("train.py").write_text("print('it ran')")
    Path("link.json").symlink_to("train.py")
    before = snapshot(".")
    said = run(sys.executable, "loaderlab_probe.py", "--trace", trace, "train.py", status=2)
    assert words in said and "it ran" not in said and "Traceback" not in said
    assert snapshot(".") == before


# All processes of the machine share /dev/shm.
@pytest.mark.alone
@pytest.mark.parametrize("flags", [[], ["--keep-writes"]], ids=["guarded", "kept"])
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_leave_nothing_in_the_temporary_folder(flags, method, temporary_folder):
    shared_memory = set(os.listdir("/dev/shm"))
    recording = start_recording("--steps", "12", *flags, "--", *job(f"--workers 2 --start {method}"))
    assert "samples/s" in recording.communicate()[0]
    assert [it for it in os.listdir(temporary_folder) if not it.startswith("torchinductor")] == []
    assert set(os.listdir("/dev/shm")) <= shared_memory


def test_what_openmp_has_left_under_the_same_pid_is_none_of_the_users_files():
    running = Script()
    running.does("pass")
    [python] = psutil.Process(running.recording.pid).children()[0].children()
    left = Path(f"/dev/shm/__KMP_REGISTERED_LIB_{python.pid}_{os.getuid()}")
    left.write_text("of a process that was killed")
    running.does(f"os.remove('{left}'); os.close(os.open('{left}', os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW))")
    assert "KMP" not in running.end() and not left.exists()
