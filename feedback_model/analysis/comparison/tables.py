"""Tables that hold the results of several pairs of systems."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import pandas as pd

from feedback_model.stats.intervals import holm

Pairs: TypeAlias = Sequence[tuple[str, str]]
_CONTRACT = ("a", "b", "paired", "n", "mean_difference", "ci", "cliffs_delta", "p")


def stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def per_pair(pairs: Pairs, analysis: Callable[[str, str], pd.DataFrame]) -> pd.DataFrame:
    return stack([pd.DataFrame({"a": a, "b": b, **frame}) for a, b in pairs if len(frame := analysis(a, b))])


def corrected_for_all(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(p_holm=holm(frame["p"])) if len(frame) else frame


def contract_rows(comparisons: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows of `compare` with the few keys of `summary.json` that scripts rely on."""
    rows = [{**row, "ci": [row["low"], row["high"]]} for row in comparisons.to_dict("records")]
    return [{key: row[key] for key in _CONTRACT} for row in rows]
