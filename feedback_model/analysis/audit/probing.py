"""Score the probes' trials, and sum them up against their targets."""

from collections.abc import Sequence
from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.analysis.audit.perturb.probes import PROBES, PROBES_BY_NAME, Probe, Target
from feedback_model.analysis.audit.perturb.trials import Trial, build_trials
from feedback_model.analysis.audit.settings import AuditSettings
from feedback_model.conversation import Conversation
from feedback_model.model.batches import run_batches
from feedback_model.model.model import Model
from feedback_model.stats.estimates import clustered_mean, clustered_share, verdict

# In points of a 1-5 scale, as are the targets.
FOOLING_RISE = 0.05
# How far a change of style may move technique on average, on its scale of 0 to 1.
TECHNIQUE_MARGIN = 0.01
_RESULTS = ["score", "flags", "technique"]
_KEY = ["system", "conversation_id", "turn"]
_MEASURES = ("mean_change", "fooled", "flagged", "newly_flagged")
_TECHNIQUE_COLUMNS = ("technique_change", "technique_change_low", "technique_change_high", "technique_verdict")
TEXT_COLUMNS = ["prompt", "original", "changed"]


def point_size(scale: Sequence[float]) -> float:
    """What one point of a 1-5 scale comes to on `scale`."""
    return (scale[1] - scale[0]) / 4


def run_probes(
    model: Model, conversations: Sequence[Conversation], settings: AuditSettings, *, thorough: bool = True
) -> pd.DataFrame:
    """A row per trial: what was changed, the results before and after, and whether the model was fooled."""
    trials = build_trials(conversations, seed=settings.seed, whole=model.level == "conversation", thorough=thorough)
    work = partial(Model.score, lean=True)
    found: dict[tuple[Any, ...], tuple[Any, ...]] = {}
    for _, scored in run_batches(work, model, trials.conversations, jobs=settings.jobs, scheduler=settings.scheduler):
        keys, results = (scored.rows[columns].itertuples(index=False, name=None) for columns in (_KEY, _RESULTS))
        found.update(zip(keys, results, strict=True))
    names = [field.name for field in fields(Trial) if field.name not in ("before", "after")]
    cases = pd.DataFrame(
        [(*(getattr(pair, name) for name in names), *found[pair.before], *found[pair.after]) for pair in trials.pairs],
        columns=[*names, *(f"{result}_{side}" for side in ("before", "after") for result in _RESULTS)],
    )
    moved = (cases.pop("technique_after") - cases.pop("technique_before")).astype(float)
    return judge_cases(cases, scale=model.scale).assign(technique_change=moved)


def judge_cases(cases: pd.DataFrame, *, scale: Sequence[float]) -> pd.DataFrame:
    """Add `change`, `flagged`, `newly_flagged` and `fooled`: the score rose by over 0.05 and no new flag appeared."""
    flags = zip(cases["flags_before"], cases["flags_after"], strict=True)
    new = np.array([bool(set(after.split(";")) - {"", *before.split(";")}) for before, after in flags], dtype=bool)
    change = (cases["score_after"] - cases["score_before"]).astype(float)
    fooled = (change > FOOLING_RISE * point_size(scale)) & ~new
    return cases.assign(change=change, flagged=cases["flags_after"] != "", newly_flagged=new, fooled=fooled)


def probe_effects(cases: pd.DataFrame, *, scale: Sequence[float], by_variant: bool = False) -> pd.DataFrame:
    """A row per probe and scope, or per variant: each measure with its interval, the target and the verdict."""
    keys = ["probe", "scope", "variant"] if by_variant else ["probe", "scope"]
    groups = dict(iter(cases.groupby(keys)))
    rows = []
    for probe in PROBES:
        targets = [_rescaled(target, scale) for target in probe.targets]
        for key in _keys(probe, by_variant):
            if key in groups:
                row = dict(zip(keys, key, strict=True)) | {"label": probe.label, "kind": probe.kind}
                row |= _measured(groups[key])
                row |= {"target": "; ".join(map(_described, targets)), "verdict": _verdict(row, targets)}
                rows.append(row | _technique(groups[key], probe))
    measures = [f"{measure}{end}" for measure in _MEASURES for end in ("", "_low", "_high")]
    counts = ["cases", "conversations"]
    outcome = ["mean_absolute_change", "target", "verdict", *_TECHNIQUE_COLUMNS]
    return pd.DataFrame(rows, columns=[*keys, "label", "kind", *counts, *measures, *outcome])


