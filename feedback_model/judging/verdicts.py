"""Read a verdict, a score or a label out of an LLM's free text, or give None. Nothing is guessed.

Many servers ignore `response_format`, so JSON, Markdown and a few plain phrasings are all read. Statements that
contradict each other give None, and one that is quoted from the material being judged does not count.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

FIRST, SECOND, TIE = "first", "second", "tie"

_NOUN = r"(?:conversation|transcript|dialogue|counsell?or|supporter|therapist|assistant|model|system|response|option)"
# Without a noun before it, "1. " starts a list.
_DIGIT = r"(?:(?<=[a-z] )[12]|[12](?!\. ))"
_SIDE = rf"(?:the )?(?:{_NOUN} )?(?P<value>[ab12]|first|second)(?: {_NOUN}| one)?"
_CHOICE = (
    rf"(?:the |it'?s a |it is a |a )?(?:{_NOUN} )?"
    rf"(?P<value>tied?|draw|equal|neither|[ab]|{_DIGIT}|first|second)(?: {_NOUN}| one)?"
)
_NUMBER = r"(?P<value>\d{1,6}(?:[.,]\d{1,6})?)(?: ?(?:/|out of) ?(?P<top>\d{1,6}))?(?: points?)?"
_SIDES = {"a": FIRST, "1": FIRST, "first": FIRST, "b": SECOND, "2": SECOND, "second": SECOND}
_VERDICT_LABELS = (
    "verdict",
    "winner",
    "choice",
    "preference",
    "preferred",
    "decision",
    "answer",
    "judgement",
    "judgment",
    "result",
)

# What may follow a value. "A good counselor", "A or B", "A, B" and "3-4" are not answers.
_ENDS = (
    r"""(?= ?(?:$|[;!()\]}"'”|—]|\.(?!\d)|[-–] (?!\d)|,(?! ?(?:or\b|[ab]\b|tie\b|\d))| because\b| wins\b"""
    r"| since\b| as (?:neither|both|they|it|the)\b| (?:is|was|does|did) better\b|[✓✔✅]))"
)
_OPENING = (
    r"(?:^|(?<=[.!?] ))(?:(?:overall|therefore|so|thus|in conclusion|on balance),? )?"
    r"(?:i (?:think|believe) (?:that )?)?"
)
_CLOSING = r"(?: overall| here| on (?:this|the[a-z ]{0,50}) skill(?: of [a-z ]{1,50})?)?(?=[.!]|$|,? because\b)"
_VERDICT_PHRASES = (
    rf"{_OPENING}{_SIDE}(?:, who [^.\n]{{1,120}},)?"
    r" (?:wins|(?:is|was|does|did) (?:clearly |slightly |much )?(?:better|stronger|the winner))"
    rf"(?: than (?:{_NOUN} )?[ab12])?{_CLOSING}",
    rf"{_OPENING}i (?:would )?(?:prefer|choose|pick) {_SIDE}{_CLOSING}",
    rf"{_OPENING}(?:it'?s|it is|this is) a (?P<value>tie|draw){_CLOSING}",
    rf"{_OPENING}(?:both|they|the two)(?: {_NOUN}s)? are (?P<value>equal|tied)(?:ly good)?{_CLOSING}",
    rf"{_OPENING}(?:the|my) (?:final )?(?:verdict|winner|answer|better (?:one|{_NOUN})) is {_CHOICE}{_CLOSING}",
    r"\[\[(?P<value>a|b|tie)\]\]",
    r"\\boxed\{(?:\\text\{)?(?P<value>a|b|tie)\}",
    r"^(?:final )?verdict (?P<value>a|b|tie)\.?$",
    r"\A(?P<value>a|b|tie),? (?:because|since)\b",
    rf"<verdict> ?{_CHOICE} ?</verdict>",
)
_AWARDED = rf"(?:{_ENDS}|(?= (?:on|for) (?:(?:this|the) |\w+\.)))"
_SCORE_PHRASES = (
    rf"{_OPENING}i(?:'d| would| will)? (?:rate|give|score) (?:(?!not\b)[a-z' ]){{0,60}}?{_NUMBER}{_AWARDED}",
    rf"{_OPENING}(?:the|this) {_NOUN} (?:gets|receives|earns|deserves|scores) (?:an? (?:(?:score|rating) of )?)?"
    rf"{_NUMBER}{_AWARDED}",
    rf"{_OPENING}(?:the|my) (?:final )?(?:score|rating) is {_NUMBER}{_ENDS}",
    rf"\[\[{_NUMBER}\]\]",
    rf"\\boxed\{{{_NUMBER}\}}",
    rf"^(?:final )?(?:score|rating) {_NUMBER}\.?$",
    rf"\A{_NUMBER},? (?:because|since)\b",
    rf"<score> ?{_NUMBER} ?</score>",
)
# "A" or "3" above a reason is an answer, unless it is the first heading of several.
_LEADING = re.compile(r"(?:[ab]|tie|\d+(?:/\d+)?)\n")
_LIST_ITEM = re.compile(rf"\n(?:{_NOUN} )?(?:[ab]|\d+) ?[.:)–—-]")
_QUOTED = re.compile(r""""[^"\n]*"|“[^”\n]*”|(?<!\w)'[^\n]*?'(?!\w)|^ ?>.*""", re.MULTILINE)


