"""Whose reading an LLM's appraisals are closer to: the person's own, or other readers'.

In a table of appraisals `own_<field>` is the self-report, and `readers_<field>` each reader's answer, joined by `;`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.analysis.observers.judgements import bounded_mean, spearman
from feedback_model.stats.intervals import cluster_mean, holm

APPRAISALS_FORMAT = 1
APPRAISALS = (
    "suddenness",
    "familiarity",
    "predict_event",
    "pleasantness",
    "unpleasantness",
    "goal_relevance",
    "chance_responsblt",
    "self_responsblt",
    "other_responsblt",
    "predict_conseq",
    "goal_support",
    "urgency",
    "self_control",
    "other_control",
    "chance_control",
    "accept_conseq",
    "standards",
    "social_norms",
    "attention",
    "not_consider",
    "effort",
)
RATED = ("intensity", *APPRAISALS)
FIELDS = ("emotion", *RATED)
SCALE = (1, 5)
VIEWS = ("self", "observer")


@dataclass(frozen=True)
class AppraisalSummary:
    """Each table has a row, or rows, per judge and view.

    views: texts `asked`, those `complete`, the share of all fields that were read, and of the appraisals `compared`
        with both sides, how many are `closer_to_readers`, `closer_to_self` and `closer_to_readers_mean`.
        Readers may simply use the ends of the scale less, so it also counts the same for a constant 3
        (`midpoint_closer_to_readers`), and by rank correlation, which that does not affect.
    emotions: how often the emotion is the person's own (`own_match`) and a reader's (`readers_match`), beside how
        often a reader names the person's own (`readers_own_match`) and the share of the commonest own label.
    ratings: per field, the mean absolute error against the person (`own_error`), against one reader at a time
        (`readers_error`) and against the readers' mean. `closer` compares the first two, because a mean of several
        people is nearer to almost anything than one person is. `difference` is own minus readers' error.
    """

    views: pd.DataFrame
    emotions: pd.DataFrame
    ratings: pd.DataFrame


def summarize(table: pd.DataFrame) -> AppraisalSummary:
    """Compare a table of appraisals with the self-reports and readers' ratings that it carries."""
    views, emotions, ratings = [], [], []
    for (judge, view), part in table.groupby(["judge", "view"], sort=False):
        key = {"judge": judge, "view": view}
        rated = pd.DataFrame([key | _rating(part, name) for name in RATED])
        rated["p_holm"] = holm(rated["p"].to_numpy())
        ratings.append(rated)
        emotions.append(key | _emotion(part))
        views.append(key | _tally(part, rated[rated["field"] != "intensity"]))
    return AppraisalSummary(pd.DataFrame(views), pd.DataFrame(emotions), pd.concat(ratings, ignore_index=True))


def hold_out_reader(situations: pd.DataFrame) -> pd.DataFrame:
    """A table of appraisals with each text's first reader in the LLM's place: what a human observer achieves."""
    table = situations.drop(columns="text").assign(
        view="observer", judge="one reader", format_version=APPRAISALS_FORMAT
    )
    for name in FIELDS:
        parts = _column(situations, f"readers_{name}").fillna("").astype(str).str.partition(";")
        first = parts[0].where(parts[0] != "")
        table[name] = first if name == "emotion" else pd.to_numeric(first).astype(float)
        table[f"readers_{name}"] = parts[2]
    return table.assign(status=np.where(table[list(FIELDS)].notna().all(axis=1), "ok", "partial"))


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    return table[name] if name in table else pd.Series(np.nan, index=table.index, dtype=object)


def _readers(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """A column per reader."""
    cells = _column(table, f"readers_{name}").fillna("").astype(str).str.split(";", expand=True)
    return cells.where(cells != "")


def _rating(table: pd.DataFrame, name: str) -> dict[str, Any]:
    given, own = table[name].astype(float), _column(table, f"own_{name}").astype(float)
    readers = _readers(table, name).astype(float)
    middle = sum(SCALE) / 2
    errors = pd.DataFrame(
        {
            "own_error": (given - own).abs(),
            "readers_error": readers.sub(given, axis=0).abs().mean(axis=1),
            "readers_mean_error": (given - readers.mean(axis=1)).abs(),
        }
    )
    # Where both sides exist, compare them on the same texts.
    both = errors.dropna()
    used = both if len(both) else errors.dropna(how="all")
    gap = cluster_mean(both["own_error"] - both["readers_error"], table.loc[both.index, "conversation_id"])
    closer = "" if both.empty else "equal" if abs(gap.value) < 1e-9 else "readers" if gap.value > 0 else "self"
    return {
        "field": name,
        "n": len(used),
        "mean": given.mean(),
        **{column: used[column].mean() for column in used.columns},
        "own_bias": (given - own)[used.index].mean(),
        "own_spearman": spearman(given[used.index], own[used.index]),
        "readers_spearman": pd.Series([spearman(given[used.index], readers[each]) for each in readers]).mean(),
        "midpoint_difference": ((own - middle).abs() - (readers - middle).abs().mean(axis=1))[both.index].mean(),
        "difference": gap.value,
        "low": gap.low,
        "high": gap.high,
        "p": gap.p,
        "closer": closer,
    }


def _emotion(table: pd.DataFrame) -> dict[str, Any]:
    named = table[table["emotion"].notna()]
    given, own, readers = named["emotion"], _column(named, "own_emotion"), _readers(table, "emotion").loc[named.index]
    known = own.notna()
    matches = _matches(given.to_frame(), own)
    # Systems that met the same seeker are not independent evidence.
    _, low, high = bounded_mean(matches.groupby(named["conversation_id"]).mean())
    return {
        "named": len(named),
        "n": int(known.sum()),
        "own_match": matches.mean(),
        "low": low,
        "high": high,
        "commonest_own": own.value_counts(normalize=True).max(),
        "readers_match": _matches(readers, given).mean(),
        "readers_own_match": _matches(readers, own).mean(),
    }


def _matches(labels: pd.DataFrame, reference: pd.Series) -> pd.Series:
    """Per text, the share of the labels that equal the reference; NaN without either."""
    equal = labels.fillna("").astype(str).eq(reference.fillna("").astype(str), axis=0)
    return equal.astype(float).where(labels.notna()).mean(axis=1).where(reference.notna())


def _tally(table: pd.DataFrame, appraisals: pd.DataFrame) -> dict[str, Any]:
    compared = appraisals[appraisals["closer"] != ""]
    return {
        "asked": len(table),
        "complete": int((table["status"] == "ok").sum()),
        "parse_rate": table[list(FIELDS)].notna().to_numpy().mean(),
        "compared": len(compared),
        "closer_to_readers": int((compared["closer"] == "readers").sum()),
        "closer_to_self": int((compared["closer"] == "self").sum()),
        "correlates_more_with_readers": int((compared["readers_spearman"] > compared["own_spearman"]).sum()),
        "correlates_more_with_self": int((compared["readers_spearman"] < compared["own_spearman"]).sum()),
        "midpoint_closer_to_readers": int((compared["midpoint_difference"] > 0).sum()),
        "closer_to_readers_mean": int((compared["readers_mean_error"] < compared["own_error"]).sum()),
    }
