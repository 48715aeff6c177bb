"""Tables for a paper: LaTeX that fits an A4 page, and a Word file in APA style."""

import io
import shutil
import subprocess

import docx
import pandas as pd
import pytest

from feedback_model.report.render.cells import to_grid
from feedback_model.report.render.latex import to_latex
from feedback_model.report.render.page import Table
from feedback_model.report.render.paper import GUTTER, fit_table
from feedback_model.report.render.word import to_word

LONG = "GPT-4o with a very long system prompt − WWW_MMM_counselor_model_version_2024_08_06_final"
WIDE = pd.DataFrame(
    {"Pair": [LONG, "short"], "Cue": "Advice", **{f"A long heading {n}": [-1234.5678, 0.1] for n in range(24)}}
)
TABLES = [
    Table("wide", WIDE, f"Many columns ({LONG})."),
    Table("checksum", pd.DataFrame({"Name": [LONG], "SHA-256": ["d0" * 32]}), "One long word."),
    Table("prose", pd.DataFrame({"Who": [LONG] * 12, "Answer": ["It goes on and on. " * 200] * 12}), "Few, tall rows."),
    Table("long", pd.DataFrame({"n": range(90), "ρ ± τ²": 0.5}), "Many rows."),
    Table("empty", pd.DataFrame({"n": []}), "No rows."),
]


def test_a_wide_table_is_continued_with_the_names_of_its_rows_and_loses_none():
    panels = fit_table(to_grid(TABLES[0]), 39)
    assert len(panels) > 1 and all(panel.grid.headings[:2] == ["Pair", "Cue"] for panel in panels)
    assert [heading for panel in panels for heading in panel.grid.headings[2:]] == list(WIDE.columns[2:])
    assert all(sum(panel.widths) + GUTTER * len(panel.widths) <= 39.001 for panel in panels)


@pytest.mark.parametrize("points", [10, 11, 12])
def test_latex_fits_an_a4_page(tmp_path, points):
    if shutil.which("pdflatex") is None:
        pytest.skip("pdflatex is not on PATH")
    start = rf"\documentclass[a4paper,{points}pt]{{article}}\usepackage{{booktabs,longtable}}\begin{{document}}"
    body = r"\clearpage".join(f"\n{to_latex(table, table.name)}" for table in TABLES)
    (tmp_path / "all.tex").write_text(rf"{start}{body}\end{{document}}", encoding="utf-8")
    run = subprocess.run(["pdflatex", "-interaction=nonstopmode", "all"], cwd=tmp_path, capture_output=True, check=True)
    assert b"Overfull" not in run.stdout and b"Float too large" not in run.stdout


def test_word_has_a_bold_number_an_italic_title_and_a_note():
    frame = pd.DataFrame({"name": ["<a> & b\x07", "c"], "p": [0.0321, 0.00001]})
    table = Table("t", frame, "Gaps by system. Both sides count.", formats={"p": "p"}, note="Two-sided.")
    document = docx.Document(io.BytesIO(to_word({"1": table, "S1": TABLES[3]})))
    number, title, note, *others = document.paragraphs
    assert (number.text, number.runs[0].bold) == ("Table 1", True)
    assert (title.text, title.runs[0].italic) == ("Gaps by system", True)
    assert (note.text, note.runs[0].italic) == ("Note. Both sides count. Two-sided.", True)
    cells = [[cell.text for cell in row.cells] for row in document.tables[0].rows]
    assert cells == [["name", "p"], ["<a> & b\ufffd", ".032"], ["c", "< .001"]]
    assert others[0].text == "Table S1" and len(document.tables[1].rows) == 91
