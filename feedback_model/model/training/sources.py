"""Gather the ratings, and sort them into sources: sets that share a scale and a unit, and may be compared."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from feedback_model.conversation import Conversation, ratings_of
from feedback_model.cues.batch import Batch
from feedback_model.errors import InputError
from feedback_model.model.manifest import SourceRecord
from feedback_model.model.target import column_values, possible_targets, target_values
from feedback_model.model.training.outliers import far_outliers
from feedback_model.model.training.settings import Settings
from feedback_model.notices import notice, warn

FEWEST_RATINGS = 30
FEWEST_CONVERSATIONS = 5
_FEWEST_IN_SOURCE = 10
_SAME_SCALE = 0.25  # of the joint range: how far the highest ratings of two inputs may lie apart
_MOST_PANELS, _FEWEST_IN_PANEL = 12, 20  # with fewer ratings, the top of the scale may go unused by chance
WIDER_SCALE = 1.4  # 1 to 7 against 1 to 5, the nearest of the usual scales


@dataclass(frozen=True)
class Ratings:
    """An entry per rating. It judges the batch's rows from `first` to `last`, in the conversation `owners`.

    `values` are on the first source's scale: every other source has been given its mean and standard deviation.
    """

    first: np.ndarray
    last: np.ndarray
    owners: np.ndarray
    values: np.ndarray
    sources: np.ndarray
    records: list[SourceRecord]

    @property
    def scale(self) -> tuple[float, float]:
        low, high = self.records[0]["scale"]
        return low, high

    @property
    def unit(self) -> np.ndarray:
        """For each of `rows`, the position of its rating."""
        return np.repeat(np.arange(len(self.values)), self.last - self.first + 1)

    @property
    def rows(self) -> np.ndarray:
        return np.concatenate([np.arange(first, last + 1) for first, last in zip(self.first, self.last, strict=True)])


def _single_ratings(batch: Batch, settings: Settings) -> pd.DataFrame:
    """A row for each rating that somebody gave: the `first` and `last` row that it judges, its `unit` and `value`."""
    found: list[tuple[int, int, str, float]] = []
    if not settings.target:
        others = {(n, a.system, a.turn): a for n, each in enumerate(batch.conversations) for a in each.alternatives}
        for row, exchange in enumerate(batch.exchange.tolist()):
            reply = batch.replies[exchange]
            key = (batch.conversation[row], batch.systems[row], reply.turn)
            given = reply.ratings if batch.real[row] else ratings_of(others[key])
            found += [(row, row, "reply", rating.value) for rating in given]
    if column := settings.target or settings.overall:
        values = target_values(batch.conversations, column, option="--target" if settings.target else "--overall")
        owners, first, sizes = np.unique(batch.conversation, return_index=True, return_counts=True)
        found += [(a, a + size - 1, "conversation", values[n]) for n, a, size in zip(owners, first, sizes, strict=True)]
    table = pd.DataFrame(found, columns=["first", "last", "unit", "value"]).astype({"first": int, "last": int})
    table = table.dropna(subset="value")
    declared = table["value"].isin(settings.missing)
    if settings.missing:
        notice(f"Left out {declared.sum():,} rating(s) that --missing declares.")
    return table[~declared]


def _refuse_outliers(ratings: np.ndarray, name: str) -> None:
    if far := far_outliers(ratings):
        rest, listed = ratings[~np.isin(ratings, far)], [f"{value:g}" for value in far]
        raise InputError(
            f"{len(ratings) - len(rest):,} rating(s) are {' or '.join(listed)}, far from all others, which run from "
            f"{rest.min():g} to {rest.max():g}",
            file=name,
            fix=f"If that stands for no answer, add {' '.join(f'--missing={value}' for value in listed)}. "
            "If it is a real rating, give the scale with --scale LOW HIGH.",
        )


def _inputs_by_scale(table: pd.DataFrame) -> dict[str, str]:
    """For each input, its source's name. Inputs whose ratings end at about the same value share a source."""
    ranges, alike = table.groupby("input", sort=False)["value"].agg(["min", "max"]), list[list[str]]()
    for name in ranges.index:
        for names in alike:
            both = ranges.loc[[names[0], name]]
            if np.ptp(both["max"]) <= _SAME_SCALE * (both["max"].max() - both["min"].min()):
                names.append(name)
                break
        else:
            alike.append([name])
    return {name: " + ".join(names) for names in alike for name in names}


def _warn_of_mixed_scales(given: pd.DataFrame, columns: pd.DataFrame) -> None:
    """Warn if a column parts one source's ratings as `_inputs_by_scale` parts files. `columns` has a row per owner."""
    for column, values in columns.loc[given["owner"]].items():
        parts = pd.DataFrame({"input": [str(value) for value in values], "value": given["value"].to_numpy()})
        ranges = parts.groupby("input")["value"].agg(["min", "max", "size"]).sort_values("max")
        usable = ranges[(ranges["size"] >= _FEWEST_IN_PANEL) & (ranges["min"] < ranges["max"])]
        if len(ranges) > _MOST_PANELS or len(usable) < 2:
            continue
        short, long, names = usable.iloc[0], usable.iloc[-1], _inputs_by_scale(parts)
        # Ratings that are merely lower end a little lower, and spread about as far.
        starts = (0, 0), (short["min"], long["min"])
        wider = all(long["max"] - b >= WIDER_SCALE * (short["max"] - a) for a, b in starts)
        if wider and names[str(short.name)] != names[str(long.name)]:
            found = (f"from {it['min']:g} to {it['max']:g} where {column} is {it.name}" for it in (short, long))
            warn(
                f"The ratings run {' and '.join(found)}. If those are different scales, the model learns to tell them "
                f"apart, and its accuracy means nothing: train again with --source {shlex.quote(str(column))}."
            )
            return


