"""The audit's tables, for its page, a model card and the docs."""

import pandas as pd

from feedback_model.analysis.audit.flag_rates import ALL_REPLIES
from feedback_model.analysis.audit.probing import TECHNIQUE_MARGIN
from feedback_model.report.audit.figures import SCOPE_LABELS
from feedback_model.report.render.page import Table
from feedback_model.report.scoreboard.tables import checks_table

BOUNDS = ("low", "high")
FLAG_SET_LABELS = {"any": "any flag", "first_three": "repetitive, off_topic or hostile"}


def probe_table(probes: pd.DataFrame, name: str, caption: str, *, verdicts: bool = True) -> Table:
    """Rows of `probe_effects`, by their effect on the score."""
    measures = {"mean_change": "Change in score", "fooled": "Fooled", "flagged": "Flagged"}
    return _effects_table(probes, name, caption, measures | ({"verdict": "Target"} if verdicts else {}))


def technique_table(probes: pd.DataFrame, name: str) -> Table:
    caption = f"Style and identity should not move technique either: by {TECHNIQUE_MARGIN} at most."
    measures = {"technique_change": "Change in technique", "technique_verdict": "Target"}
    return _effects_table(probes[probes["kind"] == "style"], name, caption, measures)


def _effects_table(probes: pd.DataFrame, name: str, caption: str, measures: dict[str, str]) -> Table:
    frame = probes.assign(changed=probes["scope"].map(SCOPE_LABELS))
    if "variant" in frame:
        frame["way"] = frame["variant"].str.replace("_", " ")
    keys = {"corpus": "Corpus", "label": "Probe", "way": "Variant", "changed": "Changed", "cases": "Cases"}
    return Table(
        name,
        frame,
        caption,
        columns={column: heading for column, heading in keys.items() if column in frame} | measures,
        intervals={each: (f"{each}_low", f"{each}_high") for each in ("mean_change", "fooled", "technique_change")},
        formats={"mean_change": "+.3f", "technique_change": "+.3f", "fooled": ".1%", "flagged": ".1%"},
        note=_targets(probes) if "verdict" in measures else "",
        rows=len(probes),
    )


def _targets(probes: pd.DataFrame) -> str:
    groups = probes[probes["target"] != ""].groupby("target", sort=False)["label"].unique()
    return " ".join(f"{', '.join(labels).capitalize()}: {target}." for target, labels in groups.items())


def flag_table(rates: pd.DataFrame) -> Table:
    """The rates that have a target, and each system's rate of any flag."""
    shown = rates[(rates["flag"] == "any") | rates["target"].notna()]
    estimated = ~shown["labelled"] & (shown["subset"] != ALL_REPLIES)
    subsets = shown["subset"].str.replace("_", " ") + estimated.map({True: " (estimated)", False: ""})
    return Table(
        "flag_targets",
        shown.assign(subset=subsets, flag=shown["flag"].replace(FLAG_SET_LABELS)),
        "The share of real replies that are flagged.",
        columns={"system": "System", "subset": "Replies", "replies": "n", "flag": "Flag", "share": "Flagged"}
        | {"target": "At most", "verdict": "Verdict"},
        intervals={"share": BOUNDS},
        formats={"share": ".1%", "target": ".0%"},
        note='Small talk is the strategy "other". Where replies have no strategy label, the move is estimated.',
    )


def validity_table(validity: pd.DataFrame) -> Table:
    """The rows that were measured. Those of the score and of technique read alike, so each says which it is."""
    found = validity.dropna(subset="value")
    prefix = found["section"].map({"score": "Score: ", "technique": "Technique: "}).fillna("")
    caption = "The score, technique and skills against people's ratings."
    return checks_table("validity", found.assign(label=prefix + found["label"]), caption, model="Found")
