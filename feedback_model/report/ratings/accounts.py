"""The section on how much of a real gap between two systems each cue accounts for."""

import pandas as pd

from feedback_model.analysis.ratings.results import RatingFindings
from feedback_model.report.ratings.wording import EFFECT, Row
from feedback_model.report.render.cells import number
from feedback_model.report.render.drawing import interval_plot
from feedback_model.report.render.page import Block, Details, Figure, Note, Paragraph, Section, Table
from feedback_model.report.standard.wording import pair_name

_DRAWN = 10
_POINTS = "+.3f"


def _pair(row: Row, accounts: pd.DataFrame) -> list[Block]:
    gap, shares = row["mean_difference"], accounts["jointly"] / row["mean_difference"]
    shown = accounts[accounts["discovery"] | (accounts["cue"] == "words")].head(_DRAWN)
    widen, narrow = (number(abs(part.sum()), ".0%") for part in (shares[shares > 0], shares[shares < 0]))
    text = (
        f"{row['b']} was rated {number(abs(gap), '.3f')} points {row['verdict']} than {row['a']}. Of length and the "
        f"strongest cues, taken jointly, some account for {widen} of that gap and others take back {narrow}. That "
        f"leaves {number(1 - shares.sum(), '.0%')} to things that these cues do not measure."
    )
    figure = interval_plot(
        shown.assign(value=shown["alone"]), xlabel=f"Points of the gap of {number(gap, _POINTS)} ({pair_name(row)})"
    )
    table = Table(
        f"real-gap-{row['b']}-vs-{row['a']}",
        pd.concat([shown, accounts]).drop_duplicates("cue"),
        f"What accounts for the real gap, {pair_name(row)}.",
        columns={"label": "Cue", "difference": "Difference in the cue (SD)", "effect": "Standardised effect"}
        | {"alone": "Points, alone [95% interval]", "share": "Share of the gap", "jointly": "Points, jointly"},
        intervals={"alone": ("low", "high")},
        formats={"difference": EFFECT, "effect": EFFECT, "alone": _POINTS, "share": ".0%", "jointly": _POINTS},
        note="“Jointly” is from one regression on length and the strongest cues. It adds up; a dash is a cue "
        "outside it.",
        rows=len(shown),
    )
    caption = f"The points of {pair_name(row)} that each discovery accounts for alone, with 95% intervals."
    return [Paragraph(text), Figure(table.name, figure, caption), table]


def accounts_section(ratings: RatingFindings) -> Section:
    """Only for gaps that are clear: a share of nothing is noise."""
    parts = dict(list(ratings.accounts.groupby(["a", "b"]))) if len(ratings.accounts) else {}
    rows = [
        row
        for row in ratings.comparisons.to_dict("records")
        if row["verdict"] in ("higher", "lower") and (row["a"], row["b"]) in parts
    ]
    blocks: list[Block] = []
    for row in rows:
        pair = _pair(row, parts[row["a"], row["b"]])
        blocks += [Details(pair_name(row), pair)] if blocks else pair
    note = (
        "A cue accounts for its difference between the systems times its adjusted association with the rating. Cues "
        "that go together claim the same points, so the shares do not add up, and a negative one works against the gap."
    )
    return Section("What accounts for the real gap", [*blocks, Note(note)] if blocks else [])
