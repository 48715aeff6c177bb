"""Put generated tables into the manual, each between `<!-- NAME: written by COMMAND -->` and `<!-- end -->`."""

import re
from collections.abc import Mapping
from pathlib import Path

from feedback_model.outputs.files import write_text

ROOT = Path(__file__).parents[1]


def with_tables(path: Path, command: str, tables: Mapping[str, str]) -> str:
    """The page's text with `tables`, which are Markdown by name. Every name that the page marks must be among them."""
    marked = re.compile(rf"(<!-- (\S+): written by {re.escape(command)} -->\n).*?(<!-- end -->)", re.DOTALL)
    return marked.sub(lambda it: f"{it[1]}{tables[it[2]]}\n{it[3]}", path.read_text(encoding="utf-8"))


def write_tables(page: str, command: str, tables: Mapping[str, str]) -> None:
    path = ROOT / "docs" / page
    write_text(with_tables(path, command, tables), path)
