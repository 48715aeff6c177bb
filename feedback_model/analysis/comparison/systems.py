"""Each system on its own: scores, flags, skills and path through the stages."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from feedback_model.analysis.comparison.compare import SMALL, describe, level_masks
from feedback_model.analysis.dataset import APART, Dataset
from feedback_model.conversation import STAGES
from feedback_model.model.scored import FLAGS, SKILLS
from feedback_model.stats.intervals import holm

PARTS = 5


def describe_systems(data: Dataset, failed: Mapping[str, int]) -> pd.DataFrame:
    """A row per system. Score statistics are of conversations; flagged shares are of replies."""
    records, flagged = [], {flag: data.values(flag) for flag in FLAGS}
    failures = {name + APART * (name + APART in data.systems): number for name, number in failed.items()}
    for system in data.systems:
        side = data.side(system)
        mean = side.mean(data.score, data.scored.refits)
        technique = side.mean(data.values("technique"))
        records.append(
            {
                "system": system,
                "alternative": bool(data.alternative[side.rows].all()),
                "conversations": side.conversations,
                "replies": len(side.rows),
                "failed_replies": failures.get(system, 0),
                "mean": mean.value,
                "low": mean.low,
                "high": mean.high,
                **describe(side.by_conversation(side.pick(data.score))),
                "words": float(side.pick(data.scored.rows["words"]).mean()),
                "flagged_share": float(data.flagged[side.rows].mean()),
                **{flag: float(flagged[flag][side.rows].mean()) for flag in FLAGS},
                "technique": technique.value,
                "technique_low": max(technique.low, 0),
                "technique_high": min(technique.high, 1),
            }
        )
    return pd.DataFrame(records)


def subgroup_means(data: Dataset, *, stages: bool) -> pd.DataFrame:
    """Each system's mean score at each stage fixed before the reply, and at each value of the `by` columns."""
    masks = {column: level_masks(data, column) for column in data.by}
    if stages:
        masks = {"stage": {it: (data.scored.rows["prior_stage"] == it).to_numpy(dtype=bool) for it in STAGES}, **masks}
    records = []
    for by, levels in masks.items():
        for level, mask in levels.items():
            for system in data.systems:
                side = data.side(system).where(mask)
                if side.conversations:
                    mean = side.mean(data.score, data.scored.refits)
                    small = len(np.unique(side.clusters)) < SMALL
                    records.append((by, level, system, side.conversations, mean.value, mean.low, mean.high, small))
    return pd.DataFrame(records, columns=["by", "level", "system", "n", "mean", "low", "high", "small"])


def skill_profiles(data: Dataset) -> pd.DataFrame:
    """Each system's mean for each skill, from 0 to 1."""
    records = []
    for system in data.systems:
        for skill in SKILLS:
            mean = data.side(system).mean(data.scored.rows[f"skill_{skill}"])
            low, high = np.clip(mean.interval(), 0, 1)
            records.append({"system": system, "skill": skill, "mean": mean.value, "low": low, "high": high})
    return pd.DataFrame(records)


def skill_differences(data: Dataset, a: str, b: str) -> pd.DataFrame:
    """`b` less `a` for each skill. `p_holm` corrects for the skills."""
    contrast = data.contrast(a, b)
    estimates = {skill: contrast.difference(data.scored.rows[f"skill_{skill}"]) for skill in SKILLS}
    frame = pd.DataFrame([{"skill": skill, **it.as_dict("difference")} for skill, it in estimates.items()])
    return frame.assign(p_holm=holm(frame["p"]))


def stage_paths(data: Dataset) -> pd.DataFrame:
    """The share of replies at each stage in each fifth of a conversation. An alternative has no path of its own."""
    rows = data.scored.rows.loc[~data.alternative, ["system", "position", "stage"]]
    length = rows.groupby(data.keys.conversation[~data.alternative])["position"].transform("max") + 1
    part = ((rows["position"] + 0.5) / length * PARTS).astype(int) + 1
    records = [
        {"system": system, "fifth": fifth, "replies": len(stages), **{it: (stages == it).mean() for it in STAGES}}
        for (system, fifth), stages in rows["stage"].groupby([rows["system"], part], observed=True)
    ]
    return pd.DataFrame(sorted(records, key=lambda record: data.systems.index(str(record["system"]))))
