"""Refuse a table that would read as a dictionary, and is something else: its cues would be zeros or odd categories."""

import re
from collections.abc import Sequence
from pathlib import Path

from feedback_model.errors import InputError
from feedback_model.notices import warn

FORMATS = "Give a LIWC .dic or .dicx file, or a CSV with the columns term,category."
_AS_MEASURES = "To join a table of measures per reply, pass it as --measures. " + FORMATS

_LIWC_OUTPUT = {"wc", "segment", "analytic", "clout", "authentic", "wps", "dic", "sixltr", "bigwords", "allpunc"}
_NAMES_A_CASE = re.compile(
    r"file ?(name)?|(.*[ _])?id|source \(.\)|doc(ument)?|participant|subject|system|speaker|role|name"
)
_MARKS = {"true", "false", "x", "na"}
_SERIAL_OR_COUNT = re.compile(r"seq[ _]?(num|no)|(word|doc)[ _]count")
_COUNTS = {"count", "freq", "frequency", "n", "occurrences"}
_NUMBER = re.compile(r"[-+−]?\d*[.,]?\d+")
_FILE_OR_ID = re.compile(r".+\.(txt|docx?|rtf|pdf|csv|json)|[a-z]{0,12}[-_ ]?\d+", re.IGNORECASE)
_LONGEST_PHRASE = 6  # words
_ENOUGH_TO_TELL, _ENOUGH_TO_BE_SURE = 4, 10  # rows


def _mostly(found: Sequence[object]) -> bool:
    return 2 * sum(map(bool, found)) > len(found)


def _is_sentence(cell: str) -> bool:
    words = len(cell.split())
    return words > _LONGEST_PHRASE or (words > 1 and cell.endswith((".", "?", "!")))


def check_table(header: Sequence[str], terms: Sequence[str], path: Path) -> None:
    """For any table: `header` is its first row, and `terms` what would be read as terms."""
    names = [name.lower() for name in header]
    if names[0] != "dicterm" and "wc" in names and len(_LIWC_OUTPUT.intersection(names)) > 1:
        raise InputError("this is LIWC's output, not a dictionary", file=path, fix=_AS_MEASURES)
    if _mostly([_FILE_OR_ID.fullmatch(term) or _is_sentence(term) for term in terms]):
        problem = f"its rows are cases or texts, such as {terms[-1][:40]!r}, where a dictionary has terms"
        raise InputError(problem, file=path, fix=_AS_MEASURES)


def check_grid(header: Sequence[str], path: Path) -> None:
    """For a table of a term and a number per category."""
    if _NAMES_A_CASE.fullmatch(header[0].lower()):
        problem = f"its first column is {header[0]!r}, where a dictionary has terms"
        raise InputError(problem, file=path, fix=_AS_MEASURES)
    if counts := [name for name in header[1:] if _SERIAL_OR_COUNT.fullmatch(name.lower())]:
        fix = "Keep the column of terms and a column per category, with X where the term belongs to it."
        raise InputError(f"its column {counts[0]!r} is no category", file=path, fix=fix)
    if len(header) == 2 and header[1].lower() in _COUNTS:
        fix = f"If the numbers are weights, write the category's name in place of {header[1]!r}. {FORMATS}"
        raise InputError("this counts words, and puts them in no category", file=path, fix=fix)


def check_unnamed_pairs(terms: Sequence[str], categories: Sequence[str], path: Path) -> None:
    """For two columns without the header `term,category`, which settles what they are."""
    if _mostly([_NUMBER.fullmatch(category) for category in categories]):
        fix = (
            "If they are weights, add a first line with `term` and the category's name, such as term,valence. If they "
            "are categories, add the first line term,category. Separate them as the other lines do."
        )
        raise InputError("its second column holds numbers, and nothing says what they are", file=path, fix=fix)
    if _mostly([_is_sentence(category) for category in categories]):
        raise InputError("its second column holds sentences, where a dictionary has categories", file=path, fix=FORMATS)
    if _mostly([category.lower() in _MARKS for category in categories]):
        fix = "Name the category in a first line, such as term,sadness. Below it write X, or leave the cell empty."
        raise InputError("its second column holds marks, where a dictionary has categories", file=path, fix=fix)
    if len(terms) > 1 and _NAMES_A_CASE.fullmatch(terms[0].lower()) and categories[0] not in categories[1:]:
        raise InputError(f"its first column is {terms[0]!r}, where a dictionary has terms", file=path, fix=FORMATS)
    if len(categories) >= _ENOUGH_TO_TELL and len(set(categories)) > 0.9 * len(categories):
        fix = (
            "Give each term a row, with its category beside it. If that is so already, name the columns in a first "
            "line: term,category or category,term."
        )
        # A short list may really have a term per category, if only its first column has phrases or wildcards.
        look_like_terms = not all(map(str.isalpha, terms)) and not any("*" in category for category in categories)
        if len(categories) >= _ENOUGH_TO_BE_SURE or not look_like_terms:
            raise InputError("nearly every term would be a category of its own", file=path, fix=fix)
        warn(f"{path.name}: nearly every term is a category of its own. {fix}")
