"""WhisperX's JSON: segments of speech, with a speaker where diarization found one, and the time of every word."""

from collections import Counter
from typing import Any

from feedback_model.readers.formats.chat import record_draft
from feedback_model.readers.reading import Draft, Reading, Row
from feedback_model.readers.values import as_text, shown

# The same speech again, word by word or as one text.
_REPEATS = ("segments", "word_segments", "words", "text")
_NEEDED = frozenset({"start", "end", "text", "words"})
_FIELDS = _NEEDED | {"speaker", "chars", "avg_logprob"}


def is_whisperx(record: dict[str, Any]) -> bool:
    segments = record.get("segments")
    return isinstance(segments, list) and any(
        isinstance(s, dict) and {"start", "text"} <= s.keys() for s in segments[:1]
    )


def is_segment(record: Any) -> bool:
    """Whether a record is a segment and no more, as where only the list of them was saved."""
    return isinstance(record, dict) and _NEEDED <= record.keys() <= _FIELDS


def read_whisperx(record: dict[str, Any], place: str, reading: Reading) -> Draft | None:
    """A message per segment. One that has no speaker is left out, since it may be either person's."""
    rows = []
    for number, segment in enumerate(record["segments"], 1):
        if not isinstance(segment, dict) or not isinstance(segment.get("text"), str):
            reading.invalid(f"{shown(segment)} is not a segment", f"{place}, segment {number}", "Give it a text.")
            continue
        times = {name: segment[name] for name in ("start", "end") if isinstance(segment.get(name), int | float | str)}
        rows.append(Row(number, _speaker(segment), segment["text"].strip(), metadata=times))
    if any(row.speaker for row in rows):
        for row in (row for row in rows if not row.speaker):
            reading.note("segments without a speaker, left out", f"{place}, segment {row.number}, {shown(row.text)}")
        rows = [row for row in rows if row.speaker]
    elif not reading.options.alternate:
        reading.invalid("no segment has a speaker", place, "Transcribe it again with diarization.")
        return None
    draft = record_draft({name: value for name, value in record.items() if name not in _REPEATS}, rows, place, reading)
    if draft:
        draft.unit = f"{place}, segment"
    return draft


def _speaker(segment: dict[str, Any]) -> str:
    """The segment's speaker, or else that of most of its words."""
    if speaker := as_text(segment.get("speaker")):
        return speaker
    words = segment["words"] if isinstance(segment.get("words"), list) else []
    speakers = Counter(as_text(word.get("speaker")) for word in words if isinstance(word, dict))
    return max(speakers.keys() - {""}, key=lambda name: (speakers[name], name), default="")
