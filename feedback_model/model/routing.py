"""Find the fold that never saw a trained-on reply, also where the seeker's words are too few or too common to tell.

`fingerprints` recognises a conversation by its seeker alone. A rated reply that it misses is known by all that both
sides have said, and a new reply to the same few words by those words.
"""

import hashlib

import numpy as np

from feedback_model.cues.batch import Batch
from feedback_model.cues.features import FULL
from feedback_model.cues.language import Language
from feedback_model.cues.learned import fingerprints
from feedback_model.cues.text.prepare import written_words


def exact_keys(batch: Batch) -> np.ndarray:
    """Per row, a key for the conversation up to and including the real reply, whatever its case and spacing."""
    keys, digest = np.empty(len(batch.replies), dtype=np.uint64), b""
    for number, reply in enumerate(batch.replies):
        said = " ".join(f"{reply.prompt} | {reply.text}".casefold().split()).encode(errors="replace")
        digest = hashlib.blake2b((digest if reply.position else b"") + said, digest_size=8).digest()
        keys[number] = int.from_bytes(digest)
    return keys[batch.exchange]


def _short_keys(batch: Batch) -> np.ndarray:
    """Per row, a key for the seeker's words so far while these are too few for a fingerprint; else, or if none, 0."""
    keys, heard = np.zeros(len(batch.replies), dtype=np.uint64), list[str]()
    short = batch.seeker_so_far(batch.seeker.lengths)[batch.real] < fingerprints.SHORTEST
    for number in np.flatnonzero(short):
        reply = batch.replies[number]
        heard = [*(heard if reply.position else ()), *written_words(reply.prompt)]
        if heard:
            said = " ".join(heard).encode(errors="replace")
            keys[number] = int.from_bytes(hashlib.blake2b(said, digest_size=8, person=b"seeker").digest())
    return keys[batch.exchange]


def remember(language: Language, batch: Batch, rated_rows: np.ndarray) -> Language:
    """Add the rated rows that the language would not recognise. `batch.fold` holds their folds."""
    recognised = fingerprints.route(batch, language.fingerprints, language.folds)
    missed = rated_rows[recognised[rated_rows] == FULL]
    if not len(missed):
        return language
    short = _short_keys(batch)
    # Unrated rows count too, so that a greeting that occurs in several folds points to none.
    alike = np.isin(short, short[missed])
    keys, folds = fingerprints.index(
        np.append(exact_keys(batch)[missed], short[alike]), np.append(batch.fold[missed], batch.fold[alike])
    )
    keys, folds = np.append(language.fingerprints, keys), np.append(language.folds, folds)
    order = np.argsort(keys)
    return language.refitted(fingerprints=keys[order], folds=folds[order])


def route(batch: Batch) -> np.ndarray:
    """Each row's fold, or `FULL` for a row that no fold was trained on."""
    known, folds = batch.language.fingerprints, batch.language.folds
    recognised = fingerprints.route(batch, known, folds)
    if not len(known):
        return recognised
    # A few words decide their own row only: conversations that begin with them need have nothing else in common.
    recognised = np.where(recognised == FULL, fingerprints.look_up(_short_keys(batch), known, folds), recognised)
    exact = fingerprints.look_up(exact_keys(batch), known, folds)
    return np.where(exact == FULL, recognised, exact)
