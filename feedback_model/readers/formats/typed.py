"""Typed transcripts: `Label: text`, with turns over several lines and optional timestamps. Otter's are such too."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from feedback_model.conversation import COUNSELOR, SEEKER
from feedback_model.readers.cleaning.app_text import is_app_line
from feedback_model.readers.cleaning.markup import without_colours
from feedback_model.readers.cleaning.reasoning import open_block, split_reasoning
from feedback_model.readers.formats.labels import (
    BARE,
    REACH,
    STYLES,
    has_colon,
    is_surely_a_speaker,
    label_of,
    looks_like_a_name,
    only_a_time,
    styles_for,
)
from feedback_model.readers.formats.third_speaker import speaks, third_speakers
from feedback_model.readers.io import limits
from feedback_model.readers.reading import Reading, Row
from feedback_model.readers.unknown_speakers import ALTERNATE
from feedback_model.readers.values import shown

Lines = Iterable[tuple[int, str]]

_RULE = re.compile(r"\s*+[-=_*]{3,}+")


def survey(lines: Lines, reading: Reading) -> tuple[int, Counter[str]]:
    """The style of the text's labels, and how often each label in that style occurs."""
    counts: list[Counter[str]] = [Counter() for _ in STYLES]
    for index, (_, text) in enumerate(lines):
        # Labels without a colon are slow to look for, and would have shown by now.
        if index > 2000 and not counts[BARE] and not has_colon(text):
            continue
        line = without_colours(text[: REACH * 2])
        for style in styles_for(line):
            if label := label_of(line, reading.roles, style):
                # Without a colon, any short line would pass for a label.
                plausible = style != BARE or is_surely_a_speaker(label)
                if reading.roles.of(label.name) or (len(counts[style]) < 1000 and plausible):
                    counts[style][label.name] += 1
                break

    def merit(style: int) -> tuple[int, int, int]:
        known = {label: n for label, n in counts[style].items() if reading.roles.of(label) in (SEEKER, COUNSELOR)}
        return len(roles_among(known, reading)), sum(known.values()), counts[style].total()

    best = max(STYLES, key=merit)
    return best, counts[best]


def roles_among(labels: Iterable[str], reading: Reading) -> set[str | None]:
    return set(map(reading.roles.of, labels)) & {SEEKER, COUNSELOR}


def numbered(text: str) -> Lines:
    return enumerate(re.split(r"\r\n|\r|\n", text), 1)


def with_reasoning_joined(lines: Lines, reading: Reading) -> Lines:
    """A turn's block of reasoning becomes one line, so that no label is found in it.

    A block that is not closed before its tag comes again was cut off, and its lines stay apart.
    """
    held: list[tuple[int, str]] = []
    block, in_a_turn = None, False
    for number, line in lines:
        if block and block[0][0].strip().lower() not in line.lower():
            held.append((number, line))
            if block[1].search(line):
                joined = "\n".join(without_colours(text).rstrip() for _, text in held)
                yield from [(held[0][0], joined)] if split_reasoning(joined[block[0].start() :])[1] else held
                block, held = None, []
            continue
        yield from held
        line = without_colours(line)
        in_a_turn = in_a_turn or bool(
            _role_in_any_style(line, reading) or (reading.options.alternate and label_of(line, reading.roles))
        )
        block = open_block(line) if in_a_turn else None
        if block and not _is_only_a_label(line[: block[0].start()], reading):
            block = None
        held = [(number, line)] if block else []
        if not block:
            yield number, line
    yield from held


def _is_only_a_label(start: str, reading: Reading) -> bool:
    """Whether nothing has been said so far in a line. After that, a tag may be spoken of."""
    labels = (label_of(start, reading.roles, style) for style in STYLES)
    label = next(filter(None, labels), None)
    is_label = label and (has_colon(start) or reading.roles.of(label.name))
    return not start[label.end if label and is_label else 0 :].strip()


class Turn:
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


