"""Work for workers to do, and ways to watch them."""

import os
import signal
import time
from pathlib import Path

import psutil

from feedback_model.errors import InputError

ROOT = Path(__file__).parents[2]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value


def workers_of(parent):
    """Without the processes that only keep track of semaphores."""
    return [child for child in psutil.Process(parent).children() if "popen_loky" in " ".join(child.cmdline())]


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def times(factor, batch):
    time.sleep(0.05 if batch % 3 == 0 else 0)  # Later batches overtake earlier ones.
    return factor * batch


def count_calls(calls, batch):
    calls.append(batch)
    return os.getpid(), len(calls)


def refuse(shared, batch):
    if batch == 2:
        raise InputError("a bad rating", file="a.csv", place="line 3")
    return batch


def die(shared, batch):
    if batch == 2:
        os.kill(os.getpid(), signal.SIGKILL)
    return batch


def die_once(marker, batch):
    if batch == 2 and not marker.exists():
        marker.touch()
        die(marker, batch)
    return batch
