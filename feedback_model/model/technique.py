"""Technique: an index from 0 to 1 of what trained coders count as good counseling. No rating enters it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from feedback_model.model.manifest import PartRecord

PART_LABELS = {
    "reflection": "Reflecting what the seeker said or felt",
    "open_question": "Open questions",
    "affirmation": "Affirming and validating",
    "confrontation": "Confronting or dismissing",
    "advice": "Advice that was not asked for",
    "self_focus": "Talk of oneself",
}


def blend(cues: pd.DataFrame, weights: Mapping[str, float]) -> np.ndarray:
    """A weighted sum of cues, kept from 0 to 1. An undefined cue counts as 0."""
    terms = [weight * np.nan_to_num(cues[name].to_numpy(float)) for name, weight in weights.items()]
    return np.clip(np.sum(terms, axis=0), 0, 1)


@dataclass(frozen=True)
class Part:
    """It adds `weight` times the `blend` of its `cues`."""

    label: str
    weight: float
    cues: Mapping[str, float]


@dataclass(frozen=True)
class Technique:
    """The weights' sizes add up to 1, and a reply starts from all that it could lose, so the sum stays in range."""

    parts: Mapping[str, Part]

    @staticmethod
    def parse(records: Mapping[str, PartRecord]) -> "Technique":
        return Technique({name: Part(PART_LABELS[name], **record) for name, record in records.items()})

    @property
    def base(self) -> float:
        return round(-sum(part.weight for part in self.parts.values() if part.weight < 0), 9)

    def columns(self, cues: pd.DataFrame) -> dict[str, np.ndarray]:
        """`technique`, then the base and the parts that add up to it."""
        parts = {"technique_base": np.full(len(cues), self.base)}
        # Adding 0 turns -0.0 into 0.0.
        parts |= {f"technique_{name}": part.weight * blend(cues, part.cues) + 0 for name, part in self.parts.items()}
        return {"technique": np.clip(np.sum(list(parts.values()), axis=0), 0, 1), **parts}
