"""Findings as sentences. They speak of association, never of cause."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from feedback_model.analysis.comparison.contrast import REPLIES, SCENARIOS, UNPAIRED
from feedback_model.analysis.findings import Findings
from feedback_model.cues.catalogue import GROUP_LABELS
from feedback_model.report.render.cells import number
from feedback_model.stats.intervals import ALPHA

Row = Mapping[str, Any]
NO_GAIN, FIXED = "†", "‡"
NO_GAIN_NOTE = f"{NO_GAIN} marks a cue family that has shown no held-out gain over context with reply length."
FIXED_NOTE = f"{FIXED} marks a cue whose direction was set, not learned."
DESIGNS = {REPLIES: "one-reply substitution", SCENARIOS: "paired by scenario", UNPAIRED: "unpaired"}
SUBSTITUTION = (
    "Alternatives are a one-reply substitution: each answers a context that someone else built, "
    "which says nothing of how a system would hold a whole conversation."
)
CONFOUNDED = "the seekers and topics differ too, so a gap is not an effect of the counselor alone"
SIGNED = "+.3f"


def listed(items: Sequence[str]) -> str:
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} and {items[-1]}"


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
    label = GROUP_LABELS.get(group, "")
    return label[:1].upper() + label[1:]


def flag_label(flag: str) -> str:
    return flag.replace("_", " ").capitalize().replace("english", "English")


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
            1: f"{others} scored higher than {anchor}",
            -1: f"{anchor} scored higher than {others}",
            0: f"No clear difference between {anchor} and {'any of ' * (len(names) > 1)}{others}",
        }
        sentences.append(claims[sign] + ("." if tested else ", on too little data for a test."))
    return " ".join(sentences)


def how_much(row: Row) -> str:
    means = f"{number(row['mean_b'], '.2f')} against {number(row['mean_a'], '.2f')}"
    delta = f"; Cliff’s delta {number(row['cliffs_delta'], '+.2f')}, {row['band']}" * (row["verdict"] != "untested")
    return f"{pair_name(row)}: {number(row['mean_difference'], SIGNED)} points ({means}){delta}."


def gap_with_span(row: Row) -> str:
    """A second look at a gap. Its interval may hold zero although the first one's does not."""
    interval = "no interval" if pd.isna(row["low"]) else span(row)
    return f"{number(row['mean_difference'], SIGNED)} ({interval})"


def how_sure(row: Row) -> str:
    if row["verdict"] == "untested":
        return row["note"]
    text = f"95% interval {span(row)}, {p_value(row['p'])}"
    if row["p"] < ALPHA <= row.get("p_holm", 0):
        text += f", but {p_value(row['p_holm'])} after correcting for all pairs"
    if row["equivalence_p"] < ALPHA:
        return f"{text}. Predicted scores are equivalent within ±{row['margin']:.3g}."
    return f"{text}." if row["p"] < ALPHA else f"{text}. Nor is equivalence within ±{row['margin']:.3g} shown."


def why(gap: pd.DataFrame, differences: pd.DataFrame, findings: Findings, *, cues: int = 3) -> list[str]:
    """A sentence for each cue group's part in the gap. It names `cues` of the reply's, and one fewer of the rest."""
    gap, own = marked(gap, findings), differences.set_index("cue")["difference"]
    visible = gap["contribution"].abs() >= 0.0005
    sentences = []
    for group in gap[(gap["level"] == "group") & (visible | (gap["group"] != ""))].itertuples():
        inside = gap[(gap["level"] == "cue") & (gap["group"] == group.group) & (gap["group"] != "") & visible]
        named = [
            f"“{cue.label}” ({_which_way(own.get(cue.name))}{number(cue.contribution, SIGNED)})"
            for cue in inside.head(cues - (group.group != "reply")).itertuples()
        ]
        detail = f", led by {listed(named)}" if named else ""
        sentences.append(f"{group.part or group.label}: {number(group.contribution, SIGNED)}{detail}.")
    return sentences


def _which_way(difference: float | None) -> str:
    return "" if difference is None or not abs(difference) > 0 else "more, " if difference > 0 else "less, "
