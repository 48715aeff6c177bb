"""The words and word pairs that the learned cues know, and how rare each is. It holds keys, never text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from feedback_model.cues.exchanges import Exchanges
from feedback_model.cues.text.tokens import Tokens, combine

_TEXT_START = np.uint64(1)


def _terms(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tokens that count, with the key of each and of the pair that it ends. Learners drop articles, so we do."""
    kept = np.flatnonzero(~tokens.is_in("article"))
    stems = tokens.stem[kept]
    before = np.where(np.diff(tokens.owner[kept], prepend=-1) > 0, _TEXT_START, np.roll(stems, 1))
    return kept, stems, combine(before, stems)


@dataclass(frozen=True)
class Vocabulary:
    """`keys` are `words` sorted stem keys, then sorted pair keys. `rarity` is ln(texts / texts that hold the term)."""

    keys: np.ndarray
    rarity: np.ndarray
    words: int

    def __len__(self) -> int:
        return len(self.keys)


def fit_vocabulary(batch: Exchanges) -> Vocabulary:
    """Keep words found in four conversations and pairs found in eight, so that no term is one person's."""
    sides = [(side, *_terms(side)) for side in (batch.reply, batch.seeker)]
    owners = np.concatenate([side.owner[kept] for side, kept, _, _ in sides])
    texts = np.concatenate([side.owner[kept] + n * batch.rows for n, (side, kept, _, _) in enumerate(sides)])

    def spread(units: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(terms[np.unique(combine(units, terms), return_index=True)[1]], return_counts=True)

    keys, rarity = [], []
    for column, fewest in ((2, 4), (3, 8)):
        terms = np.concatenate([side[column] for side in sides])
        distinct, conversations = spread(batch.conversation[owners], terms)
        keys.append(distinct[conversations >= fewest])
        rarity.append(np.log(2 * batch.rows / spread(texts, terms)[1][conversations >= fewest]))
    return Vocabulary(np.concatenate(keys), np.concatenate(rarity).astype(np.float32), len(keys[0]))


def _find(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return pd.Index(keys).get_indexer(wanted)


class Terms:
    """Tokens looked up in a vocabulary: per token, the number of its `word` and of the `pair` that it ends, or -1."""

    def __init__(self, tokens: Tokens, vocabulary: Vocabulary) -> None:
        self.tokens, self.vocabulary = tokens, vocabulary
        self.word = np.full(tokens.size, -1)
        kept, stems, self._pairs = _terms(tokens)
        self._kept = kept
        self.word[kept] = _find(vocabulary.keys[: vocabulary.words], stems)

    @cached_property
    def pair(self) -> np.ndarray:
        pair = np.full(self.tokens.size, -1)
        found = _find(self.vocabulary.keys[self.vocabulary.words :], self._pairs)
        pair[self._kept] = np.where(found >= 0, found + self.vocabulary.words, -1)
        return pair

    @cached_property
    def rarity(self) -> np.ndarray:
        """Per token. A word outside the vocabulary is as rare as its rarest."""
        rarity = self.vocabulary.rarity[: self.vocabulary.words].astype(float)
        return np.append(rarity, rarity.max())[self.word]

    def _bag(self, owner: np.ndarray, term: np.ndarray, width: int) -> sparse.csr_matrix:
        known = term >= 0
        bag = sparse.csr_matrix((np.ones(known.sum()), (owner[known], term[known])), shape=(self.tokens.texts, width))
        bag.data = self.vocabulary.rarity[bag.indices].astype(float)
        rows = np.repeat(np.arange(self.tokens.texts), np.diff(bag.indptr))
        bag.data /= np.sqrt(np.bincount(rows, bag.data**2))[rows]
        return bag

    @cached_property
    def word_bag(self) -> sparse.csr_matrix:
        """A row of unit length per text: each word that it holds, once, weighted by rarity."""
        return self._bag(self.tokens.owner, self.word, self.vocabulary.words)

    @cached_property
    def bag(self) -> sparse.csr_matrix:
        """The same over words and pairs."""
        return self._bag(np.tile(self.tokens.owner, 2), np.concatenate([self.word, self.pair]), len(self.vocabulary))
