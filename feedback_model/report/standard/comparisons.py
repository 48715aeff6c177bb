"""The section that compares systems' scores with each other, or a lone system's with the reference profiles."""

import pandas as pd

from feedback_model.analysis.comparison.contrast import REPLIES, UNPAIRED
from feedback_model.analysis.findings import Findings
from feedback_model.report.render.drawing import interval_plot
from feedback_model.report.render.page import (
    Block,
    Bullets,
    Caution,
    Details,
    Figure,
    Heading,
    Paragraph,
    Section,
    Table,
)
from feedback_model.report.standard import wording
from feedback_model.report.standard.scores import SMALL_NOTE
from feedback_model.report.standard.wording import SIGNED, with_pair

_DRAWN_PAIRS = 10
_DIFFERENCE = {"mean_difference": "Difference [95% interval]"}
_INTERVAL = {"mean_difference": ("low", "high")}
_P_VALUES = ("p", "p_holm", "rank_p", "equivalence_p", "spread_p", "unflagged_p")
_FORMATS = {
    **dict.fromkeys(_P_VALUES, "p"),
    **dict.fromkeys(
        ("mean_difference", "spread_difference", "unflagged_difference", "difference_at_same_positions"), SIGNED
    ),
    **dict.fromkeys(("cliffs_delta", "cliffs_delta_replies", "cohens_d"), "+.2f"),
    **dict.fromkeys(("matched_share_a", "matched_share_b", "context_overlap", "vocabulary_overlap"), ".0%"),
    **dict.fromkeys(("context_auc", "vocabulary_auc"), ".2f"),
    "percentile": ".0f",
}
_INTERVALS = {
    **_INTERVAL,
    "median_a": ("q1_a", "q3_a"),
    "median_b": ("q1_b", "q3_b"),
    "unflagged_difference": ("unflagged_low", "unflagged_high"),
    "spread_difference": ("spread_low", "spread_high"),
}


def _table(name: str, frame: pd.DataFrame, caption: str, columns: dict[str, str], note: str = "") -> Table:
    """A table of pairs. Its file has the columns that it shows, with the systems apart."""
    intervals = dict(_INTERVALS)
    if "cliffs_delta_low" in frame:
        intervals["cliffs_delta"] = ("cliffs_delta_low", "cliffs_delta_high")
    kept = [name for column in columns for name in (column, *intervals.get(column, ()))]
    shown = {"pair": "Pair (b − a)", **columns}
    frame = with_pair(frame)[["pair", "a", "b", *kept]]
    return Table(name, frame, caption, columns=shown, intervals=intervals, formats=_FORMATS, note=note)


def _cautions(findings: Findings) -> list[Block]:
    rows = findings.comparisons
    blocks: list[Block] = []
    if (rows["design"] == UNPAIRED).any():
        blocks.append(Caution(f"In an unpaired comparison {wording.CONFOUNDED}."))
    if (rows["design"] == REPLIES).any():
        blocks.append(Caution(f"{wording.SUBSTITUTION} Each pair uses only the contexts that both answered."))
    for note, part in with_pair(rows[rows["note"] != ""]).groupby("note", sort=False):
        blocks.append(Caution(f"{wording.listed(list(part['pair'])) if len(part) < 5 else 'Several pairs'}: {note}"))
    return blocks


def _overview(findings: Findings) -> Figure:
    views = {
        "All replies": findings.comparisons,
        "Without flagged replies": findings.unflagged,
        "Matched length and position": findings.matched,
        "Corrected with real ratings": findings.corrected_differences,
    }
    frame = with_pair(pd.concat([view.assign(series=name) for name, view in views.items() if len(view)]))
    frame = frame[frame["pair"].isin(frame["pair"].unique()[:_DRAWN_PAIRS]) & frame["mean_difference"].notna()]
    drawn = frame.assign(label=frame["pair"], value=frame["mean_difference"])
    if len(findings.comparisons) == 1:
        drawn = drawn.assign(label=drawn["series"]).drop(columns="series")
    pair = frame["pair"].iloc[0] if len(findings.comparisons) == 1 else "b − a"
    figure = interval_plot(
        drawn,
        xlabel=f"Difference in mean score ({pair})",
        band=findings.margin,
        series=list(views) if "series" in drawn else (),
    )
    some = f" The first {_DRAWN_PAIRS} pairs are drawn." if len(findings.comparisons) > _DRAWN_PAIRS else ""
    caption = f"Differences with 95% intervals. The band is the margin of equivalence, ±{findings.margin:.3g}.{some}"
    return Figure("comparisons", figure, caption)


