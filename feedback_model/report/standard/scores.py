"""The section on each system's scores, flags and real ratings."""

import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes

from feedback_model.analysis.findings import Findings
from feedback_model.model.scored import FLAGS
from feedback_model.report.render.drawing import INK, color, fit_all, interval_plot, new_figure, styled
from feedback_model.report.render.glossary import term_name
from feedback_model.report.render.page import Block, Caution, Details, Figure, Paragraph, Section, Table
from feedback_model.report.standard import wording
from feedback_model.report.standard.wording import SMALL_NOTE, listed, with_pair

_DOTS_UP_TO = 15
_SYSTEMS_BY_REPLY = 4


def _draw_samples(axes: Axes, samples: list[tuple[str, np.ndarray]]) -> None:
    for index, (_, values) in enumerate(samples):
        if len(values) <= _DOTS_UP_TO or np.ptp(values) == 0:
            axes.plot(values[:_DOTS_UP_TO], [index] * len(values[:_DOTS_UP_TO]), "o", color=color(index), alpha=0.7)
            continue
        counts, edges = np.histogram(values, bins=int(np.clip(np.sqrt(len(values)) * 1.5, 8, 50)))
        floor = index + 0.25
        axes.stairs(floor - 0.7 * counts / counts.max(), edges, baseline=floor, fill=True, color=color(index))
        q1, median, q3 = np.quantile(values, [0.25, 0.5, 0.75])
        axes.plot([q1, q3], [floor + 0.09] * 2, color=INK, linewidth=1.6)
        axes.plot(median, floor + 0.09, "o", color=INK, markersize=4)
    axes.set_ylim(len(samples) - 0.45, -0.55)
    axes.set_yticks(range(len(samples)), fit_all((name for name, _ in samples), 30))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.use_sticky_edges = False
    axes.grid(axis="x")


@styled()
def _distributions(findings: Findings) -> matplotlib.figure.Figure:
    data, profiles = findings.data, [findings.model.references[name] for name in findings.references]
    sides = {system: data.side(system) for system in data.systems}
    scores, technique = (
        [(system, side.by_conversation(side.pick(values))) for system, side in sides.items()]
        for values in (data.score, data.values("technique"))
    )
    panels = {"Score of conversations": [*scores, *((it["label"], np.array(it["percentiles"])) for it in profiles)]}
    if findings.model.level == "reply" and len(sides) <= _SYSTEMS_BY_REPLY and not wording.single_exchanges(findings):
        panels["Score of single replies"] = [(system, side.pick(data.score)) for system, side in sides.items()]
    panels["Technique of conversations"] = technique
    sizes = [len(samples) for samples in panels.values()]
    figure, grid = new_figure(0.55 * len(sizes) + 0.5 * sum(sizes), rows=len(sizes), height_ratios=sizes)
    if len(grid) > 2:
        grid[1].sharex(grid[0])
    for axes, (title, samples) in zip(grid, panels.items(), strict=True):
        _draw_samples(axes, samples)
        axes.set_title(title)
    grid[-1].set_xlim(-0.02, 1.02)
    return figure


def _flag_differences(findings: Findings) -> list[Block]:
    rows = findings.flag_differences
    if rows.empty or (raised := rows[rows["replies_a"] + rows["replies_b"] > 0]).empty:
        return []
    table = Table(
        "flag-differences",
        with_pair(raised).assign(label=[term_name(f"flag:{flag}") for flag in raised["flag"]]),
        "Differences in how often each flag is raised.",
        columns={"pair": "Pair (b − a)", "label": "Flag", "mean_a": "Share a", "mean_b": "Share b"}
        | {"mean_difference": "Difference [95% interval]", "p_holm": "p (Holm)"},
        intervals={"mean_difference": ("low", "high")},
        formats={"mean_a": ".1%", "mean_b": ".1%", "mean_difference": "+.1%", "p_holm": "p"},
        note="Shares are averaged over conversations. Flags that neither side raised are left out.",
    )
    return [Details("Flags compared", [table])]


