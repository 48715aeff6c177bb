"""Read the user's word lists: LIWC's .dic and .dicx files, and a CSV of terms and categories.

The format is told from the content, since all three are also saved as .txt and .csv.
"""

import csv
import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from feedback_model.cues.own.dictionary_checks import FORMATS, check_grid, check_table, check_unnamed_pairs
from feedback_model.errors import InputError
from feedback_model.notices import notice
from feedback_model.readers.io.source import open_source

MAX_BYTES = 32 * 2**20
MAX_CATEGORIES = 2000

_TERM_HEADERS = {"dicterm", "term", "word", "entry", "phrase", "token", "pattern", "keyword", "stem", "text"}
_CATEGORY_HEADERS = {"category", "categorie", "cat", "label", "class", "group", "list", "cue", "dimension", "tag"}
_CONDITIONAL = re.compile(r"(?:<(?P<next>[^<>]+)>|\((?P<previous>[\d ]+)\))(?P<then>\d+)(?:/(?P<otherwise>\d+))?")
_CODE = re.compile(r"(?:<[^<>]+>|\([\d ]+\))\d+(?:/\d+)?|[^\s,]+")


@dataclass(frozen=True)
class Condition:
    """LIWC2007's `<of>1/2` and `(3 4)1/2`: category `then` if the next word, or the previous word's category, fits."""

    next_words: tuple[str, ...]
    previous_categories: tuple[int, ...]
    then: int
    otherwise: int | None


@dataclass
class Entry:
    """A line of a dictionary. Categories are positions in `WordLists.labels`.

    `after` is the context in LIWC2015's `(did not) like` or `(53) like*`: words, or a category.
    """

    term: str
    weights: dict[int, float] = field(default_factory=dict)
    conditions: list[Condition] = field(default_factory=list)
    after: str | int | None = None


@dataclass
class WordLists:
    labels: list[str]
    entries: list[Entry]


def read_word_lists(path: Path) -> WordLists:
    """The categories and entries in the file, or an InputError that names the line."""
    text = _read_text(path)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if not _is_comment(line)]
    if not lines:
        raise InputError("the dictionary is empty", file=path, fix=FORMATS)
    rules = [index for index, (_, line) in enumerate(lines) if line.strip(" \t,;") == "%"]
    if rules or path.suffix.lower() == ".dic":
        lists = _read_dic(lines, rules, path)
    elif lines[0][1].lstrip().startswith(("{", "[", "<?xml", "<!", "<html")):
        raise InputError("this is JSON or markup, not a table", file=path, fix=FORMATS)
    else:
        lists = _read_sheet(text, lines[0][1], path)
    if not any(entry.weights or entry.conditions for entry in lists.entries):
        raise InputError("the dictionary puts no term in any category", file=path, fix=FORMATS)
    if len(lists.labels) > MAX_CATEGORIES:
        raise InputError(
            f"the dictionary has {len(lists.labels):,} categories, and the limit is {MAX_CATEGORIES:,}",
            file=path,
            fix="If its columns are the other way round, name them in a first line: category,term.",
        )
    return lists


def _read_text(path: Path) -> str:
    source = open_source(path)
    if source.size > MAX_BYTES:
        raise InputError(f"the dictionary is over {MAX_BYTES >> 20} MB", file=path, fix="Keep only the lists you need.")
    if source.magic.startswith((b"PK\x03\x04", b"%PDF")):
        raise InputError("this is a workbook or a document, not text", file=path, fix=FORMATS)
    return "".join(source.lines()).replace("\xa0", " ")


def _is_comment(line: str) -> bool:
    return not line.strip(" \t,;") or line.lstrip().startswith(("#", "//"))


