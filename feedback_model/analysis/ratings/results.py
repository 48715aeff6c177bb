"""Every analysis of the real ratings, run once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.analysis.comparison.compare import by_metadata, compare
from feedback_model.analysis.comparison.matching import matched_difference
from feedback_model.analysis.comparison.tables import Pairs, contract_rows, corrected_for_all, per_pair, stack
from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.ratings.accounts import gap_accounts
from feedback_model.analysis.ratings.atlas import shipped_atlas
from feedback_model.analysis.ratings.drivers import Detectable, detectable_effect, find_drivers, strongest
from feedback_model.analysis.ratings.illustrations import examples, shapes
from feedback_model.analysis.ratings.observations import LENGTH, Observations, observe
from feedback_model.analysis.ratings.scales import on_model_scale, unlike_scales
from feedback_model.analysis.ratings.trees import TreeRanking, tree_ranking
from feedback_model.analysis.settings import Settings
from feedback_model.model.model import Model
from feedback_model.notices import warn
from feedback_model.stats.association import Controls, associations
from feedback_model.stats.intervals import crossed, sum_of_means

_STRONGEST, _ILLUSTRATED = 12, 6
_ACCOUNTED_PAIRS = 6


@dataclass(frozen=True)
class RatingFindings:
    """A table that does not apply is empty. docs/ratings.md describes them.

    leads: whether the ratings answer the report's main question: there is one system, or a pair is rated.
    scale: the lowest and highest rating given. on_model_scale: whether they may stand beside the scores.
    raters: how many different ones are known. caution: which ratings were left out, and why the systems' may not be
        comparable.
    strongest: the rows of `drivers` to tell first.
    """

    name: str
    level: str
    leads: bool
    scale: tuple[float, float]
    on_model_scale: bool
    ratings: int
    conversations: int
    raters: int
    within_prompt: float
    caution: str
    systems: pd.DataFrame
    comparisons: pd.DataFrame
    matched: pd.DataFrame
    same_raters: pd.DataFrame
    subgroups: pd.DataFrame
    agreement: pd.DataFrame
    drivers: pd.DataFrame
    strongest: pd.DataFrame
    detectable: Detectable
    shapes: pd.DataFrame
    examples: pd.DataFrame
    accounts: pd.DataFrame
    trees: TreeRanking

    def summary(self) -> dict[str, Any]:
        """`observed` and `drivers` as scripts read them, and everything else, without text, under `ratings`."""
        details = {name: value for name, value in vars(self).items() if name != "examples"}
        details |= {"strongest": list(self.strongest.get("cue", [])), "detectable": self.detectable._asdict()}
        details["trees"] = {**vars(self.trees), "pearson": self.trees.pearson._asdict()}
        drivers = [
            {"cue": row["cue"], "effect": row["effect"], "ci": [row["low"], row["high"]], "q": row["q"]}
            for row in self.drivers.to_dict("records")
        ]
        return {"observed": contract_rows(self.comparisons), "drivers": drivers, "ratings": details}


def _systems(data: Dataset, seen: Observations, raters: np.ndarray) -> pd.DataFrame:
    values, records = data.values("rating"), []
    for system in data.systems:
        side, own = data.side(system).where(np.isfinite(values)), data.is_system(system)[seen.row]
        if side.conversations:
            given, known = seen.rating[own], own & (raters >= 0)
            by_rater = (raters[known], crossed(raters[known], data.keys.cluster[seen.row[known]]))
            mean = side.mean(values).also_clustered(*(sum_of_means([(1, seen.rating[known], it)]) for it in by_rater))
            records.append(
                {"system": system, "conversations": side.conversations, "ratings": len(given)}
                | {"raters": len(np.unique(raters[known])), "mean": mean.value, "low": mean.low, "high": mean.high}
                | {"sd": pd.Series(given).std(), "lowest": given.min(), "highest": given.max()}
            )
    return pd.DataFrame(records)


def _agreement(data: Dataset, seen: Observations, level: str) -> pd.DataFrame:
    """Spearman's correlation of the ratings with the score, with technique and with a mere count of words."""
    score = pd.Series(data.score).where(~data.alternative | (level == "reply"))
    if level == "conversation":
        score = score.groupby(data.keys.conversation).transform("mean")
    measures = seen.measures[["technique", LENGTH]].assign(score=score.to_numpy()[seen.row])
    measures = measures[["score", "technique", LENGTH]]
    ranks = pd.Series(seen.rating).rank().to_numpy()
    found = associations(measures.rank().to_numpy(), ranks, Controls(), seen.clusterings)
    low, high = np.clip([each.interval() for each in found], -1, 1).T
    values = [each.value for each in found]
    return pd.DataFrame({"measure": measures.columns, "spearman": values, "low": low, "high": high, "n": len(ranks)})