def _main_tables(findings: Findings) -> list[Block]:
    rows = findings.comparisons.assign(design=findings.comparisons["design"].map(wording.DESIGNS))
    tests = {"p": "p", **({"p_holm": "p (Holm)"} if len(rows) > 1 else {})}
    main = {"design": "Design", "n": "n", "mean_a": "Mean a", "mean_b": "Mean b", **_DIFFERENCE, **tests}
    sizes = {"median_a": "Median a [IQR]", "median_b": "Median b [IQR]", "cliffs_delta": "Cliff’s delta [95%]"}
    sizes |= {"band": "Size", "cohens_d": "Cohen’s d", "rank_test": "Rank test", "rank_p": "p"}
    alike = {"margin": "Margin", "equivalence_p": "p (equivalence)", "equivalent": "Shown equivalent"}
    alike |= {"spread_difference": "Difference in spread [95%]", "spread_p": "p (spread)"}
    chosen = "" if findings.margin_given else " The margin is the default; choose your own in advance with --margin."
    return [
        _table(
            "comparisons",
            rows,
            "Mean conversation scores compared.",
            main,
            "n counts conversations: on each side when paired, and on both together when not.",
        ),
        _table(
            "effect-sizes",
            rows,
            "Effect sizes, on conversation scores.",
            sizes,
            "Cliff’s delta is negligible below 0.147, small below 0.33 and medium below 0.474. The rank test "
            "takes this model as given; the test of the mean also allows for refits, so rely on that one.",
        ),
        _table(
            "equivalence",
            rows,
            "Equivalence and steadiness of predicted scores.",
            alike,
            "“No clear difference” is not equivalence, which needs the 90% interval inside the margin. Spread is the "
            "mean distance from a system’s own median score: below zero, b is steadier. Predictions spread much less "
            f"than ratings do, so both claims are about predicted scores only.{chosen}",
        ),
    ]


def _checks(findings: Findings) -> list[Block]:
    tested = {**_DIFFERENCE, "p": "p"}
    blocks: list[Block] = [
        Heading("Does the gap survive?"),
        _table(
            "comparisons-without-flagged",
            findings.unflagged,
            "Without flagged replies."
            if findings.model.level == "reply"
            else "Without conversations that have a flag.",
            {"n": "n", "replies_a": "Replies a", "replies_b": "Replies b", **tested, "cliffs_delta": "Cliff’s delta"},
            "When replies are paired, a context is left out if either reply is flagged.",
        ),
        _table(
            "matched",
            findings.matched,
            "At matched reply length and position.",
            {**tested, "matched_share_a": "Matched of a", "matched_share_b": "Matched of b"},
            "This describes only the lengths and positions at which both systems reply. A dash means there are none.",
        ),
    ]
    if len(findings.corrected_differences):
        caption = "Corrected with both systems’ real ratings (prediction-powered)."
        blocks.append(_table("corrected-differences", findings.corrected_differences, caption, tested))
    if len(findings.overlap):
        columns = {"context_overlap": "Overlap: context cues", "context_auc": "AUC"}
        columns |= {"vocabulary_overlap": "Overlap: seekers’ vocabulary", "vocabulary_auc": "AUC"}
        note = (
            "A classifier that sees no counselor’s words guesses the system of held-out conversations. At 100% overlap "
            "it does no better than chance, and at 0% it never errs. It needs ten conversations a side."
        )
        blocks.append(_table("overlap", findings.overlap, "How alike the unpaired seekers are.", columns, note))
    return blocks


