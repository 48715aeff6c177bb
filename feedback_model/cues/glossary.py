"""The catalogue as a table, and as the page `docs/cues.md`: `python -m feedback_model.cues.glossary`."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from feedback_model.cues.catalogue import BUILT_IN, GROUP_LABELS
from feedback_model.cues.cue import Cue
from feedback_model.cues.own import registered_cues

CHECKS = Path(__file__).with_name("checks.json")  # written by benchmarks/cue_checks.py
_FIELDS = ("name", "label", "group", "family", "unit", "definition", "source", "undefined", "input", "direction")
_INTRODUCTION = Path(__file__).with_suffix(".md")


def describe_cues() -> pd.DataFrame:
    """A row per built-in or registered cue: its name, group, family, unit, definition, plain meaning and so on."""
    cues = {**BUILT_IN, **registered_cues()}.values()
    return pd.DataFrame(
        [{**{field: getattr(cue, field) for field in _FIELDS}, "meaning": cue.plain.meaning} for cue in cues]
    )


def _table(header: list[str], rows: Iterable[Iterable[str]]) -> Iterator[str]:
    for cells in (header, ["---"] * len(header), *rows):
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _row(cue: Cue) -> tuple[str, ...]:
    exact = cue.definition if cue.undefined == "never" else f"{cue.definition} Undefined if {cue.undefined}."
    return f"**{cue.label}**<br>`{cue.name}`", cue.plain.meaning, exact, cue.unit, cue.source


def reference_page() -> str:
    checked = json.loads(CHECKS.read_text(encoding="utf-8"))
    results = (
        (
            f"`{one['cue']}`",
            one["against"],
            f"{one['n']:,}",
            "{statistic} {value:.2f} [{low:.2f}, {high:.2f}]".format(**one),
        )
        for one in checked["checks"]
    )
    introduction = _INTRODUCTION.read_text(encoding="utf-8").format(model=checked["model"])
    lines = [introduction, *_table(["Cue", "Against", "n", "Result"], results)]
    for group, title in GROUP_LABELS.items():
        lines.append(f"\n## {title}")
        for family in dict.fromkeys(cue.family for cue in BUILT_IN.values() if cue.group == group):
            cues = (cue for cue in BUILT_IN.values() if (cue.group, cue.family) == (group, family))
            lines.append(f"\n### {family}\n")
            lines += _table(["Cue", "In plain words", "Exactly", "Unit", "Source"], map(_row, cues))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(reference_page(), end="")
