"""What each cue did across the rated public corpora. The package ships the table that `study` pooled."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import pandas as pd

RATERS = ("recipients", "lay readers", "experts")
SHIPPED = "atlas.csv"


@dataclass(frozen=True)
class Atlas:
    """`pooled` has a row per cue and kind of rater: the pooled `effect` with `low` and `high`, the number of
    `corpora`, and in how many the cue clearly went with `higher` and with `lower` ratings."""

    pooled: pd.DataFrame

    def held(self, cue: str, direction: float = 0) -> str:
        """In how many corpora the cue went the way of `direction`'s sign, or else its usual way. Empty if unknown."""
        rows = self.pooled[self.pooled["cue"] == cue]
        corpora, higher, lower = (int(rows[name].sum()) for name in ("corpora", "higher", "lower"))
        if not corpora:
            return ""
        among = f"of {corpora} {'corpus' if corpora == 1 else 'corpora'}"
        if not direction and not higher and not lower:
            return f"went with the ratings in none {among}"
        rises = direction > 0 if direction else higher >= lower
        same, other = (higher, lower) if rises else (lower, higher)
        text = f"held in {same} {among}" + f", reversed in {other}" * bool(other)
        return text if direction else f"went with {'higher' if rises else 'lower'} ratings: {text}"

    def beside(self, drivers: pd.DataFrame) -> pd.DataFrame:
        """Add `held`, and for each kind of rater the pooled effect and its interval, such as `lay_readers_low`."""
        if drivers.empty:
            return drivers
        columns: dict[str, list] = {"held": list(map(self.held, drivers["cue"], drivers["effect"]))}
        for raters in RATERS:
            pooled = self.pooled[self.pooled["raters"] == raters].set_index("cue").reindex(drivers["cue"])
            for figure, suffix in (("effect", ""), ("low", "_low"), ("high", "_high")):
                columns[raters.replace(" ", "_") + suffix] = pooled[figure].astype(float).tolist()
        return drivers.assign(**columns)


@cache
def shipped_atlas() -> Atlas:
    with (files("feedback_model.analysis.ratings") / SHIPPED).open(encoding="utf-8") as file:
        return Atlas(pd.read_csv(file))
