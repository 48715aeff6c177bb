"""The texts that `appraise` reads, with whatever the people themselves, and other readers, said about them."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from feedback_model.analysis.observers.appraisals import FIELDS, SCALE
from feedback_model.conversation import SEEKER, Conversation
from feedback_model.errors import InputError
from feedback_model.notices import notice, warn
from feedback_model.readers.given import Input, Inputs, as_inputs
from feedback_model.readers.inputs import read_conversations
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.reading import counted
from feedback_model.readers.sheets import read_sheet
from feedback_model.readers.user_table import Sheet, open_sheet, open_sheets, sheet_unless_transcripts
from feedback_model.readers.values import as_text

TEXTS = ("situation", "messages")
_ESCONV = {"emotion": "emotion_type", "intensity": "initial_emotion_intensity"}


def read_situations(
    inputs: Inputs, *, readers: Inputs | None = None, of: str | None = None, options: ReadOptions | None = None
) -> pd.DataFrame:
    """A row per text: `system, conversation_id, text, text_of`, and any `own_<field>` and `readers_<field>`."""
    if of not in (None, *TEXTS):
        raise InputError(f"cannot appraise {of!r}", fix=f"Use {' or '.join(TEXTS)}.")
    parts, rated = [], open_sheets(readers)
    for given in as_inputs(inputs):
        if isinstance(given.value, str) and os.path.isfile(writers := Path(given.value, "writers.csv")):
            others = writers.with_name("readers.csv")
            rated += open_sheets(others if others.is_file() and readers is None else None)
            parts.append(_situations(open_sheet(Input(str(writers), given.system or given.stem)), of))
        else:
            parts.append(_read_one(given, of, options))
    if not parts:
        raise InputError("there is no input", fix="Give transcripts, or a table with a text or situation column.")
    table = pd.concat(parts, ignore_index=True)
    if table.duplicated(["system", "conversation_id"]).any():
        raise InputError("two inputs have the same name and ids", fix="Name them apart, as in a=PATH b=PATH.")
    return _with_readers(table, rated) if rated else table


def _read_one(given: Input, of: str | None, options: ReadOptions | None) -> pd.DataFrame:
    sheet = sheet_unless_transcripts(given)
    mapped = options.columns if options else {}
    if (
        sheet
        and "speaker" not in mapped
        and (column := sheet.find(mapped.get("text", "text"), "text", "situation", "event"))
    ):
        return _situations(sheet, of, column)
    conversations = list(read_conversations({given.system: given.value} if given.system else given.value, options))
    of = of or TEXTS[not all(each.metadata.get("situation") for each in conversations)]
    cells = read_sheet(pd.DataFrame([_record(each, of) for each in conversations], dtype=object))
    table = _texts(Sheet(cells, given.stem, given.label), cells["conversation_id"], "text", of)
    return table.assign(system=cells["system"])


def _record(conversation: Conversation, of: str) -> dict[str, Any]:
    about = conversation.metadata
    said = "\n".join(message.text for message in conversation.messages if message.speaker == SEEKER)
    # A transcript's plain `emotion` column may be anybody's label, so only these count as the seeker's own.
    own = {name: about.get(f"own_{name}", about.get(_ESCONV.get(name, ""))) for name in FIELDS}
    key = {"system": conversation.system, "conversation_id": conversation.id}
    text = as_text(about.get("situation")) if of == "situation" else said
    return key | {"text": text} | {name: value for name, value in own.items() if value is not None}


def _situations(sheet: Sheet, of: str | None, column: str = "text") -> pd.DataFrame:
    if of == "messages":
        raise InputError("this is a table of situations, without messages", file=sheet.file, fix="Leave out --of.")
    column = sheet.require(column, fix="Put each description in a column named text.")
    return _texts(sheet, sheet.ids(sheet.find_id("text_id")), column, "situation")


def _texts(sheet: Sheet, ids: pd.Series, column: str, of: str) -> pd.DataFrame:
    own = {f"own_{name}": values for name, values in _answers(sheet).items()}
    table = pd.DataFrame(
        {"system": sheet.name, "conversation_id": ids, "text": sheet.cells[column], "text_of": of, **own}
    )
    empty = table["text"].str.strip() == ""
    if empty.all():
        fix = "Use --of messages for what the seeker wrote in the conversation." * (of == "situation")
        raise InputError(f"there is no {of} to appraise", file=sheet.file, fix=fix or "Check the speakers' roles.")
    if empty.any():
        warn(f"{sheet.file}: left out {empty.sum():,} with no {of}, the first being {ids[empty].iloc[0]!r}.")
    notice(f"{sheet.file}: {counted(int((~empty).sum()), 'text')} ({of}), with {len(own)} self-reported fields.")
    return table[~empty]


def _answers(sheet: Sheet) -> dict[str, pd.Series]:
    """The emotion and the ratings in whichever of their columns the sheet has."""
    answers = {}
    for name in FIELDS:
        if column := sheet.find(f"own_{name}", name, _ESCONV.get(name, name)):
            labels = sheet.cells[column].str.strip().str.lower().str.replace(";", ",")
            answers[name] = labels.where(labels != "") if name == "emotion" else sheet.numbers(column, SCALE)
    return answers


def _with_readers(table: pd.DataFrame, sheets: list[Sheet]) -> pd.DataFrame:
    parts = []
    for sheet in sheets:
        column = sheet.find_id("text_id") or sheet.require("text_id", fix="Give each rating the id of its text.")
        answers = _answers(sheet)
        if not answers:
            sheet.require("emotion", fix="Name the columns as crowd-enVent does: emotion, intensity, suddenness, ...")
        parts.append(pd.DataFrame({"conversation_id": sheet.ids(column, unique=False), **answers}))
    ratings = pd.concat(parts, ignore_index=True).set_index("conversation_id")
    matched = ratings.index.isin(table["conversation_id"])
    if not matched.any():
        raise InputError("no id here is one of the texts'", file=sheets[0].file, fix="Use the same ids in both files.")
    if not matched.all():
        warn(f"Left out {(~matched).sum():,} readers' ratings of texts that are not in the input.")
    joined = ratings[matched].map(as_text).groupby(level=0).agg(";".join)
    return table.join(joined.add_prefix("readers_"), on="conversation_id")
