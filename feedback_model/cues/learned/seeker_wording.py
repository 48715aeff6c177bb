"""What the seeker's own words say about their ratings: a ridge regression, and the one cue that learns from ratings."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

if TYPE_CHECKING:
    from feedback_model.cues.batch import Batch

_MEMORY = 20  # exchanges
_DECAY = 0.85


def memory(batch: "Batch") -> sparse.csr_matrix:
    """How much each seeker text counts for each row: less if it is old or very short, and never if it is later."""
    rows, back = np.nonzero(batch.position[:, None] >= np.arange(_MEMORY))
    texts = batch.exchange[rows] - back
    weights = _DECAY**back * np.sqrt(np.minimum(batch.seeker.words[texts], 12) / 12)
    weights /= np.sqrt(np.bincount(rows, weights**2) + 0.3)[rows]
    return sparse.csr_matrix((weights, (rows, texts)), shape=(batch.rows, batch.seeker.texts))


def fit(inputs: sparse.csr_matrix, ratings: np.ndarray) -> np.ndarray:
    """A weight per term, then the intercept. Predictions are in standard deviations of the ratings."""
    from sklearn.linear_model import Ridge

    fitted = Ridge(alpha=12, solver="sparse_cg", tol=1e-3).fit(
        inputs, (ratings - ratings.mean()) / (ratings.std() or 1)
    )
    return np.append(fitted.coef_, fitted.intercept_).astype(np.float16)