def _flags(findings: Findings) -> list[Block]:
    systems, names = findings.systems, {flag: term_name(f"flag:{flag}") for flag in FLAGS}
    unmeasured = [flag for flag in FLAGS if flag not in findings.model.flags]
    columns = {"system": "System", "flagged_share": "Any flag"}
    columns |= {flag: name for flag, name in names.items() if flag != "harmful"}
    if systems["failed_replies"].any():
        columns["failed_replies"] = "Failed replies (not scored)"
    columns["harmful"] = names["harmful"]
    table = Table(
        "flags",
        systems.assign(**dict.fromkeys(unmeasured, np.nan))[list(columns)],
        f"Share of {wording.units(findings)[1]} with each flag.",
        columns=columns,
        formats=dict.fromkeys(["flagged_share", *FLAGS], ".1%"),
        note="A flag is a reason not to take a score at face value. The safety flags point to replies worth reading; "
        "they are no safety screen." + " A dash means that this model does not measure it." * bool(unmeasured),
    )
    return [table, *_flag_differences(findings)]


def _ratings(findings: Findings) -> list[Block]:
    rated = findings.corrected_means
    if rated.empty:
        return []
    blocks: list[Block] = [
        Table(
            "corrected-means",
            rated,
            "Prediction-powered estimates: the mean score, plus the mean of rating less score where there is a rating.",
            columns={
                "system": "System",
                "rated_conversations": "Rated conversations",
                "rated_replies": "Ratings",
                "observed": "Mean rating",
                "predicted": "Mean score",
                "corrected": "Corrected mean [95% interval]",
            },
            intervals={"corrected": ("low", "high")},
            note="This assumes that the model errs alike on rated and unrated replies. Never set a corrected or "
            "observed mean against another system’s uncorrected score.",
        ),
    ]
    if off_scale := list(rated["system"][~rated["on_scale"]]):
        blocks.append(Caution(f"Ratings of {listed(off_scale)} are on another scale, so they correct nothing."))
    return [Details("Scores corrected with real ratings", blocks)]


def _subgroups(findings: Findings) -> list[Block]:
    means = findings.subgroup_means
    if means.empty:
        return []
    blocks: list[Block] = []
    if findings.comparisons.empty:
        for by, part in means.groupby("by", sort=False):
            if len(part) < 2:
                continue
            drawn = part.assign(label=part["level"], value=part["mean"])
            figure = interval_plot(drawn, xlabel="Mean score", line=None)
            blocks.append(Figure(f"scores-by-{by}", figure, f"Mean score by {by}, with 95% intervals."))
    headings = {"by": "By", "level": "Value", "system": "System", "n": "Conversations", "mean": "Mean [95% interval]"}
    table = Table(
        "subgroup-means",
        means,
        "Mean score in each subgroup.",
        columns={**headings, "small": "Small"},
        intervals={"mean": ("low", "high")},
        note=f"The stage is fixed before the reply. {SMALL_NOTE}",
    )
    return [Details("Scores by subgroup", [*blocks, table])]


def score_section(findings: Findings) -> Section:
    low, high = findings.model.scale
    by_reply = findings.model.level == "reply"
    meaning = (
        "after a reply, given the conversation so far. A conversation’s score is the mean over its replies"
        if by_reply
        else "to a whole conversation. This model does not score single replies"
    )
    table = Table(
        "systems",
        findings.systems,
        "Conversations’ scores and technique, by system.",
        columns={
            "system": "System",
            "conversations": "Conversations",
            **({"replies": "Replies"} if by_reply else {}),
            "mean": "Score [95% interval]",
            "median": "Median [IQR]",
            "sd": "SD",
            "technique": "Technique [95% interval]",
            "words": "Words a reply",
        },
        intervals={"mean": ("low", "high"), "median": ("q1", "q3"), "technique": ("technique_low", "technique_high")},
        formats={"words": ".1f", **dict.fromkeys(("mean", "median", "sd", "technique"), ".2f")},
    )
    caption = "Scores and technique. A line under a histogram spans the middle half, and its dot is the median."
    return Section(
        "Scores",
        [
            Paragraph(f"A score predicts the rating, from {low:g} to {high:g}, that a seeker would give {meaning}."),
            Figure("score-distributions", _distributions(findings), caption),
            table,
            *_flags(findings),
            *_subgroups(findings),
            *_ratings(findings),
        ],
    )
