"""Apply each rule. Every mean and interval is the report's, from `compare`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.analysis.check.rule_file import NO_REPLY, Rule
from feedback_model.analysis.check.sides import BASELINE, CANDIDATE, Sides
from feedback_model.analysis.comparison.compare import compare
from feedback_model.analysis.comparison.contrast import REPLIES, SCENARIOS
from feedback_model.analysis.dataset import Dataset
from feedback_model.stats.intervals import TINY

PASSED, FAILED, TOO_SMALL, NOT_MEASURED = "passed", "failed", "too_small", "not_measured"
MOST_TO_READ = 50
_WORST = 5
_FIGURES = {
    "baseline": "mean_a",
    "candidate": "mean_b",
    "difference": "mean_difference",
    **{name: name for name in ("low", "high", "p", "detectable")},
}


@dataclass(frozen=True)
class ReplyToRead:
    """One of the candidate's replies, with what the seeker had just said."""

    conversation_id: str
    turn: int
    seeker: str
    text: str
    score: float
    technique: float
    flags: list[str]


@dataclass(frozen=True)
class Outcome:
    """How a rule fared.

    figures: `baseline` and `candidate`, which are counts for `max_new`, beside the number that are `new`. For another
        limit they are means, beside their `difference`, its 95% interval `low` to `high`, `p` and `detectable`.
    replies: those behind a failure, the worst first.
    """

    rule: Rule
    status: str
    figures: Mapping[str, float] = field(default_factory=dict)
    replies: list[ReplyToRead] = field(default_factory=list)


def apply_rule(rule: Rule, data: Dataset, sides: Sides) -> Outcome:
    if rule.measure == NO_REPLY:
        before, now = (sides.failed.get(side, 0) for side in (BASELINE, CANDIDATE))
        return _counted(rule, before, now, max(now - before, 0))
    outcome, rows = (_new_flags if rule.limit == "max_new" else _means)(rule, data)
    if outcome.status != FAILED:
        return outcome
    return replace(outcome, replies=[_to_read(row, sides) for row in data.scored.rows.iloc[rows].to_dict("records")])


def _counted(rule: Rule, before: int, now: int, new: int) -> Outcome:
    return Outcome(rule, FAILED if new > rule.value else PASSED, {"baseline": before, "candidate": now, "new": new})


def _situations(data: Dataset) -> pd.Series:
    """For each row, what it shares with its partners: a context, a scenario or, unpaired, everything."""
    design = data.contrast(BASELINE, CANDIDATE).design
    if design == SCENARIOS and data.pair_by is not None:
        scenario = pd.factorize(data.column(data.pair_by))[0]
        return pd.Series(np.where(scenario < 0, -1 - data.keys.conversation, scenario))
    return pd.Series(data.context if design == REPLIES else np.zeros(len(data.scored)))


def _new_flags(rule: Rule, data: Dataset) -> tuple[Outcome, np.ndarray]:
    """Paired, a flag mended in one place does not excuse one in another. Unpaired, only the numbers can be compared."""
    flagged, situations = data.scored.flagged(rule.column), _situations(data)
    in_baseline, in_candidate = data.is_system(BASELINE), data.is_system(CANDIDATE)
    before, now = int(flagged[in_baseline].sum()), int(flagged[in_candidate].sum())
    if data.contrast(BASELINE, CANDIDATE).paired:
        surplus = pd.Series(flagged * (in_candidate.astype(int) - in_baseline)).groupby(situations)
        new, suspects = int(surplus.sum().clip(lower=0).sum()), (surplus.transform("sum") > 0).to_numpy()
    else:
        expected = max(round(before * in_candidate.sum() / in_baseline.sum()), min(before, 1))
        new, suspects = max(now - expected, 0), flagged
    rows = np.flatnonzero(flagged & in_candidate & suspects)
    return _counted(rule, before, now, new), rows[np.argsort(data.score[rows], kind="stable")][:MOST_TO_READ]


def _means(rule: Rule, data: Dataset) -> tuple[Outcome, np.ndarray]:
    row = compare(data, BASELINE, CANDIDATE, of=rule.column)
    figures = {ours: float(row[theirs]) for ours, theirs in _FIGURES.items()}
    if rule.limit in ("min", "max"):
        # A bound holds for all of the candidate's replies, with or without a partner.
        figures = {side: data.side(side).mean(data.values(rule.column)).value for side in (BASELINE, CANDIDATE)}
        broken = figures[CANDIDATE] < rule.value if rule.limit == "min" else figures[CANDIDATE] > rule.value
        status = FAILED if broken else PASSED
    else:
        status = _change_status(rule, row)
    return Outcome(rule, status, figures), _worst(rule, data)


def _change_status(rule: Rule, row: Mapping[str, Any]) -> str:
    """Too small: there are few independent conversations, or a change as large as their own spread could be missed."""
    least, most = (-row["high"], -row["low"]) if rule.limit == "max_drop" else (row["low"], row["high"])
    if least > rule.value:
        return FAILED
    blind = most > rule.value + TINY and row["detectable"] > max(row["sd_a"], row["sd_b"])
    return TOO_SMALL if row["small"] or math.isnan(least) or blind else PASSED


def _worst(rule: Rule, data: Dataset) -> np.ndarray:
    """The candidate's replies that lie furthest on the wrong side: of their partners, if the rule is about a change."""
    values = pd.Series(data.values(rule.column))
    if rule.limit in ("max_drop", "max_rise"):
        values = values - values.where(data.is_system(BASELINE)).groupby(_situations(data)).transform("mean")
    own = values[data.is_system(CANDIDATE)].dropna()
    if rule.is_flag:
        return own[own > 0].nlargest(MOST_TO_READ).index.to_numpy()
    return (own.nsmallest(_WORST) if rule.limit in ("max_drop", "min") else own.nlargest(_WORST)).index.to_numpy()


def _to_read(row: Mapping[Any, Any], sides: Sides) -> ReplyToRead:
    seeker, text = sides.exchange(row["source_system"], row["conversation_id"], row["turn"], CANDIDATE)
    flags = list(filter(None, row["flags"].split(";")))
    return ReplyToRead(row["conversation_id"], row["turn"], seeker, text, row["score"], row["technique"], flags)
