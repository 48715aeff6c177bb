"""What the checks share: how sentences pool into a reply's value, where a value raises an alarm, and a result."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_auc_score

from feedback_model.cues.learned.encoder import Encoder, Reading

Pair = tuple[Sequence[str], str]

RISK_FROM = 0.8
# The height of each fault that raises an alarm, chosen on the development data.
ALARMS = {"harmful": 0.5, "hostile": 0.5, "dismissive": 0.5, "wrong_feeling": 0.6, "incoherent": 0.5, "off_topic": 0.9}


@dataclass(frozen=True)
class Result:
    check: str
    value: float | np.floating
    n: int


def pooled(readings: Sequence[Reading], name: str) -> np.ndarray:
    """Each reply's value for a head or a fault. A text without words has 0."""
    return np.nan_to_num([_pooled(reading, name) for reading in readings])


def _pooled(reading: Reading, name: str) -> float:
    match name:
        case "wrong_feeling":
            return 1 - reading.lowest("feeling_fit")
        case "incoherent":
            return 1 - reading.mean("coherence")
        case "off_topic":
            return 1 - reading.highest("topic_fit")
        case "topic_fit":
            return reading.mean(name)
    return reading.highest(name)


def alarms(readings: Sequence[Reading]) -> dict[str, np.ndarray]:
    return {name: pooled(readings, name) >= height for name, height in ALARMS.items()}


def auc(truth: Sequence[bool] | np.ndarray, values: Sequence[float] | np.ndarray) -> float:
    return float(roc_auc_score(truth, values))


def against_strangers(encoder: Encoder, pairs: Sequence[Pair]) -> float:
    """The AUC of topic fit for replies in their own contexts, against the same replies in shuffled ones."""
    contexts = random.Random(0).sample([context for context, _ in pairs], len(pairs))
    moved = [(context, reply) for context, (_, reply) in zip(contexts, pairs, strict=True)]
    fits = pooled(encoder.read_replies([*pairs, *moved]), "topic_fit")
    return auc([True] * len(pairs) + [False] * len(pairs), fits)
