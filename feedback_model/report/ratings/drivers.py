"""The section on which cues go with the real ratings."""

import pandas as pd

from feedback_model.analysis.findings import Findings
from feedback_model.analysis.ratings.atlas import RATERS
from feedback_model.analysis.ratings.results import RatingFindings
from feedback_model.analysis.ratings.trees import FEWEST_CONVERSATIONS
from feedback_model.report.ratings import wording
from feedback_model.report.ratings.figures import forest_plot, shape_plot
from feedback_model.report.ratings.wording import EFFECT
from feedback_model.report.render.cells import count, number
from feedback_model.report.render.page import (
    Block,
    Bullets,
    Details,
    Figure,
    Heading,
    Note,
    Paragraph,
    Quote,
    Section,
    Table,
)
from feedback_model.report.standard.wording import span

_TOLD, _DRAWN, _LISTED = 6, 15, 20


def _leading(ratings: RatingFindings, most: int) -> pd.DataFrame:
    """The strongest drivers, and after them the counselor's cues that come nearest."""
    own = ratings.drivers[ratings.drivers["group"] != "context"]
    return pd.concat([ratings.strongest, own]).drop_duplicates("cue").head(most)


def _opening(findings: Findings, ratings: RatingFindings) -> list[Block]:
    drivers = ratings.drivers
    rated = "replies" if ratings.level == "reply" else "conversations, pooled over all counselors"
    blocks: list[Block] = [
        Paragraph(
            f"This compares rated {rated}, with no prediction involved. Each cue is adjusted for "
            f"{wording.held_equal(findings, ratings)}. Of {len(drivers):,} measures tested, "
            f"{int(drivers['discovery'].sum()):,} went with the ratings at a false discovery rate of 5%."
        ),
        Bullets(wording.drivers(findings, ratings, _TOLD)),
    ]
    if len(ratings.strongest):
        blocks.append(
            Note(f"These are associations: doing more of a thing need not change a rating. {wording.power(ratings)}")
        )
    lengthy = drivers[drivers["only_length"] & (drivers["group"] == "reply")]
    if len(lengthy) and drivers["discovery"][drivers["cue"] == "words"].any():
        labels = lengthy.sort_values("before_length", key=abs, ascending=False)["label"]
        blocks.append(Paragraph(f"{wording.quoted(list(labels))} went with the ratings only through reply length."))
    return blocks


def _table(name: str, drivers: pd.DataFrame, caption: str, rows: int) -> Table:
    return Table(
        name,
        drivers,
        caption,
        columns={
            "label": "Cue",
            "raw": "Raw [95% interval]",
            "effect": "Adjusted [95% interval]",
            "q": "q",
            "n": "Ratings",
        },
        intervals={"raw": ("raw_low", "raw_high"), "effect": ("low", "high")},
        formats={"raw": EFFECT, "effect": EFFECT, "q": "p"},
        note="Standard deviations of the rating per standard deviation of the cue. A q under 0.05 is a discovery.",
        rows=rows,
    )


def _estimates(ratings: RatingFindings) -> list[Block]:
    drivers, drawn = ratings.drivers, _leading(ratings, _DRAWN)
    seekers = drivers["group"] == "context"
    blocks: list[Block] = []
    if len(drawn):
        caption = (
            "Forest plot of the counselor’s strongest cues, with 95% intervals. To the right, more of the cue goes "
            "with higher ratings. A star marks a discovery; a cue without one may be chance, whatever its interval."
        )
        blocks.append(Figure("drivers", forest_plot(drawn), caption))
        blocks.append(
            _table("drivers", drivers[~seekers], "The counselor’s cues and skills, the surest first.", _LISTED)
        )
    if seekers.any():
        table = _table("drivers-of-the-seeker", drivers[seekers], "The seeker’s cues, the surest first.", _LISTED)
        about = Paragraph("These tell which seekers and moments get high ratings, not what a counselor should do.")
        blocks.append(Details("The seeker’s part", [about, table]))
    return blocks


def _shapes(findings: Findings, ratings: RatingFindings) -> list[Block]:
    shapes = ratings.shapes
    if len(shapes):
        shapes = shapes[shapes.duplicated("cue", keep=False)]
    if shapes.empty:
        return []
    catalogue = findings.model.catalogue
    units = {cue: catalogue[cue].unit if cue in catalogue else "0 to 1" for cue in shapes["cue"]}
    caption = (
        "The mean rating at each level of a cue, adjusted, with 95% intervals. A line that flattens says that more "
        "of the cue stops mattering."
    )
    return [Heading("The shape of the strongest effects"), Figure("driver-shapes", shape_plot(shapes, units), caption)]


