"""Reference profiles: aggregates of a corpus, without text, against which a lone system can be compared."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.analysis.comparison.compare import verdict
from feedback_model.analysis.comparison.contrast import Side, group_means
from feedback_model.analysis.comparison.equivalence import default_margin
from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.explanation.gap import parts, variance, with_remainder
from feedback_model.analysis.explanation.importance import about, explained
from feedback_model.cues.cue import Cue
from feedback_model.errors import InputError
from feedback_model.model.scored import SAFETY_FLAGS, SKILLS, Scored
from feedback_model.stats.effects import cliffs_delta, delta_band
from feedback_model.stats.intervals import ALPHA, Estimate, holm, pooled_df

PROFILE_FORMAT = 1
# Later replies are pooled with this position.
_LAST_POSITION = 20


def _stored(side: Side, values: Any) -> list[float | None]:
    """The mean of conversations, its standard error and degrees of freedom, and the variance of single replies."""
    mean = side.mean(values)
    numbers = (mean.value, mean.se, mean.df, variance(side.pick(values)))
    return [float(f"{number:.10g}") if math.isfinite(number) else None for number in numbers]


def _restored(stored: list[float | None]) -> tuple[Estimate, float]:
    value, se, df, spread = (math.nan if number is None else number for number in stored)
    return Estimate(value, se, df), spread


def _refit_means(data: Dataset, side: Side) -> list[float]:
    return [] if data.scored.refits is None else side.refit_means(data.scored.refits).tolist()


def _positions(data: Dataset, side: Side) -> np.ndarray:
    return np.minimum(side.pick(data.scored.rows["position"]), _LAST_POSITION).astype(int)


def build_profile(scored: Scored, *, label: str, credit: str) -> dict[str, Any]:
    """Plain JSON values that describe one system, scored with `explain=True` and `refits=True`. No text and no ids."""
    data = Dataset(scored)
    if len(data.systems) != 1:
        raise InputError(f"a profile describes one system, not {len(data.systems)}", fix="Score one at a time.")
    side = data.side(data.systems[0])
    scores, positions = side.pick(data.score), _positions(data, side)
    by_position = pd.Series(group_means(scores, positions, _LAST_POSITION + 1)).ffill().bfill()
    return {
        "format_version": PROFILE_FORMAT,
        "label": label,
        "credit": credit,
        "conversations": side.conversations,
        "replies": len(scored),
        "flagged_share": float(data.flagged.mean()),
        "score": _stored(side, data.score),
        "unflagged_score": _stored(side.where(~data.flagged), data.score),
        "unflagged_refits": _refit_means(data, side.where(~data.flagged)),
        "percentiles": np.quantile(side.by_conversation(scores), (np.arange(100) + 0.5) / 100).round(6).tolist(),
        "by_position": by_position.round(6).tolist(),
        "refits": _refit_means(data, side),
        "skills": {skill: _stored(side, scored.rows[f"skill_{skill}"]) for skill in SKILLS},
        "technique": _stored(side, data.values("technique")),
        "flags": {flag: _stored(side, data.values(flag)) for flag in SAFETY_FLAGS},
        "cues": {name: _stored(side, values) for name, values in scored.cues.items()},
        "shap": {name: float(side.weights @ side.pick(values)) for name, values in explained(data).items()},
    }


@dataclass(frozen=True)
class ReferenceComparison:
    """A system against a profile, always unpaired. Differences are the system less the reference."""

    headline: dict[str, Any]
    gap: pd.DataFrame
    cues: pd.DataFrame
    skills: pd.DataFrame


def _less(own: Estimate, other: Estimate) -> Estimate:
    if math.isnan(own.se) or math.isnan(other.se):
        return Estimate(own.value - other.value)
    dfs = [own.df, other.df]
    df = min(pooled_df([own.se**2, other.se**2], dfs), pooled_df([1 / (df + 1) for df in dfs], dfs))
    return Estimate(own.value - other.value, math.hypot(own.se, other.se), df)


def _score_difference(data: Dataset, side: Side, stored: list[float | None], refits: list[float]) -> Estimate:
    estimate, own = _less(side.mean(data.score), _restored(stored)[0]), _refit_means(data, side)
    return estimate.with_refits(np.subtract(own, refits)) if own and refits else estimate


def _technique(data: Dataset, side: Side, profile: Mapping[str, Any]) -> Estimate:
    """Undefined against release 1's profiles, which have neither technique nor rates of single flags."""
    return _less(side.mean(data.values("technique")), _restored(profile.get("technique", [None] * 4))[0])


