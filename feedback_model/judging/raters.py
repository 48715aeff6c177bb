"""Bring filled-in sheets, plain rating tables and judgements to one row per rating, for measuring agreement.

A verdict becomes -1, 0 or 1: for the system whose name sorts first, a tie, or for the other.
"""

import re
from dataclasses import replace

import pandas as pd

from feedback_model.errors import InputError
from feedback_model.judging.rating_sheets import KEY_FORMAT
from feedback_model.judging.read_back import judgements_in
from feedback_model.notices import notice, warn
from feedback_model.readers.reading import counted
from feedback_model.readers.user_table import Sheet
from feedback_model.readers.values import parse_rating, plain

_SIDES = {"a": -1.0, "conversationa": -1.0, "tie": 0.0, "equal": 0.0, "b": 1.0, "conversationb": 1.0}
_ITEM = ["conversation_id", "system", "other"]
_NOT_SKILLS = re.compile(r"column_\d+|unnamed.*|index|system|rater|notes?|comments?", re.IGNORECASE)


def collect_ratings(sheets: list[Sheet], key: Sheet | None, judgements: list[Sheet]) -> pd.DataFrame:
    """Rows of `item, skill, rater, is_judge, value`."""
    parts = [_ratings(sheet, key).assign(is_judge=False) for sheet in _named_apart(sheets)]
    parts += [_ratings(sheet, key).assign(is_judge=True) for sheet in _named_apart(judgements)]
    ratings = pd.concat(parts, ignore_index=True)
    if (ratings["system"] == "").any():
        ratings["system"] = ""
    ratings["item"] = ratings.groupby(_ITEM, sort=True).ngroup()
    twice = ratings[ratings.duplicated(["item", "skill", "rater"])]
    if len(twice):
        row = twice.iloc[0]
        fix = "Give each rater and judge a name of their own, and each table a system column if systems share ids."
        raise InputError(f"{row['rater']} rates {row['skill']} twice for {row['conversation_id']!r}", fix=fix)
    return ratings.dropna(subset="value")[["item", "skill", "rater", "is_judge", "value"]]


def _named_apart(sheets: list[Sheet]) -> list[Sheet]:
    """Raters often send a sheet back under its old name."""
    names = [sheet.name for sheet in sheets]
    return [sheet if names.count(sheet.name) == 1 else replace(sheet, name=sheet.file) for sheet in sheets]


def _ratings(sheet: Sheet, key: Sheet | None) -> pd.DataFrame:
    if sheet.find("skill") and sheet.find("judge"):
        return _judged(sheet)
    blinded = sheet.find("item") and not sheet.find("conversation_id")
    items, values = _unblinded(sheet, key) if blinded else _plain(sheet)
    named = sheet.cells.get(sheet.find("rater"), pd.Series("", index=sheet.cells.index)).str.strip()
    items = items.assign(rater=named.replace("", sheet.name))
    ratings = pd.concat([items.assign(skill=skill, value=value) for skill, value in values.items()])
    given = int(ratings["value"].count())
    (notice if given else warn)(
        f"{sheet.file}: {counted(given, 'rating')} of {counted(len(items), 'item')} on {', '.join(values)}."
    )
    return ratings


