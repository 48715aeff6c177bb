"""Every analysis of a report, run once."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from feedback_model.analysis.comparison.compare import LEVELS, by_metadata, by_stage, compare, flag_differences
from feedback_model.analysis.comparison.contrast import SCENARIOS
from feedback_model.analysis.comparison.equivalence import MARGIN_SDS, disagreements, earned, objections
from feedback_model.analysis.comparison.matching import matched_difference
from feedback_model.analysis.comparison.overlap import overlap
from feedback_model.analysis.comparison.reference import ReferenceComparison, compare_with_profile
from feedback_model.analysis.comparison.systems import (
    describe_systems,
    skill_differences,
    skill_profiles,
    stage_paths,
    subgroup_means,
)
from feedback_model.analysis.comparison.tables import Pairs, contract_rows, corrected_for_all, per_pair, stack
from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.explanation import importance as weights
from feedback_model.analysis.explanation.gap import cue_differences, split_gap
from feedback_model.analysis.explanation.refits import sample_refits
from feedback_model.analysis.ratings.correction import corrected_difference, corrected_means
from feedback_model.analysis.ratings.results import RatingFindings, analyse_ratings
from feedback_model.analysis.ratings.within import within_conversations
from feedback_model.analysis.settings import Settings
from feedback_model.errors import InputError
from feedback_model.model.model import Model
from feedback_model.notices import notice, warn

# Beyond this many pairs, only those with the first system are split into cues.
_DETAILED_PAIRS = 45
_WITHIN_CUES = 15


@dataclass
class Findings:
    """The results. A table that does not apply is empty; those of pairs start with the columns `a` and `b`.

    `comparisons`, `matched` and `subgroups` are of the score, and `technique` and its two namesakes are the same for
    technique. Each pair has its own margin of equivalence: `margin` is the first one's.
    """

    data: Dataset
    model: Model
    seed: int
    margin: float
    margin_given: bool
    failed: Mapping[str, int]
    systems: pd.DataFrame
    subgroup_means: pd.DataFrame
    comparisons: pd.DataFrame
    unflagged: pd.DataFrame
    matched: pd.DataFrame
    overlap: pd.DataFrame
    subgroups: pd.DataFrame
    corrected_means: pd.DataFrame
    corrected_differences: pd.DataFrame
    gaps: pd.DataFrame
    cue_differences: pd.DataFrame
    references: dict[str, ReferenceComparison]
    skills: pd.DataFrame
    skill_differences: pd.DataFrame
    stage_paths: pd.DataFrame
    importance: pd.DataFrame
    importance_by_system: pd.DataFrame
    importance_by_stage: pd.DataFrame
    correlated_cues: pd.DataFrame
    within: pd.DataFrame
    settings: Settings
    technique: pd.DataFrame
    technique_matched: pd.DataFrame
    technique_subgroups: pd.DataFrame
    flag_differences: pd.DataFrame
    disagreements: pd.DataFrame
    ratings: RatingFindings | None

    @property
    def kept(self) -> dict[str, list[str]]:
        """Every value of the input that a report without text holds, by column."""
        return {"system": self.data.systems, **self.data.kept}

    @property
    def transfer(self) -> str:
        """One sentence on how well the score is known to carry over to other data."""
        unmeasured = "How well this model's score transfers beyond its training data has not been measured."
        return (self.model.audit or {}).get("transfer") or unmeasured

    @property
    def no_gain(self) -> list[str]:
        """The cue families whose held-out gain has an interval that does not lie above zero."""
        return [row["family"] for row in self.model.metrics.get("gains") or [] if not (row["low"] or 0) > 0]

    def summary(self) -> dict[str, Any]:
        """What `summary.json` holds of the findings."""
        data, model = self.data, self.model
        tables = (
            *("systems", "subgroups", "subgroup_means", "matched", "overlap", "corrected_means"),
            *("corrected_differences", "gaps", "cue_differences", "skills", "skill_differences", "stage_paths"),
            *("importance", "importance_by_system", "importance_by_stage", "correlated_cues", "within"),
            *("technique_matched", "technique_subgroups", "flag_differences", "disagreements"),
        )
        return {
            "comparisons": contract_rows(self.comparisons),
            **({"observed": [], "drivers": [], "ratings": None} if self.ratings is None else self.ratings.summary()),
            "technique_comparisons": contract_rows(self.technique),
            "technique_details": self.technique,
            "comparison_details": self.comparisons,
            "comparisons_without_flagged": self.unflagged,
            "reference_comparisons": [
                {"reference": name, **it.headline, "gap": it.gap, "cues": it.cues, "skills": it.skills}
                for name, it in self.references.items()
            ],
            **{name: getattr(self, name) for name in tables},
            "failed_replies": self.failed,
            "transfer": self.transfer,
            "families_without_gain": self.no_gain,
            "model": {"checksum": model.checksum, "level": model.level, "scale": model.scale, "metrics": model.metrics},
            "settings": {
                "seed": self.seed,
                "margin": self.margin,
                "group": data.group,
                "pair_by": data.pair_by,
                "by": list(data.by),
                "target": self.settings.target,
                "rater": list(self.settings.raters),
            },
            "kept_values": None if self.settings.text else self.kept,
        }


def _check_design(data: Dataset, pairs: Pairs) -> None:
    own = {system for system in data.systems if not data.alternative[data.side(system).rows].any()}
    pairable = [data.contrast(a, b) for a, b in pairs if {a, b} <= own]
    if data.pair_by is not None and not pairable:
        warn(f"--pair-by {data.pair_by} is not used: it needs two systems with conversations of their own.")
    elif data.pair_by is not None and all(contrast.design != SCENARIOS for contrast in pairable):
        raise InputError(
            f"no two systems share a value of {data.pair_by!r}, so nothing can be paired",
            fix="Name a column that holds the shared scenario, or leave out --pair-by.",
        )
    for column, levels in data.levels.items():
        if levels.nunique() > LEVELS:
            warn(f"{column} has {levels.nunique():,} values: only the {LEVELS} most common are compared.")


def _subgroups(data: Dataset, a: str, b: str, *, of: str, stages: bool) -> pd.DataFrame:
    frames = [by_stage(data, a, b, of=of)] if stages else []
    return corrected_for_all(stack([*frames, *(by_metadata(data, a, b, column, of=of) for column in data.by)]))


def _compared(data: Dataset, pairs: Pairs, **options: Any) -> pd.DataFrame:
    return corrected_for_all(pd.DataFrame([compare(data, a, b, **options) for a, b in pairs]))


def _without_flagged(data: Dataset, pairs: Pairs, whole: pd.DataFrame, margin: float | None) -> pd.DataFrame:
    """`representative` is False where most of a side's replies went: the rest may be nothing like them."""
    frame = _compared(data, pairs, margin=margin, mask=~data.flagged)
    if frame.empty:
        return frame
    kept = (frame[["replies_a", "replies_b"]] / whole[["replies_a", "replies_b"]]).min(axis=1)
    return frame.assign(kept_share=kept, representative=kept >= 0.5)


