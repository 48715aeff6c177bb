"""What a driver looks like: the shape of its association, and real replies that are high and low on it."""

import numpy as np
import pandas as pd

from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.ratings.drivers import controls_for
from feedback_model.analysis.ratings.observations import Observations, measures_of
from feedback_model.stats.association import residuals
from feedback_model.stats.intervals import cluster_mean

_BINS, _FEWEST_IN_BIN = 6, 5
_EXAMPLES = 2


def _bins(values: pd.Series) -> pd.Series:
    """Groups of about equal size. The lowest value has its own if it is common, as zero is for most word lists."""
    if values.nunique() <= _BINS:
        return values.rank(method="dense")
    lowest = values == values.min()
    apart = lowest if lowest.mean() > 1 / _BINS else pd.Series(False, index=values.index)
    count = min(_BINS, max(int((~apart).sum()) // (4 * _FEWEST_IN_BIN), 1))
    return (values[~apart].rank(pct=True) * count).apply(np.ceil).reindex(values.index, fill_value=0)


def shapes(seen: Observations, drivers: pd.DataFrame) -> pd.DataFrame:
    """For bins of each driver, its mean `value` and the mean rating with all else equal: a partial-residual plot."""
    records = []
    for cue, label, group in zip(drivers["cue"], drivers["label"], drivers["group"], strict=True):
        rows = np.flatnonzero(seen.measures[cue].notna())
        values, rating = seen.measures[cue].to_numpy()[rows], seen.rating[rows]
        x, y = residuals(np.column_stack([values, rating]), controls_for(seen, cue, group).take(rows))[0].T
        slope = x @ y / (x @ x)
        adjusted = rating.mean() + slope * (values - values.mean()) + (y - slope * x)
        bins = _bins(pd.Series(values)).to_numpy()
        for inside in (bins == each for each in np.unique(bins)):
            clusters = seen.clusterings[0][rows][inside]
            if len(np.unique(clusters)) >= _FEWEST_IN_BIN:
                mean = cluster_mean(adjusted[inside], clusters)
                figures = (values[inside].mean(), int(inside.sum()), mean.value, mean.low, mean.high)
                records.append((cue, label, *figures, rating[inside].mean()))
    return pd.DataFrame(records, columns=["cue", "label", "value", "n", "rating", "low", "high", "raw_rating"])


def examples(data: Dataset, drivers: pd.DataFrame) -> pd.DataFrame:
    """Replies at the two ends of each driver of the reply itself, of ordinary length, picked blind to their rating."""
    assert data.ratings is not None
    quoted = data.ratings.quoted
    rows = np.array(sorted(quoted, key=quoted.__getitem__), dtype=int)
    measures, rating = measures_of(data).iloc[rows], pd.Series(data.values("rating"))
    if data.ratings.level == "conversation":
        rating = rating.groupby(data.keys.conversation).transform("mean")
    measures = measures[rating[rows].notna()]
    ordinary = measures[measures["words"].between(*measures["words"].quantile([0.1, 0.9]))]
    records = []
    for cue in drivers["cue"][drivers["group"] == "reply"]:
        values = (measures if cue == "words" else ordinary)[cue].dropna()
        values = values[~pd.Series([quoted[row].text for row in values.index], values.index, object).duplicated()]
        if values.nunique() < 2:
            continue
        # Short of the very extremes, which are mostly oddities.
        high, low = values[values > values.min()].quantile(0.95), values.quantile(0.05)
        upper = values > (high + low) / 2
        for end, distances in (("high", values[upper] - high), ("low", values[~upper] - low)):
            for row in distances.abs().nsmallest(_EXAMPLES).index:
                said, system = quoted[row], data.scored.rows["system"].iloc[row]
                records.append((cue, end, values[row], system, rating[row], said.prompt, said.text))
    return pd.DataFrame(records, columns=["cue", "end", "value", "system", "rating", "prompt", "text"])
