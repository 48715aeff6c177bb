"""What the user chose for a report. It travels as one object below the public functions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from feedback_model.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `build_report`, which describes them. `raters` are the columns that say who rated."""

    pair_by: str | None = None
    group: str | None = None
    by: Sequence[str] = ()
    target: str | None = None
    raters: Sequence[str] = ()
    margin: float | None = None
    text: bool = True
    keep_values: Sequence[str] = ()
    seed: int = 0
    jobs: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.margin is not None and not 0 < self.margin < math.inf:
            raise InputError(
                f"the margin {self.margin} is not a positive number", fix="Give it in rating points, such as 0.1."
            )
