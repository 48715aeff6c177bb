"""Put fitted trees on the first source's scale, and place the safety rule's lines among the training replies."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import xgboost

from feedback_model.model.flags import rule_cues
from feedback_model.model.forest import Forest, fold_name, pack
from feedback_model.model.prediction import Predictor
from feedback_model.model.safety import Safety
from feedback_model.model.scored import SAFETY_FLAGS
from feedback_model.model.training.examples import Examples
from feedback_model.model.training.settings import Settings
from feedback_model.model.training.validate import levelled

# In points of a 1-5 scale.
_STEP = 0.15
_ROOM_FOR_DEDUCTIONS = 0.3


def _with_safety(predictor: Predictor, examples: Examples) -> Predictor:
    """The line is the typical reply, and the floor lies below nearly all the rated ones."""
    point = (predictor.scale[1] - predictor.scale[0]) / 4
    own_cues = [name for name in predictor.cues if examples.catalogue[name].group == "reply"]
    typical = dict(zip(own_cues, examples.measured.cues[own_cues].median().fillna(0).tolist(), strict=True))
    without_deductions = replace(examples.measured, lost=0 * examples.measured.lost)
    lowest = min(float(np.quantile(predictor.own_part(without_deductions, typical), 0.02)), 0)
    safety = Safety(typical, 0.0, lowest - _ROOM_FOR_DEDUCTIONS * point, _STEP * point)
    flags = examples.rules["flags"]
    cues = {flag: rule_cues(flags[flag])[0] for flag in SAFETY_FLAGS if flag in flags}
    return replace(predictor, safety=safety, safety_cues=cues)


def anchored(
    boosters: Mapping[int, xgboost.Booster], names: Sequence[str], examples: Examples, settings: Settings
) -> Predictor:
    """The folds' trees as a predictor whose held-out scores have the first source's mean."""
    rated, measured = examples.rated, examples.measured
    first, forest = rated.sources == 0, Forest({fold_name(fold): pack(each) for fold, each in boosters.items()})
    mean, lost = float(rated.ratings[first].mean()), measured.lost[first[rated.unit]].mean(axis=0).tolist()
    predictor = Predictor(forest, names, mean, examples.ratings.scale, examples.deductions, lost, None, {})
    if not settings.plain and not settings.target:
        predictor = _with_safety(predictor, examples)
    return replace(predictor, base_value=2 * mean - float(rated.pooled(predictor.scores(measured))[first].mean()))


def held_out_scores(predictor: Predictor, examples: Examples) -> dict[str, np.ndarray]:
    """Each rating's score from the fold that held it out: as `score` gives it, and from the trees alone."""
    rated, measured = examples.rated, examples.measured
    scores = {"model": rated.pooled(predictor.scores(measured))}
    if predictor.deductions:
        bare = replace(predictor, deductions=(), mean_deductions=(), safety=None, safety_cues={})
        scores["model_without_deductions"] = rated.pooled(bare.scores(replace(measured, lost=measured.lost[:, :0])))
    return {name: np.where(rated.sources == 0, values, levelled(rated, values)) for name, values in scores.items()}
