import itertools
import os
import signal
import subprocess
import sys
from collections import defaultdict
from contextlib import closing

import pytest

from feedback_model.errors import FeedbackModelError, InputError
from feedback_model.parallel import map_batches
from tests.parallel.support import ROOT, count_calls, die, has_ended, refuse, times, wait_until, workers_of

# No `if __name__ == "__main__"`, as in most researchers' scripts.
SCRIPT = """
import os, pathlib, time
from feedback_model.parallel import map_batches
"""


@pytest.fixture
def start():
    """No worker may be left afterwards."""
    before = set(workers_of(os.getpid()))
    yield
    assert set(workers_of(os.getpid())) <= before


def test_one_job_or_one_batch_stays_in_this_process():
    assert list(map_batches(count_calls, "ab", shared=[])) == [(os.getpid(), 1), (os.getpid(), 2)]
    assert list(map_batches(count_calls, "a", shared=[], jobs=4)) == [(os.getpid(), 1)]
    assert list(map_batches(count_calls, "", shared=[], jobs=4)) == []


def test_jobs_must_be_positive():
    with pytest.raises(InputError, match="jobs is -1"):
        map_batches(times, [], shared=1, jobs=-1)


def test_results_keep_their_order(start):
    assert list(map_batches(times, range(12), shared=3, jobs=3)) == list(range(0, 36, 3))


def test_large_batches_and_results_pass(start):
    assert list(map_batches(lambda n, text: text * n, ["ab" * 10**6] * 5, shared=2, jobs=2)) == ["abab" * 10**6] * 5


def test_each_worker_gets_the_shared_value_once(start):
    counts = defaultdict(list)
    for pid, count in map_batches(count_calls, range(10), shared=[], jobs=2):
        counts[pid].append(count)
    assert len(counts) <= 2 and os.getpid() not in counts
    assert all(sorted(seen) == list(range(1, len(seen) + 1)) for seen in counts.values())


def test_an_endless_input_is_read_only_a_little_ahead(start):
    source = itertools.count()
    with closing(map_batches(times, source, shared=1, jobs=2)) as results:
        assert list(itertools.islice(results, 3)) == [0, 1, 2]
    assert next(source) <= 3 + 4


def test_an_error_keeps_its_type_and_place(start):
    with pytest.raises(InputError, match=r"a\.csv, line 3: a bad rating") as caught:
        list(map_batches(refuse, range(9), shared=None, jobs=2))
    assert caught.value.place == "line 3"


def test_an_error_that_cannot_be_unpickled_does_not_hang(start):
    class Awkward(Exception):
        def __init__(self, one, two):
            super().__init__(one + two)

    def fail(shared, batch):
        raise Awkward("no ", "luck")

    with pytest.raises(FeedbackModelError, match="a worker process died"):
        list(map_batches(fail, range(2), shared=None, jobs=2))


def test_a_dead_worker_is_an_error(start):
    with pytest.raises(FeedbackModelError, match="a worker process died"):
        list(map_batches(die, range(9), shared=None, jobs=2))


def test_an_unguarded_script_can_start_workers_after_using_openmp(tmp_path):
    (tmp_path / "script.py").write_text(
        SCRIPT
        + """
import numpy, xgboost
x = numpy.random.default_rng(0).normal(size=(2000, 5))
booster = xgboost.train({"nthread": 2}, xgboost.DMatrix(x, label=x[:, 0], nthread=2), 3)
booster.set_param({"nthread": 0})
print("once", end=" ")
print(list(map_batches(lambda model, rows: len(model.predict(xgboost.DMatrix(rows))), [x, x], shared=booster, jobs=2)))
"""
    )
    command, environment = [sys.executable, tmp_path / "script.py"], {**os.environ, "OMP_NUM_THREADS": "2"}
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, env=environment)
    assert (done.stdout, done.stderr) == ("once [2000, 2000]\n", "")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_busy_workers_end_with_their_parent(tmp_path, number):
    (tmp_path / "script.py").write_text(
        SCRIPT
        + """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
def work(shared, batch):
    pathlib.Path(f"{os.getpid()}.busy").touch()
    time.sleep(600)
try:
    list(map_batches(work, range(9), shared=None, jobs=2))
except KeyboardInterrupt:
    pass
"""
    )
    command = [sys.executable, "script.py"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, start_new_session=True) as parent:
        try:
            wait_until(lambda: len(list(tmp_path.glob("*.busy"))) == 2)
            workers = workers_of(parent.pid)
            # A terminal sends Ctrl-C to the whole group.
            (os.killpg if number == signal.SIGINT else os.kill)(parent.pid, number)
            assert b"Traceback" not in parent.communicate(timeout=120)[1]
        finally:
            parent.kill()
    assert len(workers) == 2
    wait_until(lambda: all(map(has_ended, workers)))


def test_a_users_own_pool_works_after_the_parent_has_scored():
    # The children also open a model that the parent has not, since XGBoost starts threads to parse one.
    script = """
import multiprocessing, feedback_model as fm
def mean(model):
    return fm.score("data/examples.csv", model=model, explain=True)["score"].mean()
first, models = mean(None), [None, "tests/fixtures/model-v1"]
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(mean, models) == [first, mean(models[1])])
"""
    environment = {**os.environ, "OMP_NUM_THREADS": "2"}
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, timeout=120, env=environment)
    assert done.stdout == b"True\n", done.stderr
