"""The section on what accounts for the gap between two systems."""

import pandas as pd

from feedback_model.analysis.comparison.contrast import REPLIES
from feedback_model.analysis.findings import Findings
from feedback_model.report.render.cells import number
from feedback_model.report.render.page import Block, Details, Figure, Paragraph, Section, Table
from feedback_model.report.standard import wording
from feedback_model.report.standard.cue_figures import contribution_bars, grouped_intervals, leading
from feedback_model.report.standard.pairs import Pair, explained_pairs
from feedback_model.report.standard.wording import SIGNED, applicable, marked

_DRAWN_PAIRS = 6
# A bar shorter than this share of the longest cannot be seen.
_VISIBLE = 0.03
_READINGS = {"higher": "higher score", "lower": "lower score", "none": "no effect seen"}


def _split_table(name: str, rows: pd.DataFrame, caption: str, *, shown: int) -> Table:
    columns = {"part": "Group", "label": "Name", "contribution": "Contribution [95% interval]"}
    if (rows["level"] == "group").all():
        del columns["part"]
    intervals = {"contribution": ("low", "high")}
    return Table(
        name, rows, caption, columns=columns, intervals=intervals, formats={"contribution": SIGNED}, rows=shown
    )


def _own_differences(findings: Findings, pair: str, name: str, cues: pd.DataFrame) -> list[Block]:
    ranked = applicable(cues, findings).sort_values("standardized", key=abs, ascending=False, kind="stable")
    if not findings.model.has_learned:
        ranked = ranked.assign(reading="not known")
    drawn = leading(ranked[ranked["standardized"].abs() > 0])
    blocks: list[Block] = []
    if len(drawn):
        scale = drawn["standardized"] / drawn["difference"]
        kinds = ["More of it: higher score", "More of it: lower score", "Mixed, or not used by the model"]
        drawn = drawn.assign(
            value=drawn["standardized"],
            low=drawn["low"] * scale,
            high=drawn["high"] * scale,
            series=drawn["reading"].map({"higher": kinds[0], "lower": kinds[1]}).fillna(kinds[2]),
        )
        figure = grouped_intervals(
            drawn, xlabel=f"Difference in standard deviations ({pair})", series=kinds, dodge=False
        )
        caption = f"The cues that differ most ({pair}), with 95% intervals, marked by how the model reads each."
        blocks.append(Figure(f"cue-differences-{name}", figure, caption))
    table = Table(
        f"cue-differences-{name}",
        ranked.assign(reading=ranked["reading"].replace(_READINGS)),
        f"Each cue’s own difference ({pair}).",
        columns={
            **{"part": "Group", "label": "Cue", "unit": "Unit", "mean_a": "Mean a", "mean_b": "Mean b"},
            **{"difference": "b − a [95% interval]", "p_holm": "p (Holm)", "reading": "More goes with"},
        },
        intervals={"difference": ("low", "high")},
        formats={"mean_a": ".2f", "mean_b": ".2f", "difference": "+.2f", "p_holm": "p"},
        note="Means are over the replies where a cue is defined. Holm’s correction covers all cues.",
        rows=200,
    )
    return [*blocks, Details("Every cue’s difference", [table])]


def _split(findings: Findings, pair: Pair, title: str, name: str) -> list[Block]:
    labelled = marked(pair.gap, findings)
    groups, families, single = (labelled[labelled["level"] == level] for level in ("group", "family", "cue"))
    total = number(groups["contribution"].sum(), SIGNED)
    caption = f"The gap of {total} points by cue group ({title})."
    blocks: list[Block] = [_split_table(f"gap-groups-{name}", groups, caption, shown=4)]
    sizes = single["contribution"].abs()
    if len(drawn := leading(applicable(single[sizes > _VISIBLE * sizes.max()], findings))):
        figure = contribution_bars(drawn, xlabel=f"Contribution to the gap, in points ({title})")
        caption = f"The cues with the largest part in the gap. A bar to the right favours {pair.b}."
        blocks.append(Figure(f"gap-{name}", figure, caption))
    split = [
        _split_table(f"gap-families-{name}", families, f"The gap by cue family ({title}).", shown=60),
        _split_table(f"gap-cues-{name}", single, f"The gap by cue ({title}).", shown=30),
    ]
    return [*blocks, Details("The gap by family and by cue", split)]


def _pair_blocks(findings: Findings, pair: Pair) -> list[Block]:
    title, name = wording.pair_name(pair.row), f"{pair.b}-vs-{pair.a}"
    split = _split(findings, pair, title, name) if findings.model.has_learned else []
    return [*split, *_own_differences(findings, title, name, marked(pair.cues, findings))]


def gap_section(findings: Findings) -> Section:
    pairs = explained_pairs(findings)
    if not pairs:
        return Section("The gap", [])
    marks = wording.explain_marks(marked(pairs[0].cues, findings)["label"])
    opening = (
        "SHAP values split each score among the cues, so their mean differences add up to the gap. Context is the "
        "seeker’s words and the position, not the counselor’s reply. The split shows what the model associates with "
        f"ratings, not what would happen if a counselor changed. {marks}"
    )
    if REPLIES in set(findings.comparisons.get("design", [])):
        opening += " An alternative shares its reply’s context, so any part that falls there is an interaction."
    if not findings.model.has_learned:
        opening = "The model has learned nothing, so the gap is not split. This is how the replies themselves differ."
    blocks: list[Block] = [Paragraph(opening), *_pair_blocks(findings, pairs[0])]
    for pair in pairs[1:_DRAWN_PAIRS]:
        blocks.append(Details(f"The same for {wording.pair_name(pair.row)}", _pair_blocks(findings, pair)))
    if len(findings.comparisons) > 1:
        if findings.model.has_learned:
            blocks.append(Table("gaps", findings.gaps, "The split for all pairs in one file.", rows=0))
        blocks.append(Table("cue-differences", findings.cue_differences, "Cue differences for all pairs.", rows=0))
    return Section("The gap", blocks)
