"""What a rewording changes about a reply, why, and whether the change is large enough to mean anything."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from feedback_model.analysis.explanation.phrases import is_present
from feedback_model.analysis.explanation.reply import ExplainedReply
from feedback_model.model.model import Model
from feedback_model.model.scored import Scored

# A change below this share of the scale is of the size that a typing error causes.
_SMALLEST_SHARE = 0.01
SMALLEST_TECHNIQUE = 0.05
_REASONS = 4


@dataclass(frozen=True)
class Shift:
    """How far a cue, or a part of technique, moved its total. `says` is what the rewording does, in words."""

    name: str
    says: str
    points: float


@dataclass(frozen=True)
class Change:
    """A rewording less the reply that it replaces.

    smallest: the least change of score that means anything here. It is twice the standard deviation of this change
        over the model's refits, and at least 1% of the scale.
    """

    score: float
    smallest: float
    score_matters: bool
    score_reasons: list[Shift]
    technique: float
    technique_matters: bool
    technique_reasons: list[Shift]
    flags_added: list[str]
    flags_removed: list[str]


def changes(model: Model, scored: Scored, explained: Sequence[ExplainedReply]) -> list[Change]:
    """Each of `explained` but the first against the first. `scored` has their rows, with the refits."""
    first, *others = explained
    if not others:
        return []
    assert scored.refits is not None
    floor = _SMALLEST_SHARE * (model.scale[1] - model.scale[0])
    found = []
    for row, other in enumerate(others, 1):
        smallest = max(floor, 2 * float(np.std(scored.refits[row] - scored.refits[0], ddof=1)))
        score, technique = other.score - first.score, other.technique - first.technique
        found.append(
            Change(
                score=score,
                smallest=smallest,
                score_matters=abs(score) >= smallest,
                score_reasons=_largest(_cue_shifts(model, first, other, scored.cues.iloc[[0, row]]), floor / 4),
                technique=technique,
                technique_matters=abs(technique) >= SMALLEST_TECHNIQUE,
                technique_reasons=_largest(_technique_shifts(first, other), SMALLEST_TECHNIQUE / 4),
                flags_added=[flag for flag in other.flags if flag not in first.flags],
                flags_removed=[flag for flag in first.flags if flag not in other.flags],
            )
        )
    return found


def _cue_shifts(model: Model, first: ExplainedReply, other: ExplainedReply, cues: pd.DataFrame) -> list[Shift]:
    """A cue whose value stayed may still shift, through its interplay with one that moved. That is no reason."""
    shifts = []
    for name, points in other.contributions.items():
        cue, (old, new) = model.catalogue[name], cues[name]
        if old < new or old > new:
            if is_present(cue, old) != is_present(cue, new):
                says = cue.plain.does if new > old else cue.plain.lacks
            else:
                says = cue.plain.higher if new > old else cue.plain.lower
            shifts.append(Shift(name, says, points - first.contributions[name]))
    return shifts


def _technique_shifts(first: ExplainedReply, other: ExplainedReply) -> list[Shift]:
    return [
        Shift(
            new.name,
            f"has {'more' if abs(new.points) > abs(old.points) else 'less'} “{new.label}”",
            new.points - old.points,
        )
        for old, new in zip(first.technique_parts, other.technique_parts, strict=True)
    ]


def _largest(shifts: list[Shift], least: float) -> list[Shift]:
    return sorted((it for it in shifts if abs(it.points) >= least), key=lambda it: -abs(it.points))[:_REASONS]
