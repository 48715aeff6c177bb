"""Find the fold that never saw a trained-on reply, also where the seeker's words are too few or too common to tell.

`fingerprints` recognises a conversation by its seeker alone. A rated reply that it misses is known by all that both
sides have said.
"""

import hashlib

import numpy as np

from feedback_model.cues.batch import Batch
from feedback_model.cues.features import FULL
from feedback_model.cues.language import Language
from feedback_model.cues.learned import fingerprints


def exact_keys(batch: Batch) -> np.ndarray:
    """Per row, a key for the conversation up to and including the real reply, whatever its case and spacing."""
    keys, digest = np.empty(len(batch.replies), dtype=np.uint64), b""
    for number, reply in enumerate(batch.replies):
        said = " ".join(f"{reply.prompt} | {reply.text}".casefold().split()).encode(errors="replace")
        digest = hashlib.blake2b((digest if reply.position else b"") + said, digest_size=8).digest()
        keys[number] = int.from_bytes(digest)
    return keys[batch.exchange]


def remember(language: Language, batch: Batch, rated_rows: np.ndarray) -> Language:
    """Add the rated rows that the language would not recognise. `batch.fold` holds their folds."""
    recognised = fingerprints.route(batch, language.fingerprints, language.folds)
    missed = rated_rows[recognised[rated_rows] == FULL]
    if not len(missed):
        return language
    keys, folds = fingerprints.index(exact_keys(batch)[missed], batch.fold[missed])
    keys, folds = np.append(language.fingerprints, keys), np.append(language.folds, folds)
    order = np.argsort(keys)
    return language.refitted(fingerprints=keys[order], folds=folds[order])


def route(batch: Batch) -> np.ndarray:
    """Each row's fold, or `FULL` for a row that no fold was trained on."""
    known, folds = batch.language.fingerprints, batch.language.folds
    recognised = fingerprints.route(batch, known, folds)
    if not len(known):
        return recognised
    keys = exact_keys(batch)
    found = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return np.where(known[found] == keys, folds[found], recognised)
