"""Typed transcripts: `Label: text`, with turns over several lines and optional timestamps."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from feedback_model.conversation import COUNSELOR, SEEKER
from feedback_model.readers.io import limits
from feedback_model.readers.reading import Reading, Row
from feedback_model.readers.speakers import NOT_A_TURN
from feedback_model.readers.values import plain, shown

Lines = Iterable[tuple[int, str]]

_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,6})?(?:\s?[AaPp]\.?[Mm]\b\.?)?(?:Z|[+-]\d\d:?\d\d)?"
_TIME = rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}[,T]?\s?)?{_CLOCK}(?:\s?(?:-|–|-->)\s?{_CLOCK})?"
_STAMP = rf"[\[(#]?{_TIME}[\])#]?"
_START = r"[\s\u200b\u200e\ufeff]*+"
_BEFORE = rf"(?:(?P<before>{_STAMP})\s*+[-–|:]?\s*+)?[*_#>\s]*+"
_NAME = r"[\[<]?(?P<label>[^\W\d_][^:：!?\"“”*\t\[\]<>]{0,59}?)[\]>]?[*_]*+"
_AFTER = rf"(?:\s*+[-–,]?\s*+(?P<after>{_STAMP}))?[*_]*+"
# Neither "at 10:30" nor "https://" ends a label.
_COLON = rf"\s*+(?:：|(?<!\d):(?!//)|:(?!\d\d))(?:[*_]{{1,2}}(?=\s|$))?(?:\s*+(?P<inside>\[{_TIME}\]))?"
# A transcript keeps to one of these, so that "- Therapist: ask your GP for one" in a list of tips is no turn.
_STYLES = (
    re.compile(_START + _BEFORE + _NAME + _AFTER + _COLON),
    re.compile(_START + r"(?:[-*•]\s|\(?\d{1,5}[.):]?\s)\s*+" + _BEFORE + _NAME + _AFTER + _COLON),
    re.compile(_START + _BEFORE + _NAME + _AFTER + r"(?:\s*+$|\t|(?<=[\]>])\s|\s[-–—]\s)"),
)
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
_ONLY_A_TIME = re.compile(rf"\s*+({_STAMP})\s*+")
# Labels are looked for this far into a line, which keeps the time linear.
_REACH = 160


def _has_colon(line: str) -> bool:
    return ":" in line or "：" in line


def label_of(line: str, style: re.Pattern[str] = _STYLES[0]) -> re.Match[str] | None:
    start = line[:_REACH]
    found = style.match(start) if style is _STYLES[2] or _has_colon(start) else None
    return found if found and len(found["label"].split()) <= 6 else None


def survey(lines: Lines, reading: Reading) -> tuple[re.Pattern[str], Counter[str]]:
    """The style of the text's labels, and how often each label in that style occurs."""
    counts: list[Counter[str]] = [Counter() for _ in _STYLES]
    for index, (_, text) in enumerate(lines):
        # Labels without a colon are slow to look for, and would have shown by now.
        if index > 2000 and not counts[2] and not _has_colon(text):
            continue
        line = without_colours(text[: _REACH * 2])
        for style, count in zip(_STYLES, counts, strict=True):
            if found := label_of(line, style):
                label = found["label"].strip()
                # Without a colon, any short line would pass for a label.
                if reading.roles.of(label) or (len(count) < 1000 and (style is not _STYLES[2] or found["after"])):
                    count[label] += 1
                break

    def merit(index: int) -> tuple[int, int, int]:
        known = {label: n for label, n in counts[index].items() if reading.roles.of(label) in (SEEKER, COUNSELOR)}
        return len(roles_among(known, reading)), sum(known.values()), counts[index].total()

    best = max(range(len(_STYLES)), key=merit)
    return _STYLES[best], counts[best]


def roles_among(labels: Iterable[str], reading: Reading) -> set[str | None]:
    return set(map(reading.roles.of, labels)) & {SEEKER, COUNSELOR}