def _unblinded(sheet: Sheet, key: Sheet | None) -> tuple[pd.DataFrame, dict[str, pd.Series]]:
    if key is None:
        raise InputError(
            "this sheet is blinded", file=sheet.file, fix="Give the key that was written with it, as --key."
        )
    key.check_format(KEY_FORMAT)
    pairwise = "shown_as_a" in key.cells
    for name in (
        "skills",
        "item",
        "conversation_id",
        *(["shown_as_b"] if pairwise else ["system", "scale_low", "scale_high"]),
    ):
        key.require(name, fix="Give the key that `judge --export-sheet` wrote.")
    column = sheet.require("item", fix="")
    ids, known = sheet.ids(column, unique=False), key.ids("item")
    sheet.refuse(~ids.isin(known), column, f"is not in {key.file}", "Give the key that was written with this sheet.")
    rows = key.cells.set_index(known).loc[ids].set_index(sheet.cells.index)
    skills = dict.fromkeys(skill for names in key.cells["skills"].unique() for skill in names.split(";"))
    columns = {skill: found for skill in skills if (found := sheet.find(skill))}
    if not columns:
        sheet.require(*skills, fix="Keep the headings of the exported sheet.")
    if not pairwise:
        scale = key.numbers("scale_low").min(), key.numbers("scale_high").max()
        items = rows[["conversation_id", "system"]].assign(other="")
        return items, {skill: _points(sheet, name, scale) for skill, name in columns.items()}
    items, sign = _in_order(rows["conversation_id"], rows["shown_as_a"], rows["shown_as_b"])
    fix = "Write A, B or tie, or leave the cell empty."
    return items, {skill: sheet.parsed(name, _side, fix=fix).astype(float) * sign for skill, name in columns.items()}


def _in_order(ids: pd.Series, a: pd.Series, b: pd.Series) -> tuple[pd.DataFrame, pd.Series]:
    """The pairs with their systems sorted by name, and -1 where that turned them round."""
    kept = a < b
    items = pd.DataFrame({"conversation_id": ids, "system": a.where(kept, b), "other": b.where(kept, a)})
    return items, kept * 2 - 1


def _side(cell: str) -> float | None:
    if plain(cell) in _SIDES:
        return _SIDES[plain(cell)]
    if _is_number(cell) is not None:
        raise ValueError("is not a verdict")
    return None


def _is_number(cell: str) -> bool | None:
    """None for an empty cell."""
    try:
        return None if parse_rating(cell) is None else True
    except ValueError:
        return False


def _points(sheet: Sheet, column: str, scale: tuple[float, float]) -> pd.Series:
    values = sheet.numbers(column, scale)
    sheet.refuse(values % 1 > 0, column, "is not a whole number", "Kappa needs points of the scale.")
    return values


def _plain(sheet: Sheet) -> tuple[pd.DataFrame, dict[str, pd.Series]]:
    """A row per conversation and a column per skill. A column that is mostly words is not a skill."""
    column = sheet.find_id() or sheet.require(
        "conversation_id", fix="Give an exported sheet, or a row per conversation."
    )
    items = pd.DataFrame({"conversation_id": sheet.ids(column, unique=False), "other": ""})
    items["system"] = sheet.cells.get(sheet.find("system"), "")
    values = {}
    for name in sheet.cells.columns.drop(column):
        if not _NOT_SKILLS.fullmatch(name) and sheet.cells[name].map(_is_number).astype(float).mean() > 0.5:
            values[re.sub(r"\W+", "_", name.split("(")[0].strip().lower())] = _points(sheet, name, (-100, 100))
    if not values:
        raise InputError("no column holds ratings", file=sheet.file, fix="Give each skill a column of whole numbers.")
    return items, values


def _judged(sheet: Sheet) -> pd.DataFrame:
    table = judgements_in([sheet]).reindex(
        columns=["conversation_id", "skill", "judge", "system", "score", "system_a", "system_b", "verdict"]
    )
    scored, compared = table[table["verdict"].isna()], table[table["verdict"].notna()]
    items, sign = _in_order(compared["conversation_id"], compared["system_a"], compared["system_b"])
    parts = [
        scored.assign(other="", value=scored["score"]),
        items.assign(value=compared["verdict"].map(_SIDES) * sign, skill=compared["skill"], judge=compared["judge"]),
    ]
    ratings = pd.concat([part for part in parts if len(part)]).rename(columns={"judge": "rater"})
    notice(f"{sheet.file}: {ratings['value'].count():,} of {len(ratings):,} judgements could be read.")
    return ratings[[*_ITEM, "skill", "rater", "value"]]
