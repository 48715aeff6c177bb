"""Where the gap between two systems comes from: the model's split of it, and each cue's own difference."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.explanation.importance import about, explained
from feedback_model.analysis.explanation.refits import RefitSample
from feedback_model.cues.catalogue import GROUP_LABELS
from feedback_model.cues.cue import Cue
from feedback_model.model.model import Model
from feedback_model.stats.intervals import holm

# Below this share of a score, what the SHAP values leave over is the rounding of 32-bit sums.
_ROUNDING = 5e-6
LEVELS = ("group", "family", "cue")


def parts(inputs: Iterable[str], catalogue: Mapping[str, Cue]) -> Iterator[tuple[dict[str, str], list[str]]]:
    """Each cue group, each family within a group, and each cue, with the inputs that it holds."""
    groups: dict[str, list[str]] = {group: [] for group in GROUP_LABELS}
    families: dict[tuple[str, str], list[str]] = {}
    for name in inputs:
        groups[catalogue[name].group].append(name)
        families.setdefault((catalogue[name].group, catalogue[name].family), []).append(name)
    for group, names in groups.items():
        if names:
            yield {"level": "group", "name": group, "label": GROUP_LABELS[group], "group": group, "family": ""}, names
    for (group, family), names in families.items():
        yield (
            {"level": "family", "name": family, "label": family_label(family), "group": group, "family": family},
            names,
        )
    for group, names in groups.items():
        for name in names:
            cue = catalogue[name]
            yield {"level": "cue", "name": name, "label": cue.label, "group": group, "family": cue.family}, [name]


def family_label(family: str) -> str:
    return family[:1].upper() + family[1:].replace("_", " ")


def with_remainder(rows: list[dict[str, Any]], total: float, scores: np.ndarray) -> pd.DataFrame:
    """Order the parts by size, and show at each level anything of `total` that the cues do not account for."""
    remainder = total - sum(row["contribution"] for row in rows if row["level"] == "cue")
    if abs(remainder) > _ROUNDING * np.abs(scores).max():
        rest = {
            "name": "remainder",
            "label": "Not due to any cue",
            "group": "",
            "family": "",
            "contribution": remainder,
        }
        rows = [*rows, *({"level": level, **rest} for level in LEVELS)]
    rows.sort(key=lambda row: (LEVELS.index(row["level"]), 0 if row["level"] == "group" else -abs(row["contribution"])))
    return pd.DataFrame(rows).drop(columns="p")


def split_gap(
    data: Dataset, a: str, b: str, catalogue: Mapping[str, Cue], *, refits: RefitSample | None = None
) -> pd.DataFrame:
    """The difference in mean SHAP value for each group, family and cue. Each level adds up to the mean difference."""
    contrast, shap = data.contrast(a, b), explained(data)
    by_refit = None if refits is None else pd.DataFrame(refits.contributions(contrast), columns=shap.columns)
    rows = []
    for part, names in parts(shap.columns, catalogue):
        estimate = contrast.difference(sum(shap[name].to_numpy(dtype=float) for name in names))
        if by_refit is not None:
            estimate = estimate.with_refits(by_refit[names].sum(axis=1))
        rows.append({**part, **estimate.as_dict("contribution")})
    return with_remainder(rows, contrast.difference(data.score).value, data.score)


def cue_differences(
    data: Dataset,
    a: str,
    b: str,
    catalogue: Mapping[str, Cue],
    *,
    cues: Sequence[str] | None = None,
    mask: ArrayLike | None = None,
) -> pd.DataFrame:
    """Each cue's own mean on both sides, where it is defined. `p_holm` corrects for the cues in the table.

    `standardized` is the difference in standard deviations of single replies, averaged over the two systems.
    """
    contrast = data.contrast(a, b) if mask is None else data.contrast(a, b).where(mask)
    rows = []
    for name in data.scored.cues.columns if cues is None else cues:
        values = data.scored.cues[name].to_numpy()
        estimate, (mean_a, mean_b) = contrast.difference(values), contrast.means(values)
        sd = math.sqrt(np.mean([variance(side.pick(values)) for side in (contrast.first, contrast.second)]))
        rows.append(
            {
                **about(name, catalogue),
                "unit": catalogue[name].unit,
                "mean_a": mean_a,
                "mean_b": mean_b,
                **estimate.as_dict("difference"),
                "standardized": estimate.value / sd if sd > 0 else math.nan,
            }
        )
    frame = pd.DataFrame(rows)
    return frame.assign(p_holm=holm(frame["p"]))


def technique_profiles(data: Dataset, model: Model) -> pd.DataFrame:
    """What each part adds to each system's technique."""
    return pd.DataFrame(
        {"system": system, "part": name, "label": part.label}
        | data.side(system).mean(data.values(f"technique_{name}")).as_dict("mean")
        for system in data.systems
        for name, part in model.technique.parts.items()
    ).drop(columns="p")


def technique_gap(data: Dataset, a: str, b: str, model: Model) -> pd.DataFrame:
    """Each part's share in `b`'s technique less `a`'s. They add up to that difference."""
    contrast = data.contrast(a, b)
    return pd.DataFrame(
        {"part": name, **contrast.difference(data.values(f"technique_{name}")).as_dict("difference")}
        for name in model.technique.parts
    )


def variance(values: np.ndarray) -> float:
    defined = values[np.isfinite(values)]
    return float(defined.var()) if len(defined) else math.nan