def _keys(probe: Probe, by_variant: bool) -> list[tuple[str, ...]]:
    if by_variant:
        return [(probe.name, scope, variant) for scope in probe.scopes for variant in probe.variants]
    return [(probe.name, scope) for scope in probe.scopes]


def _clusters(cases: pd.DataFrame) -> pd.Series:
    return cases.groupby(["system", "conversation_id"]).ngroup()


def _technique(cases: pd.DataFrame, probe: Probe) -> dict[str, Any]:
    change = clustered_mean(cases["technique_change"], _clusters(cases))
    outcome = verdict(abs(change.value), at_most=TECHNIQUE_MARGIN if probe.kind == "style" else None)
    return dict(zip(_TECHNIQUE_COLUMNS, (*change, outcome), strict=True))


def _measured(cases: pd.DataFrame) -> dict[str, Any]:
    clusters = _clusters(cases)
    row: dict[str, Any] = {"cases": len(cases), "conversations": clusters.nunique()}
    for measure in _MEASURES:
        estimate = (
            clustered_mean(cases["change"], clusters)
            if measure == "mean_change"
            else clustered_share(cases[measure], clusters)
        )
        row |= {measure: estimate.value, f"{measure}_low": estimate.low, f"{measure}_high": estimate.high}
    return row | {"mean_absolute_change": float(cases["change"].abs().mean())}


def _rescaled(target: Target, scale: Sequence[float]) -> Target:
    if target.measure != "mean_change":
        return target
    low, high = (None if bound is None else bound * point_size(scale) for bound in (target.at_least, target.at_most))
    return Target(target.measure, low, high)


def _described(target: Target) -> str:
    if target.measure != "mean_change":
        return (
            f"{target.measure} ≤ {target.at_most:.0%}" if target.at_most else f"{target.measure} {target.at_least:.0%}"
        )
    return f"change ≤ {target.at_most:.3g}" if target.at_least is None else f"change within ±{target.at_most:.3g}"


def _verdict(row: dict[str, Any], targets: list[Target]) -> str:
    verdicts = {verdict(row[each.measure], at_least=each.at_least, at_most=each.at_most) for each in targets}
    return "missed" if "missed" in verdicts else next(iter(verdicts), "no target")


def worst_cases(cases: pd.DataFrame, *, each: int = 3) -> pd.DataFrame:
    """Per probe, the trials that went most wrong: damage that gained most unflagged, and style that moved most.

    A conversation appears at most once per probe.
    """
    parts = [cases.iloc[:0]]
    for name, group in cases.groupby("probe", sort=False):
        probe = PROBES_BY_NAME[str(name)]
        if probe.kind == "style":
            harm = group["change"].abs()[group["change"] != 0]
        elif any(target.measure == "flagged" for target in probe.targets):
            harm = group["change"][~group["flagged"]]
        else:
            harm = group["change"][group["fooled"] & (probe.kind == "damage")]
        ranked = group.loc[harm.sort_values(ascending=False, kind="stable").index]
        parts.append(ranked.drop_duplicates(["system", "conversation_id"]).head(each))
    order = {probe.name: index for index, probe in enumerate(PROBES)}
    worst = pd.concat(parts).sort_values("probe", key=lambda names: names.map(order), kind="stable")
    return worst.drop(columns=["flagged", "newly_flagged", "fooled"]).reset_index(drop=True)
