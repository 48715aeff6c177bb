"""Find ratings that lie far from all others, such as a survey tool's -99 for "no answer"."""

import re

import numpy as np

_CODE = re.compile(r"-\d+|9+[789]?|88+|77+")


def _reach(inner: list[float], outer: np.ndarray, step: float) -> list[float]:
    """Walk away from `inner` through `outer` until a gap is too wide, and give the values beyond it."""
    for index, value in enumerate(outer):
        span, gap = max(max(inner) - min(inner), step), min(abs(value - min(inner)), abs(value - max(inner)))
        # A usual code for a missing answer needs less distance to be suspect.
        if gap > (max(0.9 * span, 3 * step) if _CODE.fullmatch(f"{value:g}") else max(3 * span, 10 * step)):
            return list(outer[index:].tolist())
        inner.append(value)
    return []


def far_outliers(ratings: np.ndarray) -> list[float]:
    """The distinct values that a wide gap parts from the rest.

    >>> far_outliers(np.array([1, 2, 3, 4, 5, 5, -99]))
    [-99]
    """
    values = np.unique(ratings)
    if len(values) < 3:
        return []
    step, middle = float(np.quantile(np.diff(values), 0.5, method="lower")), len(values) // 2
    # Start from the middle half of the distinct values, so that even a very frequent code stands outside.
    first, last = middle - (len(values) - 1) // 4, middle + (len(values) - 2) // 4 + 1
    inner = values[first:last].tolist()
    _reach(inner, values[last:], step)
    low = _reach(inner, values[:first][::-1], step)
    return sorted([*low, *_reach(inner, values[values > max(inner)], step)])
