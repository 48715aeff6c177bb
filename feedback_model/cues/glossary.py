"""The catalogue as a table, and as the page `docs/cues.md`: `python -m feedback_model.cues.glossary`."""

import pandas as pd

from feedback_model.cues.catalogue import BUILT_IN, GROUP_LABELS
from feedback_model.cues.own import registered_cues

_FIELDS = ("name", "label", "group", "family", "unit", "definition", "source", "undefined", "input", "direction")
_INTRODUCTION = """# Cues

<!-- Written by `make docs` from the catalogue. -->

`feedback-model cues INPUT` writes these {count} columns for each reply. `describe_cues()` gives this table in Python.
To add your own, see [own-cues.md](own-cues.md).

- A **word** is what stands between spaces, hyphens or marks. A **token** is a word with contractions expanded, so
  `don't` is one word and two tokens. Words are compared by a crude stem, and gendered pairs count as one word.
- Case, markdown, the style of quotes and white space change no cue outside the family `surface`. A word that is one
  slip away from a common word is read as that word.
- An undefined cue is NaN. Nothing after the reply, no rating and no gold label is ever read.
- The word lists are in [`feedback_model/cues/lists/`](../feedback_model/cues/lists). They are model-written and English
  only, have not been validated against LIWC, and are not derived from it.
- **Trees** says whether a new model's trees read the cue. `up` and `down` mean that theory fixes its direction, so the
  data decides only how much it counts. Other cues are reported, and some drive [deductions and flags](model.md).
"""


def describe_cues() -> pd.DataFrame:
    """A row per built-in or registered cue: its name, group, family, unit, definition, source and so on."""
    cues = {**BUILT_IN, **registered_cues()}.values()
    return pd.DataFrame([{field: getattr(cue, field) for field in _FIELDS} for cue in cues])


def reference_page() -> str:
    lines = [_INTRODUCTION.format(count=len(BUILT_IN)).rstrip()]
    group = family = ""
    for cue in BUILT_IN.values():
        if cue.group != group:
            lines.append(f"\n## {GROUP_LABELS[cue.group]}")
        if cue.family != family:
            lines += [f"\n### {cue.family}\n", "| Cue | Definition | Unit | Undefined when | Trees | Source |"]
            lines.append("|---" * 6 + "|")
        group, family = cue.group, cue.family
        read = ("yes", "up", "down")[cue.direction] if cue.input else "no"
        cells = (f"`{cue.name}`", cue.definition, cue.unit, cue.undefined, read, cue.source)
        lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(reference_page(), end="")
