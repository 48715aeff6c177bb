"""Findings as sentences. They speak of association, never of cause."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from feedback_model.analysis.comparison.contrast import REPLIES, SCENARIOS, UNPAIRED
from feedback_model.analysis.findings import Findings
from feedback_model.cues.catalogue import GROUP_LABELS
from feedback_model.model.training.card import what_next
from feedback_model.report.render.cells import number
from feedback_model.stats.intervals import ALPHA

Row = Mapping[Any, Any]
NO_GAIN, FIXED = "†", "‡"
NO_GAIN_NOTE = (
    f"{NO_GAIN} marks a kind of cue that has not been shown to improve predictions beyond context and length."
)
FIXED_NOTE = f"{FIXED} marks a cue whose direction was set, not learned."
DESIGNS = {REPLIES: "one-reply substitution", SCENARIOS: "paired by scenario", UNPAIRED: "unpaired"}
SUBSTITUTION = (
    "Alternatives are a one-reply substitution: each answers a context that someone else built, "
    "which says nothing of how a system would hold a whole conversation."
)
CONFOUNDED = "the seekers and topics differ too, so a gap is not an effect of the counselor alone"
OTHER_SEEKERS = "The sides talked to different seekers (unpaired), so a gap may come from the seekers or their topics."
SMALL_NOTE = "A small group has fewer than ten independent units."
SIGNED = "+.3f"


def listed(items: Sequence[str]) -> str:
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} and {items[-1]}"


def scale(findings: Findings) -> str:
    low, high = findings.model.scale
    return f"{low:g} to {high:g}"


def units(findings: Findings) -> tuple[str, str]:
    """What the model scores, in the singular and the plural."""
    return ("reply", "replies") if findings.model.level == "reply" else ("conversation", "conversations")


def single_exchanges(findings: Findings) -> bool:
    """Whether every reply is a first one, so that earlier replies, positions and stages do not apply."""
    return not findings.data.scored.rows["position"].any()


def applicable(frame: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """Without the cues of earlier replies, where there are none."""
    return frame[frame["group"] != "history"] if single_exchanges(findings) else frame


def matched(findings: Findings) -> str:
    return "matched length" if single_exchanges(findings) else "matched length and position"


def not_learned(findings: Findings) -> str:
    return (
        "This model predicts held-out ratings no better than their average does. Its scores may mean nothing, so no "
        f"cues are ranked. {what_next(findings.model)}"
    )


def points(size: float) -> str:
    """Two decimals, or three where that would print zero."""
    return f"{number(size, '.2f' if size >= 0.005 else '.3f')} points"


def pair_name(row: Row) -> str:
    return f"{row['b']} − {row['a']}"


def with_pair(frame: pd.DataFrame) -> pd.DataFrame:
    """Add the column `pair`, as a table or a figure names it."""
    return frame.assign(pair=[pair_name(row) for row in frame[["a", "b"]].to_dict("records")])


def marked(frame: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """Mark the labels of families that have shown no gain and of cues whose direction is set, and name each group."""
    cues = frame["cue"] if "cue" in frame else frame["name"].where(frame["level"] == "cue", "")
    no_gain = findings.no_gain
    labels = [
        f"{label} {NO_GAIN * (family in no_gain)}{FIXED * findings.model.is_fixed(cue)}".rstrip()
        for label, family, cue in zip(frame["label"], frame["family"], cues, strict=True)
    ]
    frame = frame.assign(label=labels, part=group_labels(frame, findings))
    if "level" in frame:
        frame["label"] = frame["label"].mask((frame["level"] == "group") & (frame["part"] != ""), frame["part"])
    return frame


def explain_marks(labels: Iterable[str]) -> str:
    """What the marks that occur in `labels` mean."""
    text = "".join(labels)
    return " ".join(note for mark, note in ((NO_GAIN, NO_GAIN_NOTE), (FIXED, FIXED_NOTE)) if mark in text)


def group_labels(frame: pd.DataFrame, findings: Findings) -> list[str]:
    return [group_label(group, findings) for group in frame["group"]]


def group_label(group: str, findings: Findings) -> str:
    if group == "reply" and findings.model.level != "reply":
        return "The counselor's replies, on average"
    if group == "history" and single_exchanges(findings):
        return "Being a first reply"
    label = GROUP_LABELS.get(group, "")
    return label[:1].upper() + label[1:]


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {number(p, 'p')}"


def span(row: Row, spec: str = SIGNED) -> str:
    return f"{number(row['low'], spec)} to {number(row['high'], spec)}"


def who_leads(rows: Sequence[Row]) -> str:
    """The verdicts of pairs that all have one system in common."""
    shared = "a" if len({row["a"] for row in rows}) == 1 else "b"
    anchor = rows[0][shared]
    outcomes: dict[tuple[int, bool], list[str]] = {}
    for row in rows:
        tested = row["verdict"] != "untested"
        level = row["verdict"] == "unclear" or (not tested and not abs(row["mean_difference"]) >= 0.0005)
        sign = 0 if level else 1 if (row["mean_difference"] > 0) == (shared == "a") else -1
        outcomes.setdefault((sign, tested), []).append(row["b" if shared == "a" else "a"])
    sentences = []
    for (sign, tested), names in outcomes.items():
        others = listed(names)
        claims = {
            1: f"{others} scored higher than {anchor}" if shared == "a" else f"{anchor} scored lower than {others}",
            -1: f"{anchor} scored higher than {others}",
            0: f"No clear difference between {anchor} and {'any of ' * (len(names) > 1)}{others}",
        }
        sentences.append(claims[sign] + ("." if tested else ", on too little data for a test."))
    return " ".join(sentences)


def how_much(row: Row) -> str:
    gap = row["mean_difference"]
    means = f"{number(row['mean_b'], '.2f')} against {number(row['mean_a'], '.2f')}"
    if not abs(gap) >= 0.0005:
        return f"{row['b']} scores as {row['a']} does ({means})."
    text = f"{row['b']} scores {points(abs(gap))} {'higher' if gap > 0 else 'lower'} than {row['a']} ({means})"
    if row["verdict"] not in ("higher", "lower"):
        return f"{text}."
    return f"{text}, a {row['band']} gap for predictions (Cliff’s delta {number(row['cliffs_delta'], '+.2f')})."


def gap_with_span(row: Row) -> str:
    """A second look at a gap. Its interval may hold zero although the first one's does not."""
    interval: str = "no interval" if pd.isna(row["low"]) else span(row)
    return f"{number(row['mean_difference'], SIGNED)} ({interval})"


def how_sure(row: Row) -> str:
    """It calls scores equivalent only where the findings do."""
    if row["verdict"] == "untested":
        return str(row["note"])
    figures = f"95% interval {span(row)}, {p_value(row['p'])}"
    if row["p"] < ALPHA <= row.get("p_holm", 0):
        text = f"The gap is borderline: {figures}, but {p_value(row['p_holm'])} after correcting for all pairs."
    else:
        text = f"{'Chance is an unlikely explanation' if row['p'] < ALPHA else 'The gap could be chance'}: {figures}."
    if row["equivalent"]:
        return f"{text} Predicted scores are equivalent within ±{row['margin']:.3g}."
    if reason := row["equivalence_withheld"]:
        return f"{text} The scores are close, but that does not make the two alike: {reason}."
    return text if row["p"] < ALPHA else f"{text} That does not show that the two are alike."
