"""The section on skill profiles and paths through the stages."""

import matplotlib.figure
import numpy as np
import pandas as pd

from feedback_model.analysis.comparison.systems import PARTS
from feedback_model.analysis.findings import Findings
from feedback_model.conversation import STAGES
from feedback_model.report.render.drawing import add_legend, color, fit_all, interval_plot, new_panels, styled
from feedback_model.report.render.glossary import term_name
from feedback_model.report.render.page import Block, Details, Figure, Paragraph, Section, Table
from feedback_model.report.standard.wording import SIGNED, single_exchanges, with_pair

_DRAWN_SYSTEMS = 7
_HATCHES = ("", "//", "..")


def _label(skill: str) -> str:
    return term_name(f"skill:{skill}")


@styled()
def _paths(paths: pd.DataFrame) -> matplotlib.figure.Figure:
    systems = list(paths["system"].unique())[:_DRAWN_SYSTEMS]
    figure, grid = new_panels(len(systems), sharey=True)
    handles = {}
    for axes, system, title in zip(grid, systems, fit_all(systems, 28), strict=True):
        path = paths[paths["system"] == system]
        bottom = np.zeros(len(path))
        for index, stage in enumerate(STAGES):
            handles[stage.capitalize()] = axes.bar(
                path["fifth"], path[stage], bottom=bottom, color=color(index), hatch=_HATCHES[index], edgecolor="white"
            )
            bottom = bottom + path[stage].to_numpy()
        axes.set(title=title, xlabel="Fifth of the conversation", xticks=range(1, PARTS + 1))
        axes.set(xlim=(0.4, PARTS + 0.6), ylim=(0, 1))
    grid[0].set_ylabel("Share of replies")
    add_legend(figure, handles)
    return figure


def _profiles(findings: Findings) -> pd.DataFrame:
    own = findings.skills[findings.skills["system"].isin(findings.data.systems[:_DRAWN_SYSTEMS])]
    references = [it.skills.assign(system=it.headline["a"]) for it in findings.references.values()]
    rows = pd.concat([own, *(it[["system", "skill"]].assign(mean=it["mean_a"]) for it in references)])
    return rows.assign(label=rows["skill"].map(_label), value=rows["mean"], series=rows["system"])


def _differences(findings: Findings) -> list[Block]:
    frames = [it.skills.assign(a=it.headline["a"], b=it.headline["b"]) for it in findings.references.values()]
    rows = pd.concat(frames) if frames else findings.skill_differences
    if rows.empty:
        return []
    table = Table(
        "skill-differences",
        with_pair(rows).assign(label=[_label(skill) for skill in rows["skill"]]),
        "Differences in skills.",
        columns={"pair": "Pair", "label": "Skill", "difference": "Difference [95% interval]", "p_holm": "p (Holm)"},
        intervals={"difference": ("low", "high")},
        formats={"difference": SIGNED, "p_holm": "p"},
        note="Holm’s correction covers a pair’s skills.",
    )
    return [table]


def skill_section(findings: Findings) -> Section:
    figure = interval_plot(_profiles(findings), xlabel="Mean skill, from 0 to 1", line=None)
    blocks: list[Block] = [
        Paragraph("Skills describe what the replies do, apart from the score. More of a skill is not always better."),
        Figure("skills", figure, "Skill profiles, with 95% intervals."),
    ]
    columns = {"system": "System", "label": "Skill", "mean": "Mean [95% interval]"}
    profiles = findings.skills.assign(label=findings.skills["skill"].map(_label))
    tables = [Table("skills", profiles, "Skill profiles.", columns=columns, intervals={"mean": ("low", "high")})]
    has_paths = len(findings.stage_paths) > 0 and not single_exchanges(findings)
    caption, shares = "Paths through the stages, estimated from each reply’s moves.", dict.fromkeys(STAGES, ".0%")
    if has_paths:
        blocks.append(Figure("stage-paths", _paths(findings.stage_paths), caption))
    if len(findings.stage_paths):
        tables.append(Table("stage-paths", findings.stage_paths, caption, formats=shares, listed=has_paths))
    title = "Skills and stages" if has_paths else "Skills"
    return Section(title, [*blocks, Details("The same as tables", [*_differences(findings), *tables])])
