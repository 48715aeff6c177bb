"""The move classifier: a multinomial logistic regression on a reply's words, word pairs, marks of style and setting."""

from typing import Self

import numpy as np
from scipy import sparse

from feedback_model.conversation import MOVES
from feedback_model.cues.exchanges import ratio
from feedback_model.cues.features import Features
from feedback_model.cues.learned.part import Lesson, Part

FEWEST_PER_MOVE = 50  # with less, the weights that the package brings are better than any that the data could give
_REPLY_LISTS = (
    *("reflective_stem", "you_statement", "validation", "affirmation", "advice", "directive", "hedge"),
    *("self_disclosure", "politeness", "greeting", "farewell", "presence", "referral", "negative_feeling", "feeling"),
)
_SEEKER_LISTS = ("gratitude", "farewell", "greeting", "negative_feeling")
_PHASES = ((0, 1), (2, 2), (5, 3), (9, 4), (15, 6))  # centre and width, in replies


def _inputs(batch: Features) -> sparse.csr_matrix:
    reply = batch.reply

    def share(mask: np.ndarray) -> np.ndarray:
        return np.nan_to_num(ratio(reply.total(mask), reply.lengths))

    shared = reply.total(batch.from_seeker)
    marks = [
        *(reply.count(name) > 0 for name in _REPLY_LISTS),
        reply.total(batch.questions.open) > 0,
        reply.total(batch.questions.closed) > 0,
        np.log1p(batch.seeker_last(batch.seeker.words)) / 2,
        2 * share(batch.questions.any),
        np.log1p(reply.total(reply.distinct_content)) / 2,
        3 * np.sqrt(share(reply.is_in("pronoun_i"))),
        3 * np.sqrt(share(reply.is_in("pronoun_you"))),
        np.log1p(reply.total(batch.from_last_message)),
        np.log1p(shared),
        2 * np.nan_to_num(ratio(shared, reply.total(reply.distinct_content))),
        *(np.exp(-(((batch.position - centre) / width) ** 2)) for centre, width in _PHASES),
        *(batch.seeker_last(batch.seeker.count(name) > 0) for name in _SEEKER_LISTS),
        batch.seeker_last(batch.seeker.total(batch.seeker_questions.any) > 0),
    ]
    # Scaled down, so that one penalty suits both these and the sparse terms.
    return sparse.hstack([batch.reply_terms.bag, sparse.csr_matrix(0.3 * np.column_stack(marks))], format="csr")


def labels(batch: Features) -> np.ndarray:
    """Each row's labelled share of each move; all 0 without a label."""
    shares = np.array([[reply.moves.get(move, 0.0) for move in MOVES] for reply in batch.replies])
    return shares.reshape(-1, len(MOVES))[batch.exchange] * batch.real[:, None]


def _regress(inputs: sparse.csr_matrix, shares: np.ndarray) -> np.ndarray:
    """Weights with a column per move and the intercepts last. A reply with several labels counts in part for each."""
    from sklearn.linear_model import LogisticRegression

    rows, moves = np.nonzero(shares)
    # Rare moves are weighted up part of the way to balance, which helps macro-F1 and keeps probabilities usable.
    balance = (shares.sum(axis=0).mean() / shares.sum(axis=0)) ** 0.6
    fitted = LogisticRegression(tol=2e-4, max_iter=500)
    fitted.fit(inputs[rows], moves, sample_weight=shares[rows, moves] * balance[moves])
    return np.vstack([fitted.coef_.T, fitted.intercept_])


def _predict(inputs: sparse.csr_matrix, weights: np.ndarray) -> np.ndarray:
    logits = inputs @ weights[:-1] + weights[-1]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


class Moves(Part[np.ndarray]):
    name = "moves"

    @classmethod
    def fit(cls, lesson: Lesson) -> Self | None:
        shares = labels(lesson.batch)
        if min(shares[rows].sum(axis=0).min() for rows in lesson.training_rows) < FEWEST_PER_MOVE:
            return None
        inputs = _inputs(lesson.batch)
        return cls({cls.name: lesson.per_fold(lambda rows: _regress(inputs[rows], shares[rows]))}, lesson.origin)

    def measure(self, batch: Features) -> np.ndarray:
        """A probability per row and move. NaN for a reply without words."""
        inputs, moves = _inputs(batch), np.empty((batch.rows, len(MOVES)))
        for rows, weights in self.by_fold(batch):
            moves[rows] = _predict(inputs[rows], weights)
        moves[batch.reply.words == 0] = np.nan
        return moves
