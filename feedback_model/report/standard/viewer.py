"""The viewer of replies and conversations."""

from collections.abc import Hashable, Iterable
from typing import Any

import pandas as pd

from feedback_model.analysis.explanation.excerpts import Excerpt
from feedback_model.analysis.explanation.shortlist import EXTREMES, QUEUE
from feedback_model.analysis.findings import Findings
from feedback_model.model.profile import by_conversation
from feedback_model.model.scored import SAFETY_FLAGS, Scored
from feedback_model.report.render.cells import count
from feedback_model.report.render.explanation import explanation_html
from feedback_model.report.render.glossary import term_name
from feedback_model.report.render.page import Caution, Paragraph, Section, Table, Widget
from feedback_model.report.standard import wording

TITLE = "Transcripts"
REVIEW_LINK = Widget("review_link.html", {})


def _tallies(scored: Scored, systems: list[str], flags: Iterable[str]) -> list[dict[Hashable, int]]:
    """For each system, how many of its rows each choice of the flag control would keep."""
    masks = {
        "any": scored.flagged(),
        "safety": scored.flagged(*SAFETY_FLAGS),
        **{it: scored.flagged(it) for it in flags},
    }
    table = pd.DataFrame({"": True, **masks}).groupby(scored.rows["system"].to_numpy()).sum()
    return table.loc[systems].to_dict("records")


def _sides(excerpt: Excerpt, scored: Scored, systems: list[str]) -> list[dict[str, Any]]:
    """The conversation's own system and then each alternative's, with the means of all its replies there."""
    rows = scored.rows.iloc[excerpt.rows]
    return [
        {
            "system": systems.index(str(system)),
            "score": round(float(own["score"].mean()), 6),
            "technique": round(float(own["technique"].mean()), 6),
            "flagged": round(float((own["flags"] != "").mean()), 6),
        }
        for system, own in rows.groupby("system", sort=False, observed=True)
    ]


def _selection(findings: Findings) -> str:
    data, (unit, units) = findings.data, wording.units(findings)
    exchanges = [exchange for excerpt in data.excerpts for exchange in excerpt.exchanges]
    shown = [reply.row for exchange in exchanges for reply in exchange.replies if reply.row is not None]
    if len(shown) == len(data.scored):
        return f"Every {unit} is here."
    unsafe = data.scored.flagged(*SAFETY_FLAGS)
    queue = (
        f"every {unit} with a safety flag (up to {QUEUE})"
        if unsafe[shown].sum() == unsafe.sum()
        else f"{unsafe[shown].sum():,} of the {unsafe.sum():,} {units} with a safety flag (the queue takes {QUEUE}, "
        "harmful ones first; `feedback-model score` lists all)"
    )
    return (
        f"This page holds {len(shown):,} of {count(len(data.scored), unit, units)}: {queue}, each system’s "
        f"{EXTREMES} lowest and highest in score and in technique, and a sample of conversations. As a set they are "
        "not typical."
    )


def viewer_section(findings: Findings) -> Section:
    """Empty when the dataset was collected without text."""
    data, model, ratings = findings.data, findings.model, findings.ratings
    if not data.excerpts:
        return Section(TITLE, [])
    viewer = {
        "entries": [(excerpt, _sides(excerpt, data.scored, data.systems)) for excerpt in data.excerpts],
        "systems": data.systems,
        "flags": {flag: term_name(f"flag:{flag}") for flag in model.flags},
        "safety_flags": SAFETY_FLAGS,
        "tallies": _tallies(data.scored, data.systems, model.flags),
        "by_reply": model.level == "reply",
        "rating_scale": None if ratings is None or ratings.on_model_scale else ratings.scale,
        "explanation": explanation_html,
    }
    table = Table(
        "conversations", by_conversation(data.scored), "Every conversation’s score, flags and skills.", rows=0
    )
    doubt = [Caution("This model has learned nothing: its explanations are only arithmetic.")] * (not model.has_learned)
    return Section(TITLE, [Paragraph(_selection(findings)), *doubt, Widget("viewer.html", viewer), table])
