"""The user's own word lists, matched by LIWC's rules.

Reading from the left, one entry takes each word: the longest phrase, then an exact word, then the wildcard with the
most letters. A phrase counts once for each of its words, so that a category's rate is a share of the words.
"""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from feedback_model.cues.own.dictionary_checks import FORMATS
from feedback_model.cues.own.dictionary_files import Condition, Entry, WordLists, read_word_lists
from feedback_model.cues.text.prepare import written_words
from feedback_model.errors import InputError
from feedback_model.notices import warn

_REMEMBERED_WORDS = 100_000
_WILDCARD = "ǂ"  # Stands in for * while a term is cut: a letter, and one that English never uses.
_WORDS = re.compile(r"[\w'*]+(?:(?:\s+|[-./&:]|, ?)[\w'*]+)*\.?")


@dataclass
class _Rule:
    """All that the dictionary says of one term."""

    words: tuple[str, ...]
    after: tuple[str, ...] | int | None
    weights: dict[int, float] = field(default_factory=dict)
    conditions: list[Condition] = field(default_factory=list)

    def precedence(self) -> tuple:
        term = " ".join(self.words)
        context = len(self.after) if isinstance(self.after, tuple) else 0
        letters = len(term.replace("*", ""))
        return -len(self.words), self.after is None, -context, "*" in term, -letters, term, str(self.after)


class Dictionary:
    """Word lists, ready to match. Make one with `load_dictionary`.

    name: the file's name.
    categories: a snake_case name for each category, in the file's order.
    labels: the categories as the file writes them.
    sha256: a checksum of the categories and terms. Encoding, line ends, spacing and comments do not change it.
    """

    def __init__(self, name: str, lists: WordLists) -> None:
        self.name = name
        self.labels = tuple(lists.labels)
        self.categories = column_names(lists.labels)
        rules = _rules(lists.entries)
        self.sha256 = _checksum(rules, self.categories)
        # Rules by the letters that open their first word: all of it, or what stands before its first wildcard.
        self._by_opening: dict[str, list[_Rule]] = {}
        for rule in rules:
            self._by_opening.setdefault(rule.words[0].partition("*")[0], []).append(rule)
        self._longest_opening = max(map(len, self._by_opening), default=0)
        self._remembered: dict[str, dict[str | None, list[_Rule]]] = {}

    def __repr__(self) -> str:
        return f"Dictionary({self.name!r}, {len(self.categories)} categories)"

    def count(self, words: Sequence[str]) -> list[float]:
        """For each of `categories`, the words that it matched, each times its weight if the file gives weights.

        `words` are as `written_words` gives them: lower case, no accents, straight apostrophes.
        """
        totals = [0.0] * len(self.categories)
        for start, stop, weights in self._hits(words):
            for category, weight in weights.items():
                totals[category] += weight * (stop - start)
        return totals

    def matches(self, words: Sequence[str]) -> list[tuple[int, int, str]]:
        """`(start, stop, category)` for each match, where `words[start:stop]` is what matched."""
        return [
            (start, stop, self.categories[category])
            for start, stop, weights in self._hits(words)
            for category in weights
        ]

    def _hits(self, words: Sequence[str]) -> Iterator[tuple[int, int, dict[int, float]]]:
        remembered, stop = self._remembered, 0
        weights: dict[int, float] = {}
        for start, word in enumerate(words):
            if start < stop:
                continue
            rules = remembered.get(word) or self._rules_opening_with(word)
            following = words[start + 1] if start + 1 < len(words) else None
            for rule in rules.get(following) or rules[None]:
                previous = weights if start == stop else {}
                if len(rule.words) > 1 and not _fit(words, start, rule.words):
                    continue
                if rule.after is not None and not _follows(rule.after, words, start, previous):
                    continue
                stop = start + len(rule.words)
                weights = _decide(rule, words, stop, previous) if rule.conditions else rule.weights
                yield start, stop, weights
                break

    def _rules_opening_with(self, word: str) -> dict[str | None, list[_Rule]]:
        """The rules to try, best first, by the next word, since hundreds of phrases may start with `I`. None is any."""
        rules = [
            rule
            for length in range(min(len(word), self._longest_opening) + 1)
            for rule in self._by_opening.get(word[:length], ())
            if _is(word, rule.words[0])
        ]
        by_next: dict[str | None, list[_Rule]] = {None: []}
        for rule in sorted(rules, key=_Rule.precedence):
            if len(rule.words) > 1 and "*" not in rule.words[1]:
                by_next.setdefault(rule.words[1], by_next[None].copy()).append(rule)
            else:
                for tried in by_next.values():
                    tried.append(rule)
        if len(self._remembered) >= _REMEMBERED_WORDS:
            self._remembered.clear()
        self._remembered[word] = by_next
        return by_next


