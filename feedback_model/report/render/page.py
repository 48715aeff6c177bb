"""What a page is made of. `report`, `audit` and `study` each build a `Page`, and `writing.write_page` writes it.

Every string is plain text: each output format escapes it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeAlias

import matplotlib.figure
import pandas as pd


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Caution:
    """A warning that the reader must not miss."""

    text: str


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
    """A table on the page, in `tables/<name>.tex`, and whole and unrounded in `tables/<name>.csv`.

    columns: the columns to show, in order, with their headings (default: all, under their own names).
    intervals: a column to the two columns that are printed after it in brackets.
    formats: a column to a format such as `".0%"` or `"+.3f"`, or `"p"` for a p-value (default: three decimals).
    rows: how many rows the page shows; the files have all. With 0 the page only names the files.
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


@dataclass(frozen=True)
class Figure:
    """A figure on the page and in `figures/<name>.svg` and `.png`. `alt` defaults to the caption."""

    name: str
    figure: matplotlib.figure.Figure
    caption: str
    alt: str = ""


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


Block: TypeAlias = Paragraph | Caution | Heading | Bullets | Verbatim | Table | Figure | Details | Widget


@dataclass
class Section:
    title: str
    blocks: list[Block]


@dataclass
class Page:
    """`answers` are the first screen: a question to one answer or several. `summary` becomes `summary.json`."""

    title: str
    _: KW_ONLY
    subtitle: str = ""
    answers: dict[str, str | list[str]] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    summary: dict[str, Any] = field(default_factory=dict)

    def blocks(self) -> Iterator[Block]:
        """Every block in reading order, folded ones too."""
        for section in self.sections:
            yield from _walk(section.blocks)


def _walk(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Details):
            yield from _walk(block.blocks)