def _source_names(table: pd.DataFrame, conversations: Sequence[Conversation], settings: Settings) -> pd.Series:
    if settings.source:
        rated = {n: conversations[n] for n in table["owner"].unique()}
        values = column_values(list(rated.values()), settings.source, option="--source")
        return table["owner"].map({n: value or "(none)" for n, value in zip(rated, values, strict=True)})
    if settings.scale:
        return pd.Series(" + ".join(table["input"].unique()), index=table.index)
    return pd.concat([part["input"].map(_inputs_by_scale(part)) for _, part in table.groupby("unit")])


def _check_enough(table: pd.DataFrame, conversations: Sequence[Conversation], settings: Settings) -> None:
    count, owners = len(table.drop_duplicates(["first", "unit"])), table["owner"].nunique()
    if count >= FEWEST_RATINGS and owners >= FEWEST_CONVERSATIONS:
        return
    fix = "Add ratings in a `feedback` column, or name a per-conversation column with --target"
    if settings.target:
        fix = f"Add ratings in the column {settings.target}"
    elif usable := possible_targets(conversations):
        fix += f": {', '.join(usable)}"
    raise InputError(
        f"too few ratings to learn from: {count} in {owners} conversation(s), where training needs at least "
        f"{FEWEST_RATINGS} in {FEWEST_CONVERSATIONS}",
        file=", ".join(dict.fromkeys(each.source for each in conversations)),
        fix=f"{fix}. `score` works without any, with the bundled model.",
    )


def _record(name: str, unit: str, given: pd.DataFrame, scale: tuple[float, float] | None) -> SourceRecord:
    low, high = float(given["value"].min()), float(given["value"].max())
    means = given.groupby("first")["value"].mean()
    if means.nunique() == 1:
        raise InputError(f"every rating is {means.iloc[0]:g}", file=name, fix="Train on ratings that differ.")
    if len(means) < _FEWEST_IN_SOURCE:
        raise InputError(
            f"this source has {len(means)} rating(s), and each needs {_FEWEST_IN_SOURCE}",
            file=name,
            fix="Leave it out. If all inputs share a scale, give it with --scale LOW HIGH, and no --source.",
        )
    if scale and not scale[0] <= low < high <= scale[1]:
        raise InputError(
            f"the ratings run from {low:g} to {high:g}, outside the scale given",
            file=name,
            fix="Correct the ratings or --scale LOW HIGH. Declare a code for no answer with --missing, and give "
            "ratings on another scale a source of their own with --source.",
        )
    notice(f"{name}: {len(means):,} {unit} ratings, found to run from {low:g} to {high:g}.")
    mean, sd = float(means.mean()), float(means.std(ddof=0))
    return {
        "name": name,
        "unit": unit,
        "ratings": len(means),
        "scale": list(scale or (low, high)),
        "mean": mean,
        "sd": sd,
    }


def gather_ratings(batch: Batch, settings: Settings) -> Ratings:
    """Several people's ratings of one reply count as their mean. Ratings of replies come before those of wholes."""
    conversations, table = batch.conversations, _single_ratings(batch, settings)
    table = table.assign(owner=batch.conversation[table["first"]])
    _check_enough(table, conversations, settings)
    table["input"] = [conversations[owner].source for owner in table["owner"]]
    table["name"] = _source_names(table, conversations, settings)
    table["source"] = table.groupby(["name", "unit"], sort=False).ngroup()
    doubted = table[table["source"] > 0] if settings.scale else table
    for (name, *_), part in doubted.groupby(["input", "unit", "source"], sort=False):
        _refuse_outliers(part["value"].to_numpy(), str(name))
    records: list[SourceRecord] = []
    columns = pd.DataFrame([{"system": each.system, **each.metadata} for each in conversations], dtype=object)
    for number, part in table.groupby("source"):
        _warn_of_mixed_scales(part, columns)
        name, unit = part["name"].iloc[0], part["unit"].iloc[0]
        twice = any(record["name"] == name for record in records)
        records.append(_record(f"{name} ({unit}s)" if twice else name, unit, part, None if number else settings.scale))
    if len(records) > 1:
        notice(
            f"These are {len(records)} sources. The model learns only from differences within each, and scores on "
            f"the scale of {records[0]['name']}."
        )
    units = table.groupby(["source", "first", "last", "owner"], as_index=False)["value"].mean()
    sources = units["source"].to_numpy()
    means, sds = np.array([(record["mean"], record["sd"]) for record in records]).T
    rescaled = means[0] + (units["value"].to_numpy() - means[sources]) / sds[sources] * sds[0]
    values = np.where(sources == 0, units["value"], rescaled)
    first, last, owners = units[["first", "last", "owner"]].to_numpy().T
    return Ratings(first, last, owners, values, sources, records)
