"""Worker processes on this machine, from joblib.

They are fresh interpreters, so they inherit no lock or thread pool, and they do not run the user's script again.
`joblib.Parallel` would read ahead without limit when results are taken slowly, so this uses the executor beneath it.
"""

import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import cloudpickle
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from feedback_model.errors import FeedbackModelError

# The workers already fill the cores.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_DIED = "a worker process died, perhaps for lack of memory. Try again with fewer --jobs."
# In a worker: the function, and what its calls share.
_job: tuple[Callable, Any]


class Processes:
    """`count` processes that each run `function(shared, batch)`."""

    def __init__(self, function: Callable, shared: Any, *, count: int) -> None:
        self._count = count
        start = (cloudpickle.dumps((function, shared)), os.getpid())
        self._pool = ProcessPoolExecutor(count, initializer=_start, initargs=start, env=_ONE_THREAD)

    def size(self) -> int:
        return self._count

    def submit(self, batch: Any) -> Future:
        try:
            # As bytes, because the executor's own pickler is slow on many small objects.
            return self._pool.submit(_run, pickle.dumps(batch, pickle.HIGHEST_PROTOCOL))
        except BrokenProcessPool:
            raise FeedbackModelError(_DIED) from None

    def result(self, future: Future) -> Any:
        try:
            return future.result()
        except BrokenProcessPool as error:
            raise FeedbackModelError(_DIED) from error

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)


def _start(job: bytes, parent: int) -> None:
    global _job
    # Ctrl-C goes to the whole group of processes, and it is the parent that cleans up.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    _job = pickle.loads(job)


def _end_with(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(0)


def _run(batch: bytes) -> Any:
    function, shared = _job
    return function(shared, pickle.loads(batch))
