"""What every learned part can do: fit, measure, save and load.

To add one, subclass `Part` in a file of this folder, list it in `language.PARTS`, and name it in its cues' `needs`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from feedback_model.cues.features import FULL, Features

Measured = TypeVar("Measured")

# With less than this, the weights that the package brings are better than any that the data could give.
FEWEST_REPLIES = 5000
FEWEST_WORDS = 1000


@dataclass(frozen=True)
class Origin:
    """What something was learned from: the public corpora, their terms, and whether these allow commercial use."""

    corpora: tuple[str, ...]
    terms: str
    commercial: bool

    @classmethod
    def parse(cls, stored: Mapping[str, Any]) -> Self:
        return cls(tuple(stored["corpora"]), str(stored["terms"]), bool(stored["commercial"]))


OWN_DATA = Origin((), "those of the data that this model was trained on", commercial=True)
ESCONV = Origin(("esconv",), "CC BY-NC 4.0", commercial=False)


@dataclass(frozen=True)
class Lesson:
    """What a part is fitted on: real replies with their folds, and perhaps a rating per row, NaN for none."""

    batch: Features
    seed: int
    origin: Origin
    ratings: np.ndarray | None = None

    @cached_property
    def training_rows(self) -> list[np.ndarray]:
        """The rows outside each fold, then all rows."""
        return [self.batch.fold != fold for fold in (*range(self.batch.fold.max() + 1), FULL)]

    @cached_property
    def has_enough_text(self) -> bool:
        """Generated or scripted data can be large and still have too few different words to learn from."""
        return self.batch.rows >= FEWEST_REPLIES and len(np.unique(self.batch.reply_terms.word)) >= FEWEST_WORDS

    def per_fold(self, fit: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """The weights that `fit` gives on each of `training_rows`, so that a training reply looks like a new one."""
        return np.stack([fit(rows) for rows in self.training_rows]).astype(np.float16)


@dataclass(frozen=True, eq=False)
class Part(ABC, Generic[Measured]):
    """Each of `arrays` has an entry per fold and then the full fit, or the full fit alone."""

    name: ClassVar[str]
    arrays: Mapping[str, np.ndarray]
    origin: Origin

    @classmethod
    @abstractmethod
    def fit(cls, lesson: Lesson) -> Self | None:
        """The part fitted anew, or None where the lesson cannot teach it."""

    @abstractmethod
    def measure(self, batch: Features) -> Measured: ...

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **dict[str, Any](self.arrays))

    @classmethod
    def load(cls, path: Path, origin: Origin) -> Self:
        with np.load(path, allow_pickle=False) as stored:
            return cls(dict(stored), origin)

    @property
    def cross_fitted(self) -> bool:
        """Whether it has weights for each fold of this model's training data."""
        return any(len(array) > 1 for array in self.arrays.values())

    def full_fit(self) -> Self:
        """The part without its folds, which mean nothing to a model of other data."""
        return type(self)({key: array[FULL:] for key, array in self.arrays.items()}, self.origin)

    def by_fold(self, batch: Features, key: str = "") -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each fold in the batch, a mask of its rows and its weights."""
        weights = self.arrays[key or self.name]
        for fold in np.unique(batch.fold):
            yield batch.fold == fold, weights[fold if len(weights) > 1 else FULL].astype(float)
