"""Set an observer's numbers, from `judge` or `appraise`, beside predicted feedback."""

from typing import Any

import numpy as np
import pandas as pd

from feedback_model.analysis.observers.judgements import PAIR, bounded_mean, conversation_scores, role_shares, spearman
from feedback_model.stats import estimates
from feedback_model.stats.intervals import TINY, cluster_mean

KEY = ["system", "conversation_id"]


def predictions(rows: pd.DataFrame) -> pd.DataFrame:
    """`system, conversation_id, predicted` from scored replies. An observer never saw the alternatives."""
    real = rows[~rows["alternative"].astype(bool)] if "alternative" in rows else rows
    return (
        real.astype(dict.fromkeys(KEY, str)).groupby(KEY, sort=False)["score"].mean().rename("predicted").reset_index()
    )


def roles_beside(judgements: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """A row per pair and role: whom the judge and the model each favour, and whether they `agree`. Sharpest
    disagreements come first."""
    roles = role_shares(judgements)
    for side in "ab":
        names = {"system": f"system_{side}", "conversation_id": f"id_{side}", "predicted": f"predicted_{side}"}
        roles = roles.merge(predicted.rename(columns=names))
    lead, difference = roles["share"] - 0.5, roles["predicted_a"] - roles["predicted_b"]
    decided = (lead.abs() > TINY) & (difference.abs() > TINY)
    roles = roles.assign(
        predicted_difference=difference,
        judge_favours=_favoured(roles, lead),
        model_favours=_favoured(roles, difference),
        agree=(lead * difference > 0).astype(float).where(decided),
    )
    return roles.iloc[np.argsort((lead * difference).to_numpy(), kind="stable")].reset_index(drop=True)


def _favoured(roles: pd.DataFrame, lead: pd.Series) -> pd.Series:
    return roles["system_a"].where(lead > 0, roles["system_b"]).where(lead.abs() > TINY, "neither")


def pairs_beside(roles: pd.DataFrame) -> pd.DataFrame:
    """A row per pair of systems, from `roles_beside`: both results, and agreement on the roles that both decide."""
    rows = []
    for (a, b), pair in roles.groupby(PAIR, sort=False):
        agreement, low, high = bounded_mean(pair["agree"])
        rows.append(
            {"system_a": a, "system_b": b, "n": len(pair), "win_rate": pair["share"].mean()}
            | {"predicted_difference": pair["predicted_difference"].mean(), "decided": int(pair["agree"].count())}
            | {"agreement": agreement, "low": low, "high": high}
            | {"spearman": spearman(pair["share"], pair["predicted_difference"])}
        )
    return pd.DataFrame(rows)


def conversations_beside(judgements: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """A row per conversation, with `rank_gap`: the judge's percentile less the model's. Largest gaps come first."""
    both = conversation_scores(judgements).merge(predicted)
    both["rank_gap"] = both["judged"].rank(pct=True) - both["predicted"].rank(pct=True)
    return both.sort_values("rank_gap", key=abs, ascending=False, kind="stable", ignore_index=True)


def correlations(values: pd.DataFrame, predicted: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """Spearman's correlation with predicted feedback for each `name` in rows of `system, conversation_id, name, value`.

    Intervals resample conversation ids, which systems may share, and need ten of them.
    """
    means = values.astype({"value": float}).groupby(["name", *KEY], sort=False)["value"].mean().dropna().reset_index()
    parts = means.merge(predicted).groupby("name", sort=False)
    rows = [{"name": name} | _correlation(part, seed) for name, part in parts]
    return pd.DataFrame(rows, columns=["name", "n", "spearman", "low", "high"])


def _correlation(part: pd.DataFrame, seed: int) -> dict[str, Any]:
    pairs = part["value"], part["predicted"]
    found = estimates.resampled(estimates.spearman, *pairs, part["conversation_id"], seed=seed, draws=300, fewest=10)
    return {"n": len(part), "spearman": spearman(*pairs), "low": found.low, "high": found.high}


def feedback_by_reading(appraisals: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """Mean predicted feedback by the emotion that was read, and by whether that was the seeker's own."""
    both = appraisals[appraisals["emotion"].notna()].merge(predicted)
    groups = [(f"read as {emotion}", part) for emotion, part in both.groupby("emotion")]
    if "own_emotion" in both:
        same = both["emotion"] == both["own_emotion"]
        groups += [("the seeker named the same emotion", both[same])]
        groups += [("the seeker named another", both[~same & both["own_emotion"].notna()])]
    rows = [
        {"group": name, "n": len(part)} | cluster_mean(part["predicted"], part["conversation_id"]).as_dict("predicted")
        for name, part in groups
        if len(part)
    ]
    return pd.DataFrame(rows, columns=["group", "n", "predicted", "low", "high"])
