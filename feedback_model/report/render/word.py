"""A page's tables as one Word file, in the style of the APA's Publication Manual (7th edition)."""

import io
import re
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from xml.sax.saxutils import escape

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt

from feedback_model.report.render.cells import Grid, printable, to_grid
from feedback_model.report.render.page import Table
from feedback_model.report.render.paper import GUTTER, Panel, fit_table

MOST_ROWS = 200
_POINTS = 9
_A4, _MARGIN = (Mm(210), Mm(297)), Mm(25.4)
_LINE = (_A4[0] - 2 * _MARGIN) / Pt(_POINTS)
# Times is narrower than the type that `fit_table` allows for.
_ROOM = 1.05 * _LINE
_SYMBOL = re.compile(r"(?<![\w’'])(SD|[pqrnd])(?![\w’'])")
_RULE = 'w:val="single" w:sz="6" w:color="000000"'


def _new_document() -> Document:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    section = document.sections[0]
    section.page_width, section.page_height = _A4
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = _MARGIN
    normal = document.styles["Normal"]
    normal.font.name, normal.font.size = "Times New Roman", Pt(12)
    for name, alignment in (("Table Text", WD_ALIGN_PARAGRAPH.LEFT), ("Table Number", WD_ALIGN_PARAGRAPH.CENTER)):
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size = normal, Pt(_POINTS)
        look = style.paragraph_format
        look.alignment, look.line_spacing, look.space_before, look.space_after = alignment, 1, Pt(2), Pt(2)
    return document


def _apa_cells(table: Table) -> Grid:
    """A p-value cannot exceed 1, so it has no leading zero."""
    chances = {name: "apa_p" for name, spec in table.formats.items() if spec == "p"}
    return to_grid(replace(table, formats={**table.formats, **chances}), limit=MOST_ROWS)


def _cell(text: str, twips: int, *, numeric: bool, heading: bool) -> str:
    pieces = _SYMBOL.split(text) if heading else [text]
    runs = "".join(
        f'<w:r>{"<w:rPr><w:i/></w:rPr>" * (index % 2)}<w:t xml:space="preserve">{escape(piece)}</w:t></w:r>'
        for index, piece in enumerate(pieces)
    )
    rule = f'<w:tcBorders><w:bottom {_RULE}/></w:tcBorders><w:vAlign w:val="bottom"/>' * heading
    style = f'<w:pPr><w:pStyle w:val="{"TableNumber" if numeric else "TableText"}"/></w:pPr>'
    return f'<w:tc><w:tcPr><w:tcW w:w="{twips}" w:type="dxa"/>{rule}</w:tcPr><w:p>{style}{runs}</w:p></w:tc>'


def _table_xml(panel: Panel) -> str:
    """Rules above, below and under the headings. As XML: python-docx has no rules, and is slow cell by cell."""
    grid, shares = panel.grid, [width + GUTTER for width in panel.widths]
    twips = [int(20 * _POINTS * _LINE * share / sum(shares)) for share in shares]
    rows = []
    for index, row in enumerate([grid.headings, *grid.rows]):
        cells = zip(row, twips, grid.numeric, strict=True)
        inside = "".join(_cell(text, width, numeric=numeric, heading=not index) for text, width, numeric in cells)
        rows.append(f"<w:tr><w:trPr><w:cantSplit/>{'' if index else '<w:tblHeader/>'}</w:trPr>{inside}</w:tr>")
    margins = "".join(f'<w:{side} w:w="{int(10 * _POINTS * GUTTER)}" w:type="dxa"/>' for side in ("left", "right"))
    look = (
        f'<w:tblW w:w="{sum(twips)}" w:type="dxa"/><w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/></w:tblBorders>'
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar>'
    )
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in twips)
    return f"<w:tbl {nsdecls('w')}><w:tblPr>{look}</w:tblPr><w:tblGrid>{columns}</w:tblGrid>{''.join(rows)}</w:tbl>"


def _add_table(document: Document, number: str, table: Table) -> None:
    """The number in bold, the caption's first sentence as a title in italics, the table, and the rest as a note."""
    title, *rest = re.split(r"(?<=\.) (?=[A-Z])", printable(table.caption), maxsplit=1)
    for index, panel in enumerate(fit_table(_apa_cells(table), _ROOM)):
        heading = document.add_paragraph()
        heading.add_run(f"Table {number}{' (continued)' if index else ''}").bold = True
        heading.paragraph_format.page_break_before = len(document.element.body) > 2
        above = document.add_paragraph()
        above.add_run(title.removesuffix(".")).italic = True
        above._p.addnext(parse_xml(_table_xml(panel)))
    cut = f"The first {MOST_ROWS} of {len(table.frame):,} rows; the CSV file has all." * (len(table.frame) > MOST_ROWS)
    below = document.add_paragraph()
    if note := " ".join(filter(None, [*rest, printable(table.note), cut])):
        below.paragraph_format.space_before = Pt(6)
        below.add_run("Note.").italic = True
        below.add_run(f" {note}")


def _without_dates(archive: io.BytesIO) -> bytes:
    """A zip file records when each part was written, so the same tables would give other bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(archive) as source, zipfile.ZipFile(packed, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def to_word(tables: Mapping[str, Table]) -> bytes:
    """Each table on a page of its own, under the number that is its key."""
    document, saved = _new_document(), io.BytesIO()
    for number, table in tables.items():
        _add_table(document, number, table)
    document.save(saved)
    return _without_dates(saved)
