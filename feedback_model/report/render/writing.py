"""Write a page as `report.html`, `summary.json`, `tables/` and `figures/`. The same page gives the same bytes."""

import base64
import dataclasses
import hashlib
import json
import math
import re
from collections.abc import Mapping
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from feedback_model import __version__
from feedback_model.outputs.folders import atomic_folder
from feedback_model.outputs.table_files import write_table
from feedback_model.report.render.cells import number, printable, to_grid, to_latex
from feedback_model.report.render.drawing import render
from feedback_model.report.render.page import Figure, Page, Table

SUMMARY_FORMAT = 1


def write_page(page: Page, out: str | PathLike[str]) -> dict[str, Any]:
    """Write the folder whole or not at all, and return what `summary.json` holds."""
    summary = jsonable({"format_version": SUMMARY_FORMAT, **page.summary})
    with atomic_folder(out, "report") as folder:
        exhibits = {**_write_tables(page, folder / "tables"), **_write_figures(page, folder / "figures")}
        _write_text(folder / "summary.json", json.dumps(summary, indent=2, allow_nan=False) + "\n")
        _write_text(folder / "report.html", _html(page, exhibits))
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


def _slugs(names: list[str]) -> list[str]:
    """Distinct names that are safe on any file system, whatever the user called a system."""
    slugs: list[str] = []
    for name in names:
        slug = stem = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:80].strip("-") or "item"
        copy = 1
        while slug in slugs:
            copy += 1
            slug = f"{stem}-{copy}"
        slugs.append(slug)
    return slugs


def _write_tables(page: Page, folder: Path) -> dict[int, dict[str, Any]]:
    folder.mkdir()
    tables = [block for block in page.blocks() if isinstance(block, Table)]
    exhibits = {}
    index = 0
    for table, slug in zip(tables, _slugs([table.name for table in tables]), strict=True):
        index += table.rows > 0
        write_table(table.frame, folder / f"{slug}.csv")
        _write_text(folder / f"{slug}.tex", to_latex(table, slug))
        exhibits[id(table)] = {"number": index, "slug": slug, "grid": to_grid(table, limit=table.rows)}
    return exhibits


def _write_figures(page: Page, folder: Path) -> dict[int, dict[str, Any]]:
    folder.mkdir()
    figures = [block for block in page.blocks() if isinstance(block, Figure)]
    exhibits = {}
    for index, (figure, slug) in enumerate(zip(figures, _slugs([figure.name for figure in figures]), strict=True), 1):
        svg, png = render(figure.figure)
        (folder / f"{slug}.svg").write_bytes(svg)
        (folder / f"{slug}.png").write_bytes(png)
        width, height = (round(inches * 100) for inches in figure.figure.get_size_inches())
        data = base64.b64encode(svg).decode()
        exhibits[id(figure)] = {"number": index, "slug": slug, "data": data, "width": width, "height": height}
    return exhibits


def _asset(name: str) -> dict[str, str]:
    """A style sheet or script, with the hash by which the page's policy allows it and nothing else."""
    text = (files("feedback_model.report.render") / "templates" / name).read_text(encoding="utf-8")
    return {"text": text, "hash": base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}


def _html(page: Page, exhibits: dict[int, dict[str, Any]]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("feedback_model.report.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=number, kind=lambda block: type(block).__name__, exhibit=lambda block: exhibits[id(block)]
    )
    sections = [section for section in page.sections if section.blocks]
    return environment.get_template("page.html").render(
        page=page,
        sections=list(zip(_slugs([section.title for section in sections]), sections, strict=True)),
        style=_asset("page.css"),
        script=_asset("page.js"),
        version=__version__,
    )
