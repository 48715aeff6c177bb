"""Whether a reply fits its conversation, learned by telling real replies from other conversations' replies.

Shared words show part of it. The rest comes from which words tend to answer which (`thanks`, `welcome`): a low-rank
factorisation of the covariance between the words of a context and those of its reply.
"""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

if TYPE_CHECKING:
    from feedback_model.cues.batch import Batch

_RANK = 24
_COMMON = 4.0  # the rarity below which a new word is no sign of a new topic


def contexts(batch: "Batch") -> sparse.csr_matrix:
    """Per exchange: the seeker's last words, and beside them the two exchanges before."""
    heard, said = batch.seeker_terms.word_bag, batch.reply_terms.word_bag[batch.real]
    position = batch.position[batch.real]

    def back(bag: sparse.csr_matrix, steps: int) -> sparse.csr_matrix:
        return sparse.diags((position >= steps) * 0.5) @ bag[np.maximum(np.arange(len(position)) - steps, 0)]

    phase = sparse.csr_matrix((np.full(len(position), 0.3), (np.arange(len(position)), np.minimum(position, 15))))
    phase.resize(len(position), 16)
    return sparse.hstack([heard, back(heard, 1) + back(said, 1) + back(heard, 2), phase], format="csr")


def fit_factors(context: sparse.csr_matrix, reply: sparse.csr_matrix) -> np.ndarray:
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


def association(context: sparse.csr_matrix, reply: sparse.csr_matrix, factors: np.ndarray) -> np.ndarray:
    """The cosine between each context and its reply."""
    split = context.shape[1]
    left = context @ factors[:split] - factors[split]
    right = reply @ factors[split + 1 : -1] - factors[-1]
    return (left * right).sum(axis=1) / (np.linalg.norm(left, axis=1) * np.linalg.norm(right, axis=1))


def evidence(batch: "Batch", associated: np.ndarray) -> np.ndarray:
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


def fit_weights(inputs: np.ndarray, real: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression().fit(inputs, real)
    return np.append(fitted.coef_[0], fitted.intercept_)


def predict(inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-(inputs * weights[:-1]).sum(axis=1) - weights[-1]))
