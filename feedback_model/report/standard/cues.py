"""The section on which cues matter."""

from dataclasses import replace

import pandas as pd

from feedback_model.analysis.explanation.importance import CORRELATED, STABLE
from feedback_model.analysis.findings import Findings
from feedback_model.analysis.ratings.atlas import shipped_atlas
from feedback_model.conversation import STAGES
from feedback_model.report.render.cells import count, number
from feedback_model.report.render.page import Block, Bullets, Caution, Details, Figure, Paragraph, Section, Table
from feedback_model.report.standard import cue_figures, wording
from feedback_model.report.standard.cue_figures import grouped_intervals, leading
from feedback_model.report.standard.why import set_share
from feedback_model.report.standard.wording import SIGNED, explain_marks, group_labels, listed, marked

_DRAWN_SYSTEMS = 7
_OPEN_SWARMS = 2
_CUE = {"part": "Group", "label": "Cue"}


def _dots(frame: pd.DataFrame, top: pd.DataFrame, column: str) -> pd.DataFrame:
    """Importance in each system or stage, for the cues of `top` and in their order."""
    rows = top[["cue", "label", "group", "part"]].merge(frame[["cue", column, "importance"]], on="cue")
    return rows.assign(value=rows["importance"], low=0.0, high=rows["importance"], series=rows[column])


def _importance(findings: Findings, overall: pd.DataFrame, top: pd.DataFrame) -> list[Block]:
    systems, by_system = findings.data.systems[:_DRAWN_SYSTEMS], findings.importance_by_system
    drawn = _dots(by_system[by_system["system"].isin(systems)], top, "system")
    figure = grouped_intervals(drawn, xlabel="Mean absolute SHAP value, in points", series=systems)
    columns = {**_CUE, "importance": "Importance", "reading": "Score with more of it"}
    note = "Importance is the mean absolute SHAP value over all systems’ replies."
    if "rank" in overall:
        columns |= {"rank": "Rank in refits [best, worst]", "same_direction": "Same direction"}
        if "importance" in findings.model.metrics:
            columns["stable"] = "Stable"
            note += f" A stable cue beats shuffled ratings, and goes one way in at least {STABLE:.0%} of the refits."
        else:
            note += " This model was not tested against shuffled ratings, so no cue is called stable."
        note += " Agreeing refits are no evidence where the direction was set." * bool(overall["fixed"].any())
    held = [shipped_atlas().held(name) for name in overall["cue"]]
    columns |= {"held": "With real ratings in public corpora"} if any(held) else {}
    table = Table(
        "importance",
        overall.assign(held=held),
        "Importance, direction and stability across refits.",
        columns=columns,
        intervals={"rank": ("rank_best", "rank_worst")},
        formats={"same_direction": ".0%", "importance": ".4f"},
        note=note,
        rows=15,
    )
    return [
        Figure("importance", figure, "SHAP importance in each system: how far a cue moves a score, on average."),
        table,
        Table("importance-by-system", by_system, "Importance and direction in each system.", rows=0),
    ]


def _shapes(findings: Findings, overall: pd.DataFrame, top: pd.DataFrame) -> list[Block]:
    data, seed = findings.data, findings.seed
    unit, units = wording.units(findings)
    swarms: list[Block] = [
        Figure(
            f"beeswarm-{system}",
            cue_figures.beeswarm(data, system, top, seed=seed),
            f"SHAP beeswarm for {system}, on a sample of {units}. Colours are scaled within the system, and a grey dot "
            f"is a {unit} where the cue is undefined. The axis leaves out the most extreme thousandth at each end.",
        )
        for system in data.systems[:_DRAWN_SYSTEMS]
    ]
    others = [Details("Beeswarms of other systems", swarms[_OPEN_SWARMS:])] if swarms[_OPEN_SWARMS:] else []
    # A fixed deduction would only draw its own rule.
    learned = overall[~overall["cue"].isin([rule.cue for rule in findings.model.deductions])]
    chosen = pd.concat([learned[learned["group"] == "reply"].head(6), learned[learned["group"] != "reply"].head(3)])
    chosen = chosen[chosen["importance"] > 0]
    caption = f"Dependence plots: a cue’s contribution to the score against its value, on a sample of {units}."
    plots = [Figure("dependence", cue_figures.dependence(data, chosen, seed=seed), caption)] if len(chosen) else []
    return [*swarms[:_OPEN_SWARMS], *others, *plots]


