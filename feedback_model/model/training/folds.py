"""Split conversations into folds, keeping together whatever could leak from one to another."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from feedback_model.conversation import SEEKER
from feedback_model.cues.batch import Batch
from feedback_model.cues.learned.fingerprints import fingerprints
from feedback_model.cues.text.prepare import written_words
from feedback_model.errors import InputError
from feedback_model.model.routing import exact_keys
from feedback_model.model.target import column_values
from feedback_model.model.training.sources import Ratings
from feedback_model.notices import warn

FOLDS = 5
FEWEST_GROUPS = 3

# Conversations by their number, and a key for each. Those with one key belong together; one may have several keys.
Link = tuple[np.ndarray, np.ndarray]


def _joined(count: int, links: Sequence[Link]) -> np.ndarray:
    edges = [(owners, pd.Series(owners).groupby(keys).transform("first").to_numpy(int)) for owners, keys in links]
    starts, ends = np.concatenate(edges, axis=1)
    return np.asarray(
        connected_components(sparse.coo_matrix((np.ones(len(starts)), (starts, ends)), (count, count)))[1]
    )


def _contexts(batch: Batch) -> tuple[Link, Link]:
    """Conversations in which the seeker says the same throughout, and those in which they open alike."""
    heard = [" ".join(m.text for m in each.messages if m.speaker == SEEKER) for each in batch.conversations]
    whole = np.array([" ".join(written_words(text[:2000])) for text in heard], dtype=object)
    keys = fingerprints(batch)
    owners, first = np.unique(batch.conversation[keys != 0], return_index=True)
    return (np.flatnonzero(whole != ""), whole[whole != ""]), (owners, keys[keys != 0][first])


def _can_be_split(groups: np.ndarray) -> bool:
    sizes = np.unique(groups, return_counts=True)[1]
    return len(sizes) >= FOLDS and sizes.max() <= len(groups) / 2


def find_groups(batch: Batch, ratings: Ratings, column: str | None) -> np.ndarray:
    """A number per conversation, shared by those with one value of `column`, one context, or one rated text."""
    count = len(batch.conversations)
    links: list[Link] = [(np.arange(count), np.arange(count))]
    if column is not None:
        values = np.array(column_values(batch.conversations, column, option="--group"), dtype=object)
        links.append((np.flatnonzero(values != ""), values[values != ""]))
    if (found := len(np.unique(_joined(count, links)[ratings.owners]))) < FEWEST_GROUPS:
        raise InputError(
            f"the ratings fall in {found} group(s), and validation needs {FEWEST_GROUPS}",
            file=", ".join(dict.fromkeys(each.source for each in batch.conversations)),
            fix="Choose a --group column with more values, or leave it out.",
        )
    copies, (same_seeker, same_opening) = (ratings.owners, exact_keys(batch)[ratings.last]), _contexts(batch)
    # An opening that everyone shares is a script, and no context worth a warning.
    for link, what in ((copies, "hold the same rated text"), (same_seeker, "share their context"), (same_opening, "")):
        before, after = (_joined(count, each)[ratings.owners] for each in (links, [*links, link]))
        if _can_be_split(after):
            links.append(link)
        elif what and len(np.unique(after)) < len(np.unique(before)):
            warn(
                f"Conversations that {what} could not be kept in one fold, since too few groups would be left. "
                "The accuracy holds for these contexts, and may be lower on new ones."
            )
    return _joined(count, links)


def assign_folds(groups: np.ndarray, rated_groups: np.ndarray, ratings: np.ndarray, *, seed: int) -> np.ndarray:
    """A fold for each of `groups`. Groups are dealt out in order of mean rating, so that folds have like means."""
    random = np.random.default_rng(seed)
    means = pd.Series(ratings).groupby(rated_groups).mean().reindex(random.permutation(groups.max() + 1))
    count = min(FOLDS, int(means.notna().sum()))
    order = means.sort_values(kind="stable").index.to_numpy()
    fold = np.empty(len(order), dtype=int)
    fold[order] = np.concatenate([random.permutation(count) for _ in range(0, len(order), count)])[: len(order)]
    return fold[groups]
