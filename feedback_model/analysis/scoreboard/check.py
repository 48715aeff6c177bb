"""One row of the scoreboard, and how it is measured."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np
import pandas as pd

from feedback_model.analysis.scoreboard.scoring import by_conversation
from feedback_model.stats.estimates import Statistic, auc, clustered_share, pearson, resampled, spearman
from feedback_model.stats.resampling import Bounded

SHARE = "share"


def _order(truth: np.ndarray, guess: np.ndarray) -> float:
    """The share of pairs of groups whose mean guesses are in the order of `truth`, which is constant in a group."""
    means = np.array([guess[truth == level].mean() for level in np.unique(truth)])
    lower, higher = np.triu_indices(len(means), 1)
    return float(np.mean(means[higher] > means[lower]))


_STATISTICS: dict[str, Statistic] = {
    "Spearman": spearman,
    "Pearson": pearson,
    "AUC": auc,
    "balanced accuracy": auc,
    "pairs in order": _order,
}


@dataclass(frozen=True)
class Check:
    """`statistic` of the column `measure` against `truth`, on one of `PARTS`. A share needs no truth.

    `measure`, `truth` and `where`, which picks the cases, are expressions for `DataFrame.eval`. With `within`, both
    sides are ranked inside each group of that column.
    """

    name: str
    part: str
    corpus: str
    label: str
    statistic: str
    measure: str
    truth: str = ""
    _: KW_ONLY
    unit: str = "replies"
    where: str = ""
    within: str = ""
    prepare: Callable[[pd.DataFrame], pd.DataFrame] | None = None
    at_least: float | None = None
    at_most: float | None = None

    def cases(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The cases on which all is defined: `truth`, `guess`, `words` and `cluster`."""
        table = by_conversation(rows) if self.unit == "conversations" else rows
        table = self.prepare(table) if self.prepare else table
        table = table.query(self.where) if self.where else table
        named = {"truth": self.truth or "0", "guess": self.measure, "words": "words"}
        cases = pd.DataFrame({name: table.eval(column) for name, column in named.items()}).astype(float).dropna()
        if self.within:
            cases = cases.groupby(table[self.within]).rank(pct=True)
        return cases.assign(cluster=table["cluster"])

    def estimate(self, cases: pd.DataFrame, column: str, *, seed: int) -> Bounded:
        if cases.empty:
            return Bounded()
        if self.statistic == SHARE:
            return clustered_share(cases[column], cases["cluster"])
        statistic = _STATISTICS[self.statistic]
        return resampled(statistic, cases["truth"], cases[column], cases["cluster"], seed=seed)
