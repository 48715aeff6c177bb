"""Single values as people write them: names, ratings, strategies and ids."""

import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from feedback_model.conversation import MOVES

_MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "nat", "null", "#null!", "\\n", "-", "--", "–", "—", "."}
)
_NUMBER = r"[+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?"
# "4", "4/5", "4 - Good", "4 stars"; but not "4-5" or "4 or 5".
_RATING = re.compile(rf"({_NUMBER})(?:\s*(?:/|out of|of)\s*(?P<top>[0-9]+))?(?:[\s\-–—:=(.)%★⭐]\D*)?", re.IGNORECASE)
_NAMED_RATING = re.compile(rf"[^\d(]+\(({_NUMBER})\)")
# What a spreadsheet makes of "4/5" or "4.5": 5-Apr, 04-May or 04. Mai, depending on its country.
_DATE = re.compile(
    r"[0-9]{1,2}(?:-|\.? ?)(?:jan|f[eé][bv]|m[aä]r|mrz|a[pbv]r|ma[yi]|mei|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[sr]?\.?",
    re.I,
)
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")

_WORD = re.compile(r"(?<!\S)[^\s\d]++(?!\S)")
_WIDE = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]")
_BULKY_TEXT, _BULKY_FIELDS = 1000, 30

_STRATEGY_NAMES = {
    "question": "questions, questioning, open question, closed question, asking questions",
    "restatement": "restatement or paraphrasing, restatements, restating, paraphrase, paraphrasing",
    "reflection": "reflection of feelings, reflection of feeling, reflections, reflecting, reflect",
    "self_disclosure": "self disclosures, disclosure",
    "affirmation": "affirmation and reassurance, approval and reassurance, affirmations, reassurance, approval, affirm",
    "suggestion": "providing suggestions, providing suggestion, suggestions, direct guidance, advice, giving advice",
    "information": "providing information, giving information, info",
    "other": "others",
}


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without case, spacing or punctuation: `Conversation ID` and `conversation_id` are the same."""
    return "".join(char for char in unicodedata.normalize("NFKC", name).casefold() if char.isalnum())


def names(listing: str) -> tuple[str, ...]:
    """The plain forms of a comma-separated list, in order."""
    return tuple(plain(name) for name in listing.split(","))


_STRATEGIES = {name: move for move in MOVES for name in names(f"{move}, {_STRATEGY_NAMES[move]}")}


def shown(value: object) -> str:
    """A value for an error message: quoted, on one line, and short."""
    text = value if isinstance(value, str) else as_text(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(items: Sequence[object]) -> str:
    return ", ".join(map(shown, items[:20])) + (f" and {len(items) - 20:,} more" if len(items) > 20 else "")


def as_text(value: object) -> str:
    """A cell as text. A whole number that a spreadsheet stored as a float has no `.0`; a gap is empty."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(value).removesuffix(".0")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def is_missing(value: object) -> bool:
    """Whether a value of metadata is a gap, as R, pandas, SPSS, Stata, SQL or a person writes one. Not for messages.

    Python's `None` is a gap, but "none" is an answer.

    >>> [is_missing(value) for value in ("NA", " n/a ", float("nan"), "none", 0)]
    [True, True, True, False, False]
    """
    text = as_text(value).strip()
    return text == "None" or text.casefold() in _MISSING


def parse_rating(value: object) -> float | None:
    """The number in `4`, `4.0`, `4,0`, `4/5`, `4 - Good` or `Good (4)`, or None for a gap such as `n/a`.

    Raises ValueError for anything else, including `1,234`, which may mean two different numbers.
    """
    return rating_and_top(value)[0]


def rating_and_top(value: object) -> tuple[float | None, int | None]:
    """What `parse_rating` gives, and the top of the scale where the rating names it, as `4/5` does."""
    text = as_text(value)
    if len(text) > 200:
        raise ValueError("is not a number")
    return _rating(text)


@lru_cache(maxsize=1024)
def _rating(text: str) -> tuple[float | None, int | None]:
    text = unicodedata.normalize("NFKC", text).strip().removeprefix("'").replace("−", "-")
    if is_missing(text.capitalize()):
        return None, None
    if _DATE.fullmatch(text):
        raise ValueError("is not a number but a date, which a spreadsheet may have made of one")
    found = _RATING.fullmatch(text) or _NAMED_RATING.fullmatch(text)
    if found and _THOUSANDS.fullmatch(found[1]):
        raise ValueError("could have a decimal comma or a thousands separator")
    if not found or not math.isfinite(number := float(found[1].replace(",", "."))):
        raise ValueError("is not a number")
    top = found.groupdict().get("top")
    return number, int(top) if top else None


@lru_cache(maxsize=1024)
def parse_strategies(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The moves that a cell names, and the names in it that are unknown."""
    if is_missing(text.strip().capitalize()):
        return (), ()
    text = text.replace("&", " and ")
    parts = [text] if plain(text) in _STRATEGIES else [part for part in re.split(r"[;,|+/\]\n]", text) if plain(part)]
    known = tuple(_STRATEGIES[plain(part)] for part in parts if plain(part) in _STRATEGIES)
    return known, tuple(part.strip(" []\"'") for part in parts if plain(part) not in _STRATEGIES)


def flattened(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """A record's values as metadata: nested names are joined by dots, lists become JSON, and gaps are left out."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat.update(flattened(value, f"{prefix}{key}."))
        elif not is_blank(value) and value != []:
            flat[f"{prefix}{key}".strip() or "column"] = as_text(value) if isinstance(value, list) else value
    return flat


def shared_and_bulky(metadata: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A conversation's flattened metadata, split into what can stand on every row and what is too large for that."""
    sizes = Counter(name.partition(".")[0] for name in metadata if "." in name)
    bulky = {
        name: value
        for name, value in metadata.items()
        if (sizes and sizes[name.partition(".")[0]] > _BULKY_FIELDS)
        or (isinstance(value, str) and (len(value) > _BULKY_TEXT or value.startswith(('[{"', "[["))))
    }
    return {name: value for name, value in metadata.items() if name not in bulky}, bulky


def is_free_text(value: object) -> bool:
    """Whether a value is a passage rather than a name, a title or a code."""
    if not isinstance(value, str):
        return False
    text = value.strip()
    # Chinese and Japanese have no spaces, and about two characters to a word. Numbers and dates belong to codes.
    words = len(_WORD.findall(text[:200])) + len(_WIDE.findall(text[:200])) // 2
    is_sentence = words >= 5 and text.endswith(tuple(".?!。？！"))
    return len(text) > 200 or words >= 8 or is_sentence or ("\n" in text and len(text) > 20)


def well_formed(text: str) -> str:
    """Text that can be written as UTF-8: half of a surrogate pair, as a cut emoji leaves, becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
