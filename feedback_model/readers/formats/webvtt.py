"""WebVTT captions, as Zoom (`Name: text`) and Teams (`<v Name>`) save a meeting. SubRip reads the same way."""

import html
import re
from collections.abc import Iterator
from itertools import chain

from feedback_model.readers.cleaning.app_text import is_app_line
from feedback_model.readers.formats.labels import label_of, looks_like_a_name, may_be_a_name
from feedback_model.readers.formats.typed import roles_among
from feedback_model.readers.io import limits
from feedback_model.readers.io.source import Source
from feedback_model.readers.reading import Draft, Reading, Row
from feedback_model.readers.values import shown

_TIMING = re.compile(r"\s*+((?:\d{1,4}:){0,2}\d{1,6}(?:[.,]\d{1,6})?)\s*+-->\s*+\d")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})?[ \t]([^<>]{1,200})>")
_TAG = re.compile(r"</?(?:[cibuv]|lang|ruby|rt|font)(?:[.\s][^<>]{0,200})?>|<[\d:.]{5,20}>")
_NAME = re.compile(r"(?:- |>> )?([^:：\n]{1,80}?)(?::(?:\s|$)|：)")
_NOT_CUES = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b")


def is_webvtt(head: str) -> bool:
    lines = head.lstrip()[:200].splitlines()
    if len(lines) > 1 and (
        (lines[0] == "1" and _TIMING.match(lines[1])) or (_TIMING.match(lines[0]) and "<v" in lines[1])
    ):
        return True
    return bool(lines) and lines[0].startswith("WEBVTT")


def _cues(source: Source, reading: Reading) -> Iterator[tuple[int, str, str]]:
    """Each cue's line, start time and text. Its identifier and settings are of no use here."""
    cue: tuple[int, str] | None = None
    block: list[str] = []
    size = 0
    for number, line in enumerate(chain(source.lines(), [""]), 1):
        line = line.strip()
        timing = _TIMING.match(line)
        if line and not timing:
            size += len(line)
            if size <= limits.MESSAGE * 2 or len(block) < 2:
                block.append(line)
            continue
        if cue and block:
            # Without a blank line between cues, the next one's number ends this one's text.
            yield *cue, "\n".join(block[:-1] if timing and len(block) > 1 and block[-1].isdecimal() else block)
        elif cue:
            reading.note("cues without text, left out", f"line {cue[0]}")
        elif block and not timing and not _NOT_CUES.match(block[0]):
            problem = f"{shown(block[0])} belongs to no cue"
            reading.invalid(problem, f"line {number - len(block)}", "Remove the blank line above it.")
        cue, block, size = (number, timing[1]) if timing else None, [], 0


def _cleaned(text: str) -> str:
    # A line break in a caption is only where the screen ended.
    return html.unescape(_TAG.sub("", text)).replace("\n", " ").strip()


def read_webvtt(source: Source, reading: Reading) -> Iterator[Draft]:
    """A message per cue and voice. A cue that names nobody belongs to the speaker before it."""
    reading.formats["WebVTT"] = None
    cues = list(_cues(source, reading))
    voiced = any(_VOICE.search(text) for _, _, text in cues)
    named = {found[0] for _, _, text in cues if (found := _name(_cleaned(text[:400]), reading))}
    settled = len(roles_among(named, reading)) == 2
    rows: list[Row] = []
    for number, start, text in cues:
        for speaker, said in _voices(text) if voiced else _names(text, reading, settled=settled):
            if not speaker and not reading.options.raw_text and is_app_line(said):
                reading.note("footers and an app's notices, left out (--raw-text keeps them)", f"line {number}")
                continue
            if not speaker and rows:
                reading.note("cues without a name, given to the speaker before", f"line {number}")
            rows.append(Row(number, speaker or (rows[-1].speaker if rows else ""), said, metadata={"timestamp": start}))
    yield Draft(rows, "line", is_typed=not voiced)


def _voices(text: str) -> list[tuple[str, str]]:
    before, *pieces = map(_cleaned, _VOICE.split(text))
    return [*([("", before)] if before.strip("- ") else []), *zip(pieces[::2], pieces[1::2], strict=True)]


def _name(line: str, reading: Reading) -> tuple[str, str] | None:
    """What stands before a line's colon, and what after."""
    label = label_of(line, reading.roles) if reading.roles.named else None
    if label and not label.time and reading.roles.given(label.name):
        return label.name, line[label.end :].strip()
    found = _NAME.match(line)
    if not found or reading.roles.is_ruled_out(found[1]):
        return None
    return found[1].removeprefix("[").removesuffix("]"), line[found.end() :].strip()


def _names(text: str, reading: Reading, *, settled: bool) -> list[tuple[str, str]]:
    """A cue's parts by speaker. "the thing is: no" names nobody, but "Sam Roe: no" names a third person."""
    parts: list[tuple[str, list[str]]] = []
    for line in map(_cleaned, text.split("\n")):
        found = _name(line, reading)
        is_name = found and (looks_like_a_name(found[0]) if parts else may_be_a_name(found[0]))
        if found and (reading.roles.of(found[0]) or is_name or not (parts or settled)):
            parts.append((found[0], [found[1]]))
        elif parts:
            parts[-1][1].append(line)
        else:
            parts.append(("", [line]))
    return [(speaker, " ".join(lines).strip()) for speaker, lines in parts]
