"""Many texts as flat arrays with an entry per word, so that a cue is a few array operations."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from struct import Struct

import numpy as np

from feedback_model.cues.text import prepare
from feedback_model.cues.text.spelling import Speller
from feedback_model.cues.text.wordlists import Matches, WordLists

_RECORD = np.dtype(
    [
        ("word", "<u8"),
        ("stem", "<u8"),
        ("symbol", "<i4"),
        ("valence", "<f4"),
        ("mark", "u1"),
        ("written", "?"),
        ("latin", "?"),
        ("number", "?"),
    ]
)
_pack = Struct("<QQifB???").pack
_MIX = np.uint64(0x9E3779B97F4A7C15)
_CACHED_CHUNKS = 100_000


def word_key(word: str) -> int:
    """A 64-bit key that is the same in every process."""
    return int.from_bytes(blake2b(word.encode(errors="replace"), digest_size=8).digest(), "little")


def combine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A key for each ordered pair of keys or counts."""
    mixed = (first.astype(np.uint64) + np.uint64(1)) * _MIX
    return (mixed ^ (mixed >> np.uint64(29))) + second.astype(np.uint64)


@cache
def _valences() -> dict[str, float]:
    """VADER's ratings of words, from -4 to 4 (Hutto and Gilbert 2014). We use none of its rules for typing."""
    package = find_spec("vaderSentiment")
    assert package and package.origin
    lines = (Path(package.origin).parent / "vader_lexicon.txt").read_text(encoding="utf-8").splitlines()
    return {word: float(value) for word, value, *_ in (line.split("\t") for line in lines if line) if word.isalpha()}


class Tokenizer(dict[str, bytes]):
    """Turns each chunk of text between spaces into packed records, and remembers the result."""

    def __init__(self, lists: WordLists, speller: Speller) -> None:
        self.lists = lists
        self._speller = speller

    def __missing__(self, chunk: str) -> bytes:
        plain = chunk.isascii() and chunk.isalpha()
        pieces = [chunk.lower()] if plain else prepare.pieces(chunk)
        if self._speller.spares_names and chunk != chunk.lower():
            packed = b"".join(self._piece(piece, as_typed=True) for piece in pieces)
        else:
            packed = self._piece(chunk) if pieces == [chunk] else b"".join(map(self._remembered, pieces))
        if len(self) >= _CACHED_CHUNKS:
            self.clear()
        if len(chunk) < 50:
            self[chunk] = packed
        return packed

    def _remembered(self, piece: str) -> bytes:
        return self.get(piece) or self._piece(piece)

    def _piece(self, piece: str, *, as_typed: bool = False) -> bytes:
        if piece in prepare.MARKS:
            return _pack(0, 0, 0, 0, prepare.MARKS[piece], False, False, False)
        records = []
        for index, word in enumerate(self._full_words(piece, as_typed)):
            stem = prepare.stem(self.lists.same_word.get(word, word))
            keys = word_key(word), word_key(stem), self.lists.symbol(word)
            records.append(_pack(*keys, _valences().get(word, 0), 0, index == 0, word.isascii(), word[0].isdigit()))
        return b"".join(records)

    def _full_words(self, piece: str, as_typed: bool) -> list[str]:
        words = prepare.expand(piece, self.lists.spellings)
        if as_typed or (self._speller.spares_names and "'" in piece):
            return words
        if len(words) > 1 or self.lists.symbol(words[0]) or words[0] in _valences():
            return words
        meant = self._speller.correct(words[0])
        # A guess must not put an insult, or self-harm, into anybody's mouth.
        if any(self.lists.is_word(name, meant) for name in ("insult", "self_harm")):
            return words
        return prepare.expand(meant, self.lists.spellings)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """For each token of the text, the characters of the chunk that holds it, less the marks around it."""
        spans = []
        for chunk in re.finditer(r"\S+", prepare.blank_markup(text)):
            core = re.search(r"[^\W_](?:.*[^\W_])?", chunk[0])
            start, stop = core.span() if core else (0, len(chunk[0]))
            tokens = np.count_nonzero(np.frombuffer(self[chunk[0]], _RECORD)["mark"] == prepare.NO_MARK)
            spans += [(chunk.start() + start, chunk.start() + stop)] * tokens
        return spans


