"""Read back the tables that `judge` and `appraise` wrote, also after a spreadsheet has saved them again."""

import numpy as np
import pandas as pd

from feedback_model.analysis.observers.appraisals import APPRAISALS_FORMAT, FIELDS, RATED, SCALE, VIEWS
from feedback_model.analysis.observers.judgements import JUDGEMENTS_FORMAT, SHARES, UNPARSED
from feedback_model.errors import InputError
from feedback_model.notices import warn
from feedback_model.readers.user_table import Sheet
from feedback_model.readers.values import as_text, parse_rating

_BOTH = ("conversation_id", "skill", "judge", "rubric", "status")
_VERDICTS = ("verdict", "verdict_a_first", "verdict_b_first")
_PAIRWISE = (*_VERDICTS, "system_a", "system_b", "id_a", "id_b", "words_a", "words_b")
_ON_SCALE = ("score", "system", "scale_low", "scale_high", "words")
_OPTIONAL = ("stage", "reasoning", "reasoning_b_first", "better", "extent", "rubric_sha256")


def judgements_in(sheets: list[Sheet]) -> pd.DataFrame:
    """The files' rows together. Rows of a rubric with a scale have no `verdict`, and pairwise ones no `score`."""
    if not sheets:
        raise InputError("there are no judgements", fix="Give a table that `judge` wrote.")
    table = pd.concat([part for sheet in sheets for part in _judgements(sheet)], ignore_index=True)
    for name, rows in table.groupby("rubric"):
        if "verdict" in rows and rows["verdict"].isna().nunique() > 1:
            raise InputError(f"the rubric {name} is both pairwise and on a scale", fix="Give the two different names.")
        if rows["rubric_sha256"].nunique() > 1:
            warn(f"The judgements come from different versions of the rubric {name}, and are pooled.")
    return table


def _judgements(sheet: Sheet) -> list[pd.DataFrame]:
    sheet.check_format(JUDGEMENTS_FORMAT)
    # A caller may have joined the tables of several rubrics.
    pairwise = sheet.cells.get("system_a", pd.Series("", index=sheet.cells.index)) != ""
    parts = [(Sheet(cells, sheet.name, sheet.file), kind) for kind, cells in sheet.cells.groupby(pairwise.to_numpy())]
    return [_of_one_kind(part, pairwise=bool(kind)) for part, kind in parts]


def _of_one_kind(sheet: Sheet, *, pairwise: bool) -> pd.DataFrame:
    names = (*_BOTH, *(_PAIRWISE if pairwise else _ON_SCALE))
    columns = {name: sheet.require(name, fix="Give a table that `judge` wrote.") for name in names}
    table = pd.DataFrame({name: sheet.cells[column] for name, column in columns.items()})
    table = table.assign(**{name: sheet.cells.get(name, "") for name in _OPTIONAL})
    for name in ("words_a", "words_b") if pairwise else ("scale_low", "scale_high", "words"):
        table[name] = sheet.numbers(columns[name])
    if not pairwise:
        return table.assign(
            score=sheet.numbers(columns["score"], (table["scale_low"].min(), table["scale_high"].max()))
        )
    for name in _VERDICTS:
        table[name] = table[name].str.strip().str.lower()
        sheet.refuse(~table[name].isin([*SHARES, UNPARSED]), columns[name], "is unknown", "Use a, b, tie or unparsed.")
    return table


def appraisals_in(sheets: list[Sheet]) -> pd.DataFrame:
    """The files' rows together, with numbers as floats and NaN for what is missing."""
    if not sheets:
        raise InputError("there are no appraisals", fix="Give a table that `appraise` wrote.")
    return pd.concat(map(_appraisals, sheets), ignore_index=True)


def _appraisals(sheet: Sheet) -> pd.DataFrame:
    sheet.check_format(APPRAISALS_FORMAT)
    names = ("view", "system", "conversation_id", "judge", "status", *FIELDS)
    columns = {sheet.require(name, fix="Give a table that `appraise` wrote."): name for name in names}
    sheet = Sheet(sheet.cells.rename(columns=columns), sheet.name, sheet.file)
    sheet.refuse(~sheet.cells["view"].isin(VIEWS), "view", "is unknown", f"Use {' or '.join(VIEWS)}.")
    values = {}
    for column in sheet.cells.columns:
        if column in ("emotion", "own_emotion"):
            values[column] = sheet.cells[column].replace("", np.nan)
        elif column.removeprefix("own_") in RATED:
            values[column] = sheet.numbers(column, SCALE)
        elif column.removeprefix("readers_") in RATED:
            values[column] = sheet.parsed(column, _readers, fix="Write the readers' ratings as 4;5;3.")
    return sheet.cells.assign(**values)


def _readers(cell: str) -> str:
    return ";".join(as_text(parse_rating(part)) for part in cell.split(";"))