class AnswerText:
    """An LLM's `answer` about `material`, the transcripts or text that it was shown."""

    def __init__(self, answer: str, material: str = "") -> None:
        self._material = f" {' '.join(_words(material))} "
        self._fields: list[tuple[str, str]] = []
        self._text = _plain(self._take_json(re.sub(r"```\w*", "", answer).strip()))

    def verdict(self, skill: str = "") -> str | None:
        """`FIRST`, `SECOND` or `TIE`."""
        found = self._find([*_VERDICT_LABELS, *filter(None, [skill])], _CHOICE, _VERDICT_PHRASES)
        return _only({_SIDES.get(match["value"], TIE) for match in found})

    def score(self, scale: tuple[int, int], skill: str = "") -> int | None:
        """A whole number on the scale. One that is off it, or out of another maximum, is not moved onto it."""
        return _point(self._find(["score", "rating", *filter(None, [skill])], _NUMBER, _SCORE_PHRASES), scale)

    def number(self, names: Sequence[str], scale: tuple[int, int]) -> int | None:
        """The whole number given for one field of several, under any of its `names`."""
        return _point(self._labelled(names, _NUMBER), scale)

    def label(self, name: str, choices: Sequence[str]) -> str | None:
        """The one of `choices` that is given for the field `name`."""
        spelled = {" ".join(_words(choice)): choice for choice in choices}
        options = "|".join(map(_spellings, choices))
        found = self._labelled([name], rf"(?P<value>{options})(?!, ?(?:{options})\b)")
        return _only({spelled[" ".join(_words(match["value"]))] for match in found})

    def _find(self, labels: Sequence[str], value: str, phrases: Sequence[str]) -> list[re.Match[str]]:
        """The most explicit kind of statement that the answer has."""
        return (
            self._labelled([f"final {label}" for label in labels], value)
            or self._labelled(labels, value)
            or [match for phrase in phrases for match in self._stated(phrase)]
            or self._bare(value)
        )

    def _labelled(self, labels: Sequence[str], value: str) -> list[re.Match[str]]:
        label = "|".join(map(_spellings, labels))
        fields = (re.match(value + _ENDS, text) for key, text in self._fields if re.fullmatch(label, key))
        head = rf"""\b(?:{label})(?: \([^()\n]*\))?["']? ?"""
        return [
            *filter(None, fields),
            *self._stated(rf"""{head}(?:[:=|：—]|[-–] ) ?["'“\[(<]{{0,2}}{value}(?:{_ENDS}|(?=>))"""),
            # Under a heading the value must fill its line: "1." and "A." also start lists.
            *self._stated(rf"{head}:?\n+{value}\.?$"),
        ]

    def _bare(self, value: str) -> list[re.Match[str]]:
        """A value alone on the last line, or ahead of its reason. Others may be headings, and can only contradict."""
        pattern = rf"""^["'\[(]?{value}["'\])]?\.?$"""
        last = self._text.rfind("\n") + 1
        found = self._stated(pattern)
        leads = bool(_LEADING.match(self._text)) and not _LIST_ITEM.search(self._text)
        return found if any(match.start() == last or (leads and not match.start()) for match in found) else []

    def _stated(self, pattern: str) -> list[re.Match[str]]:
        matches = re.finditer(pattern, self._text, re.MULTILINE)
        return [match for match in matches if self._is_own(self._text, *match.span())]

    def _is_own(self, text: str, start: int, end: int) -> bool:
        """False for a quotation. Words that the material has too count only on a first or last line of their own."""
        words = _words(text[start:end])
        quoted = any(quote.start() < start and end <= quote.end() for quote in _QUOTED.finditer(text))
        if not quoted and not self._in_material(words):
            return True
        earlier, _, before = text[:start].rpartition("\n")
        after, _, later = text[end:].partition("\n")
        if _words(before + after) or ">" in before or earlier.rstrip().endswith(":") or (earlier and later):
            return False
        if quoted and self._in_material(words) and (earlier or later):
            return False
        longer = [_words(earlier)[-1:] + words, words + _words(later)[:1]]
        return not any(self._in_material(run) for run in longer if run != words)

    def _in_material(self, words: list[str]) -> bool:
        return f" {' '.join(words)} " in self._material

    def _take_json(self, text: str) -> str:
        """Keep the fields of each JSON object, and give the text around them."""
        decoder, outside, position, kept = json.JSONDecoder(object_pairs_hook=tuple, strict=False), [], 0, 0
        while (start := text.find("{", position)) >= 0:
            try:
                pairs, position = decoder.raw_decode(text, start)
            except (ValueError, RecursionError):
                position = start + 1
                continue
            if self._is_own(text, start, position):
                self._fields.extend(_flatten(pairs))
            outside.append(text[kept:start])
            kept = position
        return "…".join([*outside, text[kept:]])


