"""A progress bar on a terminal, and silence in a pipe."""

import sys
from collections.abc import Callable
from typing import Any

# Each is told how many more conversations have been measured, for a display other than the terminal's.
watchers: list[Callable[[int], object]] = []


def progress_bar(description: str, *, unit: str, total: int | None = None) -> Any:
    """A tqdm bar on standard error, for use as a context manager. It appears once the work has taken a second."""
    from tqdm import tqdm

    return tqdm(desc=description, unit=f" {unit}", total=total, file=sys.stderr, disable=None, delay=1, leave=False)
