"""The section on each system's scores, flags and real ratings."""

import matplotlib.figure
import numpy as np

from feedback_model.analysis.findings import Findings
from feedback_model.model.scored import FLAGS
from feedback_model.report.render.drawing import INK, color, fit, interval_plot, new_figure, styled
from feedback_model.report.render.page import Block, Caution, Details, Figure, Heading, Paragraph, Section, Table
from feedback_model.report.standard.wording import flag_label, listed

_DOTS_UP_TO = 15
SMALL_NOTE = "A small group has fewer than ten independent units."


@styled()
def _distributions(findings: Findings) -> matplotlib.figure.Figure:
    data = findings.data
    sides = [data.side(system) for system in data.systems]
    replies = [side.pick(data.score) for side in sides]
    panels = {"Conversations": [side.by_conversation(scores) for side, scores in zip(sides, replies, strict=True)]}
    if findings.model.level == "reply":
        panels["Replies"] = replies
    profiles = [findings.model.references[name] for name in findings.references]
    panels["Conversations"] += [np.array(profile["percentiles"]) for profile in profiles]
    names = [*data.systems, *(profile["label"] for profile in profiles)]
    figure, grid = new_figure(1.0 + 0.62 * len(names), columns=len(panels), sharex=True, sharey=True)
    for axes, (title, samples) in zip(grid, panels.items(), strict=True):
        for index, values in enumerate(samples):
            if len(values) <= _DOTS_UP_TO or np.ptp(values) == 0:
                axes.plot(values[:_DOTS_UP_TO], [index] * len(values[:_DOTS_UP_TO]), "o", color=color(index), alpha=0.7)
                continue
            counts, edges = np.histogram(values, bins=int(np.clip(np.sqrt(len(values)) * 1.5, 8, 50)))
            floor = index + 0.25
            axes.stairs(floor - 0.7 * counts / counts.max(), edges, baseline=floor, fill=True, color=color(index))
            q1, median, q3 = np.quantile(values, [0.25, 0.5, 0.75])
            axes.plot([q1, q3], [floor + 0.09] * 2, color=INK, linewidth=1.6)
            axes.plot(median, floor + 0.09, "o", color=INK, markersize=4)
        axes.set(title=title, xlabel="Score", ylim=(len(names) - 0.45, -0.55))
        axes.set_yticks(range(len(names)), [fit(name, 24) for name in names])
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
    return figure


def _flags(findings: Findings) -> list[Block]:
    systems = findings.systems
    columns = {
        "system": "System",
        "flagged_share": "Any flag",
        **{it: flag_label(it) for it in FLAGS},
    }
    shares = ["flagged_share", *FLAGS]
    if systems["failed_replies"].any():
        columns["failed_replies"] = "Failed replies (not scored)"
    return [
        Table(
            "flags",
            systems[list(columns)],
            f"Share of {'replies' if findings.model.level == 'reply' else 'conversations'} with each flag.",
            columns=columns,
            formats=dict.fromkeys(shares, ".1%"),
            note="A flag is a reason not to take a score at face value. "
            "“Crisis unanswered” points to replies worth reading; it is no safety screen.",
        )
    ]


def _ratings(findings: Findings) -> list[Block]:
    rated = findings.corrected_means
    if rated.empty:
        return [Paragraph("The input has no real ratings, so the scores cannot be checked or corrected on it.")]
    low, high = findings.model.scale
    blocks: list[Block] = [
        Heading("Corrected with real ratings"),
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
        blocks.append(
            Caution(f"Ratings of {listed(off_scale)} lie outside {low:g} to {high:g}, so they correct nothing.")
        )
    return blocks


def _subgroups(findings: Findings) -> list[Block]:
    means = findings.subgroup_means
    if means.empty:
        return []
    blocks: list[Block] = []
    if findings.comparisons.empty:
        for by, part in means.groupby("by", sort=False):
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
        "Conversation scores by system.",
        columns={
            "system": "System",
            "conversations": "Conversations",
            **({"replies": "Replies"} if by_reply else {}),
            "mean": "Mean [95% interval]",
            "median": "Median [IQR]",
            "sd": "SD",
            "words": "Words a reply",
        },
        intervals={"mean": ("low", "high"), "median": ("q1", "q3")},
        formats={"words": ".1f"},
    )
    caption = "Score distributions. A line under a histogram spans the middle half, and its dot is the median."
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
