"""Definitions, and the links by which a page opens them in place.

To define a word, add it to `terms.toml`. Text is linked wherever it uses the word, so no caller marks anything up.
"""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from markupsafe import Markup, escape

from feedback_model.cues.cue import Cue

_MARKS = " †‡*"


@dataclass(frozen=True)
class Term:
    """A word and what it means. Its `name` is linked as a whole cell or in quotes, and its `spellings` anywhere.

    common: whether it is so frequent that a section links it only once.
    """

    key: str
    name: str
    definition: str
    kind: str
    spellings: Sequence[str] = ()
    common: bool = False


@cache
def standard_terms() -> tuple[Term, ...]:
    """The project's own words, flags, skills and statistics."""
    kinds = tomllib.loads((files("feedback_model.report.render") / "terms.toml").read_text(encoding="utf-8"))
    return tuple(
        Term(f"{kind}:{key}", kind=entries["title"], **entry)
        for kind, entries in kinds.items()
        for key, entry in entries.items()
        if key != "title"
    )


def term_name(key: str) -> str:
    """The plain name of a standard term, such as `flag:off_topic`."""
    return next(term.name for term in standard_terms() if term.key == key)


def cue_terms(catalogue: Mapping[str, Cue]) -> list[Term]:
    """A cue is known by its label, and by the phrases in which sentences speak of it."""
    terms = []
    for name, cue in catalogue.items():
        plain = cue.plain
        phrases = (plain.does, plain.higher, plain.lower) if cue.group == "reply" else ()
        terms.append(Term(f"cue:{name}", cue.label, plain.meaning, "Cues", phrases))
    return terms


def _folded(text: str) -> str:
    # Case tells short symbols apart: "p" is a term, and a participant "P" is not.
    text = " ".join(text.replace("’", "'").split())
    return text.lower() if len(text) > 3 else text


class Glossary:
    """The standard terms and some more. It remembers which it has linked, so that a page defines only those."""

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self.terms = {term.key: term for term in (*standard_terms(), *terms)}
        self._numbers = {key: number for number, key in enumerate(self.terms)}
        self._named = {_folded(term.name): term for term in self.terms.values()}
        self._spelled = {_folded(it): term for term in reversed(self.terms.values()) for it in term.spellings}
        words = "|".join(re.escape(it).replace("'", "['’]") for it in sorted(self._spelled, key=len, reverse=True))
        self._pattern = re.compile(rf"“(?P<quoted>[^“”]+)”|(?<![\w'’/.-])(?:{words})(?![\w/-]|['’]\w)", re.IGNORECASE)
        self._used: set[str] = set()
        self._in_section: set[str] = set()

    def anchor(self, key: str) -> str:
        """An id that is safe whatever the user called a cue."""
        return f"term-{self._numbers[key]}"

    def link(self, key: str, text: str = "") -> Markup:
        """`text`, or else the term's name, opening its definition."""
        self._used.add(key)
        return Markup('<a class="term" href="#{}">{}</a>').format(self.anchor(key), text or self.terms[key].name)

    def find(self, name: str) -> Term | None:
        folded = _folded(name.rstrip(_MARKS))
        return self._named.get(folded) or self._spelled.get(folded)

    def find_all(self, names: Iterable[str]) -> list[Term]:
        return list({term.key: term for name in names if (term := self.find(name))}.values())

    def cell(self, text: str) -> Markup:
        """Link a cell that is a term's name, or a list of names. Other cells may hold users' words, and stay so."""
        parts = ((self.find(part) if len(part) > 2 else None, part) for part in text.split("; "))
        return Markup("; ").join(self.link(term.key, part) if term else part for term, part in parts)

    def heading(self, text: str) -> Markup:
        term = self.find(text)
        return self.link(term.key, text) if term else self.prose(text)

    def prose(self, text: str) -> Markup:
        """Link the first use of each term."""
        html, done, seen = Markup(), 0, set()
        for match in self._pattern.finditer(text):
            start, stop = match.span("quoted") if match["quoted"] else match.span()
            term = self.find(match["quoted"]) if match["quoted"] else self._spelled.get(_folded(match[0]))
            if term and term.key not in seen and not (term.common and term.key in self._in_section):
                html += escape(text[done:start]) + self.link(term.key, text[start:stop])
                done = stop
                seen.add(term.key)
        self._in_section |= seen
        return html + escape(text[done:])

    def start_section(self) -> str:
        self._in_section.clear()
        return ""

    def by_kind(self, *, used_only: bool) -> dict[str, list[Term]]:
        kinds: dict[str, list[Term]] = {}
        for key, term in self.terms.items():
            if key in self._used or not used_only:
                kinds.setdefault(term.kind, []).append(term)
        return {kind: sorted(terms, key=lambda term: term.name.lower()) for kind, terms in kinds.items()}