def _with_readings(frame: pd.DataFrame, overall: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(reading=frame["cue"].map(overall.set_index("cue")["reading"]).fillna("not an input"))


def analyse(
    data: Dataset,
    model: Model,
    settings: Settings,
    *,
    pairs: Pairs | None = None,
    failed: Mapping[str, int] | None = None,
) -> Findings:
    """Run every analysis. `pairs` defaults to all, and `failed` counts each system's replies that never came."""
    margin, seed = settings.margin, settings.seed
    pairs = data.pairs if pairs is None else pairs
    _check_design(data, pairs)
    catalogue, by_reply = model.catalogue, model.level == "reply"
    detailed = pairs if len(pairs) <= _DETAILED_PAIRS else [pair for pair in pairs if pair[0] == data.systems[0]]
    refits = sample_refits(data, model, detailed, seed=seed)
    overall = weights.importance(data, catalogue, seed=seed)
    overall["fixed"] = overall["cue"].map(model.is_fixed)
    if refits is not None:
        overall = overall.merge(weights.stability(data, refits, overall, model.above_chance), on="cue")
    rated = corrected_means(data, model.scale)
    if len(rated) and not rated["on_scale"].all():
        low, high = model.scale
        notice(f"The ratings do not seem to be on the model's scale, {low:g} to {high:g}, so they correct no score.")
    usable = {row.system for row in rated.itertuples() if row.on_scale}
    profiles = model.references if len(data.systems) == 1 else {}
    references = {
        name: compare_with_profile(data, data.systems[0], profile, catalogue, margin=margin)
        for name, profile in profiles.items()
    }
    leading = overall[(overall["group"] != "context") & (overall["importance"] > 0)].head(_WITHIN_CUES)
    comparisons, technique = _compared(data, pairs, margin=margin), _compared(data, pairs, of="technique")
    flags = per_pair(pairs, lambda a, b: flag_differences(data, a, b, model.flags))
    ratings = analyse_ratings(data, model, settings, pairs)
    reasons = objections(technique, flags, pd.DataFrame() if ratings is None else ratings.comparisons)
    if ratings is not None:
        ratings = replace(
            ratings, comparisons=earned(ratings.comparisons, objections(technique, flags, pd.DataFrame()))
        )
    margins = [*comparisons.get("margin", []), *(it.headline["margin"] for it in references.values())]
    return Findings(
        data=data,
        model=model,
        seed=seed,
        margin=margin or next(filter(math.isfinite, margins), MARGIN_SDS * float(data.score.std())),
        margin_given=margin is not None,
        failed=failed or {},
        systems=describe_systems(data, failed or {}),
        subgroup_means=subgroup_means(data, stages=by_reply),
        comparisons=earned(comparisons, reasons),
        unflagged=earned(_without_flagged(data, pairs, comparisons, margin), reasons),
        matched=pd.DataFrame([matched_difference(data, a, b) for a, b in pairs]),
        overlap=pd.DataFrame(
            [overlap(data, a, b, catalogue, seed=seed) for a, b in detailed if not data.contrast(a, b).paired]
        ),
        subgroups=per_pair(pairs, lambda a, b: _subgroups(data, a, b, of="score", stages=by_reply)),
        corrected_means=rated,
        corrected_differences=pd.DataFrame([corrected_difference(data, a, b) for a, b in pairs if {a, b} <= usable]),
        gaps=per_pair(detailed, lambda a, b: split_gap(data, a, b, catalogue, refits=refits)),
        cue_differences=per_pair(
            detailed, lambda a, b: _with_readings(cue_differences(data, a, b, catalogue), overall)
        ),
        references={name: replace(it, cues=_with_readings(it.cues, overall)) for name, it in references.items()},
        skills=skill_profiles(data),
        skill_differences=per_pair(pairs, lambda a, b: skill_differences(data, a, b)),
        stage_paths=stage_paths(data) if by_reply else pd.DataFrame(),
        importance=overall,
        importance_by_system=stack(
            [
                weights.importance(data, catalogue, mask=data.is_system(system), seed=seed).assign(system=system)
                for system in data.systems
            ]
        ),
        importance_by_stage=weights.importance_by_stage(data, catalogue, seed=seed) if by_reply else pd.DataFrame(),
        correlated_cues=weights.correlated_cues(data, catalogue, seed=seed),
        within=within_conversations(data, leading) if by_reply else pd.DataFrame(),
        settings=settings,
        technique=technique,
        technique_matched=pd.DataFrame([matched_difference(data, a, b, of="technique") for a, b in pairs]),
        technique_subgroups=per_pair(pairs, lambda a, b: _subgroups(data, a, b, of="technique", stages=by_reply)),
        flag_differences=flags,
        disagreements=disagreements(comparisons, technique),
        ratings=ratings,
    )
