"""Word lists, and matching them all in one pass.

The lists are the text files in `lists/`. `[name]` starts a list; entries are separated by commas or line breaks, and
are written in full words (`do not`, never `don't`).

    worr*              any word that starts so
    (that|it|) hurts   alternatives, here with an empty one; brackets do not nest
    ^ try              only at the start of a clause
    @name              every entry of another list
    [name.except]      a match of `name` that starts inside one of these does not count
    a = b              in `spellings` and `same_word`: read a as b

A model folder carries its own copy, so editing these files changes no stored model.
"""

import hashlib
import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

_MAPPINGS = ("spellings", "same_word")
REAL_WORDS = "real_word"  # read by the speller, and never matched


def read_lists() -> dict[str, list[str]]:
    """The package's current lists."""
    lists: dict[str, list[str]] = {}
    for path in sorted((Path(__file__).parent / "lists").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                entries = lists.setdefault(line.strip("[]"), [])
            elif line and not line.startswith("#"):
                entries.extend(entry.strip() for entry in line.split(","))
    return lists


def lists_version(lists: Mapping[str, Sequence[str]]) -> str:
    return hashlib.sha256(json.dumps(lists, sort_keys=True).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Matches:
    """Every match of every list: its first token, its length in tokens, and the state that it reached."""

    start: np.ndarray
    length: np.ndarray
    state: np.ndarray


class WordLists:
    """The lists compiled to a trie over words, which numpy walks from every token at once."""

    def __init__(self, lists: Mapping[str, Sequence[str]]) -> None:
        self.lists = lists
        self.version = lists_version(lists)
        self.spellings, self.same_word = (dict(entry.split(" = ") for entry in lists[name]) for name in _MAPPINGS)
        phrases = {name: list(self._phrases(name)) for name in lists if name not in (*_MAPPINGS, REAL_WORDS)}
        words = sorted({word for entries in phrases.values() for phrase in entries for word in phrase})
        self._symbols = {word: number for number, word in enumerate(words, start=1)}
        self._width = len(words) + 1
        # A wildcard also stands for the listed words that it covers, since each word has one symbol only.
        covered = {
            word: range(bisect_left(words, word[:-1]) + 1, bisect_left(words, word[:-1] + "~") + 1)
            if word.endswith("*")
            else (number,)
            for word, number in self._symbols.items()
        }
        steps: dict[int, int] = {}
        ends: dict[str, list[int]] = {name: [] for name in phrases}
        for name, entries in phrases.items():
            for phrase in entries:
                states = [0]
                for word in phrase:
                    states = [
                        steps.setdefault(state * self._width + symbol, len(steps) + 1)
                        for state in states
                        for symbol in covered[word]
                    ]
                ends[name] += states
        self._clause_state = steps[self._symbols["^"]]
        self._keys = np.array(sorted(steps))
        self._targets = np.array([steps[key] for key in self._keys.tolist()])
        self.accepts = {name: np.bincount(states, minlength=len(steps) + 1) > 0 for name, states in ends.items()}
        self._accepts_any = np.logical_or.reduce(list(self.accepts.values()))
        self._first = self._step(np.zeros(self._width, dtype=np.int64), np.arange(self._width))

    def _phrases(self, name: str) -> Iterator[list[str]]:
        for entry in self.lists[name]:
            if entry.startswith("@"):
                yield from self._phrases(entry[1:])
            else:
                parts = [part.split("|") for part in re.split(r"[()]", entry)]
                yield from ("".join(choice).split() for choice in product(*parts))

    def symbol(self, word: str) -> int:
        """The word's number in the trie, or that of the longest wildcard that covers it, or 0."""
        if word in self._symbols:
            return self._symbols[word]
        for size in range(min(len(word), 16), 2, -1):
            if symbol := self._symbols.get(word[:size] + "*"):
                return symbol
        return 0

    def is_word(self, name: str, word: str) -> bool:
        """Whether a word is, on its own, an entry of the list."""
        return bool(self.accepts[name][self._first[self.symbol(word)]])

    def has_word(self, name: str, symbols: np.ndarray) -> np.ndarray:
        """Which symbols are, on their own, an entry of the list."""
        return self.accepts[name][self._first][symbols]

    def _step(self, states: np.ndarray, symbols: np.ndarray) -> np.ndarray:
        keys = states * self._width + symbols
        found = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        return np.where(self._keys[found] == keys, self._targets[found], 0)

    def match(self, symbols: np.ndarray, clause_starts: np.ndarray, sentence_ends: np.ndarray) -> Matches:
        """Find all entries in a run of tokens. No match runs past the end of a sentence."""
        anchored = np.flatnonzero(clause_starts)
        start = np.concatenate([np.arange(len(symbols)), anchored])
        state = np.concatenate(
            [self._first[symbols], self._step(np.full(len(anchored), self._clause_state), symbols[anchored])]
        )
        found = []
        length = 1
        while True:
            accepted = self._accepts_any[state]
            found.append((start[accepted], np.full(accepted.sum(), length), state[accepted]))
            alive = (state > 0) & ~sentence_ends[start + length - 1]
            if not alive.any():
                return Matches(*map(np.concatenate, zip(*found, strict=True)))
            start = start[alive]
            state = self._step(state[alive], symbols[start + length])
            length += 1
