"""The audit's tables, for its page, a model card and the docs."""

import pandas as pd

from feedback_model.analysis.audit.flag_rates import ALL_REPLIES
from feedback_model.report.audit.figures import SCOPE_LABELS
from feedback_model.report.render.page import Table
from feedback_model.report.scoreboard.tables import checks_table

BOUNDS = ("low", "high")
FLAG_SET_LABELS = {"any": "any flag", "first_three": "repetitive, off_topic or hostile"}


def probe_table(probes: pd.DataFrame, name: str, caption: str, *, verdicts: bool = True) -> Table:
    """Rows of `probe_effects`. Probes of style alone show technique in place of fooling, which they are not about."""
    columns = {"corpus": "Corpus", "label": "Probe", "variant": "Variant", "changed": "Changed", "cases": "Cases"}
    columns["mean_change"] = "Change in score"
    style = bool((probes["kind"] == "style").all())
    columns |= {"technique_change": "Change in technique"} if style else {"fooled": "Fooled", "flagged": "Flagged"}
    if verdicts:
        columns |= {"target": "Target", "verdict": "Verdict"} | (
            {"technique_verdict": "For technique"} if style else {}
        )
    frame = probes.assign(changed=probes["scope"].map(SCOPE_LABELS))
    if "variant" in frame:
        frame["way"] = frame["variant"].str.replace("_", " ")
    shown = {
        "way" if column == "variant" else column: heading for column, heading in columns.items() if column in frame
    }
    return Table(
        name,
        frame,
        caption,
        columns=shown,
        intervals={each: (f"{each}_low", f"{each}_high") for each in ("mean_change", "fooled", "technique_change")},
        formats={"mean_change": "+.3f", "technique_change": "+.3f", "fooled": ".1%", "flagged": ".1%"},
        rows=len(probes),
    )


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
