"""The records of a JSON or JSON Lines file, one at a time, so that a large export never sits in memory whole."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from feedback_model.readers.io import limits
from feedback_model.readers.io.frames import plain_value
from feedback_model.readers.io.source import Source
from feedback_model.readers.reading import Reading
from feedback_model.readers.values import shown

# Between records: byte-order marks where files were joined, comment lines, and the fence around a chatbot's answer.
_GAP = r"(?:[ \t\r\n\ufeff\x1e\x1a]++|//.*+\n|```\w*+)*+"
_SPACE = re.compile(_GAP)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LOOKS_LIKE_JSON = re.compile(_GAP + r'(?:\{\s*["}]|\[\s*(?:[\[{"\]]|$))')
_CHUNK = 1 << 18
_FIX = "Correct the JSON there, or export the file again."


class _Fault(Exception):
    """A problem, the line that it is on, and the fix."""


def looks_like_json(text: str) -> bool:
    return bool(_LOOKS_LIKE_JSON.match(text))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        for key, value in pairs:
            if record[key] != value:
                raise ValueError(f"the field {shown(key)} has two different values")
    return record


# Not strict, since people paste line breaks and tabs into strings.
_DECODER = json.JSONDecoder(
    strict=False, object_pairs_hook=_object, parse_constant=lambda name: None if name == "NaN" else name
)
_TOO_DEEP = f"the JSON is nested deeper than the limit of {limits.NESTING} levels"


def _decode(text: str, start: int) -> tuple[Any, int]:
    """The value at `start` and where it ends. Raises ValueError."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    if end - start > 2 * limits.NESTING and text.count("[", start, end) + text.count("{", start, end) > limits.NESTING:
        level = [value] if isinstance(value, list | dict) else []
        for _ in range(limits.NESTING):
            level = [
                inner
                for outer in level
                for inner in (outer.values() if type(outer) is dict else outer)
                if type(inner) is dict or type(inner) is list
            ]
            if not level:
                break
        else:
            raise ValueError(_TOO_DEEP)
    return plain_value(value, 1) if _SURROGATE.search(text, start, end) else value, end


def parse_json(text: str) -> Any:
    """The value of JSON that sits in a cell or a string. Raises ValueError."""
    text = text.strip()
    value, end = _decode(text, 0)
    if end < len(text):
        raise ValueError(f"{shown(text[end:])} follows the JSON")
    return value


class _Scanner:
    """A window on the text, which grows until it holds the next value."""

    def __init__(self, file: IO[str]) -> None:
        self._file, self._text, self.at = file, "", 0
        self._line, self._counted = 1, 0

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self.at)
        self._counted = self.at
        return self._line

    def _grow(self) -> bool:
        # Doubling keeps the time linear, although a value is parsed again after each step.
        line, held = self.line, len(self._text) - self.at
        if held > limits.RECORD:
            problem = f"one JSON record is longer than the limit of {limits.RECORD:,} characters"
            raise _Fault(problem, line, "Save it as a list of conversations, or as JSON Lines.")
        more = self._file.read(max(_CHUNK, min(held, limits.RECORD + 1 - held)))
        if more:
            self._text, self.at, self._counted = self._text[self.at :] + more, 0, 0
        return bool(more)

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while True:
            self.at = _SPACE.match(self._text, self.at).end()  # type: ignore[union-attr]
            if self.at < len(self._text) or not self._grow():
                return self._text[self.at : self.at + 1]

    def value(self) -> Any:
        while True:
            try:
                value, end = _decode(self._text, self.at)
            except json.JSONDecodeError as error:
                cut_short = error.pos > len(self._text) - 16 or error.msg.startswith("Unterminated")
                if cut_short and self._grow():
                    continue
                near = self._text[error.pos : error.pos + 40].partition("\n")[0]
                where = f"at {shown(near)}" if near else "where it ends"
                line = self.line + self._text.count("\n", self.at, error.pos)
                raise _Fault(f"the JSON is not valid {where} ({error.msg.removesuffix(' at')})", line, _FIX) from None
            except ValueError as error:
                raise _Fault(str(error).partition(";")[0], self.line, _FIX) from None
            # A number at the window's edge may go on.
            if end < len(self._text) - 2 or not isinstance(value, int | float) or not self._grow():
                self.at = end
                return value

    def skip_line(self) -> None:
        while (end := self._text.find("\n", self.at)) < 0:
            self.at = len(self._text)
            if not self._grow():
                return
        self.at = end + 1


def opening(source: Source) -> str:
    """The start of the file, from its first value on."""
    return _SPACE.sub("", source.head, count=1)


def is_json_lines(source: Source) -> bool:
    """Whether the file has a value per line, as opposed to being one value."""
    first, _, rest = opening(source).rstrip().partition("\n")
    if not rest:
        return source.suffix in (".jsonl", ".ndjson") and (first[:1] != "[" or len(source.head) >= 1 << 17)
    if first[:1] == "[":
        return first.rstrip().endswith("]") and rest.lstrip().startswith("[")
    return source.suffix in (".jsonl", ".ndjson") or (first.rstrip().endswith("}") and rest.lstrip().startswith("{"))


def json_records(source: Source, reading: Reading) -> Iterator[tuple[int, Any]]:
    """Each record with the line that it starts on: the items of a top-level list, or else the top-level values."""
    by_line = is_json_lines(source)
    with source.text(None) as file:
        scanner = _Scanner(file)
        try:
            while first := scanner.peek():
                if first == "[" and not by_line:
                    yield from _items(scanner)
                    continue
                line = scanner.line
                try:
                    record = scanner.value()
                except _Fault as fault:
                    if not by_line:
                        raise
                    reading.invalid(fault.args[0], f"line {line}", fault.args[2])
                    scanner.skip_line()
                    continue
                yield line, record
                if scanner.peek() == ",":
                    scanner.at += 1
        except _Fault as fault:
            raise reading.error(fault.args[0], f"line {fault.args[1]}", fault.args[2]) from None


def _items(scanner: _Scanner) -> Iterator[tuple[int, Any]]:
    scanner.at += 1
    while scanner.peek() != "]":
        yield scanner.line, scanner.value()
        following = scanner.peek()
        if following == ",":
            scanner.at += 1
        elif following != "]":
            found = f"{shown(following)} stands where a comma should" if following else "the list is never closed"
            raise _Fault(f"the JSON is not valid: {found}", scanner.line, _FIX)
    scanner.at += 1
