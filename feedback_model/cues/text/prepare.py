"""Text preparation: from what was typed to plain lower-case words and the marks between them.

Case, markdown, the style of quotes and the amount of white space leave no trace, so no content cue depends on them.
"""

import re
import unicodedata
from collections.abc import Mapping

# A mark's strength. The strongest one between two words counts.
NO_MARK, CLAUSE_MARK, SENTENCE_MARK, QUESTION_MARK = range(4)
MARKS = dict.fromkeys(",;:", CLAUSE_MARK) | dict.fromkeys(".!。", SENTENCE_MARK) | {"?": QUESTION_MARK}

_MARKUP = re.compile(
    r"^[ \t>]{0,20}\d{1,2}[.)](?=[ \t]+\S)"  # a list's number
    r"|(?<=\])\([^()\s]{1,500}\)"  # a link's address
    r"|!(?=\[)"  # an image's mark
    r"|</?(?:br|b|i|u|p|em|strong|ul|ol|li) ?/?>"
    r"|(?<=```)[a-z]{1,12}$",  # a code fence's language
    re.MULTILINE,
)
_MAY_HOLD_MARKUP = re.compile(r"[\d<\]`]")
_FOLD = str.maketrans(dict.fromkeys("’‘ʼ´′", "'") | dict.fromkeys("*`~\u200b\u200c\u200d\ufeff\u00ad"))
_PIECE = re.compile(r"\d+(?:[.,:]\d+)+|[^\W_]+(?:'[^\W_]+)*|[,;:.!?。]")
_ENDINGS = (("n't", "not"), ("'re", "are"), ("'ve", "have"), ("'ll", "will"), ("'d", "would"), ("'m", "am"))
_SUFFIX = re.compile(r"(?:(?<=...)(?:ing|ness|ment|ful|ly)|(?<=..[^e])ed|(?<=..[^su])s)$")


def blank_markup(text: str) -> str:
    """Replace markup that looks like words or sentence marks by spaces, keeping every character's position."""
    if not _MAY_HOLD_MARKUP.search(text):
        return text
    return _MARKUP.sub(lambda match: " " * len(match[0]), text)


def pieces(chunk: str) -> list[str]:
    """The written words and marks in text, in lower case and without accents.

    >>> pieces("**Don’t** worry,really?")
    ["don't", 'worry', ',', 'really', '?']
    """
    chunk = chunk.translate(_FOLD).lower()
    if not chunk.isascii():
        chunk = "".join(c for c in unicodedata.normalize("NFKD", chunk) if not unicodedata.combining(c)).lower()
    if chunk.startswith(("http://", "https://", "www.")):
        return ["url"]
    return _PIECE.findall(chunk)


def written_words(text: str) -> list[str]:
    """The words of a text as written: a contraction is one word."""
    return [piece for chunk in blank_markup(text).split() for piece in pieces(chunk) if piece not in MARKS]


def expand(word: str, spellings: Mapping[str, str]) -> list[str]:
    """The full words that a written word stands for: `don't` and `dont` both give `do not`."""
    if word in spellings:
        return spellings[word].split()
    for ending, full in _ENDINGS:
        if word.endswith(ending) and len(word) > len(ending):
            return [word.removesuffix(ending).replace("'", ""), full]
    return [word.replace("'", "")]


def stem(word: str) -> str:
    """A crude stem, enough to see that `worried` takes up `worries`.

    It is ours, not a library's, because a stored model must stem alike in every release.
    """
    word = _SUFFIX.sub("", _SUFFIX.sub("", word) if word.endswith("s") else word)
    if len(word) > 3 and word[-1] == word[-2]:
        word = word[:-1]
    if len(word) > 3 and word[-1] == "e":
        word = word[:-1]
    return word[:-1] + "i" if len(word) > 2 and word[-1] == "y" else word