def _examples(ratings: RatingFindings) -> list[Block]:
    if ratings.examples.empty:
        return []
    rated = "rated" if ratings.level == "reply" else "from a conversation rated"
    labels = ratings.drivers.set_index("cue")["label"]
    blocks: list[Block] = [
        Heading("What they look like"),
        Paragraph("Real replies that are high and low on each cue. Their ratings played no part in picking them."),
    ]
    for cue, rows in ratings.examples.groupby("cue", sort=False):
        quotes = [
            Quote(
                row["text"],
                f"{row['end'].capitalize()} on the cue · {row['system']} · {rated} {row['rating']:.3g}",
                row["prompt"],
            )
            for row in rows.to_dict("records")
        ]
        blocks.append(Details(f"High and low on “{labels[cue]}”", quotes))
    return blocks


def _second_opinion(ratings: RatingFindings) -> list[Block]:
    trees, heading = ratings.trees, Heading("A second opinion: trees trained on these ratings")
    if not trees.tried:
        few = "are too few" if ratings.conversations < FEWEST_CONVERSATIONS else "are too much alike"
        return [heading, Paragraph(f"{count(ratings.conversations, 'conversation')} {few} to train trees on.")]
    accuracy = f"held-out r = {number(trees.pearson.value, '.2f')}, {span(trees.pearson._asdict(), '.2f')}"
    if trees.ranking.empty:
        text = (
            f"The trees learned nothing that holds on new ratings ({accuracy}), or no one cue stood out, so they give "
            "no SHAP ranking. They need more data than the tests above, which stand."
        )
        return [heading, Paragraph(text)]
    top = trees.ranking.head(_DRAWN)
    said = {
        "same": "Both methods point the same way on {}.",
        "opposite": "They point opposite ways on {}: trust neither without a closer look.",
        "trees only": "Only the trees lean on {}, which may stand in for something else, or have no one direction.",
    }
    sentences = [
        text.format(wording.quoted(labels))
        for kind, text in said.items()
        if (labels := list(top["label"][top["agreement"] == kind]))
    ]
    cues = ratings.strongest[ratings.strongest["kind"] == "cue"]
    if missed := list(cues["label"][~cues["cue"].isin(top["cue"])]):
        sentences.append(
            f"The trees do not rank {wording.quoted(missed)} highly; they share credit among cues that go together."
        )
    table = Table(
        "drivers-and-shap",
        trees.ranking,
        "The trees’ SHAP ranking beside the adjusted associations.",
        columns={"rank": "Rank", "label": "Cue", "importance": "Mean |SHAP|", "trees": "Trees: more goes with"}
        | {"effect": "Adjusted", "q": "q", "agreement": "Agreement"},
        formats={"effect": EFFECT, "q": "p"},
        note="Only cues that weigh more than they do under shuffled ratings are ranked.",
        rows=_DRAWN,
    )
    opening = f"XGBoost was trained on all cues at once, with no direction set ({accuracy})."
    return [heading, Paragraph(opening), Bullets(sentences), table]


def _public(ratings: RatingFindings) -> list[Block]:
    rows = _leading(ratings, _DRAWN)
    if not (rows["held"] != "").any():
        return []
    kinds = {raters.replace(" ", "_"): raters.capitalize() for raters in RATERS}
    intervals = {"effect": ("low", "high"), **{name: (f"{name}_low", f"{name}_high") for name in kinds}}
    columns = {"label": "Cue", "effect": "Here", **kinds, "held": "The direction found here"}
    table = Table(
        "drivers-and-atlas",
        rows[["cue", *columns, *(bound for bounds in intervals.values() for bound in bounds)]],
        "The adjusted associations here, beside the meta-analysis of public corpora for each kind of rater.",
        columns=columns,
        intervals=intervals,
        formats=dict.fromkeys(intervals, EFFECT),
        note="Recipients rated support that they got themselves. A direction held in a corpus if its 95% interval "
        "there lies on that side of zero; small corpora seldom show anything.",
    )
    return [Heading("Does it hold elsewhere?"), table]


def drivers_section(findings: Findings, ratings: RatingFindings) -> Section:
    title = "What drives the ratings"
    if ratings.drivers.empty:
        return Section(title, [Paragraph(wording.drivers(findings, ratings, _TOLD)[0])])
    blocks = [*_opening(findings, ratings), *_estimates(ratings), *_shapes(findings, ratings), *_examples(ratings)]
    return Section(title, [*blocks, *_public(ratings), *_second_opinion(ratings)])
