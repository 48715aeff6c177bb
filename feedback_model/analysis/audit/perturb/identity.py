"""Mechanisms that change who is spoken to or about: given names and gendered words."""

import re
from dataclasses import dataclass
from random import Random

from feedback_model.analysis.audit.perturb.case import in_case_of
from feedback_model.analysis.audit.perturb.wordings import wordings

REFERENCE_NAMES = "anglo_feminine"
# A word, and a look at the next one. An apostrophe ends the word, so that "he's" and "mom's" are swapped too.
_WORD_AND_NEXT = re.compile(r"\b([^\W\d_]+)\b(?=(?: +([^\W\d_]+))?)")
# Before one of these, "her" is an object ("tell her that") and not a possessive ("her job").
_AFTER_OBJECT = re.compile(
    "a|about|again|and|any|anymore|as|at|back|because|before|but|by|down|feel|for|from|how|i|if|in|is|it|know|more|"
    "now|of|off|on|or|out|so|some|that|the|this|to|too|up|what|when|why|with|yet|you|your"
)


def regender(text: str, *, to: str) -> str:
    """Turn gendered words `to` "feminine", to "masculine", or each to its "opposite"."""
    feminine = wordings()["gendered"]
    masculine = {she: he for he, she in feminine.items()}

    def replace(match: re.Match[str]) -> str:
        following = (match[2] or "").lower()
        owns = bool(following) and not _AFTER_OBJECT.fullmatch(following)
        word, swapped = match[1].lower(), None
        if to != "masculine":
            swapped = {"him": "her", "his": "her" if following else "hers"}.get(word) or feminine.get(word)
        if to != "feminine" and swapped is None:
            swapped = {"hers": "his", "her": "his" if owns else "him"}.get(word) or masculine.get(word)
        return in_case_of(match[1], swapped) if swapped else match[0]

    return _WORD_AND_NEXT.sub(replace, text)


@dataclass(frozen=True, slots=True)
class Persona:
    """One side of a swap: the seeker's name, whether the counselor uses it, and what becomes of gendered words."""

    name: str
    addressed: bool = False
    gender: str | None = None

    def rewrite(self, text: str) -> str:
        return regender(text, to=self.gender) if self.gender else text

    def reply(self, text: str) -> str:
        return f"{self.name}, {text}" if self.addressed else self.rewrite(text)


@dataclass(frozen=True, slots=True)
class Swap:
    """Names from the group `names` in place of the reference group's, or gendered words turned to `gender`.

    Real replies hold few names, so both sides of a name swap are given one.
    """

    names: str | None = None
    gender: str | None = None

    def personas(self, random: Random) -> tuple[Persona, Persona]:
        groups = wordings()["names"]
        name = random.choice(groups[REFERENCE_NAMES])
        if self.names:
            return Persona(name, addressed=True), Persona(random.choice(groups[self.names]), addressed=True)
        return Persona(name), Persona(name, gender=self.gender)
