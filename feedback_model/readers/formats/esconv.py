"""ESConv (Liu et al., ACL 2021): the main file, the failed conversations, and the Hugging Face form."""

from typing import Any

from feedback_model.readers.formats.chat import message_rows, record_draft
from feedback_model.readers.reading import Draft, Reading
from feedback_model.readers.values import flattened, parse_rating, shown

_SURVEY = ("empathy", "relevance", "initial_emotion_intensity", "final_emotion_intensity")


def is_esconv(record: dict[str, Any]) -> bool:
    return isinstance(record.get("dialog"), list) and not record.keys().isdisjoint(
        ("emotion_type", "problem_type", "survey_score", "situation")
    )


def read_esconv(record: dict[str, Any], place: str, reading: Reading) -> Draft | None:
    """The seeker's surveys become numbers, with `distress_drop` as initial less final intensity."""
    fields = {key: value for key, value in record.items() if key not in ("dialog", "survey_score")}
    if isinstance(fields.get("problem_type"), str):
        fields["problem_type"] = fields["problem_type"].strip().lower()
    surveys = flattened({"survey": record.get("survey_score")})
    for name in _SURVEY:
        value = surveys.get(f"survey.seeker.{name}")
        try:
            fields[name] = fields.get(name) if value is None else parse_rating(value)
        except ValueError as error:
            reading.invalid(f"the survey's {name} {shown(value)} {error}", place, "Write it as 4.")
    before, after = fields.get("initial_emotion_intensity"), fields.get("final_emotion_intensity")
    if isinstance(before, float) and isinstance(after, float):
        fields["distress_drop"] = before - after
    return record_draft(fields, message_rows(record["dialog"], place, reading), place, reading)
