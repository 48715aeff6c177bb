"""An LLM's reading of seekers' emotions on the page, beside their own reports and predicted feedback."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from feedback_model.analysis.observers import beside_scores as observers
from feedback_model.analysis.observers.appraisals import RATED, AppraisalSummary, summarize
from feedback_model.report.observers.judgements import BESIDE, LISTED, correlation_table, unmatched
from feedback_model.report.render.cells import count, number
from feedback_model.report.render.drawing import interval_plot
from feedback_model.report.render.page import Block, Bullets, Caution, Details, Figure, Heading, Section, Table
from feedback_model.report.render.writing import jsonable

_OBSERVER = (
    "These readings are an observer's view, not the seeker's. That holds for the self view too: there the LLM only "
    "imagines being the person."
)
_WHO = {"judge": "Judge", "view": "View"}


def appraisal_sections(
    appraisals: pd.DataFrame, rows: pd.DataFrame, *, text: bool = True, seed: int = 0
) -> tuple[list[Section], dict[str, Any]]:
    """A section and its summary. `rows` are scored replies. Without `text` the LLM's answers are left out."""
    summary = summarize(appraisals)
    blocks: list[Block] = [Caution(_OBSERVER), Bullets(list(describe_appraisals(summary)))]
    beside: list[dict[str, Any]] = []
    if summary.views["parse_rate"].any():
        blocks += _ratings(summary)
        more, beside = _beside(appraisals, observers.predictions(rows), seed)
        blocks += [Heading(BESIDE), *more]
    if text and "answer" in appraisals:
        answers = appraisals[["system", "conversation_id", "judge", "view", "status", "answer"]]
        blocks.append(
            Details("The answers as given", [Table("appraisal_answers", answers, "The answers.", rows=LISTED)])
        )
    stored = jsonable(summary) | {"view": "observer", "beside_predicted_feedback": jsonable(beside)}
    return [Section("An observer's reading of emotion", blocks)], stored


def describe_appraisals(summary: AppraisalSummary) -> Iterator[str]:
    """The results in sentences, for the page and for the terminal."""
    intensities = summary.ratings[summary.ratings["field"] == "intensity"]
    for view, emotion, intensity in zip(
        *(part.itertuples() for part in (summary.views, summary.emotions, intensities)), strict=True
    ):
        who = f"{view.judge}, {view.view} view"
        yield (
            f"{who}: {view.complete:,} of {count(view.asked, 'answer')} complete; "
            f"{number(view.parse_rate, '.0%')} of all fields could be read."
        )
        if emotion.n:
            readers = f", as readers do in {number(emotion.readers_own_match, '.1%')}" * bool(
                pd.notna(emotion.readers_own_match)
            )
            yield (
                f"{who}: names the person's own emotion in {number(emotion.own_match, '.1%')} of "
                f"{count(emotion.n, 'text')}{readers}; always naming the commonest would give "
                f"{number(emotion.commonest_own, '.1%')}."
            )
        if pd.notna(intensity.own_error):
            yield (
                f"{who}: intensity is {number(intensity.own_error, '.2f')} points from the person's own on average "
                f"(bias {number(intensity.own_bias, '+.2f')}, Spearman {number(intensity.own_spearman, '+.2f')}, "
                f"{count(intensity.n, 'text')})."
            )
        if view.compared:
            yield (
                f"{who}: of {count(view.compared, 'appraisal')}, closer to a reader on {view.closer_to_readers} and to "
                f"the person on {view.closer_to_self}; always answering 3 would be closer to a reader on "
                f"{view.midpoint_closer_to_readers}. By rank correlation, a reader leads on "
                f"{view.correlates_more_with_readers} and the person on {view.correlates_more_with_self}."
            )


def _ratings(summary: AppraisalSummary) -> list[Block]:
    ratings = summary.ratings[summary.ratings["mean"].notna()]
    compared = ratings[ratings["closer"] != ""]
    columns = _WHO | {"field": "Appraisal", "mean": "Mean, 1 to 5"}
    if ratings["own_error"].notna().any():
        columns |= {"n": "Texts compared", "own_error": "Distance to the person"}
    if len(compared):
        columns |= {"readers_error": "To a reader", "difference": "Difference [95% interval]", "p_holm": "p (Holm)"}
        columns |= {"own_spearman": "Spearman with the person", "readers_spearman": "With a reader"}
    table = Table(
        "appraisal_ratings",
        ratings,
        "Intensity and the appraisals. A distance is a mean absolute difference.",
        columns=columns,
        intervals={"difference": ("low", "high")},
        formats={name: ".2f" for name in columns if name.endswith(("mean", "error", "spearman"))}
        | {"difference": "+.2f", "p_holm": "p"},
    )
    blocks: list[Block] = [Details("Appraisal by appraisal", [table])] if len(ratings) else []
    if len(compared):
        plotted = compared.assign(
            label=compared["field"], value=compared["difference"], series=compared["judge"] + ", " + compared["view"]
        )
        figure = interval_plot(
            plotted, xlabel="Distance to the person less distance to a reader (right: closer to readers)"
        )
        blocks.insert(0, Figure("appraisal_closeness", figure, "Whom the ratings are closer to, with 95% intervals."))
    return blocks


def _beside(appraisals: pd.DataFrame, predicted: pd.DataFrame, seed: int) -> tuple[list[Block], list[dict[str, Any]]]:
    both = appraisals.merge(predicted)
    if both.empty:
        return [unmatched(appraisals["system"], predicted)], []
    blocks: list[Block] = []
    results = []
    for (judge, view), part in appraisals.groupby(list(_WHO), sort=False):
        groups = observers.feedback_by_reading(part, predicted)
        values = part.melt(observers.KEY, list(RATED), var_name="name")
        related = observers.correlations(values, predicted, seed=seed)
        results.append({"judge": judge, "view": view, "groups": groups, "correlations": related})
        if len(groups):
            blocks.append(
                Table(
                    f"appraisal_feedback_{view}",
                    groups,
                    f"Predicted feedback by the emotion that {judge} read, in the {view} view.",
                    columns={"group": "Conversations", "n": "Number", "predicted": "Predicted feedback [95% interval]"},
                    intervals={"predicted": ("low", "high")},
                    formats={"predicted": ".2f"},
                )
            )
        if len(related):
            table = correlation_table(f"appraisal_correlations_{view}", related, "Appraisal")
            blocks.append(Details(f"Each appraisal and predicted feedback: {judge}, {view} view", [table]))
    return [*blocks, _conversations(both)], results


def _conversations(both: pd.DataFrame) -> Table:
    columns = {"system": "System", "conversation_id": "Conversation", **_WHO, "emotion": "Emotion read"}
    columns |= {"own_emotion": "Seeker's own", "intensity": "Intensity read", "own_intensity": "Seeker's own intensity"}
    columns = {name: heading for name, heading in columns.items() if name in both} | {"predicted": "Predicted feedback"}
    caption = "Conversation by conversation."
    if "own_emotion" in both:
        differs = both["emotion"].notna() & both["own_emotion"].notna() & (both["emotion"] != both["own_emotion"])
        both = pd.concat([both[differs], both[~differs]])
        caption = "Conversation by conversation, first those in which observer and seeker name different emotions."
    formats = {name: "g" for name in columns if name.endswith("intensity")} | {"predicted": ".2f"}
    frame = both[list(columns)].fillna({name: "" for name in columns if name.endswith("emotion")})
    return Table("appraisal_conversations", frame, caption, columns=columns, formats=formats, rows=LISTED)
