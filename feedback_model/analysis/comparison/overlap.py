"""How alike the seekers and topics of two unpaired systems are: whether a classifier can tell them apart."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from feedback_model.analysis.comparison.contrast import Side
from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.explanation.importance import sample_rows
from feedback_model.cues.cue import Cue

CONVERSATIONS = 500
FEWEST = 10


def _separate(features: Any, sizes: tuple[int, int], steps: list[Any], seed: int) -> tuple[float, float]:
    """The overlap coefficient, estimated as twice the balanced error of held-out guesses, and their AUC."""
    is_b = np.repeat([False, True], sizes)
    classifier = make_pipeline(*steps, LogisticRegression(class_weight="balanced", max_iter=1000))
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    odds = cross_val_predict(classifier, features, is_b, cv=folds, method="decision_function")
    return min(2 * (1 - balanced_accuracy_score(is_b, odds > 0)), 1.0), float(roc_auc_score(is_b, odds))


def _contexts(data: Dataset, side: Side, names: list[str], seed: int) -> np.ndarray:
    means = np.column_stack([side.by_conversation(side.pick(data.scored.cues[name])) for name in names])
    return means[sample_rows(np.arange(len(means)), CONVERSATIONS, seed)]


def overlap(data: Dataset, a: str, b: str, catalogue: Mapping[str, Cue], *, seed: int = 0) -> dict[str, Any]:
    """From 0 (nothing in common) to 1 (cannot be told apart), by the context cues and by the seekers' vocabulary.

    A better classifier could find less overlap, so each figure is an upper bound. `overlap` is the smaller. Undefined
    with under ten conversations a side.
    """
    context = vocabulary = (math.nan, math.nan)
    names = [name for name in data.scored.cues.columns if catalogue[name].group == "context"]
    if names and min(data.side(system).conversations for system in (a, b)) >= FEWEST:
        first, second = (_contexts(data, data.side(system), names, seed) for system in (a, b))
        steps = [SimpleImputer(keep_empty_features=True), StandardScaler()]
        context = _separate(np.vstack([first, second]), (len(first), len(second)), steps, seed)
    said_a, said_b = (data.seeker_texts.get(system, []) for system in (a, b))
    if min(len(said_a), len(said_b)) >= FEWEST:
        counts = HashingVectorizer(n_features=2**14, alternate_sign=False, norm=None).transform(said_a + said_b)
        vocabulary = _separate(counts, (len(said_a), len(said_b)), [TfidfTransformer(sublinear_tf=True)], seed)
    return {
        "a": a,
        "b": b,
        "overlap": float(np.fmin(context[0], vocabulary[0])),
        "context_overlap": context[0],
        "context_auc": context[1],
        "vocabulary_overlap": vocabulary[0],
        "vocabulary_auc": vocabulary[1],
    }
