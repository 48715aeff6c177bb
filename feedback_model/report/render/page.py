"""What a page is made of. `report`, `audit` and `study` each build a `Page`, and `writing.write_page` writes it.

Every string is plain text: each output format escapes it, and the page links the terms in it to their definitions.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import groupby
from typing import Any, TypeAlias

import matplotlib.figure
import pandas as pd

from feedback_model.report.render.glossary import Term


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Caution:
    """A warning that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Note:
    """A caveat in small print, beside what it qualifies."""

    text: str


@dataclass(frozen=True)
class Quote:
    """A real reply, after the seeker's `prompt`. `marks` are ranges of its characters to highlight."""

    text: str
    source: str = ""
    prompt: str = ""
    marks: Sequence[tuple[int, int]] = ()

    def pieces(self) -> list[tuple[str, bool]]:
        """The text in order, each piece with whether it is marked."""
        marked = {index for start, stop in self.marks for index in range(start, stop)}
        runs = groupby(enumerate(self.text), key=lambda item: item[0] in marked)
        return [("".join(character for _, character in run), inside) for inside, run in runs]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Verbatim:
    """Text to copy, such as a methods paragraph or a prompt. Line breaks are kept."""

    text: str


@dataclass(frozen=True)
class Table:
    """A table on the page, in `tables/<name>.tex` and the Word file, and whole and unrounded in `tables/<name>.csv`.

    columns: the columns to show, in order, with their headings (default: all, under their own names).
    intervals: a column to the two columns that are printed after it in brackets.
    formats: a column to a format such as `".0%"` or `"+.3f"`, or `"p"` for a p-value (default: three decimals).
    rows: how many rows the page shows; the files have all. With 0 the page only names the files.
    listed: with False, the page does not even name them, and the Word file leaves the table out.
    """

    name: str
    frame: pd.DataFrame
    caption: str
    _: KW_ONLY
    columns: Mapping[str, str] | None = None
    intervals: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    formats: Mapping[str, str] = field(default_factory=dict)
    note: str = ""
    rows: int = 60
    listed: bool = True


@dataclass(frozen=True)
class Figure:
    """A figure on the page and in `figures/<name>.svg` and `.png`. `alt` defaults to the caption.

    stack: whether a phone gets a narrow copy with the panels in one column. If not, the figure scrolls sideways.
    """

    name: str
    figure: matplotlib.figure.Figure
    caption: str
    alt: str = ""
    stack: bool = True


@dataclass(frozen=True)
class Details:
    """Blocks that stay folded until the reader opens them, or prints."""

    title: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Widget:
    """A file of `templates/`, rendered with `data`."""

    template: str
    data: Mapping[str, Any]


Block: TypeAlias = Paragraph | Caution | Note | Quote | Heading | Bullets | Verbatim | Table | Figure | Details | Widget


@dataclass
class Section:
    title: str
    blocks: list[Block]


@dataclass
class Page:
    """`answers` are the first screen: a question to one answer or several. `summary` becomes `summary.json`.

    asides: for a question, what stands under its answer, such as an example or a caveat.
    terms: definitions beyond those that every page has, such as a model's cues.
    """

    title: str
    _: KW_ONLY
    subtitle: str = ""
    answers: dict[str, str | list[str]] = field(default_factory=dict)
    asides: dict[str, list[Block]] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    terms: Sequence[Term] = ()
    summary: dict[str, Any] = field(default_factory=dict)

    def blocks(self) -> Iterator[Block]:
        """Every block in reading order, folded ones too."""
        for blocks in (*self.asides.values(), *(section.blocks for section in self.sections)):
            yield from _walk(blocks)


def _walk(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Details):
            yield from _walk(block.blocks)
