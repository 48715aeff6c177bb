"""Write a page as `report.html`, `summary.json`, `tables/` and `figures/`. The same page gives the same bytes."""

import dataclasses
import json
import math
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from feedback_model import __version__
from feedback_model.outputs.folders import atomic_folder
from feedback_model.report.render.cells import printable
from feedback_model.report.render.components import asset, environment, glossary_html
from feedback_model.report.render.exhibits import slugs, write_figures, write_tables
from feedback_model.report.render.glossary import Glossary
from feedback_model.report.render.page import Figure, Page, Table

SUMMARY_FORMAT = 1


def write_page(page: Page, out: str | PathLike[str]) -> dict[str, Any]:
    """Write the folder whole or not at all, and return what `summary.json` holds."""
    summary = jsonable({"format_version": SUMMARY_FORMAT, **page.summary})
    with atomic_folder(out, "report") as folder:
        _write_text(folder / "summary.json", json.dumps(summary, indent=2, allow_nan=False) + "\n")
        _write_text(folder / "report.html", _html(page, folder))
    return summary


def jsonable(value: Any) -> Any:
    """Plain JSON values. A DataFrame becomes a list of rows, a dataclass an object, and NaN null."""
    if isinstance(value, pd.DataFrame):
        return jsonable(value.to_dict("records"))
    if dataclasses.is_dataclass(value):
        return {field.name: jsonable(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping | pd.Series):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [jsonable(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)) else value


def _write_text(path: Path, text: str) -> None:
    path.write_text(printable(text), encoding="utf-8", newline="\n")


def _html(page: Page, folder: Path) -> str:
    """Write the tables and figures into `folder`, and give the page that shows them."""
    tables = [block for block in page.blocks() if isinstance(block, Table)]
    figures = [block for block in page.blocks() if isinstance(block, Figure)]
    shown_tables, word = write_tables(tables, folder / "tables")
    shown = [*shown_tables, *write_figures(figures, folder / "figures")]
    exhibits = dict(zip(map(id, [*tables, *figures]), shown, strict=True))
    sections = [section for section in page.sections if section.blocks]
    template = environment().get_template("page.html")
    return template.render(
        page=page,
        sections=list(zip(slugs([section.title for section in sections]), sections, strict=True)),
        exhibit=lambda block: exhibits[id(block)],
        word=word,
        glossary=Glossary(page.terms),
        glossary_html=glossary_html,
        style=asset("page.css"),
        script=asset("terms.js", "page.js", "search.js", "viewer.js"),
        version=__version__,
    )
