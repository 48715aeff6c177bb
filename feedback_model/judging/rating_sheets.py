"""Blinded, shuffled sheets for people to rate, with a key that is kept apart.

An item's id is a hash of what it shows, so that a key from another export is noticed instead of misread.
"""

import hashlib
import json
import os
import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from feedback_model.conversation import Conversation
from feedback_model.errors import InputError
from feedback_model.judging.cases import JudgedCase
from feedback_model.judging.rubric import Rubric
from feedback_model.notices import notice
from feedback_model.outputs.files import atomic_file, write_text
from feedback_model.outputs.table_files import check_out, write_table
from feedback_model.readers.reading import counted
from feedback_model.readers.sheets import read_sheet

KEY_FORMAT = 1
# Excel cuts a cell at 32,767 UTF-16 units, and an emoji takes two.
CELL = 16_000
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def blind(cases: Sequence[JudgedCase], rubric: Rubric, *, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The sheet and its key. Items are shuffled, and each system is on the left in half of a pair's items."""
    rng = random.Random(seed)
    usable = [case for case in cases if not case.problem]
    if not usable:
        raise InputError("there is no whole conversation to put on a sheet", fix="Simulate again, with more tokens.")
    # Dealing sides in turn within each pair of systems balances them exactly.
    dealt = sorted(rng.sample(usable, len(usable)), key=lambda case: [each.system for each in case.conversations])
    start = rng.randrange(2)
    shown = [(case, case.conversations[:: (-1) ** turn]) for turn, case in enumerate(dealt, start)]
    rng.shuffle(shown)
    rows, keys = zip(*(_item(case, order, rubric, seed) for case, order in shown), strict=True)
    sheet = pd.DataFrame(rows).fillna("")
    blanks = dict.fromkeys([*(_heading(skill.name, rubric) for skill in rubric.skills), "notes"], "")
    return sheet[["item", *sorted(sheet.columns[1:])]].assign(**blanks), pd.DataFrame(keys)


def _item(
    case: JudgedCase, order: Sequence[Conversation], rubric: Rubric, seed: int
) -> tuple[dict[str, str], dict[str, Any]]:
    texts = [_typed(conversation) for conversation in order]
    content = json.dumps([seed, rubric.name, case.id, [each.system for each in order], texts])
    item = f"item-{hashlib.sha256(content.encode()).hexdigest()[:12]}"
    row = {"item": item}
    for name, text in zip(
        ["conversation"] if rubric.scale else ["conversation_a", "conversation_b"], texts, strict=True
    ):
        for part, start in enumerate(range(0, len(text), CELL), 1):
            row[f"{name} (part {part:02d})" if start else name] = "… " * bool(start) + text[start : start + CELL]
    key: dict[str, Any] = {"item": item, "conversation_id": case.id}
    if rubric.scale:
        key |= {"system": order[0].system, "scale_low": rubric.scale[0], "scale_high": rubric.scale[1]}
    else:
        key |= {"shown_as_a": order[0].system, "shown_as_b": order[1].system}
    skills = ";".join(skill.name for skill in rubric.skills)
    return row, key | {"rubric": rubric.name, "skills": skills, "format_version": KEY_FORMAT}


def _typed(conversation: Conversation) -> str:
    """A line per message. A message's further lines are indented, so that they cannot pass for another speaker's."""
    lines = (f"{each.speaker.capitalize()}: " + "\n    ".join(each.text.splitlines()) for each in conversation.messages)
    return _CONTROL.sub("\ufffd", "\n".join(lines))


def _heading(skill: str, rubric: Rubric) -> str:
    return f"{skill} ({rubric.scale[0]} to {rubric.scale[1]})" if rubric.scale else f"{skill} (A, B or tie)"


def instructions(rubric: Rubric) -> str:
    """What raters are told: the words that the judge is given."""
    if rubric.scale:
        task = f"rate the counselor on each skill with a whole number from {rubric.scale[0]} to {rubric.scale[1]}."
    else:
        task = (
            "write for each skill whose counselor does better: A, B or tie. It is a tie if they are equal, or if "
            "neither had occasion to use the skill. Neither order nor length is a merit."
        )
    skills = "\n".join(f"- {skill.name}: {skill.description}" for skill in rubric.skills)
    return (
        f"Read each row, then {task} {rubric.anchors}\n\n{skills}\n\n"
        "Work alone. Leave a cell empty if you cannot say, and do not change the item column.\n"
    )


def write_sheet(sheet: pd.DataFrame, key: pd.DataFrame, rubric: Rubric, out: Path, key_out: Path | None = None) -> None:
    """Write the sheet as CSV or xlsx, `<stem>.instructions.txt` beside it, and the key, by default `<stem>.key.csv`."""
    key_out = key_out or out.with_suffix(".key.csv")
    guide = out.with_suffix(".instructions.txt")
    _check_paths(out, key_out)
    if guide.exists() and guide.read_bytes().splitlines() != instructions(rubric).encode().splitlines():
        raise InputError("this holds other instructions", file=guide, fix="Move it away, or export to another name.")
    write_table(_with_earlier(key, key_out), key_out)
    write_text(instructions(rubric), guide)
    (_write_xlsx if out.suffix.lower() == ".xlsx" else write_table)(sheet, out)
    notice(
        f"Wrote {counted(len(sheet), 'item')} to {out}. Give raters a copy and {guide}, and keep {key_out} from them."
    )


def _check_paths(out: Path, key: Path) -> None:
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError("a sheet is written as CSV or xlsx", file=out, fix="End the name with .csv or .xlsx.")
    if os.path.realpath(out) == os.path.realpath(key):
        raise InputError("the key would replace the sheet", file=key, fix="Give --key another name.")
    check_out(key)
    if out.is_file() and out.stat().st_size:
        old = read_sheet(out)
        filled = old[[name for name in old.columns if name != "item" and not name.startswith("conversation")]] != ""
        if "item" not in old or filled.to_numpy().any():
            raise InputError("this holds ratings or other data", file=out, fix="Export to another name.")


def _with_earlier(key: pd.DataFrame, path: Path) -> pd.DataFrame:
    """An earlier export's items stay in the key, because copies of its sheet may still be with raters."""
    if not path.is_file() or not path.stat().st_size:
        return key
    old = read_sheet(path)
    if list(old.columns) != list(key.columns) or set(old["rubric"]) != set(key["rubric"]):
        raise InputError("this is not a key for the same rubric", file=path, fix="Export to another name.")
    return pd.concat([key.astype(str), old]).drop_duplicates("item")


def _write_xlsx(sheet: pd.DataFrame, out: Path) -> None:
    """Every cell starts with our own words, so none can be taken for a formula."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font

    book = Workbook()
    page = book.active
    for row in [sheet.columns.tolist(), *sheet.to_numpy().tolist()]:
        page.append([cell or None for cell in row])
    for column in page.columns:
        page.column_dimensions[column[0].column_letter].width = 80 if column[0].value.startswith("conversation") else 20
        column[0].font = Font(bold=True)
        for cell in column:
            cell.alignment = Alignment(wrap_text=True, vertical="top")
    page.freeze_panes = "B2"
    with atomic_file(out) as scratch:
        book.save(scratch)
