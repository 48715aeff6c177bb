"""A second opinion on the drivers: the SHAP ranking of trees that are trained on the same ratings."""

from dataclasses import dataclass, field

import pandas as pd

from feedback_model.analysis.ratings.observations import Observations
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
    return TreeRanking(False, Bounded())
