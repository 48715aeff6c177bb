"""What a cue's value says about one reply, in words."""

import math

from feedback_model.cues.cue import Cue
from feedback_model.model.model import Model

_EITHER_OR = ("0 or 1", "probability")


def _typical(model: Model, name: str) -> float:
    """The cue's mean in the training data, or NaN. Format 1 has it only in a first reference profile."""
    profiled = (profile["cues"][name][0] for profile in model.references.values() if name in profile["cues"])
    mean = model.typical.get(name, next(profiled, None))
    return math.nan if mean is None else mean


def _direction(model: Model, name: str) -> float:
    """Above zero if the score can only rise with the cue, below zero if it can only fall, and zero if it is free."""
    rule = next((rule for rule in model.deductions if rule.cue == name), None)
    return model.manifest["directions"].get(name, 0) if rule is None else rule.start - rule.full


def is_present(cue: Cue, value: float) -> bool:
    return value >= 0.5 if cue.unit in _EITHER_OR else value > 0


def is_high(model: Model, name: str, value: float, points: float) -> bool:
    """Whether a contribution comes from having much of the cue, and not from having little."""
    cue = model.catalogue[name]
    if cue.unit == "0 or 1" and value in (0, 1):
        return bool(value)
    if direction := _direction(model, name):
        return direction * points > 0
    typical = _typical(model, name)
    return is_present(cue, value) if math.isnan(typical) else value > typical


def describe(cue: Cue, value: float, *, high: bool) -> str:
    """A sentence without its full stop. Its subject is the reply, which goes without saying, or else the seeker."""
    if math.isnan(value):
        return f"“{cue.label}” does not apply here"
    present = is_present(cue, value)
    if high == present and (cue.unit in _EITHER_OR or high or value == 0):
        phrase = cue.plain.does if high else cue.plain.lacks
    elif high:
        # Too faint to say that the reply does it.
        phrase = (
            f"shows some sign of “{cue.label}”" if cue.unit in _EITHER_OR else f"{cue.plain.higher} than is typical"
        )
    else:
        phrase = f"{cue.plain.lower} than is typical"
    return f"The seeker {phrase}" if cue.group == "context" else phrase[0].upper() + phrase[1:]
