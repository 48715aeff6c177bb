"""MIBot (Mahmood et al., Findings of ACL 2025): a JSON file per participant, and their surveys in data.csv."""

from functools import lru_cache
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Any

from feedback_model.errors import InputError
from feedback_model.readers.io.delimited import read_delimited
from feedback_model.readers.io.source import open_source
from feedback_model.readers.reading import Draft, Reading, Row
from feedback_model.readers.values import as_text, flattened, parse_rating, shown

SURVEYS = "data.csv"


def is_mibot(record: dict[str, Any]) -> bool:
    utterances = record.get("utterances")
    return isinstance(utterances, list) and any(isinstance(u, dict) and "volley_number" in u for u in utterances[:1])


def is_survey_sheet(path: Path) -> bool:
    if path.name != SURVEYS or not path.is_file():
        return False
    start = open_source(path).magic
    return b"ParticipantID" in start and b"CAREQ1" in start


def read_mibot(record: dict[str, Any], place: str, reading: Reading) -> Draft | None:
    """The utterances of a volley are pieces of one message."""
    utterances = record["utterances"]
    if not all(isinstance(piece, dict) and isinstance(piece.get("text"), str) for piece in utterances):
        reading.invalid("an utterance has no text", place, "Download the file again.")
        return None
    identifier = as_text(record.get("participant_id")).strip()
    metadata = _survey(identifier, reading)
    volleys = groupby(utterances, key=lambda piece: (piece.get("volley_number"), piece.get("speaker")))
    rows = [
        Row(number, speaker, " ".join(piece["text"].strip() for piece in pieces), metadata=metadata)
        for number, ((_, speaker), pieces) in enumerate(volleys, 1)
    ]
    return Draft(rows, f"{place}, volley", identifier)


def _survey(identifier: str, reading: Reading) -> dict[str, Any]:
    """The participant's row of data.csv, which lies beside the transcript or one folder up."""
    folders = reading.path.absolute().parents[:2] if reading.path else ()
    for path in (folder / SURVEYS for folder in folders):
        if is_survey_sheet(path):
            reading.remark(f"joined the surveys in {SURVEYS}; care is the mean of the CARE items that are not 0")
            surveys = _surveys(path, path.stat().st_mtime_ns)
            if identifier not in surveys:
                reading.note(f"participants without a row in {SURVEYS}")
            return surveys.get(identifier, {})
    return {}


@lru_cache(maxsize=1)
def _surveys(path: Path, modified: int) -> dict[str, dict[str, Any]]:
    grid = read_delimited(open_source(path), Reading(str(path)))
    surveys = {}
    for number, cells in grid.rows:
        row = dict(zip(grid.header, cells, strict=True))
        items = []
        for name in (name for name in row if name.startswith("CAREQ")):
            try:
                # 0 is off the 1-5 scale.
                row[name] = parse_rating(row[name]) or None
            except ValueError as error:
                problem = f"{name} {shown(row[name])} {error}"
                raise InputError(problem, file=path, place=f"line {number}", fix="Write it as 4.") from None
            items += [row[name]] if row[name] else []
        identifier = as_text(row.pop("ParticipantID", None)).strip()
        surveys[identifier] = flattened({"care": fmean(items) if items else None, **row})
    return surveys
