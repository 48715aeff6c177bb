"""Measure the checks, and hold what they found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from feedback_model.analysis.audit.pairs import pair_effects, score_pairs
from feedback_model.analysis.audit.settings import AuditSettings
from feedback_model.analysis.scoreboard.check import SHARE, Check
from feedback_model.analysis.scoreboard.checks import MOVES, SECTIONS
from feedback_model.analysis.scoreboard.parts import PARTS
from feedback_model.analysis.scoreboard.scoring import score_part
from feedback_model.analysis.scoreboard.trust import trust_sentence
from feedback_model.model.model import Model
from feedback_model.notices import notice
from feedback_model.stats.estimates import clustered_mean, verdict
from feedback_model.stats.resampling import Bounded

BASELINE = "esconv-v1"
_UNMEASURED = Bounded()
# The rows that `score_part` gave, by part.
Rows = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Scoreboard:
    """A model against people's ratings and labels. `low` and `high` bound 95% intervals.

    checks: a row per check, with the model's `value`, and beside it `length` and `baseline`, which is esconv-v1.
    arms: the means of Welivita's three arms, by its readers and by each predictor.
    pairs: how often a good written reply scores above a bad one, with the same two beside it.
    trust: the sentence on trust that reports carry.
    settings: the model and the seed.
    """

    checks: pd.DataFrame
    arms: pd.DataFrame
    pairs: pd.DataFrame
    trust: str
    settings: dict[str, Any]


def build_scoreboard(model: Model, baseline: Model, folder: Path, settings: AuditSettings) -> Scoreboard:
    rows = score_parts(model, list(PARTS), folder, settings)
    base_rows = rows if model.checksum == baseline.checksum else score_parts(baseline, list(PARTS), folder, settings)
    checks = measure_checks(model, rows, list(SECTIONS), seed=settings.seed)
    base = measure_checks(baseline, base_rows, list(SECTIONS), seed=settings.seed)
    return Scoreboard(
        checks=checks.assign(baseline=base["value"], baseline_low=base["low"], baseline_high=base["high"]),
        arms=_arms(rows["welivita-unhappy"], base_rows["welivita-unhappy"]),
        pairs=_pairs(model, baseline),
        trust=trust_sentence(checks),
        settings={"model": model.name, "model_checksum": model.checksum, "baseline": BASELINE, "seed": settings.seed},
    )


def score_parts(model: Model, names: Sequence[str], folder: Path, settings: AuditSettings) -> Rows:
    rows = {}
    for name in names:
        notice(f"Scoring {name} with {model.name or 'the model'}.")
        rows[name] = score_part(model, name, folder, settings)
    return rows


def measure_checks(model: Model, rows: Rows, sections: Sequence[str], *, seed: int = 0) -> pd.DataFrame:
    """A row per check of these sections. One whose part is not among `rows` is "not measured"."""
    table = []
    for section in sections:
        for check in SECTIONS[section]:
            usable = check.part in rows and (model.level == "reply" or check.unit == "conversations")
            table.append(_row(section, check, *(_measured(check, rows[check.part], seed) if usable else ())))
        if section == "skills":
            table.append(_moves(model))
    return pd.DataFrame(table).astype({"n": "Int64", "target": float, "at_most": float})


def _measured(check: Check, rows: pd.DataFrame, seed: int) -> tuple[int, Bounded, Bounded]:
    cases = check.cases(rows)
    length = Bounded() if check.statistic in (SHARE, "balanced accuracy") else check.estimate(cases, "words", seed=seed)
    return len(cases), check.estimate(cases, "guess", seed=seed), length


def _moves(model: Model) -> dict[str, Any]:
    """The one figure that only training can measure, since it needs the classifier's folds."""
    found = model.metrics.get("moves") or {}
    value = Bounded(*(found.get(key, float("nan")) for key in ("macro_f1", "low", "high")))
    return _row("skills", MOVES, found.get("n"), value)


def _row(
    section: str, check: Check, n: int | None = None, found: Bounded = _UNMEASURED, length: Bounded = _UNMEASURED
) -> dict[str, Any]:
    return {
        "check": check.name,
        "corpus": check.corpus,
        "label": check.label,
        "statistic": check.statistic,
        "n": n,
        "unit": check.unit,
        **found._asdict(),
        "target": check.at_least,
        "verdict": verdict(found.value, at_least=check.at_least, at_most=check.at_most),
        "at_most": check.at_most,
        "section": section,
        **_bounded("length", length),
    }


def _bounded(name: str, estimate: Bounded) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))


def _arms(rows: pd.DataFrame, base_rows: pd.DataFrame) -> pd.DataFrame:
    # A model of whole conversations has the same rows here, one per exchange, but without their feedback.
    measured = rows.assign(baseline=base_rows["score"], feedback=base_rows["feedback"])
    table = []
    for arm, own in measured.groupby("system", sort=False):
        row: dict[str, Any] = {"arm": arm, "n": len(own)}
        for name in ("feedback", "score", "technique", "words", "baseline"):
            row |= _bounded(name, clustered_mean(own[name], own["cluster"]))
        table.append(row)
    return pd.DataFrame(table).sort_values("feedback", ascending=False, ignore_index=True)


def _pairs(model: Model, baseline: Model) -> pd.DataFrame:
    pairs = score_pairs(model)
    by_length = pair_effects(pairs.assign(beaten=pairs["words_good"] > pairs["words_bad"]))
    return pair_effects(pairs).assign(
        length=by_length["beaten"], baseline=pair_effects(score_pairs(baseline))["beaten"]
    )
