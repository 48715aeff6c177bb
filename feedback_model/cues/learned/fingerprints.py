"""Recognise a training conversation by what its seeker has said so far, so that a fold that never saw it can score it.

Ids, the counselor's words and anything later play no part: a conversation that is renamed, cut short or given other
replies meets the same fold.
"""

import numpy as np

from feedback_model.cues.exchanges import Exchanges
from feedback_model.cues.features import FULL
from feedback_model.cues.text.tokens import combine

SHORTEST = 6  # tokens; many conversations share a shorter opening


def fingerprints(batch: Exchanges) -> np.ndarray:
    """Per row, a key for the seeker's words so far, or 0 while these are too few."""
    seeker = batch.seeker
    first = seeker.since(np.diff(batch.conversation[batch.real][seeker.owner], prepend=-1) > 0)
    placed = combine(combine(seeker.stem, np.arange(seeker.size) - first), seeker.stem)
    running = np.append(np.uint64(0), np.cumsum(placed))
    end = np.cumsum(seeker.lengths).astype(int)[batch.exchange]
    heard = batch.seeker_so_far(seeker.lengths).astype(int)
    return np.where(heard >= SHORTEST, running[end] - running[end - heard], np.uint64(0))


def index(keys: np.ndarray, folds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted keys that point to one fold only, and that fold."""
    distinct, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    clear = (np.bincount(inverse, folds != folds[first][inverse]) == 0) & (distinct != 0)
    return distinct[clear], folds[first][clear].astype(np.int8)


def look_up(keys: np.ndarray, known: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each key's fold in an index that is not empty, or `FULL`."""
    found = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return np.where(known[found] == keys, folds[found], FULL)


def route(batch: Exchanges, known: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each row's fold, or `FULL`. Once recognised, a conversation stays in its fold, even if it then diverges."""
    if not len(known):
        return np.full(batch.rows, FULL)
    fold = look_up(fingerprints(batch), known, folds)
    opens = (batch.position == 0) & batch.real
    return fold[np.maximum.accumulate(np.where((fold != FULL) | opens, np.arange(batch.rows), 0))]
