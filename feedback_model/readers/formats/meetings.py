"""The transcripts that Teams and Otter save as Word or text files. They are typed text, once Teams' cues are joined."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise, tee

from feedback_model.readers.formats.labels import label_of, may_be_a_name, only_a_time
from feedback_model.readers.formats.typed import Lines
from feedback_model.readers.reading import Reading

_SIGNS = {
    "an Otter transcript": re.compile(r"otter\.ai\b|^(?:Unknown Speaker|Speaker \d+)  \d+:\d\d", re.MULTILINE),
    "a Teams transcript": re.compile(r" (?:started|stopped) transcription\W*$|^\d+:\d+:\d+\.\d+ --> ", re.MULTILINE),
}
# The stop after an initial is none.
_SENTENCE_END = re.compile(r"(?:[?!,]|(?<! [A-Z])\.)$")


def service_of(text: str) -> str | None:
    return next((name for name, sign in _SIGNS.items() if sign.search(text)), None)


def has_cues(text: str, reading: Reading) -> bool:
    """Whether a time range stands above a name, or a time under it."""
    lines = [line.strip() for line in text.split("\n", 20)[:20]]
    timed = sum(bool(reading.roles.of(name) and only_a_time(time)) for name, time in pairwise(lines))
    return timed > 1 or any(map(_is_range, lines))


def with_cues_joined(lines: Lines, reading: Reading) -> Iterator[tuple[int, str]]:
    """Where a time, a name and the text have a line each, as in Teams, the first two become one: `time Name:`."""
    written = ((number, line) for number, line in lines if line.strip())
    current, second, third = tee(chain(written, [(0, "")] * 2), 3)
    next(second), next(third), next(third)
    joined = False
    for (number, line), (_, below), (_, text) in zip(current, second, third, strict=False):
        time, name = (line, below) if _is_range(line) else (below, line)
        is_time = _is_range(line) or (only_a_time(below) and not _is_range(below))
        if joined:
            joined = False
        elif is_time and text and not _is_range(text) and _is_name(name.strip(), reading):
            joined = True
            yield number, f"{time.strip()} {name.strip()}:"
        else:
            yield number, line


def _is_range(line: str) -> bool:
    return "-->" in line and bool(only_a_time(line))


def _is_name(line: str, reading: Reading) -> bool:
    if label_of(line, reading.roles):
        return False
    return bool(reading.roles.of(line)) or (may_be_a_name(line) and not _SENTENCE_END.search(line))