def _flatten(pairs: Any, parent: str = "") -> Iterator[tuple[str, str]]:
    """Scalar fields at any depth. In `{"urgency": {"rating": 4}}` the 4 is also urgency's."""
    for key, value in pairs:
        name = _plain(key)
        if isinstance(value, tuple):
            yield from _flatten(value, name)
        elif isinstance(value, str | int | float):
            yield name, _plain(str(value))
            if name in ("score", "rating", "value"):
                yield parent, _plain(str(value))


def _plain(text: str) -> str:
    text = re.sub(r"[*`#]", "", text.lower().replace("_", " ").replace("’", "'"))
    return "\n".join(" ".join(line.split()) for line in text.strip().splitlines())


def _words(text: str) -> list[str]:
    # The material was shown with JSON's escapes, and may be quoted with or without them.
    return re.findall(r"[^\W_]+", re.sub(r"\\(?:[nrt]|u[0-9a-f]{4})", " ", text.lower()))


def _spellings(name: str) -> str:
    return "[ -]".join(_words(name))


def _only(values: set[Any]) -> Any:
    return values.pop() if len(values) == 1 else None


def _point(found: list[re.Match[str]], scale: tuple[int, int]) -> int | None:
    low, high = scale
    value = _only({float(match["value"].replace(",", ".")) for match in found})
    if value is None or not value.is_integer() or not low <= value <= high:
        return None
    return int(value) if all(int(match["top"] or high) == high for match in found) else None