def numbered(text: str) -> Lines:
    return enumerate(re.split(r"\r\n|\r|\n", text), 1)


def without_colours(line: str) -> str:
    """A log copied from a terminal often has its labels in colour."""
    return _COLOUR.sub("", line) if "\x1b" in line else line


class _Turn:
    """A message's lines. Past the limit they are no longer kept, since the message will be refused."""

    def __init__(self, number: int, label: str, time: str | None) -> None:
        self.number, self.label, self.time = number, label, time
        self.lines: list[str] = []
        self.size = 0

    def add(self, line: str) -> None:
        if line or self.size:
            if self.size <= limits.MESSAGE + 1:
                self.lines.append(line)
            self.size += len(line) + 1

    def row(self) -> Row:
        text = "\n".join(self.lines)
        metadata = {"timestamp": self.time.strip("[]()#")} if self.time else {}
        return Row(self.number, self.label, text if len(text) > limits.MESSAGE else text.strip(), metadata=metadata)


def typed_rows(lines: Callable[[], Lines], unit: str, reading: Reading) -> list[Row]:
    """The messages in lines that can be gone through twice.

    Once both roles are known, any other line continues the message before it. Until then everything that looks like
    a label is taken for one, so that validation can list them.
    """
    style, labels = survey(lines(), reading)
    settled = len(roles_among(labels, reading)) == 2
    turns: list[_Turn] = []
    time = None
    for number, line in lines():
        line = without_colours(line).rstrip().rstrip("\x1a")
        found = label_of(line, style)
        label = found["label"].strip() if found else ""
        role = reading.roles.of(label)
        speaks = plain(label) == "system" if role == NOT_A_TURN else role or (not settled and label in labels)
        if found and speaks:
            time = found["before"] or found["after"] or found.groupdict().get("inside") or time
            turns.append(_Turn(number, label, time))
            turns[-1].add(line[found.end() :].strip())
            time = None
        elif (stamp := _ONLY_A_TIME.fullmatch(line[:_REACH])) and _is_timestamp(stamp[1], turns):
            time = stamp[1]
            reading.note("lines that hold only a time, read as timestamps", f"{unit} {number}")
        elif turns:
            turns[-1].add(line)
            if turns[-1].size > 2 * limits.MESSAGE and not reading.options.skip_invalid:
                break
            if lookalike := label if label in labels else _role_in_any_style(line, reading):
                what = "lines that only look like a speaker's, read as part of the message before"
                reading.note(what, f"{unit} {number}, {shown(lookalike)}")
        elif line.strip():
            reading.note("lines before the first speaker, left out", f"{unit} {number}, {shown(line)}")
    return [turn.row() for turn in turns]


def _role_in_any_style(line: str, reading: Reading) -> str:
    """A role's label in another style than the file's. That is an item of a list, or else a mistyped turn."""
    labels = (found["label"].strip() for style in _STYLES if line and (found := label_of(line, style)))
    return next((label for label in labels if reading.roles.of(label) in (SEEKER, COUNSELOR)), "")


def _is_timestamp(text: str, turns: list[_Turn]) -> bool:
    """A bare "10:30" may be what somebody said."""
    return not turns or text[0] in "[(#" or text.count(":") > 1 or (bool(turns[-1].time) and turns[-1].size > 0)


def labelled_rows(items: list[str], unit: str, reading: Reading) -> list[Row]:
    """Messages from a list with one `Label: text` each, as in ESC-Eval's result files."""
    rows = []
    for number, item in enumerate(items, 1):
        if found := label_of(item):
            rows.append(Row(number, found["label"], item[found.end() :].strip()))
        else:
            reading.invalid(f"{shown(item)} has no speaker", f"{unit} {number}", "Start it with a label and a colon.")
    return rows


def is_time(text: str) -> bool:
    return bool(_ONLY_A_TIME.fullmatch(text[:_REACH]))
