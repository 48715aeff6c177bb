"""A Bradley-Terry ranking: system i beats j with probability 1 / (1 + exp(strength_j - strength_i))."""

import numpy as np
import pandas as pd

from feedback_model.notices import warn

RESAMPLES = 300
# Half a win each way for every pair that met. Without it an unbeaten system's strength is infinite.
PRIOR_WINS = 0.5
RANKING_COLUMNS = ["rank", "system", "strength", "low", "high", "n"]


def bradley_terry(wins: np.ndarray) -> np.ndarray:
    """Maximum-likelihood strengths, in log odds with mean 0, from `wins[i, j]`: how often i beat j."""
    from sklearn.linear_model import LogisticRegression

    winners, losers = np.nonzero(wins)
    design = np.eye(len(wins))[winners] - np.eye(len(wins))[losers]
    # Each result is entered from both sides, because the fit needs both classes.
    fit = LogisticRegression(C=1e9, fit_intercept=False, tol=1e-8, max_iter=1000).fit(
        np.vstack([design, -design]), np.repeat([1, 0], len(design)), sample_weight=np.tile(wins[winners, losers], 2)
    )
    return fit.coef_[0] - fit.coef_[0].mean()


def rank_systems(results: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """Rank from a row per pair and role: `system_a, system_b, conversation_id` and a's `share` of the verdicts.

    A role counts as one game, however many skills were judged. Intervals are over roles.
    Empty for fewer than three systems, or when no chain of comparisons joins them all.
    """
    from scipy.sparse.csgraph import connected_components

    systems = pd.Index(pd.unique(results[["system_a", "system_b"]].to_numpy().ravel()))
    if len(systems) < 3:
        return pd.DataFrame(columns=RANKING_COLUMNS)
    role, roles = pd.factorize(results["conversation_id"])
    a, b = systems.get_indexer(results["system_a"]), systems.get_indexer(results["system_b"])
    wins = np.zeros((len(roles), len(systems), len(systems)))
    np.add.at(wins, (role, a, b), results["share"].to_numpy())
    np.add.at(wins, (role, b, a), 1 - results["share"].to_numpy())
    games = wins + wins.transpose(0, 2, 1)
    met = games.sum(axis=0) > 0
    if connected_components(met)[0] > 1:
        warn("No ranking: some systems were never compared, even through others.")
        return pd.DataFrame(columns=RANKING_COLUMNS)
    low, high = np.quantile(_refits(wins, met, seed), [0.025, 0.975], axis=0)
    strength = bradley_terry(wins.sum(axis=0) + PRIOR_WINS * met)
    table = pd.DataFrame(
        {"system": systems, "strength": strength, "low": low, "high": high, "n": games.any(axis=2).sum(axis=0)}
    )
    table["rank"] = table["strength"].round(4).rank(ascending=False, method="min").astype(int)
    return table.sort_values("rank", kind="stable", ignore_index=True)[RANKING_COLUMNS]


def _refits(wins: np.ndarray, met: np.ndarray, seed: int) -> list[np.ndarray]:
    """A Bayesian bootstrap: roles and prior wins get random weights, so that unanimous roles do not look certain."""
    rng = np.random.default_rng(seed)
    return [
        bradley_terry(
            np.tensordot(rng.exponential(size=len(wins)), wins, 1) + rng.gamma(PRIOR_WINS, size=met.shape) * met
        )
        for _ in range(RESAMPLES)
    ]
