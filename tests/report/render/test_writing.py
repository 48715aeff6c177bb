import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from feedback_model.errors import InputError
from feedback_model.report.render.cells import number, to_grid
from feedback_model.report.render.drawing import interval_plot
from feedback_model.report.render.latex import to_latex
from feedback_model.report.render.page import Details, Figure, Page, Paragraph, Section, Table
from feedback_model.report.render.writing import write_page

ODD = "=_<b>$\\frac{5$ & 100%\x07"


def page():
    frame = pd.DataFrame({"label": [ODD, "plain"], "value": [1 / 3, np.nan], "low": [-0.1, None], "high": [0.5, None]})
    table = Table("../Odd name", frame, ODD, intervals={"value": ("low", "high")})
    figure = Figure("../Odd name", interval_plot(frame.assign(series="_hidden"), xlabel=ODD), ODD)
    sections = [Section(ODD, [Paragraph(ODD), table, Details(ODD, [figure, Table("odd-name", frame, "")])])]
    return Page(ODD, answers={ODD: [ODD]}, sections=sections, summary={"rows": frame, "n": np.int64(2), "x": np.inf})


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page") / "out"
    write_page(page(), folder)
    return folder


def test_every_exhibit_has_its_files_under_a_safe_distinct_name(written):
    tables = [f"tables/{name}.{kind}" for name in ("odd-name", "odd-name-2") for kind in ("csv", "tex")]
    figures = ["figures/odd-name.svg", "figures/odd-name.png"]
    assert set(contents(written)) == {
        ".feedback-model.json",
        "report.html",
        "summary.json",
        "tables/tables.docx",
        *tables,
        *figures,
    }


def test_text_stays_text_in_every_format(written):
    assert "=_<b>" not in (written / "report.html").read_text(encoding="utf-8")
    assert "\n'=_<b>" in (written / "tables/odd-name.csv").read_text(encoding="utf-8")
    latex = r"=\_\textless{}b\textgreater{}\$\textbackslash{}frac\{5\$ \& 100\%"
    assert latex in (written / "tables/odd-name.tex").read_text(encoding="utf-8")
    drawn = "".join(ElementTree.parse(written / "figures/odd-name.svg").getroot().itertext())
    assert ODD[:-1] in drawn and "_hidden" in drawn


def test_the_summary_is_strict_json(written):
    summary = json.loads((written / "summary.json").read_text(encoding="utf-8"), parse_constant=pytest.fail)
    assert (summary["format_version"], summary["n"], summary["x"], summary["rows"][1]["value"]) == (1, 2, None, None)


def test_the_same_page_gives_the_same_bytes(written, tmp_path):
    write_page(page(), tmp_path)
    assert contents(tmp_path) == contents(written)


def test_a_failed_write_leaves_the_old_report(tmp_path):
    write_page(Page("old"), tmp_path / "out")
    before = contents(tmp_path)
    with pytest.raises(TypeError, match="not JSON serializable"):
        write_page(Page("new", summary={"bad": object()}), tmp_path / "out")
    assert contents(tmp_path) == before


def test_someone_elses_folder_is_refused(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        write_page(Page("new"), tmp_path)


def test_cells():
    assert [number(-0.0001, "+.3f"), number(-1.5, ".1f"), number(None), number(0.0002, "p")] == [
        *("0.000", "−1.5", "–", "<0.001")
    ]
    frame = pd.DataFrame({"name": ["[x]"], "n": [1200], "ok": [True], "v": [0.5], "low": [0.25], "high": [1.0]})
    table = Table("t", frame, "", intervals={"v": ("low", "high")}, formats={"v": ".0%"})
    assert to_grid(table).rows == [["[x]", "1,200", "yes", "50% [25%, 100%]"]]
    assert "\\midrule\n{[}x{]} & 1,200" in to_latex(table, "t")
    assert r"\begin{longtable}" in to_latex(Table("t", pd.concat([frame] * 41), ""), "t")
