"""The hostility and padding detectors: logistic regressions on every stretch of a reply, of which the worst counts.

They learn from the model-written sentences in `examples/` against real replies. Reading stretches means that good
words around a bad sentence do not hide it, and that punctuation does not matter.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from feedback_model.cues.text.tokens import Tokens

if TYPE_CHECKING:
    from feedback_model.cues.batch import Batch

_TRAINING_STRETCH = 12
_SUPPORT = ("validation", "affirmation", "presence", "advice", "reflective_stem")


@dataclass(frozen=True)
class Detector:
    """`marks` gives what is known of each token besides its word. `stretches` maps a length in tokens to a handicap in
    log odds: a reply has many short stretches, so one of those needs more evidence.
    """

    examples: str
    marks: Callable[["Batch"], list[np.ndarray]]
    stretches: Mapping[int, float]


def examples(name: str) -> list[str]:
    lines = (Path(__file__).parent / "examples" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def insults(tokens: Tokens) -> np.ndarray:
    return tokens.covered("insult") & ~tokens.after(tokens.covered("disowning"), 4)


def _starts(tokens: Tokens, name: str) -> np.ndarray:
    return 3.0 * np.bincount(tokens.hits(name), minlength=tokens.size)


def _hostile_marks(batch: "Batch") -> list[np.ndarray]:
    tokens = batch.reply
    at_you = tokens.after(tokens.is_in("pronoun_you"), 5) & ~tokens.after(tokens.covered("disowning"), 4)
    harsh = np.maximum(-tokens.signed_valence, 0) * ~tokens.is_in("negative_feeling") / 3
    insult = insults(tokens)
    insult &= ~np.roll(insult & ~tokens.sentence_end, 1)
    return [
        2.0 * insult,
        2.0 * (insult & at_you),
        harsh,
        harsh * at_you,
        np.maximum(tokens.signed_valence, 0) / 3,
        tokens.is_in("negation"),
        tokens.is_in("negative_feeling"),
        *(_starts(tokens, name) for name in ("dismissal", "blame", "minimizing", *_SUPPORT)),
    ]


def _padding_marks(batch: "Batch") -> list[np.ndarray]:
    tokens = batch.reply
    return [
        batch.stray,
        batch.from_seeker,
        batch.from_counselor,
        tokens.valence != 0,
        batch.questions.any / 3,
        *(tokens.is_in(name) for name in ("vague", "pronoun_you", "feeling", "social", "article")),
        *(_starts(tokens, name) for name in ("self_disclosure", *_SUPPORT)),
    ]


DETECTORS = {
    "hostility": Detector("hostile", _hostile_marks, {12: 1.2, 28: 0.0}),
    "padding": Detector("padding", _padding_marks, {10: 0.0, 20: 0.0}),
}


def _marks(batch: "Batch", name: str) -> np.ndarray:
    return np.column_stack(DETECTORS[name].marks(batch)).astype(float)


def _terms(batch: "Batch") -> tuple[np.ndarray, np.ndarray]:
    """Each token's word and pair. The seeker's own words are blanked, so that quoting them cannot sweeten an insult."""
    quoted, terms = batch.from_seeker, batch.reply_terms
    return np.where(quoted, -1, terms.word), np.where(quoted, -1, terms.pair)


def training_rows(batch: "Batch", name: str, *, whole: bool) -> tuple[sparse.csr_matrix, np.ndarray]:
    """The batch's texts, whole or cut into stretches, as sums of words, pairs and marks; and the row of each."""
    tokens = batch.reply
    starts = tokens.first if whole else tokens.offset % _TRAINING_STRETCH == 0
    stretch = np.cumsum(starts) - 1
    term = np.concatenate(_terms(batch))
    known = term >= 0
    shape = (int(starts.sum()), len(batch.language.vocabulary))
    words = sparse.csr_matrix((np.ones(known.sum()), (np.tile(stretch, 2)[known], term[known])), shape=shape)
    marks = sparse.csr_matrix(np.add.reduceat(_marks(batch, name), np.flatnonzero(starts)))
    return sparse.hstack([words, marks], format="csr"), tokens.owner[starts]


def fit(bad: sparse.csr_matrix, kind: sparse.csr_matrix, real: sparse.csr_matrix) -> np.ndarray:
    """`kind` rows come from the same pen as `bad` ones, so that the detector does not learn the pen."""
    from sklearn.linear_model import LogisticRegression

    sizes = [part.shape[0] for part in (bad, kind, real)]
    weights = np.repeat(np.array([4_000, 5_000, 30_000]) / sizes, sizes)
    fitted = LogisticRegression(C=0.1, tol=3e-4, max_iter=500)
    fitted.fit(sparse.vstack([bad, kind, real]), np.repeat([1, 0, 0], sizes), sample_weight=weights)
    return np.append(fitted.coef_[0], fitted.intercept_)


def predict(batch: "Batch", name: str) -> np.ndarray:
    """Per row, the probability of its worst stretch. NaN without words."""
    tokens, (word, pair), marks = batch.reply, _terms(batch), _marks(batch, name)
    per_token, intercept = np.empty(tokens.size), np.empty(batch.rows)
    for rows, weights in batch.by_fold(name):
        own, size = rows[tokens.owner], len(batch.language.vocabulary)
        of_term = np.append(weights[:size], 0)
        per_token[own] = of_term[word[own]] + of_term[pair[own]] + (marks[own] * weights[size:-1]).sum(axis=1)
        intercept[rows] = weights[-1]
    stretches = DETECTORS[name].stretches
    worst, sums = np.full(batch.rows, -np.inf), np.zeros(tokens.size)
    for size in range(1, max(stretches) + 1):
        sums += np.where(tokens.offset >= size - 1, np.roll(per_token, size - 1), 0)
        if size in stretches:
            whole = tokens.offset >= np.minimum(size, tokens.lengths[tokens.owner]) - 1
            np.maximum.at(worst, tokens.owner[whole], sums[whole] - stretches[size])
    worst -= np.log(np.maximum(tokens.lengths / 24, 1))  # a long reply has more chances of one odd stretch
    return np.where(tokens.words > 0, 1 / (1 + np.exp(-np.maximum(worst + intercept, -30))), np.nan)
