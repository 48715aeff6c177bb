"""Whole processes on inputs of several batches: workers, progress, and being cut short."""

import csv
import fcntl
import io
import os
import pty
import random
import resource
import signal
import struct
import subprocess
import sys
import termios
from contextlib import contextmanager, suppress

import pandas as pd
import pytest

from tests.parallel.dask_cluster import loopback_cluster
from tests.parallel.support import has_ended, wait_until, workers_of

WORDS = "I you feel worried about the exam ? sorry that sounds hard . what happened my sister never calls try rest"
# Where the model plays no part in what is tested.
QUICK = ["--model", "esconv-v1"]
PROGRAM = [sys.executable, "-m", "feedback_model"]
# The real command line, held up by a registered cue, so that no test depends on the machine's speed.
HELD_UP = """
import os, pathlib, signal, sys, time
from feedback_model.cli.main import main
from feedback_model.cues.own import register_cue
def hold(text, earlier):
    marker = pathlib.Path(sys.argv[1], str(os.getpid()))
    if not marker.exists():
        marker.touch()
        time.sleep(float(sys.argv[2]))
register_cue("hold", hold)
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main(sys.argv[3:]))
"""


def write_conversations(path, *, conversations, messages):
    chance, words = random.Random(0), WORDS.split()
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["conversation_id", "speaker", "text"])
        for number in range(conversations):
            for index in range(messages):
                text = " ".join(chance.choices(words, k=chance.randint(2, 12)))
                writer.writerow([f"c{number}", ("seeker", "counselor")[index % 2], text])
    return path


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return write_conversations(tmp_path_factory.mktemp("long") / "archive.csv", conversations=225, messages=20)


@pytest.fixture
def out(tmp_path):
    """Earlier output, alone in its folder."""
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "table.csv").write_text("earlier")
    return tmp_path / "out" / "table.csv"


def is_untouched(out):
    return list(out.parent.iterdir()) == [out] and out.read_text() == "earlier"


@contextmanager
def held_up(archive, out, *flags, seconds, stderr=subprocess.PIPE):
    markers = out.parent.with_name("markers")
    markers.mkdir()
    command = [sys.executable, "-c", HELD_UP, markers, str(seconds), "cues", archive, *QUICK, "--out", out, *flags]
    with subprocess.Popen(command, stderr=stderr, text=True, start_new_session=True) as process:
        try:
            yield process, markers
        finally:
            process.kill()


@pytest.mark.parametrize("command", [["cues", *QUICK], ["score", "--explain"]], ids=str)
def test_output_is_the_same_for_any_number_of_jobs(archive, command):
    one, three = (
        subprocess.run([*PROGRAM, *command, archive, "--jobs", jobs], capture_output=True, check=True) for jobs in "13"
    )
    assert one.stdout.count(b"\n") == 2251
    assert one.stdout == three.stdout
    assert one.stderr == three.stderr


def test_output_is_the_same_on_dask(cli, archive, tmp_path):
    with loopback_cluster(tmp_path, workers=2) as cluster:
        there = cli("score", archive, "--explain", "--scheduler", cluster.address)
    assert there.status == 0, there.err
    assert there.out.splitlines() == cli("score", archive, "--explain").out.splitlines()


def test_a_terminal_shows_progress(archive, out):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 100, 0, 0))
    shown = b""
    with held_up(archive, out, seconds=1.2, stderr=terminal) as (process, _), open(screen, "rb", 0) as reader:
        os.close(terminal)
        with suppress(OSError):  # How Linux says that the other end has closed.
            while chunk := reader.read(4096):
                shown += chunk
        assert process.wait() == 0
    assert b" messages/s" in shown


def test_a_pipe_gets_no_progress(archive, out):
    with held_up(archive, out, seconds=1.2) as (process, _):
        said = process.communicate(timeout=300)[1]
    assert process.returncode == 0
    assert "messages/s" not in said


@pytest.mark.parametrize(
    ("event", "jobs", "message"),
    [
        ("ctrl-c", 1, "interrupted"),
        ("ctrl-c", 2, "interrupted"),
        ("terminate", 2, "interrupted"),
        ("dead worker", 2, "a worker process died"),
    ],
)
def test_being_cut_short_leaves_nothing_behind(archive, out, event, jobs, message):
    with held_up(archive, out, "--jobs", str(jobs), seconds=600) as (process, markers):
        wait_until(lambda: len(list(markers.iterdir())) == jobs or process.poll() is not None)
        assert process.poll() is None, process.stderr.read()
        workers = workers_of(process.pid)
        if event == "ctrl-c":
            os.killpg(process.pid, signal.SIGINT)
        elif event == "terminate":
            process.terminate()
        else:
            workers[-1].kill()
        said = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert message in said and "Traceback" not in said
    assert is_untouched(out)
    assert all(map(has_ended, workers))


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_full_disk_leaves_nothing_behind(archive, out, suffix):
    out = out.rename(out.with_suffix(suffix))
    # Workers hold standard error too, so this would not return while one was alive.
    done = subprocess.run(
        [*PROGRAM, "cues", archive, *QUICK, "--jobs", "2", "--out", out],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 1
    assert "File too large" in done.stderr and "Traceback" not in done.stderr
    assert is_untouched(out)


def test_one_conversation_of_ten_thousand_messages(cli, tmp_path):
    def scores(messages):
        path = write_conversations(tmp_path / "long.csv", conversations=1, messages=messages)
        return pd.read_csv(io.StringIO(cli("score", path).out))

    whole = scores(10_000)
    assert whole["turn"].tolist() == list(range(1, 10_000, 2))
    assert whole["score"].between(1, 5).all()
    assert whole["score"][:50].tolist() == scores(100)["score"].tolist()