def load_dictionary(path: str | os.PathLike[str]) -> Dictionary:
    """Read a LIWC .dic or .dicx file, or a CSV of terms and categories. `*` in a term stands for any letters."""
    file = Path(path)
    lists = read_word_lists(file)
    unmatchable = [entry.term for entry in lists.entries if not _words(entry.term)]
    if len(unmatchable) == len(lists.entries):
        raise InputError(f"none of its terms is a word; the first is {unmatchable[0][:40]!r}", file=file, fix=FORMATS)
    if unmatchable:
        warn(
            f"{file.name}: {len(unmatchable)} of {len(lists.entries)} terms are not words and will never match: "
            + "  ".join(term[:30] for term in unmatchable[:10])
        )
    return Dictionary(file.name, lists)


def _is(word: str, pattern: str) -> bool:
    return fnmatchcase(word, pattern) if "*" in pattern else word == pattern


def _fit(words: Sequence[str], start: int, patterns: tuple[str, ...]) -> bool:
    stop = start + len(patterns)
    return start >= 0 and stop <= len(words) and all(map(_is, words[start:stop], patterns))


def _follows(after: tuple[str, ...] | int, words: Sequence[str], start: int, previous: dict[int, float]) -> bool:
    return after in previous if isinstance(after, int) else _fit(words, start - len(after), after)


def _decide(rule: _Rule, words: Sequence[str], stop: int, previous: dict[int, float]) -> dict[int, float]:
    weights = dict(rule.weights)
    for condition in rule.conditions:
        before_word = stop < len(words) and words[stop] in condition.next_words
        after_category = any(category in previous for category in condition.previous_categories)
        chosen = condition.then if before_word or after_category else condition.otherwise
        if chosen is not None:
            weights[chosen] = 1.0
    return weights


def _words(term: str) -> tuple[str, ...]:
    """A term cut as a text is, so that `self-esteem` is two words. Nothing for an emoticon or other symbols."""
    term = unicodedata.normalize("NFC", term).replace("’", "'").replace("‘", "'")
    if not _WORDS.fullmatch(term) or not re.search(r"\w", term):
        return ()
    return tuple(word.replace(_WILDCARD, "*") for word in written_words(term.replace("*", _WILDCARD)))


def _rules(entries: list[Entry]) -> list[_Rule]:
    """Merge the lines that give the same term."""
    rules: dict[tuple, _Rule] = {}
    for entry in entries:
        words = _words(entry.term)
        if words and (entry.weights or entry.conditions):
            after = _words(entry.after) if isinstance(entry.after, str) else entry.after
            rule = rules.setdefault((words, after), _Rule(words, after))
            rule.weights.update(entry.weights)
            rule.conditions.extend(entry.conditions)
    return list(rules.values())


def column_names(labels: Sequence[str]) -> tuple[str, ...]:
    """Column names. LIWC2015's `posemo (Positive Emotions)` is `posemo`; a repeated name gets a number."""
    names: dict[str, None] = {}
    for label in labels:
        short = unicodedata.normalize("NFKC", label.partition(" (")[0]).lower()
        name = base = "_".join(re.findall(r"[^\W_]+", short)) or "category"
        copy = 1
        while name in names:
            copy += 1
            name = f"{base}_{copy}"
        names[name] = None
    return tuple(names)


def _checksum(rules: list[_Rule], names: tuple[str, ...]) -> str:
    """Stored models hold this checksum, so the text that it is taken of must never change."""
    lines = {f"category\t{name}" for name in names}
    for rule in rules:
        after = f"#{names[rule.after]}" if isinstance(rule.after, int) else " ".join(rule.after or ())
        term = f"{after}\t{' '.join(rule.words)}"
        lines.update(f"{term}\t{names[category]}\t{weight!r}" for category, weight in rule.weights.items())
        for condition in rule.conditions:
            tests = sorted([*condition.next_words, *(f"#{names[index]}" for index in condition.previous_categories)])
            otherwise = "" if condition.otherwise is None else names[condition.otherwise]
            lines.add(f"{term}\t{' '.join(tests)}\t{names[condition.then]}\t{otherwise}")
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()
