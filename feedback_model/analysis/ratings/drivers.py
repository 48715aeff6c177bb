"""Which cues go with the real ratings, in standard deviations of the rating per standard deviation of the cue."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from feedback_model.analysis.ratings.observations import LENGTH, POSITION, Observations
from feedback_model.stats.association import Controls, associations, residuals
from feedback_model.stats.intervals import ALPHA, Estimate, q_values

FEWEST_CONVERSATIONS = 10
# Two measures that correlate this much are told as one finding.
_ALIKE = 0.7


class Detectable(NamedTuple):
    """The effect that the data would show four times in five: among all cues, and for one chosen beforehand."""

    among_all: float = math.nan
    chosen: float = math.nan


def controls_for(seen: Observations, cue: str, group: str, *, length: bool = True) -> Controls:
    """Nothing is adjusted for itself. The seeker's cues cannot vary within a prompt, so they are compared across."""
    return seen.controls(length=length and cue != LENGTH, position=cue != POSITION, context=group != "context")


def _estimates(seen: Observations, cues: Sequence[str], controls: Controls) -> dict[str, Estimate]:
    found = associations(seen.measures[list(cues)].to_numpy(), seen.rating, controls, seen.clusterings)
    return dict(zip(cues, found, strict=True))


def adjusted_estimates(seen: Observations, *, length: bool = True) -> dict[str, Estimate]:
    """Each measure's association with everything held equal, or with everything but length."""
    cues, found = seen.about, dict[str, Estimate]()
    for _, alike in cues.groupby([cues["cue"] == LENGTH, cues["cue"] == POSITION, cues["group"] == "context"]):
        controls = controls_for(seen, alike["cue"].iloc[0], alike["group"].iloc[0], length=length)
        found |= _estimates(seen, list(alike["cue"]), controls)
    return found


def find_drivers(seen: Observations) -> pd.DataFrame:
    """A row per measure that can be tested, the surest first. Empty under ten rated conversations.

    `raw` is Pearson's r, `effect` is adjusted, and `before_length` is adjusted for all but length. `discovery` says
    that `q` is under 0.05, and `only_length` that a clear effect is at least halved, and unclear, at equal length.
    """
    if seen.conversations < FEWEST_CONVERSATIONS:
        return pd.DataFrame()
    raw = _estimates(seen, list(seen.about["cue"]), Controls())
    adjusted, before = adjusted_estimates(seen), adjusted_estimates(seen, length=False)
    rows = [
        described
        | {"n": int(seen.measures[cue].count()), **adjusted[cue].as_dict("effect")}
        | {"se": adjusted[cue].se, "df": adjusted[cue].df}
        | {"raw": raw[cue].value, "raw_low": raw[cue].low, "raw_high": raw[cue].high}
        | {"before_length": before[cue].value, "only_length": _only_length(before[cue], adjusted[cue])}
        for described in seen.about.to_dict("records")
        if not math.isnan(adjusted[cue := described["cue"]].p)
    ]
    if not rows:
        return pd.DataFrame()
    frame = pd.DataFrame(rows).sort_values("p", kind="stable", ignore_index=True)
    frame["q"] = q_values(frame["p"])
    return frame.assign(discovery=frame["q"] < ALPHA)


def _only_length(before: Estimate, after: Estimate) -> bool:
    return before.p < ALPHA <= after.p and abs(after.value) < abs(before.value) / 2


def detectable_effect(drivers: pd.DataFrame) -> Detectable:
    """For a cue of median precision. Among all cues, it is the only one with an effect, which is the hardest case."""
    if drivers.empty:
        return Detectable()
    estimates = [Estimate(0, se, df) for se, df in zip(drivers["se"], drivers["df"], strict=True)]
    levels = (ALPHA / len(drivers), ALPHA)
    return Detectable(*(float(np.median([each.detectable(level) for each in estimates])) for level in levels))


def strongest(drivers: pd.DataFrame, seen: Observations, most: int) -> pd.DataFrame:
    """The counselor's discoveries, by the end of the interval nearest to zero, without near copies of one another.

    That end counts only for the share of a cue's spread that is left at equal length. A cue that is nearly length
    itself has a huge effect per standard deviation, but never differs by that much between replies of one length.
    """
    if drivers.empty:
        return drivers
    found = drivers[drivers["discovery"] & (drivers["group"] != "context") & (drivers["kind"] != "technique")]
    measures = seen.measures[list(found["cue"])]
    measures = measures.fillna(measures.mean())
    # At equal length, more sentences and shorter sentences are one finding.
    left = residuals(measures.to_numpy(), seen.length)[0]
    adjusted = pd.DataFrame(np.where(measures.columns == LENGTH, measures, left), columns=found.index)
    sizes = found[["low", "high"]].abs().min(axis=1) * adjusted.std() / measures.std().to_numpy()
    alike, kept = adjusted.corr().abs() > _ALIKE, list[int]()
    for index in sizes.sort_values(ascending=False, kind="stable").index:
        if not alike.loc[index, kept].any():
            kept.append(index)
    return drivers.loc[kept[:most]]