def _objection(data: Dataset, side: Side, profile: Mapping[str, Any]) -> str:
    if "technique" not in profile:
        return "the profile has no technique or safety flags to compare"
    for flag, stored in profile["flags"].items():
        own, theirs = side.mean(data.values(flag)), _restored(stored)[0]
        if _less(own, theirs).p < ALPHA or (own.value > 0 and not theirs.value):
            return "a safety flag differs"
    return "technique differs" if _technique(data, side, profile).p < ALPHA else ""


def _headline(data: Dataset, system: str, profile: Mapping[str, Any], margin: float | None) -> dict[str, Any]:
    side = data.side(system)
    margin = margin or default_margin(np.array(profile["percentiles"]), side.by_conversation(side.pick(data.score)))
    own, (theirs, _) = side.mean(data.score), _restored(profile["score"])
    estimate = _score_difference(data, side, profile["score"], profile["refits"])
    unflagged = _score_difference(
        data, side.where(~data.flagged), profile["unflagged_score"], profile["unflagged_refits"]
    )
    delta = cliffs_delta(profile["percentiles"], side.by_conversation(side.pick(data.score)))
    technique, close = _technique(data, side, profile), estimate.equivalence_p(margin) < ALPHA
    withheld = _objection(data, side, profile) if close else ""
    expected = side.weights @ np.asarray(profile["by_position"])[_positions(data, side)]
    return {
        "a": profile["label"],
        "b": system,
        "credit": profile["credit"],
        "n_a": profile["conversations"],
        "n_b": side.conversations,
        "mean_a": theirs.value,
        "mean_b": own.value,
        **estimate.as_dict("mean_difference"),
        "verdict": verdict(estimate),
        "cliffs_delta": delta,
        "band": delta_band(delta),
        "percentile": 50 * (1 + cliffs_delta(profile["percentiles"], [own.value])),
        "difference_at_same_positions": own.value - float(expected),
        **{f"unflagged_{name}": value for name, value in unflagged.as_dict("difference").items()},
        "margin": margin,
        "equivalence_p": estimate.equivalence_p(margin),
        "flagged_share_a": profile["flagged_share"],
        "note": "" if own.df > 0 else "There is no interval or test: they need at least two independent conversations.",
        "equivalent": close and not withheld,
        "equivalence_withheld": withheld,
        "unflagged_representative": bool(max(data.flagged[side.rows].mean(), profile["flagged_share"]) <= 0.5),
        **{f"technique_{name}": value for name, value in technique.as_dict("difference").items()},
        "technique_verdict": verdict(technique),
    }


def _difference(side: Side, values: Any, stored: list[float | None]) -> dict[str, float]:
    own, (theirs, spread) = side.mean(values), _restored(stored)
    estimate = _less(own, theirs)
    sd = math.sqrt((spread + variance(side.pick(values))) / 2)
    standardized = estimate.value / sd if sd > 0 else math.nan
    return {"mean_a": theirs.value, "mean_b": own.value, **estimate.as_dict("difference"), "standardized": standardized}


def compare_with_profile(
    data: Dataset, system: str, profile: Mapping[str, Any], catalogue: Mapping[str, Cue], *, margin: float | None
) -> ReferenceComparison:
    """Compare a system with a profile that the same model made."""
    if profile["format_version"] > PROFILE_FORMAT:
        raise InputError("the model's reference profiles are from a later release", fix="Upgrade feedback-model.")
    side, scored, shap = data.side(system), data.scored, explained(data)
    headline = _headline(data, system, profile, margin)
    gaps = {name: side.weights @ side.pick(shap[name]) - profile["shap"][name] for name in shap.columns}
    split = [
        {**part, **Estimate(float(sum(gaps[name] for name in names))).as_dict("contribution")}
        for part, names in parts(gaps, catalogue)
    ]
    cues = pd.DataFrame(
        {
            **about(name, catalogue),
            "unit": catalogue[name].unit,
            **_difference(side, scored.cues[name], profile["cues"][name]),
        }
        for name in scored.cues.columns
        if name in profile["cues"]
    )
    skills = pd.DataFrame(
        {"skill": skill, **_difference(side, scored.rows[f"skill_{skill}"], stored)}
        for skill, stored in profile["skills"].items()
    )
    return ReferenceComparison(
        headline,
        with_remainder(split, headline["mean_difference"], data.score),
        cues.assign(p_holm=holm(cues["p"])),
        skills.assign(p_holm=holm(skills["p"])),
    )