def _subgroup_figure(by: str, rows: pd.DataFrame) -> Figure:
    figure = interval_plot(rows, xlabel="Difference in mean score")
    caption = f"Differences by {by}, with 95% intervals that are not corrected for the number of subgroups."
    if rows["small"].any():
        caption += " A small group’s interval may run off the plot, and a single conversation has none."
        # The interval of two conversations would squeeze all others into dots.
        large = rows[~rows["small"]]
        reach = [0, *rows["value"], *large["low"].dropna(), *large["high"].dropna()]
        if len(large) and (padding := 0.1 * (max(reach) - min(reach))):
            figure.axes[0].set_xlim(min(reach) - padding, max(reach) + padding)
    return Figure(f"by-{by}", figure, caption)


def _subgroups(findings: Findings) -> list[Block]:
    if findings.subgroups.empty:
        return []
    rows = with_pair(findings.subgroups)
    blocks: list[Block] = [Heading("By subgroup")]
    for by, part in rows[rows["a"] == rows["a"].iloc[0]].groupby("by", sort=False):
        part = part[part["mean_difference"].notna() & part["pair"].isin(part["pair"].unique()[:6])]
        if part.empty:
            blocks.append(Caution(f"No value of {by} occurs on both sides, so nothing is compared within it."))
            continue
        labels = part["level"] + part.groupby("level")["small"].transform("any").map({True: " (small)", False: ""})
        drawn = part.assign(label=labels, value=part["mean_difference"], series=part["pair"])
        blocks.append(_subgroup_figure(by, drawn))
    columns = {"by": "By", "level": "Value", "n_a": "n\u00a0a", "n_b": "n\u00a0b", **_DIFFERENCE}
    columns |= {"p": "p", "p_holm": "p (Holm)", "cliffs_delta": "Cliff’s delta", "small": "Small"}
    note = (
        "Holm’s correction covers all of a pair’s subgroups. The stage is the real reply’s for alternatives, "
        f"and otherwise fixed before the reply. {SMALL_NOTE} That one subgroup shows a gap and another does not is no "
        "test of a difference between them."
    )
    table = _table("subgroups", findings.subgroups, "Differences within subgroups.", columns, note)
    return [*blocks, table if len(rows) <= 12 else Details("The subgroups as a table", [table])]


def _against_references(findings: Findings) -> list[Block]:
    rows = pd.DataFrame([it.headline for it in findings.references.values()])
    columns = {"n_a": "n\u00a0a", "mean_a": "Mean a", "mean_b": "Mean b", **_DIFFERENCE, "p": "p"}
    columns |= {"cliffs_delta": "Cliff’s delta", "percentile": "Percentile"}
    note = "The percentile places the system’s mean among the reference’s conversations."
    checks = {"unflagged_difference": "Without flagged replies [95%]", "unflagged_p": "p"}
    if findings.model.level == "reply":
        checks["difference_at_same_positions"] = "At the same positions in a conversation"
    return [
        Paragraph("There is one system, so it is compared with the profiles that are stored in the model:"),
        Bullets([f"{row.a}: {row.credit}" for row in rows.itertuples()]),
        Caution(f"These comparisons are unpaired: {wording.CONFOUNDED}. {rows['note'].iloc[0]}"),
        _table("references", rows, "Mean conversation scores against the reference profiles.", columns, note),
        _table("reference-checks", rows, "The same differences, taken in other ways.", checks),
    ]


def comparison_section(findings: Findings) -> Section:
    if findings.comparisons.empty:
        return Section("Comparisons", _against_references(findings) if findings.references else [])
    unit = "conversation" if findings.data.group is None else findings.data.group
    refits = (
        "" if findings.data.scored.refits is None else " Intervals include the variation across refits of the model."
    )
    opening = Paragraph(f"One model scored every system. The unit of every interval and test is the {unit}.{refits}")
    blocks = [opening, *_cautions(findings), _overview(findings), *_main_tables(findings), *_checks(findings)]
    return Section("Comparisons", [*blocks, *_subgroups(findings)])
