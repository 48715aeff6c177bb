"""Punctuation, capitals and readability: how a reply was typed. Reported, and never read by a model.

These alone depend on spaCy and textstat, so a new release of either cannot move a score. Text version 1 applies the
sentence splitter's rule and the readability formula itself, and must go on doing so.
"""

import re
import sys
from functools import cache, partial
from typing import Any

import numpy as np

from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import NO_WORDS, Cue
from feedback_model.cues.exchanges import ratio
from feedback_model.cues.text.prepare import blank_markup

_MARKDOWN = str.maketrans(dict.fromkeys("*_`~#>|[]") | dict.fromkeys("’‘", "'") | dict.fromkeys("“”", '"'))
_LONGEST_CHUNK = 60  # spaCy's tokenizer takes quadratic time on a long run without spaces
_CACHED_CHUNKS = 100_000
_PLAIN_WORD = re.compile(r"([A-Za-z]*[a-z])([,.?!]?)")
_NEXT_SENTENCE = re.compile(r"e[^we]*w")
_cue = partial(Cue, family="surface", undefined=NO_WORDS)


def _new_english() -> Any:
    import spacy

    english = spacy.blank("en")
    english.add_pipe("sentencizer")
    english.max_length = sys.maxsize  # the limit guards a parser's memory, and there is no parser
    return english


_english = cache(_new_english)


class _Outlines(dict[str, str]):
    """What each chunk of text between spaces holds. spaCy cuts at spaces first, so it need see a chunk only once.

    An outline has, in order, `w` for a word, `p` for punctuation and `e` for a mark that can end a sentence; then
    an `l` per letter, a `c` per capital and a `!` per exclamation mark.
    """

    def __init__(self) -> None:
        language = _new_english()
        self._tokenizer = language.tokenizer
        self._special = set(self._tokenizer.rules)
        self._ends = language.get_pipe("sentencizer").punct_chars

    def __missing__(self, written: str) -> str:
        import textstat

        chunk = written.translate(_MARKDOWN)[:_LONGEST_CHUNK]
        if chunk in "-+•":
            return ""
        if (plain := _PLAIN_WORD.fullmatch(chunk)) and chunk not in self._special:
            tokens = "w" + ("e" if plain[2] in self._ends else "") + "p" * len(plain[2])
        else:
            tokens = "".join(
                "e" * (token.text in self._ends) + "p" * token.is_punct or "w" for token in self._tokenizer(chunk)
            )
        letters = textstat.letter_count(chunk)
        outline = tokens + "l" * letters + "c" * sum(map(str.isupper, chunk)) + "!" * chunk.count("!")
        if len(written) <= _LONGEST_CHUNK:
            self[written] = outline
        return outline


_outlines = cache(_Outlines)


def _measure(batch: Batch) -> np.ndarray:
    """Per row: sentences, punctuation marks, exclamation marks, capitals and letters."""
    if len(_outlines()) > _CACHED_CHUNKS:
        _outlines.cache_clear()  # spaCy's vocabulary, which only grows, goes with it
    outline_of = _outlines().__getitem__
    rows = []
    for text in batch.texts:
        outline = "".join(map(outline_of, blank_markup(text).split()))
        # The sentencizer's rule: a sentence starts at the first word after an ending mark.
        sentences = bool(outline) + len(_NEXT_SENTENCE.findall(outline))
        rows.append((sentences, *map(outline.count, "p!cl")))
    return np.array(rows, dtype=float).T


def _plain(text: str) -> str:
    """The text without markdown or bullets."""
    chunks = (chunk.translate(_MARKDOWN)[:_LONGEST_CHUNK] for chunk in blank_markup(text).split())
    return " ".join(chunk for chunk in chunks if chunk not in "-+•")


def _sentences(batch: Batch) -> np.ndarray:
    if batch.language.text_version == 1:
        counts = batch.once(_measure)[0]
    else:
        english = _english()
        with english.memory_zone():
            counts = np.array([len(list(doc.sents)) for doc in english.pipe(map(_plain, batch.texts))])
    return np.where(batch.reply.words > 0, counts, 0)


def _readability(batch: Batch) -> np.ndarray:
    import textstat

    if batch.language.text_version == 1:
        return 5.88 * batch["word_length"] - 29.6 / batch["sentence_length"] - 15.8
    grades = [textstat.coleman_liau_index(_plain(text)) for text in batch.texts]
    return np.where(batch.reply.words > 0, grades, np.nan)


def _per_word(batch: Batch, column: int) -> np.ndarray:
    return ratio(batch.once(_measure)[column], batch.reply.words)


CUES = (
    _cue(
        "sentences",
        "Sentences",
        "Sentences, as spaCy's rule-based splitter finds them.",
        _sentences,
        unit="sentences",
        undefined="never",
    ),
    _cue(
        "sentence_length",
        "Sentence length",
        "Words divided by sentences.",
        lambda batch: ratio(batch.reply.words, batch["sentences"]),
        unit="words",
    ),
    _cue("word_length", "Word length", "Letters and digits per word.", partial(_per_word, column=4), unit="letters"),
    _cue(
        "readability",
        "Reading grade",
        "5.88 x letters per word - 29.6 x sentences per word - 15.8. Higher is harder.",
        _readability,
        unit="US school grade",
        source="the Coleman-Liau index, from textstat",
    ),
    _cue(
        "punctuation",
        "Punctuation",
        "spaCy's punctuation tokens per 100 words, markdown aside.",
        lambda batch: 100 * _per_word(batch, 1),
        unit="per 100 words",
    ),
    _cue(
        "exclamations",
        "Exclamation marks",
        "Exclamation marks per 100 words.",
        lambda batch: 100 * _per_word(batch, 2),
        unit="per 100 words",
    ),
    _cue(
        "capitals",
        "Capitals",
        "Capital letters per 100 words.",
        lambda batch: 100 * _per_word(batch, 3),
        unit="per 100 words",
    ),
)