def typed_rows(lines: Callable[[], Lines], style: int, labels: Counter[str], unit: str, reading: Reading) -> list[Row]:
    """The messages in lines that can be gone through several times, and whose `survey` gave `style` and `labels`.

    Until both roles are known, everything that looks like a label is taken for one, so that validation can list them.
    After that, only a third speaker's is.
    """
    strangers = {label for label in labels if not reading.roles.of(label)}
    known = roles_among(labels, reading)
    if reading.options.alternate and not known and sum(map(looks_like_a_name, labels)) < 2:
        return _unlabelled_rows(lines())
    if len(known) == 2 and strangers:
        texts = (without_colours(text) for _, text in lines())
        strangers = third_speakers(texts, style, strangers, reading)
    elif reading.options.alternate:
        strangers = set(filter(looks_like_a_name, strangers))
    turns: list[Turn] = []
    time = None
    for number, line in lines():
        line, place = without_colours(line).rstrip().rstrip("\x1a"), f"{unit} {number}"
        label = label_of(line, reading.roles, style) if style in styles_for(line) else None
        if label and (label.name in strangers or speaks(label.name, reading)):
            turns.append(Turn(number, label.name, label.time or time))
            turns[-1].add(line[label.end :].strip())
            time = None
        elif turns and not line:
            turns[-1].add(line)
        elif (stamp := only_a_time(line)) and _is_timestamp(stamp, turns):
            time = stamp
            reading.note("lines that hold only a time, read as timestamps", place)
        elif not turns:
            if line.strip():
                reading.note("lines before the first speaker, left out", f"{place}, {shown(line)}")
        elif turns[-1].size and not reading.options.raw_text and is_app_line(line):
            reading.note("footers and an app's notices, left out (--raw-text keeps them)", f"{place}, {shown(line)}")
        else:
            turns[-1].add(line)
            if turns[-1].size > 2 * limits.MESSAGE and not reading.options.skip_invalid:
                break
            if lookalike := label.name if label and label.name in labels else _role_in_any_style(line, reading):
                what = "lines that only look like a speaker's, read as part of the message before"
                reading.note(what, f"{place}, {shown(lookalike)}")
    if not reading.options.raw_text:
        _drop_rules(turns, unit, reading)
    return [turn.row() for turn in turns]


def _drop_rules(turns: list[Turn], unit: str, reading: Reading) -> None:
    """A row of dashes after a message only separates it from the next."""
    for turn in turns:
        while len(turn.lines) > 1 and (not turn.lines[-1] or _RULE.fullmatch(turn.lines[-1])):
            if turn.lines.pop():
                reading.note("rules between messages, left out (--raw-text keeps them)", f"{unit} {turn.number}")


def _unlabelled_rows(lines: Lines) -> list[Row]:
    """A message per paragraph or, where there are no blank lines, per line."""
    written = [(number, line.strip()) for number, line in lines]
    by_paragraph = "\n\n" in "\n".join(line for _, line in written).strip()
    turns: list[Turn] = []
    for (_, before), (number, line) in zip([(0, ""), *written], written, strict=False):
        if line and not (by_paragraph and before):
            turns.append(Turn(number, "", None))
        if line:
            turns[-1].add(line)
    return [turn.row() for turn in turns]


def _role_in_any_style(line: str, reading: Reading) -> str:
    """A role's label in another style than the file's. That is an item of a list, or else a mistyped turn."""
    names = (label.name for style in styles_for(line) if (label := label_of(line, reading.roles, style)))
    return next((name for name in names if reading.roles.of(name) in (SEEKER, COUNSELOR)), "")


def _is_timestamp(text: str, turns: list[Turn]) -> bool:
    """A bare "10:30" may be what somebody said."""
    marked = text[0] in "[(#" or text.count(":") > 1 or ">" in text
    return not turns or marked or (bool(turns[-1].time) and turns[-1].size > 0)


def labelled_rows(items: list[str], unit: str, reading: Reading) -> list[Row]:
    """Messages from a list with one `Label: text` each, as in ESC-Eval's result files."""
    labels = [label_of(item, reading.roles) for item in items]
    if reading.options.alternate and not all(labels):
        return [Row(number, "", item) for number, item in enumerate(items, 1)]
    rows = []
    for number, (item, label) in enumerate(zip(items, labels, strict=True), 1):
        if label:
            rows.append(Row(number, label.name, item[label.end :].strip()))
        else:
            fix = f"Start it with a label and a colon. {ALTERNATE}"
            reading.invalid(f"{shown(item)} has no speaker", f"{unit} {number}", fix)
    return rows