def _read_dic(lines: list[tuple[int, str]], rules: list[int], path: Path) -> WordLists:
    if len(rules) < 2:
        raise InputError(
            "the categories are not between two lines that hold only %",
            file=path,
            place=f"line {lines[rules[0] if rules else 0][0]}",
            fix="A .dic file has %, lines such as '1 sadness', % again, then lines such as 'cry* 1'.",
        )
    if rules[0]:
        notice(f"{path.name}: took the text above line {lines[rules[0]][0]} for a title.")
    labels: list[str] = []
    codes: dict[str, int] = {}
    for number, line in lines[rules[0] + 1 : rules[1]]:
        # LIWC2015 indents subcategories. That is only layout: a term lists its parent categories itself.
        found = re.fullmatch(r"(\d+)\s+(\S.*)", re.split(r"\s(?:#|//)", line.strip())[0].strip())
        if not found or _plain(found[1]) in codes:
            problem = f"category {found[1]} is defined twice" if found else f"{line.strip()[:60]!r} is not a category"
            fix = "Give each category its own number and a name, as in '1 sadness'."
            raise InputError(problem, file=path, place=f"line {number}", fix=fix)
        codes[_plain(found[1])] = len(labels)
        labels.append(" ".join(found[2].split()))
    body = [(number, line) for number, line in lines[rules[1] + 1 :] if line.strip() != "%"]
    return WordLists(labels, [_dic_entry(line, codes, path, f"line {number}") for number, line in body])


def _plain(code: str) -> str:
    return code.lstrip("0") or "0"


def _dic_entry(line: str, codes: dict[str, int], path: Path, place: str) -> Entry:
    def category(code: str) -> int:
        if _plain(code) not in codes:
            fix = "After a term, give only numbers that are defined between the two % lines."
            raise InputError(f"{code[:60]!r} is not a category's number", file=path, place=place, fix=fix)
        return codes[_plain(code)]

    term, listed = _split_dic_line(re.split(r"\s(?:#|//)", line.strip())[0].strip(), codes)
    if not listed:
        fix = "Follow it with one or more category numbers."
        raise InputError(f"the term {term[:60]!r} has no category", file=path, place=place, fix=fix)
    entry = _entry(term)
    if isinstance(entry.after, str) and entry.after.isdecimal():
        entry.after = category(entry.after)
    for code in listed:
        if found := _CONDITIONAL.fullmatch(code):
            entry.conditions.append(
                Condition(
                    next_words=tuple((found["next"] or "").lower().split()),
                    previous_categories=tuple(map(category, (found["previous"] or "").split())),
                    then=category(found["then"]),
                    otherwise=category(found["otherwise"]) if found["otherwise"] else None,
                )
            )
        else:
            entry.weights[category(code)] = 1.0
    return entry


def _split_dic_line(line: str, codes: dict[str, int]) -> tuple[str, list[str]]:
    """A tab ends the term. Where spaces stand for tabs, the term ends before the closing run of numbers."""
    term, tab, rest = line.partition("\t")
    listed = _CODE.findall(rest)
    if tab and not (" " in term.strip() and _plain(term.split()[-1]) in codes):
        return term, listed
    parts = list(_CODE.finditer(term))
    stop = len(parts)
    while stop > 1 and (parts[stop - 1][0].isdecimal() or _CONDITIONAL.fullmatch(parts[stop - 1][0])):
        stop -= 1
    if stop == len(parts):
        return term, listed
    return term[: parts[stop].start()].rstrip(" ,"), [part[0] for part in parts[stop:]] + listed


def _entry(term: str) -> Entry:
    found = re.fullmatch(r"\(([\w'’ ]+)\)\s+(\w.*)", term.strip())
    return Entry(found[2], after=found[1]) if found else Entry(term.strip())


