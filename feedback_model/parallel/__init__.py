"""Run a function over batches: in this process, in local worker processes, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from multiprocessing import current_process
from typing import Any, Protocol, TypeVar

from feedback_model.errors import InputError

Shared = TypeVar("Shared")
Batch = TypeVar("Batch")
Result = TypeVar("Result")

# One batch in a worker's hands and one waiting, so that it never idles and memory does not grow with the input.
BATCHES_PER_WORKER = 2


class _Workers(Protocol):
    def size(self) -> int: ...
    def submit(self, batch: Any) -> Any: ...
    def result(self, future: Any) -> Any: ...
    def close(self) -> None: ...


def map_batches(
    function: Callable[[Shared, Batch], Result],
    batches: Iterable[Batch],
    *,
    shared: Shared,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Generator[Result, None, None]:
    """Yield `function(shared, batch)` for each batch, in order, reading only a few batches ahead.

    `shared` reaches each worker once. It must hold all that `function` needs, because a worker is a fresh
    interpreter. `jobs` is the number of local processes; `scheduler`, the address of a Dask scheduler, overrides it.
    An error in a worker is raised here with its own type. Workers stop when the iterator ends or is closed.

    >>> list(map_batches(pow, [1, 2, 3], shared=2))
    [2, 4, 8]
    """
    if jobs < 1:
        raise InputError(f"jobs is {jobs}", fix="Give the number of worker processes: 1 or more.")
    if scheduler is not None:
        return _on_cluster(function, iter(batches), shared, scheduler)
    # A worker of the user's own multiprocessing.Pool may not have children.
    if jobs > 1 and not current_process().daemon:
        return _in_processes(function, iter(batches), shared, jobs)
    return (function(shared, batch) for batch in batches)


def _in_processes(function: Callable, batches: Iterator, shared: Any, jobs: int) -> Generator[Any, None, None]:
    from feedback_model.parallel.processes import Processes

    # A small input gets no more workers than it has batches, and none for a single batch.
    first = list(islice(batches, jobs))
    if len(first) < 2:
        yield from (function(shared, batch) for batch in first)
    else:
        yield from _in_order(Processes(function, shared, count=len(first)), chain(first, batches))


def _on_cluster(function: Callable, batches: Iterator, shared: Any, address: str) -> Generator[Any, None, None]:
    try:
        from feedback_model.parallel.cluster import Cluster
    except ModuleNotFoundError as error:
        raise InputError(
            f"--scheduler needs Dask, and {error.name} is not installed",
            fix='Run pip install ".[dask]" in your clone of the project, or use --jobs on this machine.',
        ) from None
    yield from _in_order(Cluster(function, shared, address=address), batches)


def _in_order(workers: _Workers, batches: Iterable) -> Iterator:
    pending: deque = deque()
    with closing(workers):
        for batch in batches:
            pending.append(workers.submit(batch))
            while len(pending) > BATCHES_PER_WORKER * workers.size():
                yield workers.result(pending.popleft())
        while pending:
            yield workers.result(pending.popleft())
