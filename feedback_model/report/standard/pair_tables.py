"""Tables with a row per pair of systems. The score and technique get the same ones."""

import pandas as pd

from feedback_model.analysis.findings import Findings
from feedback_model.report.render.page import Block, Table
from feedback_model.report.standard import wording
from feedback_model.report.standard.wording import SIGNED, SMALL_NOTE, with_pair

DIFFERENCE = {"mean_difference": "Difference [95% interval]"}
_FORMATS = {
    **dict.fromkeys(("p", "p_holm", "rank_p", "equivalence_p", "spread_p", "unflagged_p"), "p"),
    **dict.fromkeys(
        ("mean_difference", "spread_difference", "unflagged_difference", "difference_at_same_positions"), SIGNED
    ),
    **dict.fromkeys(("cliffs_delta", "cliffs_delta_replies", "cohens_d"), "+.2f"),
    **dict.fromkeys(("matched_share_a", "matched_share_b", "context_overlap", "vocabulary_overlap"), ".0%"),
    **dict.fromkeys(("context_auc", "vocabulary_auc"), ".2f"),
    "kept_share": ".0%",
    "percentile": ".0f",
}
_INTERVALS = {
    "mean_difference": ("low", "high"),
    "median_a": ("q1_a", "q3_a"),
    "median_b": ("q1_b", "q3_b"),
    "unflagged_difference": ("unflagged_low", "unflagged_high"),
    "spread_difference": ("spread_low", "spread_high"),
}


def pair_table(name: str, frame: pd.DataFrame, caption: str, columns: dict[str, str], note: str = "") -> Table:
    """Its file has the columns that it shows, with the systems apart."""
    intervals = dict(_INTERVALS)
    if "cliffs_delta_low" in frame:
        intervals["cliffs_delta"] = ("cliffs_delta_low", "cliffs_delta_high")
    kept = [name for column in columns for name in (column, *intervals.get(column, ()))]
    shown = {"pair": "Pair (b − a)", **columns}
    frame = with_pair(frame)[["pair", "a", "b", *kept]]
    return Table(name, frame, caption, columns=shown, intervals=intervals, formats=_FORMATS, note=note)


def _name(table: str, of: str) -> str:
    return table if of == "score" else f"{of}-{table}"


def main_table(rows: pd.DataFrame, of: str) -> Table:
    columns = {"design": "Design", "n": "n", "mean_a": "Mean a", "mean_b": "Mean b", **DIFFERENCE, "p": "p"}
    return pair_table(
        _name("comparisons", of),
        rows.assign(design=rows["design"].map(wording.DESIGNS)),
        f"Conversations’ mean {of} compared.",
        columns | ({"p_holm": "p (Holm)"} if len(rows) > 1 else {}),
        "A difference above zero favours b, which is named first. "
        "n counts conversations: on each side when paired, and on both together when not.",
    )


def size_tables(rows: pd.DataFrame, of: str) -> list[Block]:
    """Effect sizes, and equivalence with steadiness."""
    sizes = {"median_a": "Median a [IQR]", "median_b": "Median b [IQR]", "cliffs_delta": "Cliff’s delta [95%]"}
    sizes |= {"band": "Size", "cohens_d": "Cohen’s d", "rank_test": "Rank test", "rank_p": "p"}
    alike = {"margin": "Margin", "equivalence_p": "p (equivalence)", "equivalent": "Shown equivalent"}
    alike |= {"spread_difference": "Difference in spread [95%]", "spread_p": "p (spread)"}
    if "equivalence_withheld" in rows and rows["equivalence_withheld"].any():
        alike["equivalence_withheld"] = "Withheld because"
    predicted = of == "score"
    return [
        pair_table(
            _name("effect-sizes", of),
            rows,
            f"Effect sizes, on conversations’ {of}.",
            sizes,
            "The rank test takes this model as given; the test of the mean also allows for refits, so rely on that one."
            * predicted,
        ),
        pair_table(
            _name("equivalence", of),
            rows,
            f"Equivalence and steadiness of {of}.",
            alike,
            "Finding no clear difference is not equivalence. A difference in spread below zero means b is steadier."
            + " Both claims are about predictions only, which spread much less than ratings do." * predicted,
        ),
    ]


def matched_table(findings: Findings, rows: pd.DataFrame, of: str) -> Table:
    return pair_table(
        _name("matched", of),
        rows,
        f"The difference in {of} at {wording.matched(findings)}.",
        {**DIFFERENCE, "p": "p", "matched_share_a": "Matched of a", "matched_share_b": "Matched of b"},
        "This describes only replies that have a counterpart on the other side. A dash means there are none.",
    )


def subgroup_table(rows: pd.DataFrame, of: str) -> Table:
    columns = {"by": "By", "level": "Value", "n_a": "n\u00a0a", "n_b": "n\u00a0b", **DIFFERENCE}
    columns |= {"p": "p", "p_holm": "p (Holm)", "cliffs_delta": "Cliff’s delta", "small": "Small"}
    note = (
        "Holm’s correction covers all of a pair’s subgroups. The stage is the real reply’s for alternatives, "
        f"and otherwise fixed before the reply. {SMALL_NOTE} That one subgroup shows a gap and another does not is no "
        "test of a difference between them."
    )
    return pair_table(_name("subgroups", of), rows, f"Differences in {of} within subgroups.", columns, note)
