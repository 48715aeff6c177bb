"""A cue in plain words, from `plain.toml`: what it means, and phrases from which a report builds its sentences."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Plain:
    """All but `meaning` are verb phrases. Their subject is the counselor or the reply; for a context cue, the seeker.

    does, lacks: of one reply with a high value, and with a low one.
    higher, lower: of the side of a comparison with the higher value, and with the lower.
    """

    meaning: str
    does: str
    lacks: str
    higher: str
    lower: str


@cache
def _written() -> dict[str, Plain]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        name: Plain(**{"higher": f"{entry['does']} more often", "lower": f"{entry['does']} less often", **entry})
        for name, entry in entries.items()
    }


def _as_share(whole: Plain) -> Plain:
    meaning = whole.meaning.replace("Whether", "The share of the reply’s words that are in sentences where", 1)
    return Plain(
        meaning, whole.does, whole.lacks, f"{whole.does} in more of the reply", f"{whole.does} in less of the reply"
    )


def _looking_back(now: Plain, lead: str, where: str) -> Plain:
    phrases = (f"{phrase} {where}" for phrase in (now.does, now.lacks, now.higher, now.lower))
    return Plain(f"{lead}: {now.meaning[0].lower()}{now.meaning[1:]}", *phrases)


def plain_words(name: str, label: str, definition: str, made_of: str) -> Plain:
    """A user's cue, which has no entry, is spoken of by its label."""
    if name in _written():
        return _written()[name]
    if not made_of:
        return Plain(definition, *(f"is {level} on “{label}”" for level in ("high", "low", "higher", "lower")))
    base = _written()[made_of]
    if name.startswith("share."):
        return _as_share(base)
    if name.startswith("previous_"):
        return _looking_back(base, "Of the counselor’s previous reply", "in the previous reply")
    return _looking_back(base, "The average over the counselor’s earlier replies", "in earlier replies")
