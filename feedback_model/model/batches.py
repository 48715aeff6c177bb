"""Run a model over any number of conversations, a batch at a time, in one process or several."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import TypeVar

import pandas as pd

from feedback_model.conversation import COUNSELOR, Conversation, in_batches
from feedback_model.model.model import Model, describe_rows
from feedback_model.model.scored import Scored
from feedback_model.notices import warn
from feedback_model.parallel import map_batches
from feedback_model.progress import progress_bar, watchers

Result = TypeVar("Result")


def run_batches(
    work: Callable[[Model, list[Conversation]], Result],
    model: Model,
    conversations: Iterable[Conversation],
    *,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[tuple[list[Conversation], Result]]:
    """Each batch with its result, in order. Without any conversation there is still one batch, an empty one."""
    sent: deque[list[Conversation]] = deque()

    def batches() -> Iterator[list[Conversation]]:
        remaining = in_batches(conversations)
        batch: list[Conversation] | None = next(remaining, [])
        while batch is not None:
            sent.append(batch)
            yield batch
            batch = next(remaining, None)

    unanswered = 0
    results = map_batches(work, batches(), shared=model, jobs=jobs, scheduler=scheduler)
    with progress_bar("Measuring", unit="messages") as bar, closing(results):
        for result in results:
            batch = sent.popleft()
            bar.update(sum(len(each.messages) for each in batch))
            for watcher in watchers:
                watcher(len(batch))
            unanswered += sum(all(message.speaker != COUNSELOR for message in each.messages) for each in batch)
            yield batch, result
    if unanswered:
        warn(f"{unanswered:,} conversation(s) have no counselor message, so they have no row.")


def measure(model: Model, conversations: list[Conversation]) -> pd.DataFrame:
    """The key and every cue of each reply."""
    batch = model.batch(conversations)
    return pd.concat(
        [describe_rows(batch)[["system", "conversation_id", "turn"]], batch.table(model.catalogue)], axis=1
    )


def score_batches(
    model: Model,
    conversations: Iterable[Conversation],
    *,
    explain: bool = False,
    refits: bool = False,
    surface: bool = True,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[tuple[list[Conversation], Scored]]:
    work = partial(Model.score, explain=explain, refits=refits, surface=surface)
    return run_batches(work, model, conversations, jobs=jobs, scheduler=scheduler)


def score_all(
    model: Model,
    conversations: Iterable[Conversation],
    *,
    explain: bool = False,
    refits: bool = False,
    surface: bool = True,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Scored:
    parts = score_batches(
        model, conversations, explain=explain, refits=refits, surface=surface, jobs=jobs, scheduler=scheduler
    )
    return Scored.concat([scored for _, scored in parts])
