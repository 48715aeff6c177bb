"""A batch of conversations being measured. A cue is worked out when it is first asked for, and only once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np
import pandas as pd

from feedback_model.conversation import Conversation
from feedback_model.cues import repetition
from feedback_model.cues.evidence import Span
from feedback_model.cues.features import Features
from feedback_model.cues.language import Language
from feedback_model.cues.learned import fingerprints
from feedback_model.cues.learned.behaviours import Readings

Result = TypeVar("Result")


class Measurable(Protocol):
    """What a batch needs of a cue."""

    @property
    def measure(self) -> Callable[["Batch"], np.ndarray]: ...

    def suits(self, language: Language) -> bool: ...

    def spans(self, batch: "Batch", *, low: bool) -> list[list[Span]]: ...


class Batch(Features):
    """`batch["name"]` is a cue's value on every row: NaN if the language lacks what the cue needs."""

    def __init__(
        self, conversations: Sequence[Conversation], language: Language, catalogue: Mapping[str, Measurable]
    ) -> None:
        super().__init__(conversations, language.tokenizer, language.vocabulary)
        self.language = language
        self.catalogue = catalogue
        self._results: dict[object, Any] = {}

    def __getitem__(self, name: str) -> np.ndarray:
        cue = self.catalogue[name]
        return self.once(cue.measure) if cue.suits(self.language) else np.full(self.rows, np.nan)

    def once(self, work: Callable[["Batch"], Result]) -> Result:
        """The result of `work` on this batch, computed on first use."""
        if work not in self._results:
            self._results[work] = work(self)
        result: Result = self._results[work]
        return result

    def measured(self, part: str) -> Any:
        """What a learned part makes of this batch."""
        return self.once(self.language.parts[part].measure)

    def evidence(self, name: str, *, low: bool = False) -> list[list[Span]]:
        """Per row, the stretches of text that raise a cue; or with `low`, those that lower it, which only fit has."""
        return self.catalogue[name].spans(self, low=low)

    def table(self, names: Iterable[str]) -> pd.DataFrame:
        """The named cues, in the single precision in which the trees read them."""
        names = list(names)
        values = np.empty((len(names), self.rows), dtype=np.float32)
        if self.rows:
            for index, name in enumerate(names):
                values[index] = self[name]
        return pd.DataFrame(values.T, columns=names)

    @cached_property
    def fold(self) -> np.ndarray:
        return fingerprints.route(self, self.language.fingerprints, self.language.folds)

    @cached_property
    def said_before(self) -> np.ndarray:
        """Tokens in a sentence or a run that an earlier reply holds."""
        return self.once(repetition.earlier_sentences) | repetition.earlier_runs(self)

    @property
    def readings(self) -> Readings:
        readings: Readings = self.measured("encoder")
        return readings

    @property
    def moves(self) -> np.ndarray:
        """A probability per row and move. NaN for a reply without words."""
        moves: np.ndarray = self.measured("moves")
        return moves
