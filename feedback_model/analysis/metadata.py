"""The metadata columns that `--group`, `--pair-by` and `--by` name, gathered for each scored row."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.analysis.settings import Settings
from feedback_model.analysis.sharing import POOLED, common_values
from feedback_model.conversation import SEEKER, Conversation
from feedback_model.errors import InputError
from feedback_model.readers.values import as_text, is_missing, plain

_MANY_NUMBERS = 12


def _text(value: Any) -> str | None:
    return None if is_missing(value) else " ".join(as_text(value).split()) or None


def look_up(metadata: Mapping[str, Any], name: str) -> str | None:
    """A column's value, in whatever case and spacing the file spells the column. `NA` and its kin are None."""
    if name in metadata:
        return _text(metadata[name])
    wanted = plain(name)
    return next((_text(value) for key, value in metadata.items() if plain(key) == wanted), None)


def first_value(conversation: Conversation, name: str) -> str | None:
    """A column's first value in a conversation that is not missing."""
    if plain(name) == plain("conversation_id"):
        return conversation.id
    return next(filter(None, (look_up(message.metadata, name) for message in conversation.messages)), None)


class MetadataCollector:
    """`group` and `pair_by` hold for a whole conversation. A column of `by` may change from reply to reply."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.units = [name for name in (settings.group, settings.pair_by) if name is not None]
        self.values: dict[str, list[str | None]] = {name: [] for name in (*self.units, *settings.by)}
        self.known = dict.fromkeys(["conversation_id"])
        self.owners: list[tuple[str, str, int]] = []

    def add(self, conversation: Conversation, turns: Sequence[int]) -> None:
        """Note the values for a conversation's scored rows, which are at `turns`."""
        if not self.values:
            return
        self.known.update(dict.fromkeys(conversation.metadata))
        opening = next((message.text for message in conversation.messages if message.speaker == SEEKER), "")
        self.owners += [(conversation.system, conversation.id, hash(opening))] * len(turns)
        for name, values in self.values.items():
            value = first_value(conversation, name)
            if name in self.units or value is None:
                values.extend([value] * len(turns))
            else:
                values.extend(look_up(conversation.messages[turn].metadata, name) or value for turn in turns)

    def frame(self) -> pd.DataFrame:
        """The values as they are. They decide the design, and are never written out."""
        for name, values in self.values.items():
            # Stages are always compared, so asking for them is no error.
            if not any(values) and (name != "stage" or name in self.units):
                if plain(name) == "system":
                    fix = "Leave it out: systems are always compared."
                    raise InputError(f"{name!r} is what the report compares, not a column to group by", fix=fix)
                known = ", ".join(list(self.known)[:40])
                raise InputError(f"no conversation has a value in a column {name!r}", fix=f"Choose from: {known}.")
        return pd.DataFrame({name: pd.Categorical(values) for name, values in self.values.items() if any(values)})

    def levels(self, columns: pd.DataFrame) -> tuple[dict[str, pd.Series], dict[str, list[str]]]:
        """The subgroups of each column of `by` as a page may name them, and the input's values among those names."""
        settings = self.settings
        owners = pd.DataFrame(self.owners, columns=["system", "id", "opening"])
        owners["scenario"] = None if settings.pair_by is None else columns[settings.pair_by]
        conversations = owners.groupby(["system", "id"]).ngroup().to_numpy()
        levels, kept = {}, {}
        for name in (name for name in settings.by if name in columns):
            label = "stage (your column)" if name == "stage" else name
            people = self._names_people(columns, name)
            open_to_all = settings.text or (settings.vouches_for(name) and not people)
            numbers = _many_numbers(columns[name])
            if numbers is not None and (open_to_all or not people):
                levels[label] = _quarters(numbers, conversations, ranges=open_to_all)
            else:
                levels[label] = _tidied(columns[name])
            if not open_to_all:
                levels[label] = common_values(levels[label], owners, numbered=people)
            said = open_to_all or (numbers is None and not people)
            kept[label] = [level for level in levels[label].cat.categories if said and level != POOLED]
        return levels, kept

    def _names_people(self, columns: pd.DataFrame, name: str) -> bool:
        """Whether this is the column of `group` or of a rater, or `group` in another form, such as a name for an id."""
        if self.settings.names_people(name):
            return True
        if self.settings.group is None:
            return False
        pairs = pd.concat([columns[self.settings.group], columns[name]], axis=1).dropna().drop_duplicates()
        return len(pairs) > 1 and bool((pairs.nunique() == len(pairs)).all())


def _numbers(column: pd.Series) -> pd.Series | None:
    """The number that each spelling stands for, if all do."""
    spellings = column.cat.categories.astype(str)
    numbers = pd.to_numeric(pd.Series(spellings, index=spellings), errors="coerce")
    return numbers if np.isfinite(numbers).all() else None


def _many_numbers(column: pd.Series) -> pd.Series | None:
    numbers = _numbers(column)
    return column.astype(object).map(numbers) if numbers is not None and len(numbers) > _MANY_NUMBERS else None


def _tidied(column: pd.Series) -> pd.Series:
    """Numbers in their order. Spellings that differ in case are one."""
    if (numbers := _numbers(column)) is not None:
        return column.cat.reorder_categories(numbers.sort_values().index)
    spellings = column.value_counts().index
    usual: dict[str, str] = {}
    for spelling in spellings:
        usual.setdefault(spelling.casefold(), spelling)
    return column.astype(object).map({it: usual[it.casefold()] for it in spellings}).astype("category")


def _quarters(values: pd.Series, conversations: np.ndarray, *, ranges: bool) -> pd.Series:
    """A range's ends are single people's values, such as two phone numbers, so they are not always given."""
    edges = values.groupby(conversations).mean().quantile([0.25, 0.5, 0.75]).unique()
    quarter = pd.cut(values, [-np.inf, *edges, np.inf]).cat.remove_unused_categories()
    ends = values.groupby(quarter, observed=True).agg(["min", "max"]).to_numpy()
    if ranges:
        return quarter.cat.rename_categories([f"{low:.10g} to {high:.10g}" for low, high in ends])
    return quarter.cat.rename_categories(
        [f"band {index + 1} of {len(ends)}, from low to high" for index in range(len(ends))]
    )
