"""Technique beside the score: its sentences on the first screen, and its section."""

from collections.abc import Sequence

import pandas as pd

from feedback_model.analysis.explanation.gap import technique_gap, technique_profiles
from feedback_model.analysis.findings import Findings
from feedback_model.report.render.cells import number
from feedback_model.report.render.drawing import interval_plot
from feedback_model.report.render.page import Block, Caution, Details, Figure, Paragraph, Section, Table
from feedback_model.report.standard import wording
from feedback_model.report.standard.pair_tables import main_table, matched_table, size_tables, subgroup_table
from feedback_model.report.standard.pairs import Pair, of_pair
from feedback_model.report.standard.wording import SIGNED, Row, listed, with_pair
from feedback_model.stats.intervals import ALPHA

_DRAWN_SYSTEMS = 7
# For each part, what the side that gains by it does, and what the side that loses by it does.
_PHRASES = {
    "reflection": ("reflects more", "reflects less"),
    "open_question": ("asks more open questions", "asks fewer open questions"),
    "affirmation": ("affirms more", "affirms less"),
    "confrontation": ("confronts less", "confronts more"),
    "advice": ("gives less unasked advice", "gives more unasked advice"),
    "self_focus": ("tells less of the counselor’s own life", "tells more of the counselor’s own life"),
}
_LEADS = {
    "higher": "{b} has better technique than {a}",
    "lower": "{b} has worse technique than {a}",
    "unclear": "{b} does not differ clearly in technique from {a}",
}


def disagreement(a: str, b: str, score: str, technique: str) -> str:
    """What it means that the two verdicts on `b` against `a` differ. Empty if they do not."""
    if score == technique or "untested" in (score, technique):
        return ""
    lands, skilled = (b if verdict == "higher" else a for verdict in (score, technique))
    if technique == "unclear":
        return f"Score and technique disagree: {lands} is predicted to land better, without clearly better technique."
    if score == "unclear":
        return f"Score and technique disagree: {skilled} has the better technique, without a clearly higher score."
    return f"Score and technique disagree: {lands} is predicted to land better, but {skilled} has the better technique."


def disagreements(findings: Findings) -> list[str]:
    rows = findings.disagreements.to_dict("records")
    return [disagreement(row["a"], row["b"], row["score"], row["technique"]) for row in rows]


def _reasons(findings: Findings, row: Row) -> str:
    """The parts that most clearly go the way of the whole difference."""
    parts, gains = technique_gap(findings.data, row["a"], row["b"], findings.model), row["mean_difference"] > 0
    parts = parts[(parts["p"] < ALPHA) & ((parts["difference"] > 0) == gains)]
    names = parts.sort_values("difference", key=abs, ascending=False)["part"].head(2)
    return f" It {listed([_PHRASES[name][int(not gains)] for name in names])}." if len(names) else ""


def _sentence(findings: Findings, row: Row, *, brief: bool) -> str:
    means = f"{number(row['mean_b'], '.2f')} against {number(row['mean_a'], '.2f')}"
    if row["verdict"] == "untested":
        return f"{row['b']} has a technique of {means} for {row['a']}, on too little data for a test."
    interval = "" if brief else f" (95% interval of the gap {wording.span(row, '+.2f')})"
    reasons = "" if row["verdict"] == "unclear" else _reasons(findings, row)
    return f"{_LEADS[row['verdict']].format(a=row['a'], b=row['b'])}: {means}{interval}.{reasons}"


def _against_reference(own: float, row: Row) -> str:
    if pd.isna(row["technique_difference"]):
        return ""
    theirs = number(own - row["technique_difference"], ".2f")
    if row["technique_verdict"] == "untested":
        return f"That of {row['a']} is {theirs}."
    lead = _LEADS[row["technique_verdict"]].format(a=f"{row['a']} ({theirs})", b="It")
    return f"{lead}. {disagreement(row['a'], row['b'], row['verdict'], row['technique_verdict'])}".strip()


def technique_answer(findings: Findings, pairs: Sequence[Pair]) -> list[str]:
    """A sentence or two for each pair, which say so where the score tells another story."""
    if findings.technique.empty:
        (system,) = findings.systems.to_dict("records")
        own = f"{system['system']} has a technique of {number(system['technique'], '.2f')}, from 0 to 1."
        against = " ".join(filter(None, (_against_reference(system["technique"], it.row) for it in pairs)))
        start = f"A reply that does nothing that coders count gets {findings.model.technique.base:g}."
        return [f"{own} {against or start}"]
    answers = []
    for pair in pairs:
        (row,) = of_pair(findings.technique, pair.a, pair.b).to_dict("records")
        apart = disagreement(pair.a, pair.b, pair.row["verdict"], row["verdict"])
        answers.append(f"{_sentence(findings, row, brief=len(pairs) > 1)} {apart}".strip())
    return answers


def _profiles(findings: Findings) -> list[Block]:
    rows = technique_profiles(findings.data, findings.model)
    drawn = rows[rows["system"].isin(findings.data.systems[:_DRAWN_SYSTEMS])]
    figure = interval_plot(drawn.assign(value=drawn["mean"], series=drawn["system"]), xlabel="Points of technique")
    caption = (
        f"What each part adds to technique or takes from it, with 95% intervals. A reply starts from "
        f"{findings.model.technique.base:g}."
    )
    columns = {"system": "System", "label": "Part", "mean": "Points [95% interval]"}
    intervals = {"mean": ("low", "high")}
    table = Table("technique-parts", rows, caption, columns=columns, intervals=intervals, formats={"mean": SIGNED})
    return [Figure("technique-parts", figure, caption), Details("The parts as a table", [table])]


def _comparisons(findings: Findings) -> list[Block]:
    if findings.technique.empty:
        return []
    more: list[Block] = [
        *size_tables(findings.technique, "technique"),
        matched_table(findings, findings.technique_matched, "technique"),
    ]
    if len(findings.technique_subgroups):
        more.append(subgroup_table(findings.technique_subgroups, "technique"))
    return [main_table(findings.technique, "technique"), Details("Effect sizes, checks and subgroups", more)]


def _references(findings: Findings) -> list[Block]:
    rows = pd.DataFrame([it.headline for it in findings.references.values()])
    if rows.empty or rows["technique_difference"].isna().all():
        return []
    table = Table(
        "technique-references",
        with_pair(rows)[["pair", "a", "b", *rows.filter(like="technique_")]],
        "Technique against the reference profiles.",
        columns={"pair": "Pair (b − a)", "technique_difference": "Difference [95% interval]", "technique_p": "p"},
        intervals={"technique_difference": ("technique_low", "technique_high")},
        formats={"technique_difference": SIGNED, "technique_p": "p"},
    )
    return [table]


def technique_section(findings: Findings) -> Section:
    opening = (
        "The score says how a reply is likely to land. Technique, from 0 to 1, says how well it is done by the "
        "standards of trained coders. Lay people and experts reward different things, so where the two disagree, that "
        "is a finding."
    )
    apart = disagreements(findings)
    cautions = [Caution(" ".join(apart[:_DRAWN_SYSTEMS]))] if apart else []
    blocks = [Paragraph(opening), *cautions, *_comparisons(findings), *_references(findings), *_profiles(findings)]
    return Section("Technique", blocks)
