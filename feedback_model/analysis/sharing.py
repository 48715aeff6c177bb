"""What output without text may still say of the input. Nothing is kept because it looks harmless."""

from collections.abc import Mapping, Sequence

import pandas as pd

from feedback_model.notices import notice

SHARED_BY = 5
POOLED = "rarer values, pooled"


def different_conversations(levels: pd.Series, owners: pd.DataFrame) -> pd.Series:
    """How many conversations have each value, counting paired copies once.

    `owners` has the rows of `levels`: `system`, `id`, `opening` and `scenario`, which may be missing. Conversations
    are copies if they play one scenario, or if they are in different systems and share their id or their opening.
    """
    held = owners.assign(level=levels).dropna(subset="level").drop_duplicates(["level", "system", "id"])
    counts = [
        held.groupby(["level", key, "system"], observed=True).size().groupby(["level", key], observed=True).max()
        for key in ("id", "opening")
    ]
    scenarios = held.groupby("level", observed=True)["scenario"]
    totals = [each.groupby("level", observed=True).sum() for each in counts]
    return pd.concat([*totals, scenarios.nunique() + scenarios.size() - scenarios.count()], axis=1).min(axis=1)


def common_values(levels: pd.Series, owners: pd.DataFrame, *, numbered: bool) -> pd.Series:
    """Pool the values that too few conversations share. With `numbered`, the others are replaced too."""
    counts = different_conversations(levels, owners)
    common = set(counts.index[counts >= SHARED_BY])
    if numbered:
        # In order of appearance: the order of the alphabet would give the names away.
        met = [value for value in levels.dropna().unique() if value in common]
        names = {value: f"{levels.name} {number}" for number, value in enumerate(met, 1)}
    else:
        names = {value: value for value in levels.cat.categories if value in common}
    shown = levels.astype(object).map(lambda value: names.get(value, POOLED), na_action="ignore")
    order = list(dict.fromkeys([*names.values(), POOLED]))
    return shown.astype(pd.CategoricalDtype(order)).cat.remove_unused_categories()


def without_ids(tables: Sequence[pd.DataFrame]) -> list[pd.DataFrame]:
    """The tables with a number in place of each conversation's id: the same in all, so that they still join."""
    numbers: dict[str, str] = {}

    def numbered(id: object) -> str:
        return numbers.setdefault(str(id), f"conversation {len(numbers) + 1}")

    return [
        table.assign(**{name: table[name].map(numbered, na_action="ignore") for name in _id_columns(table)})
        for table in tables
    ]


def _id_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in ("conversation_id", "id_a", "id_b") if name in table]


def without_rare_answers(appraisals: pd.DataFrame) -> pd.DataFrame:
    """Pool the emotions that few seekers named in their own words. Those that a judge named too are from our list."""
    if "own_emotion" not in appraisals:
        return appraisals
    own = appraisals["own_emotion"]
    rare = appraisals["conversation_id"].groupby(own).transform("nunique") < SHARED_BY
    return appraisals.assign(own_emotion=own.mask(rare & ~own.isin(appraisals["emotion"]), POOLED))


def without_names(files: Sequence[Mapping[str, str]]) -> list[dict[str, str]]:
    """Descriptions of input files with numbers for names, since a transcript is often named after a person."""
    return [{**file, "name": f"input {number}"} for number, file in enumerate(files, 1)]


def list_kept(kept: Mapping[str, Sequence[str]]) -> None:
    """Tell the user every value of the input that the output holds, by column."""
    lines = [f"  {column}: {', '.join(values) or '(none)'}" for column, values in kept.items()]
    notice("\n".join(["Text and ids are left out. These values were kept; read them before you share:", *lines]))
