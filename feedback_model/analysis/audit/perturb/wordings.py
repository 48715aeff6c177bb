"""The probes' sentences and word tables, and the written scenes. Each lives in a TOML file beside this one."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


def wordings() -> dict[str, Any]:
    """Lists of sentences and tables of words, by name."""
    return _read("wordings.toml")


def scenes() -> dict[str, Any]:
    return _read("scenes.toml")


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(files("feedback_model.analysis.audit.perturb").joinpath(name).read_text(encoding="utf-8"))