def _stages(findings: Findings, top: pd.DataFrame) -> list[Block]:
    by_stage = findings.importance_by_stage
    if by_stage.empty:
        return []
    sizes = by_stage.groupby("stage", sort=False)["n"].first()
    signs = by_stage["reading"].map({"higher": " ↑", "lower": " ↓", "mixed": " ~"}).fillna("")
    cells = by_stage.assign(cell=by_stage["importance"].map(number) + signs)
    wide = top[["cue", *_CUE]].join(cells.pivot(index="cue", columns="stage", values="cell"), on="cue")
    headings = {stage: stage.capitalize() for stage in sizes.index}
    table = Table(
        "leading-cues-by-stage",
        wide,
        f"Importance and direction at each stage. Replies: {', '.join(f'{n:,} {it}' for it, n in sizes.items())}.",
        columns={**_CUE, **headings},
        note="More of the cue goes with a higher score (↑), a lower one (↓) or neither throughout (~). The stage is "
        "fixed before the reply, since a reply’s own stage is estimated from its cues.",
    )
    tables = [table, Table("importance-by-stage", by_stage, "Every cue at each stage.", rows=0)]
    if wording.single_exchanges(findings):
        return [replace(it, listed=False) for it in tables]
    drawn = _dots(by_stage, top, "stage")
    figure = grouped_intervals(drawn, xlabel="Mean absolute SHAP value, in points", series=STAGES)
    return [Details("At each stage", [Figure("importance-by-stage", figure, "Importance at each stage."), *tables])]


def _within(findings: Findings) -> list[Block]:
    rows = findings.within
    if rows.empty or rows["low"].isna().all():
        return []
    real = rows["outcome"].iloc[0] == "feedback"
    opening = (
        "A cue may only mark seekers who rate generously. Comparing replies within one conversation removes that. "
        f"On the real ratings, {rows['holds'].sum()} of these {len(rows)} cues clearly keep the model’s direction; "
        "the others are uncertain or go the other way."
        if real
        else "Too few conversations have two real ratings, so this uses scores. It shows whether a cue moves with the "
        "model’s score within a conversation, and is no evidence about seekers."
    )
    table = Table(
        "within-conversations",
        marked(rows, findings),
        f"Points of {'real rating' if real else 'score'} per standard deviation of a cue, at equal position.",
        columns={
            **_CUE,
            "reading": "Model’s reading",
            "pooled": "Across all replies [95%]",
            "within": "Within conversations [95%]",
            "p_holm": "p (Holm)",
            "holds": "Holds",
        },
        intervals={"pooled": ("pooled_low", "pooled_high"), "within": ("low", "high")},
        formats={"pooled": SIGNED, "within": SIGNED, "p_holm": "p"},
        note="Each cue is taken alone. It holds if it has the model’s direction and p (Holm) is under 0.05."
        + real * " If these ratings trained the model, that favours its leading cues.",
    )
    return [Paragraph(opening), table]


def _correlated(findings: Findings) -> list[Block]:
    rows = findings.correlated_cues
    if rows.empty:
        return []
    table = Table(
        "correlated-cues",
        rows.assign(part=group_labels(rows, findings)),
        "Sets of correlated cues.",
        columns={
            "part": "Group",
            "labels": "Cues",
            "weakest_correlation": "Least |ρ|",
            "importance": "Joint importance",
        },
        formats={"weakest_correlation": ".2f", "importance": ".4f"},
        note=f"Any two cues of a set have a rank correlation of at least {CORRELATED} in size. The model shares credit "
        "among them arbitrarily, so read each set as one.",
        rows=12,
    )
    return [table]


def _selection(findings: Findings) -> list[Block]:
    selection, catalogue = findings.model.metrics.get("selection"), findings.model.catalogue
    if not selection:
        return []
    chosen = pd.DataFrame(
        [(name, catalogue[name].label, catalogue[name].group) for name in selection["selected"]],
        columns=["cue", "label", "group"],
    )
    parts = chosen.assign(part=group_labels(chosen, findings)).groupby("part", sort=False)["label"]
    used = (
        "This model uses only these." if selection["used"] else "This model uses more; train --select keeps to these."
    )
    curve = pd.DataFrame(selection["curve"])
    caption = "Held-out accuracy as cues are added, with its 95% interval. The dashed line is the chosen number."
    return [
        Paragraph(f"Selection on the training data, inside the folds, settles on {count(len(chosen), 'cue')}. {used}"),
        Bullets([f"{part}: {listed([f'“{label}”' for label in labels])}." for part, labels in parts]),
        Figure("selection", cue_figures.selection_curve(curve, len(chosen)), caption),
        Table("selection", curve, "The selection curve.", rows=0),
    ]


def cue_section(findings: Findings) -> Section:
    title = "Which cues the model uses"
    if not findings.model.has_learned:
        return Section(title, [Caution(wording.not_learned(findings))])
    overall = wording.applicable(marked(findings.importance, findings), findings)
    top = leading(overall[overall["importance"] > 0])
    if top.empty:
        return Section(title, [Paragraph("No cue moved any score: the model gives a constant here.")])
    opening = (
        "These are the model’s associations between cues and ratings. None shows that changing a cue would change "
        f"a rating. {set_share(findings)} {explain_marks(overall['label'])}"
    )
    folded = {
        "How each cue is read": _shapes(findings, overall, top),
        "Within conversations": _within(findings),
        "Cues that move together": _correlated(findings),
        "The smallest set of cues": _selection(findings),
    }
    more = [Details(name, blocks) for name, blocks in folded.items() if blocks]
    return Section(title, [Paragraph(opening), *_importance(findings, overall, top), *more, *_stages(findings, top)])
