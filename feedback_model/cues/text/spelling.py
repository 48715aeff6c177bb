"""Read a mistyped word as the word that was meant, so that typos do not move a score."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from feedback_model.cues.text.prepare import stem


def _shortened(word: str) -> list[str]:
    return [word[:index] + word[index + 1 :] for index in range(len(word))]


def _one_slip(typed: str, meant: str) -> bool:
    """For words that share a shortened form: whether one wrong, lost, extra or swapped letter parts them."""
    if len(typed) != len(meant):
        return typed[0] == meant[0] or len(typed) > 4
    wrong = [index for index, (a, b) in enumerate(zip(typed, meant, strict=True)) if a != b]
    if len(wrong) == 1:
        return wrong[0] > 0 or len(typed) > 4
    return len(wrong) == 2 and wrong[1] == wrong[0] + 1 and sorted(typed) == sorted(meant)


def common_words(conversations: Iterable[set[str]]) -> list[str]:
    """The words found in at least three conversations, the commonest first."""
    counts = Counter(word for words in conversations for word in words if word.isascii() and word.isalpha())
    return [word for word in sorted(counts, key=lambda word: (-counts[word], word)) if counts[word] >= 3]


class Speller:
    """`common` lists the words that may be meant, the likeliest first."""

    def __init__(self, common: Sequence[str]) -> None:
        self._common = common
        self._known = set(common)

    @cached_property
    def _stems(self) -> set[str]:
        return set(map(stem, self._common))

    @cached_property
    def _by_shortened(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for rank, word in enumerate(self._common):
            for form in (word, *_shortened(word)):
                index.setdefault(form, []).append(rank)
        return index

    def correct(self, word: str) -> str:
        if word in self._known or not (2 <= len(word) <= 20 and word.isalpha()) or stem(word) in self._stems:
            return word
        ranks = sorted({rank for form in (word, *_shortened(word)) for rank in self._by_shortened.get(form, ())})
        return next((self._common[rank] for rank in ranks if _one_slip(word, self._common[rank])), word)
