"""Whether ratings are on the scale that they would be mixed with. A file does not say, so doubt counts against it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from feedback_model.model.training.outliers import far_outliers
from feedback_model.model.training.sources import WIDER_SCALE

# With this many ratings, somebody has nearly always used the top of the scale.
ENOUGH = 20


def on_model_scale(ratings: np.ndarray, scale: Sequence[float]) -> bool:
    """Within the scale, and reaching into its top quarter: ratings from 1 to 3 also lie between 1 and 5."""
    low, high = scale
    return bool(low <= ratings.min() and high - (high - low) / 4 < ratings.max() <= high)


def without_outliers(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The rows of `system, value` less those far from all others, such as -99 for no answer, and a sentence on them."""
    far = table["value"].isin(far_outliers(table["value"].to_numpy()))
    for _, own in table.groupby("system")["value"]:
        # A system on a scale of its own is far from the others, but not from itself.
        if own.nunique() > 2:
            far[own.index] &= own.isin(far_outliers(own.to_numpy()))
    if not far.any():
        return table, ""
    listed, rest = " or ".join(f"{value:g}" for value in np.unique(table["value"][far])), table["value"][~far]
    return table[~far], (
        f"Left out {far.sum():,} rating(s) of {listed}, far from all others, which run from {rest.min():g} to "
        f"{rest.max():g}. Such a value usually stands for no answer."
    )


def unlike_scales(systems: pd.DataFrame) -> str:
    """A caution if one system's ratings end far below another's, from rows of `system, ratings, lowest, highest`."""
    ordered = systems[systems["ratings"] >= ENOUGH].sort_values("highest").to_dict("records")
    if len(ordered) < 2 or not 0 < ordered[0]["highest"] * WIDER_SCALE <= ordered[-1]["highest"]:
        return ""
    short, long = (f"{row['system']} from {row['lowest']:g} to {row['highest']:g}" for row in (ordered[0], ordered[-1]))
    return f"The ratings run for {short} and for {long}. If those are different scales, they cannot be compared."
