"""A page's tables and figures: written as files, and made ready for the page, which holds copies to save."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from feedback_model.notices import warn
from feedback_model.outputs.table_files import write_table
from feedback_model.report.render.cells import Grid, to_grid
from feedback_model.report.render.images import Image, labels_of, missing_characters, render, render_for_phone
from feedback_model.report.render.latex import to_latex
from feedback_model.report.render.page import Figure, Table
from feedback_model.report.render.word import to_word

WORD_FILE = "tables.docx"
# Bytes. A larger file would make the page slow to open and hard to send.
LARGEST_COPY = 2_000_000
_FORMATS = {
    ".csv": ("CSV", "text/csv"),
    ".tex": ("LaTeX", "application/x-tex"),
    ".docx": ("Word", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
}


@dataclass(frozen=True)
class Download:
    name: str
    format: str
    url: str


@dataclass(frozen=True)
class ShownTable:
    """A table that the page only names is numbered as a supplement: S1, S2 and so on."""

    number: str
    slug: str
    grid: Grid
    downloads: list[Download]


@dataclass(frozen=True)
class Picture:
    url: str
    width: int
    height: int


@dataclass(frozen=True)
class ShownFigure:
    number: int
    slug: str
    picture: Picture
    phone: Picture | None
    labels: list[str]


def slugs(names: Sequence[str]) -> list[str]:
    """Distinct names that are safe on any file system, whatever the user called a system."""
    taken: list[str] = []
    for name in names:
        slug = stem = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:80].strip("-") or "item"
        copy = 1
        while slug in taken:
            copy += 1
            slug = f"{stem}-{copy}"
        taken.append(slug)
    return taken


def _url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _download(path: Path) -> Download:
    name, media_type = _FORMATS[path.suffix]
    return Download(path.name, name, _url(path.read_bytes(), media_type))


def _picture(image: Image) -> Picture:
    return Picture(_url(image.svg, "image/svg+xml"), image.width, image.height)


def write_tables(tables: Sequence[Table], folder: Path) -> tuple[list[ShownTable], Download | None]:
    """Each table as CSV and LaTeX, and all of them as one Word file."""
    folder.mkdir()
    shown = []
    printed, named = count(1), (f"S{number}" for number in count(1))
    for table, slug in zip(tables, slugs([table.name for table in tables]), strict=True):
        values, latex = folder / f"{slug}.csv", folder / f"{slug}.tex"
        write_table(table.frame, values)
        latex.write_text(to_latex(table, slug), encoding="utf-8", newline="\n")
        copies = [path for path in (values, latex)[: 2 if table.rows else 1] if path.stat().st_size <= LARGEST_COPY]
        number = str(next(printed) if table.rows else next(named)) if table.listed else ""
        shown.append(ShownTable(number, slug, to_grid(table, limit=table.rows), list(map(_download, copies))))
    if not tables:
        return shown, None
    in_order = sorted(zip(shown, tables, strict=True), key=lambda pair: not pair[1].rows)
    (folder / WORD_FILE).write_bytes(to_word({it.number: table for it, table in in_order if table.listed}))
    return shown, _download(folder / WORD_FILE)


def write_figures(figures: Sequence[Figure], folder: Path) -> list[ShownFigure]:
    """Each figure as SVG and PNG."""
    folder.mkdir()
    shown, missing = [], set()
    for number, (block, slug) in enumerate(zip(figures, slugs([figure.name for figure in figures]), strict=True), 1):
        phone = _picture(render_for_phone(block.figure)) if block.stack else None
        image, png = render(block.figure)
        (folder / f"{slug}.svg").write_bytes(image.svg)
        (folder / f"{slug}.png").write_bytes(png)
        missing |= missing_characters(block.figure)
        shown.append(ShownFigure(number, slug, _picture(image), phone, labels_of(block.figure)))
    if missing:
        warn(
            f"The figures' font lacks some characters of your names, such as {' '.join(sorted(missing)[:6])}, so the "
            "PNG files show boxes for them. Use the SVG files, or save a PNG from the page: both use your own fonts."
        )
    return shown