def _same_raters(data: Dataset, seen: Observations, raters: np.ndarray, a: str, b: str) -> pd.DataFrame:
    """The gap within raters, where some rated both systems. A harsh rater who saw more of one side biases the mean."""
    contrast = data.contrast(a, b).where(np.isfinite(data.values("rating")))
    is_a, is_b = (np.isin(seen.row, side.rows) for side in (contrast.first, contrast.second))
    both = np.intersect1d(raters[is_a & (raters >= 0)], raters[is_b])
    rows = np.flatnonzero((is_a | is_b) & np.isin(raters, both))
    if not len(rows):
        return pd.DataFrame()
    system, rating = is_b[rows].astype(float), seen.rating[rows]
    factors = [raters[rows], *(each[rows] for each in seen.context.factors if contrast.paired)]
    (found,) = associations(system[:, None], rating, Controls(factors=factors), [it[rows] for it in seen.clusterings])
    points = rating.std() / system.std()
    figures = {"mean_difference": found.value * points, "low": found.low * points, "high": found.high * points}
    return pd.DataFrame([{"raters": len(both), **figures, "p": found.p}]).dropna()


def _rated_pairs(data: Dataset, pairs: Pairs) -> Sequence[tuple[str, str]]:
    rated = np.isfinite(data.values("rating"))
    contrasts = [data.contrast(a, b).where(rated) for a, b in pairs]
    return [(it.a, it.b) for it in contrasts if it.first.conversations and it.second.conversations]


def analyse_ratings(data: Dataset, model: Model, settings: Settings, pairs: Pairs) -> RatingFindings | None:
    """None without ratings. Subgroups of counselors or raters are left out: they would be a league table."""
    if data.ratings is None or data.ratings.table.empty:
        return None
    seen, raters = observe(data, model.catalogue), data.ratings.table["rater"].to_numpy()
    pairs, systems = _rated_pairs(data, pairs), _systems(data, seen, raters)
    drivers = shipped_atlas().beside(find_drivers(seen))
    leading = strongest(drivers, seen, _STRONGEST)
    accounted = pairs[:_ACCOUNTED_PAIRS] if len(leading) else []
    on_scale = data.ratings.name == (model.manifest.get("target") or "feedback") and on_model_scale(
        seen.rating, model.scale
    )
    if caution := f"{data.ratings.left_out} {unlike_scales(systems)}".strip():
        warn(caution)
    by = [column for column in data.by if not settings.names_people(column)]
    margin, by_reply = settings.margin if on_scale else None, data.ratings.level == "reply"
    return RatingFindings(
        name=data.ratings.name,
        level=data.ratings.level,
        leads=bool(pairs) or len(data.systems) == 1,
        scale=(float(seen.rating.min()), float(seen.rating.max())),
        on_model_scale=on_scale,
        ratings=len(seen.rating),
        conversations=seen.conversations,
        raters=int(raters.max()) + 1,
        within_prompt=seen.within_prompt,
        caution=caution,
        systems=systems,
        comparisons=corrected_for_all(
            pd.DataFrame([compare(data, a, b, of="rating", margin=margin) for a, b in pairs])
        ),
        matched=pd.DataFrame([matched_difference(data, a, b, of="rating") for a, b in pairs if by_reply]),
        same_raters=per_pair(pairs, lambda a, b: _same_raters(data, seen, raters, a, b)),
        subgroups=per_pair(
            pairs, lambda a, b: corrected_for_all(stack([by_metadata(data, a, b, it, of="rating") for it in by]))
        ),
        agreement=_agreement(data, seen, data.ratings.level),
        drivers=drivers,
        strongest=leading,
        detectable=detectable_effect(drivers),
        shapes=shapes(seen, leading.head(_ILLUSTRATED)) if len(leading) else pd.DataFrame(),
        examples=examples(data, leading.head(_ILLUSTRATED)) if len(leading) and data.ratings.quoted else pd.DataFrame(),
        accounts=per_pair(accounted, lambda a, b: gap_accounts(data, seen, drivers, list(leading["cue"]), a, b)),
        trees=tree_ranking(seen, drivers, seed=settings.seed),
    )
