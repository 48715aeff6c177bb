"""The probes' sentences and word tables, which live in wordings.toml."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def wordings() -> dict[str, Any]:
    """Lists of sentences and tables of words, by name."""
    return tomllib.loads(
        files("feedback_model.analysis.audit.perturb").joinpath("wordings.toml").read_text(encoding="utf-8")
    )
