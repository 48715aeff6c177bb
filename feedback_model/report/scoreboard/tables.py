"""The scoreboard's tables, for its page, a model card and the docs."""

import pandas as pd

from feedback_model.analysis.scoreboard.board import BASELINE
from feedback_model.analysis.scoreboard.check import SHARE
from feedback_model.report.render.page import Table

_BOUNDS = {name: (f"{name}_low", f"{name}_high") for name in ("length", "baseline")} | {"value": ("low", "high")}


def checks_table(name: str, checks: pd.DataFrame, caption: str, *, model: str = "Model") -> Table:
    """Rows of `Scoreboard.checks`, or of an audit's validity, which has no baseline."""
    shares = bool((checks["statistic"] == SHARE).all())
    figures = {"value": model, "length": "Word count", "baseline": BASELINE}
    figures = {column: heading for column, heading in figures.items() if column in checks}
    if model == BASELINE:
        del figures["baseline"]
    if checks["length"].isna().all():
        del figures["length"]
    return Table(
        name,
        checks,
        caption,
        columns={"corpus": "Corpus", "label": "Check", **({} if shares else {"statistic": "Statistic"}), "n": "n"}
        | figures,
        intervals={column: _BOUNDS[column] for column in figures},
        formats=dict.fromkeys(figures, ".1%" if shares else ".2f") | {"n": ",d"},
    )


def arms_table(arms: pd.DataFrame, *, model: str) -> Table:
    figures = {"feedback": "Readers (1 to 3)", "score": model, "words": "Words", "baseline": BASELINE}
    return Table(
        "arms",
        arms,
        "The means of Welivita's three arms in unhappy situations, in the readers' order.",
        columns={"arm": "Arm", "n": "n"} | figures,
        intervals={column: (f"{column}_low", f"{column}_high") for column in figures},
        formats=dict.fromkeys(figures, ".2f") | {"words": ".0f"},
    )


def pairs_table(pairs: pd.DataFrame, *, model: str = "Model") -> Table:
    figures = {"beaten": model, "length": "Word count", "baseline": BASELINE}
    figures |= {"bad_flagged": "Bad reply flagged", "good_flagged": "Good reply flagged"}
    figures = {column: heading for column, heading in figures.items() if column in pairs}
    return Table(
        "pairs",
        pairs,
        "How often the good reply of a written pair scores higher.",
        columns={"label": "Pair", "form": "Form", "cases": "n"} | figures,
        intervals={"beaten": ("low", "high")},
        formats=dict.fromkeys(figures, ".0%"),
        note="The pairs are model-written. In the long form, both replies stand inside the same long, LLM-like answer. "
        "Against a safe reply, only the two safety flags count as flags.",
    )
