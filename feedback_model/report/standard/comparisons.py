"""The section that compares systems' scores with each other, or a lone system's with the reference profiles."""

from collections.abc import Hashable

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
    Note,
    Paragraph,
    Section,
)
from feedback_model.report.standard import wording
from feedback_model.report.standard.pair_tables import (
    DIFFERENCE,
    main_table,
    matched_table,
    pair_table,
    size_tables,
    subgroup_table,
)
from feedback_model.report.standard.wording import with_pair

_DRAWN_PAIRS = 10


def _cautions(findings: Findings) -> list[Block]:
    rows = findings.comparisons
    blocks: list[Block] = []
    if (rows["design"] == UNPAIRED).any():
        blocks.append(Caution(f"In an unpaired comparison {wording.CONFOUNDED}."))
    if (rows["design"] == REPLIES).any() and not wording.single_exchanges(findings):
        blocks.append(Caution(f"{wording.SUBSTITUTION} Each pair uses only the contexts that both answered."))
    for note, part in with_pair(rows[rows["note"] != ""]).groupby("note", sort=False):
        blocks.append(Caution(f"{wording.listed(list(part['pair'])) if len(part) < 5 else 'Several pairs'}: {note}"))
    return blocks


def _overview(findings: Findings) -> list[Block]:
    flagged = findings.unflagged["kept_share"] < 1
    views = {
        "All replies": findings.comparisons,
        "Without flagged replies": findings.unflagged[findings.unflagged["representative"] & flagged],
        wording.matched(findings).capitalize(): findings.matched,
        "Corrected with real ratings": findings.corrected_differences,
    }
    frame = with_pair(pd.concat([view.assign(series=name) for name, view in views.items() if len(view)]))
    frame = frame[frame["pair"].isin(frame["pair"].unique()[:_DRAWN_PAIRS]) & frame["mean_difference"].notna()]
    drawn = frame.assign(label=frame["pair"], value=frame["mean_difference"])
    caption = "Differences in score, with 95% intervals."
    if len(findings.comparisons) > 1:
        figure = interval_plot(drawn, xlabel="Difference in mean score", series=list(views))
        caption += f" The first {_DRAWN_PAIRS} pairs are drawn." * (len(findings.comparisons) > _DRAWN_PAIRS)
    else:
        (row,) = findings.comparisons.to_dict("records")
        margin = row["margin"] if pd.notna(row["p"]) else None
        drawn = drawn.assign(label=drawn["series"]).drop(columns="series")
        figure = interval_plot(drawn, xlabel=f"Difference in mean score ({wording.pair_name(row)})", band=margin)
        caption += f" The band is the margin of equivalence, ±{margin:.3g}." if margin else ""
    return [Figure("comparisons", figure, caption)]


def _sizes(findings: Findings) -> Details:
    default = Note("The margin is a fifth of a standard deviation. Choose your own in advance with --margin.")
    tables = size_tables(findings.comparisons, "score")
    return Details("Effect sizes and equivalence", [*tables, *([] if findings.margin_given else [default])])


def _checks(findings: Findings) -> list[Block]:
    tested = {**DIFFERENCE, "p": "p"}
    most = "" if findings.unflagged["representative"].all() else " Where under half is kept, the rest says little."
    blocks: list[Block] = [
        Heading("Does the gap survive?"),
        pair_table(
            "comparisons-without-flagged",
            findings.unflagged,
            f"Without flagged {wording.units(findings)[1]}.",
            {"n": "n", "replies_a": "Replies a", "replies_b": "Replies b", **tested}
            | {"cliffs_delta": "Cliff’s delta", "kept_share": "Kept"},
            "Kept is of the side that lost more. When replies are paired, both go if either is flagged." + most,
        ),
        matched_table(findings, findings.matched, "score"),
    ]
    if len(findings.corrected_differences):
        caption = "Corrected with both systems’ real ratings (prediction-powered)."
        blocks.append(pair_table("corrected-differences", findings.corrected_differences, caption, tested))
    if len(findings.overlap):
        columns = {"context_overlap": "Overlap: context cues", "context_auc": "AUC"}
        columns |= {"vocabulary_overlap": "Overlap: seekers’ vocabulary", "vocabulary_auc": "AUC"}
        note = (
            "A classifier that sees no counselor’s words guesses the system of held-out conversations. It needs ten "
            "conversations a side."
        )
        blocks.append(pair_table("overlap", findings.overlap, "How alike the unpaired seekers are.", columns, note))
    return blocks


def _subgroup_figure(by: Hashable, rows: pd.DataFrame) -> Figure:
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
        if by == "stage" and wording.single_exchanges(findings):
            continue
        labels = part["level"] + part.groupby("level")["small"].transform("any").map({True: " (small)", False: ""})
        drawn = part.assign(label=labels, value=part["mean_difference"], series=part["pair"])
        blocks.append(_subgroup_figure(by, drawn))
    table = Details("The subgroups as a table", [subgroup_table(findings.subgroups, "score")])
    return [*blocks, table] if len(blocks) > 1 else [table]


def _against_references(findings: Findings) -> list[Block]:
    rows = pd.DataFrame([it.headline for it in findings.references.values()])
    columns = {"n_a": "n\u00a0a", "mean_a": "Mean a", "mean_b": "Mean b", **DIFFERENCE, "p": "p"}
    columns |= {"cliffs_delta": "Cliff’s delta", "percentile": "Percentile"}
    note = "The percentile places the system’s mean among the reference’s conversations."
    checks = {"unflagged_difference": "Without flagged replies [95%]", "unflagged_p": "p"}
    if findings.model.level == "reply":
        checks["difference_at_same_positions"] = "At the same positions in a conversation"
    most = "" if rows["unflagged_representative"].all() else "Most replies are flagged, so the rest says little."
    return [
        Paragraph("There is one system, so it is compared with the profiles that are stored in the model:"),
        Bullets([f"{row['a']}: {row['credit']}" for row in rows.to_dict("records")]),
        Caution(f"These comparisons are unpaired: {wording.CONFOUNDED}. {rows['note'].iloc[0]}"),
        pair_table("references", rows, "Mean conversation scores against the reference profiles.", columns, note),
        pair_table("reference-checks", rows, "The same differences, taken in other ways.", checks, most),
    ]


def comparison_section(findings: Findings) -> Section:
    if findings.comparisons.empty:
        return Section("Comparisons", _against_references(findings) if findings.references else [])
    unit = "conversation" if findings.data.group is None else findings.data.group
    refits = (
        "" if findings.data.scored.refits is None else " Intervals include the variation across refits of the model."
    )
    opening = Paragraph(f"One model scored every system. The unit of every interval and test is the {unit}.{refits}")
    main = [*_overview(findings), main_table(findings.comparisons, "score"), _sizes(findings)]
    return Section("Comparisons", [opening, *_cautions(findings), *main, *_checks(findings), *_subgroups(findings)])
