"""All that measuring needs besides code: word lists, vocabulary and learned weights. A model folder carries one."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from feedback_model.cues.learned.vocabulary import Vocabulary
from feedback_model.cues.text.tokens import Tokenizer
from feedback_model.cues.text.wordlists import WordLists

FILES = ("wordlists.json", "language.npz")
FULL = -1  # the fold number of whatever was fitted on all the data


@dataclass(frozen=True)
class Language:
    """`weights` maps a learned part to an array with an entry per fold, then the full fit; or with the full fit alone.

    `fingerprints` are the sorted keys of what training seekers had said at each reply, and `folds` says which fold held
    each one out.
    """

    lists: Mapping[str, list[str]]
    common_words: list[str]
    vocabulary: Vocabulary
    weights: Mapping[str, np.ndarray]
    fingerprints: np.ndarray
    folds: np.ndarray

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(WordLists(self.lists), self.common_words)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "tokenizer"}

    def refitted(self, **learned: Any) -> "Language":
        """A copy with other weights or fingerprints. It shares this one's tokenizer, and so all that it remembers."""
        copy = replace(self, **learned)
        vars(copy)["tokenizer"] = self.tokenizer
        return copy

    def fitted(self, part: str, fold: int) -> np.ndarray:
        weights = self.weights[part]
        return weights[fold if len(weights) > 1 else FULL].astype(float)

    def save(self, folder: Path) -> None:
        (folder / FILES[0]).write_text(json.dumps(self.lists, indent=0) + "\n", encoding="utf-8")
        arrays: dict[str, Any] = {f"weights_{part}": weights for part, weights in self.weights.items()}
        arrays["common_words"] = np.array(self.common_words)
        np.savez_compressed(
            folder / FILES[1], **vars(self.vocabulary), **arrays, fingerprints=self.fingerprints, folds=self.folds
        )

    @staticmethod
    def load(folder: Path) -> "Language":
        with np.load(folder / FILES[1], allow_pickle=False) as stored:
            return Language(
                json.loads((folder / FILES[0]).read_text(encoding="utf-8")),
                stored["common_words"].tolist(),
                Vocabulary(stored["keys"], stored["rarity"], int(stored["words"])),
                {name.removeprefix("weights_"): stored[name] for name in stored if name.startswith("weights_")},
                stored["fingerprints"],
                stored["folds"],
            )
