"""What the user chose for a report. It travels as one object below the public functions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from feedback_model.errors import InputError
from feedback_model.readers.values import plain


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
        for name in self.keep_values:
            if self.names_people(name):
                raise InputError(
                    f"the values of {name!r} are always replaced, since --group or --rater names it",
                    fix="Leave it out of --keep-values.",
                )
            if plain(name) not in map(plain, self.by):
                raise InputError(f"--keep-values {name} is not a column of --by", fix=f"Add --by {name}.")

    def names_people(self, column: str) -> bool:
        return plain(column) in (plain(name) for name in (self.group, *self.raters) if name is not None)

    def vouches_for(self, column: str) -> bool:
        return plain(column) in map(plain, self.keep_values)
