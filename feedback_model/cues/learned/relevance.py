"""Whether a reply fits its conversation, learned by telling real replies from other conversations' replies.

Shared words show part of it. The rest comes from which words tend to answer which (`thanks`, `welcome`): a low-rank
factorisation of the covariance between the words of a context and those of its reply.
"""

from dataclasses import replace
from typing import Self

import numpy as np
from scipy import sparse

from feedback_model.conversation import Alternative
from feedback_model.cues.features import FULL, Features
from feedback_model.cues.learned.part import Lesson, Part

_RANK = 24
_COMMON = 4.0  # the rarity below which a new word is no sign of a new topic


def _contexts(batch: Features) -> sparse.csr_matrix:
    """Per exchange: the seeker's last words, and beside them the two exchanges before."""
    heard, said = batch.seeker_terms.word_bag, batch.reply_terms.word_bag[batch.real]
    position = batch.position[batch.real]

    def back(bag: sparse.csr_matrix, steps: int) -> sparse.csr_matrix:
        return sparse.diags((position >= steps) * 0.5) @ bag[np.maximum(np.arange(len(position)) - steps, 0)]

    phase = sparse.csr_matrix((np.full(len(position), 0.3), (np.arange(len(position)), np.minimum(position, 15))))
    phase.resize(len(position), 16)
    return sparse.hstack([heard, back(heard, 1) + back(said, 1) + back(heard, 2), phase], format="csr")


def _fit_factors(context: sparse.csr_matrix, reply: sparse.csr_matrix) -> np.ndarray:
    """A vector per context term, then the mean context's; then the same for replies."""
    from scipy.sparse.linalg import LinearOperator, svds

    sides = []
    for bag in (context, reply):
        scale = 1 / np.sqrt(np.asarray(bag.power(2).sum(axis=0)).ravel() + 15)
        scaled = (bag @ sparse.diags(scale)).tocsr()
        sides.append((scaled, np.asarray(scaled.mean(axis=0)).ravel(), scale))
    (left, left_mean, _), (right, right_mean, _) = sides
    covariance = LinearOperator(
        (left.shape[1], right.shape[1]),
        matvec=lambda v: left.T @ (right @ v.ravel() - right_mean @ v.ravel()),
        rmatvec=lambda v: right.T @ (left @ v.ravel() - left_mean @ v.ravel()),
        dtype=float,
    )
    u, strength, vt = svds(covariance, _RANK, tol=1e-2, v0=np.ones(min(covariance.shape)))
    blocks = []
    for vectors, (_, mean, scale) in zip((u, vt.T), sides, strict=True):
        weighted = vectors * np.sqrt(strength)
        blocks += [weighted * scale[:, None], (mean @ weighted)[None]]
    return 100 * np.vstack(blocks)  # only directions matter, and half-precision storage is poor near 0


def _association(context: sparse.csr_matrix, reply: sparse.csr_matrix, factors: np.ndarray) -> np.ndarray:
    """The cosine between each context and its reply."""
    split = context.shape[1]
    left = context @ factors[:split] - factors[split]
    right = reply @ factors[split + 1 : -1] - factors[-1]
    return (left * right).sum(axis=1) / (np.linalg.norm(left, axis=1) * np.linalg.norm(right, axis=1))


def _evidence(batch: Features, associated: np.ndarray) -> np.ndarray:
    """Per row: association, then how much it shares with the last message, older ones and earlier replies, and adds."""
    reply, rarity = batch.reply, batch.reply_terms.rarity
    new = reply.distinct_content & ~batch.from_seeker & ~batch.from_counselor
    amounts = (
        batch.from_last_message * rarity,
        (batch.from_seeker & ~batch.from_last_message) * rarity,
        (batch.from_counselor & ~batch.from_seeker) * rarity,
        new * np.maximum(rarity - _COMMON, 0),
    )
    return np.column_stack([associated, *(np.log1p(reply.total(amount) / 5) for amount in amounts)])


def _with_strangers(batch: Features, seed: int) -> Features:
    """The same replies, each with another conversation's as its alternative."""
    # Strangers come from about the same point of their conversations, where they are hardest to tell.
    random, shuffled = np.random.default_rng(seed), np.empty(batch.rows, dtype=int)
    first, second = (np.argsort(batch.position + random.normal(0, 1.5, batch.rows)) for _ in range(2))
    shuffled[first] = second
    strangers = iter(shuffled)
    paired = [
        replace(
            real, alternatives=[Alternative("", reply.turn, batch.texts[next(strangers)]) for reply in real.replies()]
        )
        for real in batch.conversations
    ]
    both = Features(paired, batch.tokenizer, batch.vocabulary)
    both.fold = batch.fold[both.exchange]
    return both


class Relevance(Part[np.ndarray]):
    """`association` holds the factors, and `relevance` the logistic regression on the evidence."""

    name = "relevance"

    @classmethod
    def fit(cls, lesson: Lesson) -> Self | None:
        from sklearn.linear_model import LogisticRegression

        if not lesson.has_enough_text:
            return None
        contexts, replies = _contexts(lesson.batch), lesson.batch.reply_terms.word_bag
        factors = {"association": lesson.per_fold(lambda rows: _fit_factors(contexts[rows], replies[rows]))}
        both = _with_strangers(lesson.batch, lesson.seed)
        fitted = LogisticRegression().fit(cls(factors, lesson.origin)._inputs(both), both.real)
        return cls({**factors, cls.name: np.append(fitted.coef_[0], fitted.intercept_)[None]}, lesson.origin)

    def _inputs(self, batch: Features) -> np.ndarray:
        contexts, associated = _contexts(batch), np.empty(batch.rows)
        for rows, factors in self.by_fold(batch, "association"):
            associated[rows] = _association(contexts[batch.exchange[rows]], batch.reply_terms.word_bag[rows], factors)
        return _evidence(batch, associated)

    def measure(self, batch: Features) -> np.ndarray:
        """Per row, the probability that the reply is this conversation's."""
        weights = self.arrays[self.name][FULL].astype(float)
        return 1 / (1 + np.exp(-(self._inputs(batch) * weights[:-1]).sum(axis=1) - weights[-1]))
