"""The section on the ratings themselves: each system's, their differences, and how the predictions follow them."""

import pandas as pd

from feedback_model.analysis.findings import Findings
from feedback_model.analysis.ratings.results import RatingFindings
from feedback_model.report.ratings import wording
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
    Table,
)
from feedback_model.report.standard.wording import matched, with_pair

_DRAWN_PAIRS = 10
_BOUNDS = ("low", "high")
_FORMATS = {"mean_difference": "+.3f", "p": "p", "p_holm": "p", "cliffs_delta": "+.2f", "cohens_d": "+.2f"}
_MEASURES = {"score": "Predicted score", "technique": "Technique", "words": "Length in words"}


def _systems(ratings: RatingFindings) -> Table:
    columns = {"system": "System", "conversations": "Conversations", "ratings": "Ratings"}
    columns |= {"raters": "Raters"} if ratings.raters else {}
    return Table(
        "ratings",
        ratings.systems,
        "The real ratings of each system.",
        columns=columns | {"mean": "Mean [95% interval]", "sd": "SD"},
        intervals={"mean": _BOUNDS},
        formats={"mean": ".2f", "sd": ".2f"},
        note="Each conversation counts once in a mean, however many ratings it has. SD is that of single ratings.",
    )


def _figure(findings: Findings, ratings: RatingFindings) -> list[Block]:
    views = {
        "As rated": ratings.comparisons,
        f"At {matched(findings)}": ratings.matched,
        "Within raters who saw both": ratings.same_raters,
    }
    frame = with_pair(pd.concat([view.assign(series=name) for name, view in views.items() if len(view)]))
    frame = frame[frame["pair"].isin(frame["pair"].unique()[:_DRAWN_PAIRS]) & frame["low"].notna()]
    if frame.empty:
        return []
    drawn = frame.assign(label=frame["pair"], value=frame["mean_difference"])
    figure = interval_plot(drawn, xlabel="Difference in mean rating, in its own points", series=list(views))
    caption = "Differences in real ratings, with 95% intervals."
    caption += " The matched one covers only the lengths that both systems use." * (not ratings.matched.empty)
    return [Figure("observed", figure, caption)]


def _pairs_table(name: str, frame: pd.DataFrame, caption: str, columns: dict[str, str], note: str = "") -> Table:
    intervals = {"mean_difference": _BOUNDS}
    if "cliffs_delta_low" in frame:
        intervals["cliffs_delta"] = ("cliffs_delta_low", "cliffs_delta_high")
    columns = {"pair": "Pair", **columns}
    kept = [*columns, "a", "b", *(bound for bounds in intervals.values() for bound in bounds)]
    return Table(
        name, with_pair(frame)[kept], caption, columns=columns, intervals=intervals, formats=_FORMATS, note=note
    )


def _differences(findings: Findings, ratings: RatingFindings) -> list[Block]:
    rows = ratings.comparisons
    if rows.empty:
        return []
    tested = {"mean_difference": "Difference [95% interval]", "p": "p"}
    columns = {"n": "n", **tested, **({"p_holm": "p (Holm)"} if len(rows) > 1 else {})}
    columns |= {"cliffs_delta": "Cliff’s delta [95% interval]", "band": "Size", "cohens_d": "Cohen’s d"}
    note = "n counts conversations: on each side when paired, and on both together when not."
    note += " The intervals allow for raters who are harsher or kinder than others." * (ratings.raters > 1)
    blocks = [*_figure(findings, ratings), _pairs_table("observed", rows, "Real ratings compared.", columns, note)]
    if not rows["paired"].all():
        blocks.append(
            Note("Where systems are unpaired, their seekers differ too, so a gap is not the counselor’s alone.")
        )
    if len(ratings.same_raters):
        caption = "The differences within raters, which a harsh rater who saw more of one system cannot bias."
        blocks.append(
            _pairs_table("observed-within-raters", ratings.same_raters, caption, {"raters": "Raters", **tested})
        )
    if len(ratings.subgroups):
        columns = {"by": "By", "level": "Value", "n": "n", **tested, "p_holm": "p (Holm)"}
        table = _pairs_table(
            "observed-subgroups", ratings.subgroups, "Real ratings compared within subgroups.", columns
        )
        blocks.append(Details("By subgroup", [table]))
    return blocks


def _predictions(findings: Findings, ratings: RatingFindings) -> list[Block]:
    blocks: list[Block] = [Heading("Do the predictions follow them?"), Paragraph(wording.agreement(ratings))]
    if contradicted := wording.contradictions(findings, ratings):
        blocks.append(Bullets(contradicted))
    if ratings.agreement["low"].notna().any():
        blocks.append(
            Table(
                "agreement",
                ratings.agreement.assign(label=ratings.agreement["measure"].map(_MEASURES)),
                "Rank correlation of each measure with the real ratings.",
                columns={"label": "Measure", "spearman": "Spearman [95% interval]", "n": "Ratings"},
                intervals={"spearman": _BOUNDS},
                formats={"spearman": ".2f"},
            )
        )
    note = "Predictions leave out the raters’ own variation, so their effect sizes are larger than the real ones."
    if not ratings.on_model_scale:
        low, high = findings.model.scale
        note += (
            f" These ratings do not seem to be the ones that the model predicts, from {low:g} to {high:g}, so the two"
            " are compared by rank only, and no rating corrects a score."
        )
    return [*blocks, Note(note)]


def differences_section(findings: Findings, ratings: RatingFindings) -> Section:
    blocks: list[Block] = [Paragraph(wording.what_was_rated(ratings))]
    blocks += [Caution(ratings.caution)] if ratings.caution else []
    return Section(
        "Real ratings", [*blocks, _systems(ratings), *_differences(findings, ratings), *_predictions(findings, ratings)]
    )