class Tokens:
    """The tokens of several texts. A token is a full word, so `don't` is two, of which the first is `written`.

    Per token: `owner` (the text's index), `word` and `stem` (keys), `valence`, and `mark` (the strongest that follows).
    """

    def __init__(self, texts: Sequence[str], tokenizer: Tokenizer) -> None:
        self.lists = tokenizer.lists
        self.texts = len(texts)
        lookup = tokenizer.__getitem__
        packed = [b"".join(map(lookup, prepare.blank_markup(text).split())) for text in texts]
        records = np.frombuffer(b"".join(packed), _RECORD)
        owner = np.repeat(np.arange(len(texts)), [len(part) // _RECORD.itemsize for part in packed])
        is_word = records["mark"] == prepare.NO_MARK
        self.owner = owner[is_word]
        self.word, self.stem, self.symbol, self.valence, self.written, self.latin, self.number = (
            records[name][is_word] for name in ("word", "stem", "symbol", "valence", "written", "latin", "number")
        )
        self.size = len(self.owner)
        self.mark = np.zeros(self.size, dtype=np.uint8)
        before = np.cumsum(is_word) - 1
        follows = ~is_word & (np.append(self.owner, -1)[before] == owner)
        np.maximum.at(self.mark, before[follows], records["mark"][follows])
        self.first = np.diff(self.owner, prepend=-1) > 0
        self.sentence_end = (np.diff(self.owner, append=self.texts) > 0) | (self.mark >= prepare.SENTENCE_MARK)
        self._found: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    def total(self, values: np.ndarray) -> np.ndarray:
        """Sum a value per token over each text."""
        return np.bincount(self.owner, values, minlength=self.texts).astype(float)

    def since(self, starts: np.ndarray) -> np.ndarray:
        """For each token, the index of the latest token at or before it where `starts` holds."""
        return np.maximum.accumulate(np.where(starts, np.arange(self.size), 0))

    def after(self, mask: np.ndarray, reach: int) -> np.ndarray:
        """Tokens that come at most `reach` tokens after one in `mask`, in the same sentence."""
        result = np.zeros(self.size, dtype=bool)
        for _ in range(reach):
            mask = np.roll(mask & ~self.sentence_end, 1)
            result |= mask
        return result

    @cached_property
    def words(self) -> np.ndarray:
        """Written words per text."""
        return self.total(self.written)

    @cached_property
    def lengths(self) -> np.ndarray:
        """Tokens per text."""
        return np.bincount(self.owner, minlength=self.texts).astype(float)

    @cached_property
    def offset(self) -> np.ndarray:
        """Each token's index within its text."""
        return np.arange(self.size) - self.since(self.first)

    @cached_property
    def sentence(self) -> np.ndarray:
        """Each token's sentence, numbered across all texts."""
        return np.cumsum(self.sentence_end) - self.sentence_end

    @cached_property
    def clause_start(self) -> np.ndarray:
        """Tokens that follow a mark or start the text, with nothing but openers (`so`, `well`) in between."""
        solid = ~self.is_in("opener")
        before = np.cumsum(solid) - solid
        return before == before[self.since(self.first | np.roll(self.mark > 0, 1))]

    @cached_property
    def content(self) -> np.ndarray:
        """Tokens that carry a topic."""
        return ~(self.is_in("function_word") | self.is_in("vague") | self.number)

    @cached_property
    def distinct_content(self) -> np.ndarray:
        """Content tokens whose stem is new in their text."""
        where = np.flatnonzero(self.content)
        mask = np.zeros(self.size, dtype=bool)
        mask[where[np.unique(combine(self.owner[where], self.stem[where]), return_index=True)[1]]] = True
        return mask

    @cached_property
    def signed_valence(self) -> np.ndarray:
        """Valence, reversed and weakened within three tokens after a negation, by VADER's factor."""
        return np.where(self.after(self.is_in("negation"), 3), -0.74, 1.0) * self.valence

    def ngrams(self, n: int) -> tuple[np.ndarray, np.ndarray]:
        """The first token and the key of every run of `n` stems within a text."""
        last = np.flatnonzero(self.offset >= n - 1)
        start = last - (n - 1)
        keys = self.stem[start]
        for step in range(1, n):
            keys = combine(keys, self.stem[start + step])
        return start, keys

    def cover(self, start: np.ndarray, length: np.ndarray | int) -> np.ndarray:
        """The tokens inside any of the given runs."""
        edges = np.bincount(start, minlength=self.size + 1) - np.bincount(start + length, minlength=self.size + 1)
        return np.cumsum(edges[: self.size]) > 0

    def is_in(self, name: str) -> np.ndarray:
        """Tokens that are one-word entries of a list."""
        return self.lists.has_word(name, self.symbol)

    @cached_property
    def _matches(self) -> Matches:
        return self.lists.match(self.symbol, self.clause_start, self.sentence_end)

    def _find(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        if name not in self._found:
            matches = self._matches
            chosen = np.flatnonzero(self.lists.accepts[name][matches.state])
            if f"{name}.except" in self.lists.accepts:
                chosen = chosen[~self.covered(f"{name}.except")[matches.start[chosen]]]
            self._found[name] = matches.start[chosen], matches.length[chosen]
        return self._found[name]

    def covered(self, name: str) -> np.ndarray:
        """Tokens inside a match of a list."""
        return self.cover(*self._find(name))

    def hits(self, name: str) -> np.ndarray:
        """The first token of each match of a list. Matches that overlap count once."""
        start, length = self._find(name)
        order = np.argsort(start, kind="stable")
        start, stop = start[order], np.maximum.accumulate((start + length)[order])
        return start[start >= np.append(0, stop[:-1])]

    def count(self, name: str) -> np.ndarray:
        """Matches of a list per text."""
        return np.bincount(self.owner[self.hits(name)], minlength=self.texts).astype(float)
