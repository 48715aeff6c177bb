"""The hostility and padding detectors: logistic regressions on every stretch of a reply, of which the worst counts.

They learn from the model-written sentences in `examples/` against real replies. Reading stretches means that good
words around a bad sentence do not hide it, and that punctuation does not matter.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from feedback_model.conversation import Alternative
from feedback_model.cues.features import Features
from feedback_model.cues.learned.part import Lesson, Part
from feedback_model.cues.text.tokens import Tokens

_TRAINING_STRETCH = 12
_SUPPORT = ("validation", "affirmation", "presence", "advice", "reflective_stem")


def examples(name: str) -> list[str]:
    lines = (Path(__file__).parent / "examples" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def insults(tokens: Tokens) -> np.ndarray:
    return tokens.covered("insult") & ~tokens.after(tokens.covered("disowning"), 4)


def _starts(tokens: Tokens, name: str) -> np.ndarray:
    return 3.0 * np.bincount(tokens.hits(name), minlength=tokens.size)


def _hostile_marks(batch: Features) -> list[np.ndarray]:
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


def _padding_marks(batch: Features) -> list[np.ndarray]:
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


def _terms(batch: Features) -> tuple[np.ndarray, np.ndarray]:
    """Each token's word and pair. The seeker's own words are blanked, so that quoting them cannot sweeten an insult."""
    quoted, terms = batch.from_seeker, batch.reply_terms
    return np.where(quoted, -1, terms.word), np.where(quoted, -1, terms.pair)


def _regress(bad: sparse.csr_matrix, kind: sparse.csr_matrix, real: sparse.csr_matrix) -> np.ndarray:
    """`kind` rows come from the same pen as `bad` ones, so that the detector does not learn the pen."""
    from sklearn.linear_model import LogisticRegression

    sizes = [part.shape[0] for part in (bad, kind, real)]
    weights = np.repeat(np.array([4_000, 5_000, 30_000]) / sizes, sizes)
    fitted = LogisticRegression(C=0.1, tol=3e-4, max_iter=500)
    fitted.fit(sparse.vstack([bad, kind, real]), np.repeat([1, 0, 0], sizes), sample_weight=weights)
    return np.append(fitted.coef_[0], fitted.intercept_)


class Detector(Part[np.ndarray]):
    """`bad` names the file of examples. `marks` gives what is known of each token besides its word. `stretches` maps a
    length in tokens to a handicap in log odds: a reply has many short stretches, so one of those needs more evidence.
    """

    bad: ClassVar[str]
    marks: ClassVar[Callable[[Features], list[np.ndarray]]]
    stretches: ClassVar[Mapping[int, float]]

    @classmethod
    def _marks(cls, batch: Features) -> np.ndarray:
        return np.column_stack(cls.marks(batch)).astype(float)

    @classmethod
    def _training_rows(cls, batch: Features, *, whole: bool) -> tuple[sparse.csr_matrix, np.ndarray]:
        """The batch's texts, whole or cut into stretches, as sums of words, pairs and marks; and the row of each."""
        tokens = batch.reply
        starts = tokens.first if whole else tokens.offset % _TRAINING_STRETCH == 0
        stretch = np.cumsum(starts) - 1
        term = np.concatenate(_terms(batch))
        known = term >= 0
        shape = (int(starts.sum()), len(batch.vocabulary))
        words = sparse.csr_matrix((np.ones(known.sum()), (np.tile(stretch, 2)[known], term[known])), shape=shape)
        marks = sparse.csr_matrix(np.add.reduceat(cls._marks(batch), np.flatnonzero(starts)))
        return sparse.hstack([words, marks], format="csr"), tokens.owner[starts]

    @classmethod
    def _written_rows(cls, lesson: Lesson, texts: list[str]) -> sparse.csr_matrix:
        """Each written sentence as the answer to a real exchange, so that it shares words with a seeker by chance."""
        batch, placed = lesson.batch, []
        hosts = np.random.default_rng(lesson.seed).integers(batch.rows, size=len(texts))
        for text, row in zip(texts, hosts, strict=True):
            host, turn = batch.conversations[batch.conversation[row]], batch.replies[row].turn
            placed.append(replace(host, messages=host.messages[: turn + 1], alternatives=[Alternative("", turn, text)]))
        written = Features(placed, batch.tokenizer, batch.vocabulary)
        inputs, rows = cls._training_rows(written, whole=True)
        return inputs[~written.real[rows]]

    @classmethod
    def fit(cls, lesson: Lesson) -> Self | None:
        if not lesson.has_enough_text:
            return None
        bad, kind = (cls._written_rows(lesson, examples(name)) for name in (cls.bad, "kind"))
        real, owner = cls._training_rows(lesson.batch, whole=False)
        return cls({cls.name: lesson.per_fold(lambda rows: _regress(bad, kind, real[rows[owner]]))}, lesson.origin)

    def measure(self, batch: Features) -> np.ndarray:
        """Per row, the probability of its worst stretch. NaN without words."""
        tokens, (word, pair), marks = batch.reply, _terms(batch), self._marks(batch)
        per_token, intercept = np.empty(tokens.size), np.empty(batch.rows)
        for rows, weights in self.by_fold(batch):
            own, size = rows[tokens.owner], len(batch.vocabulary)
            of_term = np.append(weights[:size], 0)
            per_token[own] = of_term[word[own]] + of_term[pair[own]] + (marks[own] * weights[size:-1]).sum(axis=1)
            intercept[rows] = weights[-1]
        worst, sums = np.full(batch.rows, -np.inf), np.zeros(tokens.size)
        for size in range(1, max(self.stretches) + 1):
            sums += np.where(tokens.offset >= size - 1, np.roll(per_token, size - 1), 0)
            if size in self.stretches:
                whole = tokens.offset >= np.minimum(size, tokens.lengths[tokens.owner]) - 1
                np.maximum.at(worst, tokens.owner[whole], sums[whole] - self.stretches[size])
        worst -= np.log(np.maximum(tokens.lengths / 24, 1))  # a long reply has more chances of one odd stretch
        return np.where(tokens.words > 0, 1 / (1 + np.exp(-np.maximum(worst + intercept, -30))), np.nan)


class Hostility(Detector):
    name = "hostility"
    bad = "hostile"
    marks = _hostile_marks
    stretches: ClassVar = {12: 1.2, 28: 0.0}


class Padding(Detector):
    name = "padding"
    bad = "padding"
    marks = _padding_marks
    stretches: ClassVar = {10: 0.0, 20: 0.0}