def _rows(text: str, first_line: str, path: Path) -> Iterator[tuple[str, list[str]]]:
    delimiter = first_line[4] if re.fullmatch(r"sep=.", first_line) else max(",;\t", key=first_line.count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    start = 1
    try:
        for row in reader:
            place, start = f"line {start}", reader.line_num + 1
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if any("\n" in cell for cell in cells):
                raise InputError("a cell runs over several lines", file=path, place=place, fix="Close its quote.")
            if cells and cells != ["sep="] and not cells[0].startswith(("#", "//")):
                yield place, cells
    except csv.Error as error:
        raise InputError(f"this is not CSV ({error})", file=path, place=f"line {start}", fix=FORMATS) from None


def _read_sheet(text: str, first_line: str, path: Path) -> WordLists:
    rows = list(_rows(text, first_line, path))
    if not rows:
        return WordLists([], [])
    names = [cell.lower().removesuffix("s") for cell in rows[0][1]]
    if len(names) == 2 and names[0] in _CATEGORY_HEADERS and names[1] in _TERM_HEADERS:
        rows, names = [(place, row[::-1]) for place, row in rows], names[::-1]
    check_table(rows[0][1], [row[0] for _, row in rows[1:] or rows], path)
    if len(names) == 2 and names[0] in _TERM_HEADERS and names[1] in _CATEGORY_HEADERS:
        return _read_pairs(rows[1:], path)
    if names[0] == "dicterm" or (len(names) > 2 and names[0] in _TERM_HEADERS) or _is_grid(rows):
        check_grid(rows[0][1], path)
        return _read_grid(rows, path)
    # `word,topic` is a header, but `team,group` is an entry if other terms are in `group` too.
    half_known = len(names) == 2 and (names[0] in _TERM_HEADERS or names[1] in _CATEGORY_HEADERS)
    if half_known and all(row[1:] != rows[0][1][1:] for _, row in rows[1:]):
        notice(f"{path.name}: took {rows[0][0]} for the column names.")
        rows = rows[1:]
    lists = _read_pairs(rows, path)
    check_unnamed_pairs([row[0] for _, row in rows], [row[1] for _, row in rows], path)
    return lists


def _is_grid(rows: list[tuple[str, list[str]]]) -> bool:
    """Names above, and only marks and numbers below."""
    names, cells = rows[0][1][1:], {cell for _, row in rows[1:] for cell in row[1:]}
    if not names or not cells:
        return False
    return all(_weight(name) is None for name in names) and all(_weight(cell) is not None for cell in cells)


def _read_pairs(rows: list[tuple[str, list[str]]], path: Path) -> WordLists:
    positions: dict[str, int] = {}
    labels: list[str] = []
    entries = []
    for place, row in rows:
        if len(row) != 2 or not all(row):
            fix = f"{FORMATS} A term in two categories takes two rows."
            raise InputError(f"{','.join(row)[:60]!r} is not a term and a category", file=path, place=place, fix=fix)
        term, label = row
        if label.lower() not in positions:
            positions[label.lower()] = len(labels)
            labels.append(label)
        entries.append(Entry(term, {positions[label.lower()]: 1.0}))
    return WordLists(labels, entries)


def _read_grid(rows: list[tuple[str, list[str]]], path: Path) -> WordLists:
    """LIWC-22's .dicx: a row per term and a column per category, holding X or a weight."""
    labels = rows[0][1][1:]
    if not all(labels):
        raise InputError("a column has no name", file=path, place=rows[0][0], fix="Name its category, or delete it.")
    entries = []
    for place, (term, *cells) in rows[1:]:
        if not term or len(cells) > len(labels):
            problem = f"the row of {term[:60]!r} has more cells than the header" if term else "the term is missing"
            raise InputError(problem, file=path, place=place, fix="Give a term, then a cell per category.")
        entry = _entry(term)
        for position, cell in enumerate(cells):
            weight = _weight(cell) if cell else 0.0
            if weight is None:
                problem = f"{cell[:60]!r} under {labels[position]!r} is neither X nor a number"
                raise InputError(problem, file=path, place=place, fix="Write X, a weight, or nothing.")
            if weight:
                entry.weights[position] = weight
        entries.append(entry)
    return WordLists(labels, entries)


def _weight(cell: str) -> float | None:
    if cell.lower() in ("", "x"):
        return float(bool(cell))
    try:
        weight = float(cell.replace(",", "."))
    except ValueError:
        return None
    return weight if math.isfinite(weight) else None
