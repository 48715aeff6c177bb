"""A second opinion on the drivers: the SHAP ranking of trees that are trained on the same ratings."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from feedback_model.analysis.explanation.importance import direction, reading, sample_rows
from feedback_model.analysis.ratings.observations import Observations
from feedback_model.model.training.folds import FEWEST_GROUPS
from feedback_model.model.training.table import fit_table
from feedback_model.stats.resampling import Bounded

FEWEST_CONVERSATIONS = 100
_MOST_RATINGS = 10_000


@dataclass(frozen=True)
class TreeRanking:
    """`pearson` is the trees' held-out r. `ranking` is empty if they learned nothing, or were not tried.

    Its `agreement` is `same` or `opposite` where the cue is a discovery and the trees give it a direction, `no single
    direction` for other discoveries, and `trees only` for the rest.
    """

    tried: bool
    pearson: Bounded
    ranking: pd.DataFrame = field(default_factory=pd.DataFrame)


def _agreement(effect: float, discovery: bool, trees: str) -> str:
    if not discovery:
        return "trees only"
    if trees not in ("higher", "lower"):
        return "no single direction"
    return "same" if (effect > 0) == (trees == "higher") else "opposite"


def tree_ranking(seen: Observations, drivers: pd.DataFrame, *, seed: int) -> TreeRanking:
    """Only cues that weigh more than under shuffled ratings are ranked. Ratings of one prompt share a fold."""
    rows = sample_rows(np.arange(len(seen.rating)), _MOST_RATINGS, seed)
    if seen.conversations < FEWEST_CONVERSATIONS or len(set(seen.fold_groups[rows])) < FEWEST_GROUPS or drivers.empty:
        return TreeRanking(False, Bounded())
    tested = drivers[drivers["kind"] == "cue"].set_index("cue")
    cues = seen.measures[[name for name in seen.measures if name in tested.index]].iloc[rows].reset_index(drop=True)
    fit = fit_table(cues, seen.rating[rows], seen.fold_groups[rows], seed=seed)
    pearson = Bounded(*np.array([fit.pearson[name] for name in Bounded._fields], dtype=float))
    if not fit.has_learned:
        return TreeRanking(True, pearson)
    ranked = fit.importance[fit.importance["above_chance"]].sort_values("importance", ascending=False, kind="stable")
    ranked = ranked[["cue", "importance"]].join(tested[["label", "group", "effect", "q", "discovery"]], on="cue")
    ranked["trees"] = [reading(direction(cues[cue].to_numpy(), fit.shap[cue].to_numpy())) for cue in ranked["cue"]]
    ranked["agreement"] = list(map(_agreement, ranked["effect"], ranked["discovery"], ranked["trees"]))
    return TreeRanking(True, pearson, ranked.assign(rank=np.arange(len(ranked)) + 1).reset_index(drop=True))
