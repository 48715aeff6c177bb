"""The encoder as a learned part: a model names it by checksum, with the limits at which its risk cues switch."""

from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from feedback_model.cues.exchanges import Exchanges
from feedback_model.cues.features import Features
from feedback_model.cues.learned.encoder import CONTEXT_MESSAGES, CURRENT, Encoder, Reading
from feedback_model.cues.learned.part import Lesson, Origin, Part

# docs/encoder.md gives each corpus with its licence.
ENCODER_ORIGIN = Origin(
    ("esconv", "empathetic-exchanges", "pair", "epitome", "miti", "offmychest", "diasafety", "counselchat", "vera-mh"),
    "non-commercial use only, with attribution, and ShareAlike",
    commercial=False,
)


class Readings:
    """The encoder's readings of a batch, each side made when it is first needed."""

    def __init__(self, batch: Exchanges, encoder: Encoder) -> None:
        self._texts, self._exchange, self._replies = batch.texts, batch.exchange, batch.replies
        self._encoder = encoder

    @cached_property
    def replies(self) -> list[Reading]:
        """Per row, read with the seeker's last turns."""
        contexts: list[tuple[str, ...]] = []
        for reply in self._replies:
            heard = contexts[-1] if reply.position else ()
            contexts.append((*heard, reply.prompt)[-CONTEXT_MESSAGES:] if reply.prompt.strip() else heard)
        pairs = [(contexts[exchange], text) for exchange, text in zip(self._exchange, self._texts, strict=True)]
        return self._encoder.read_replies(pairs)

    @cached_property
    def seeker(self) -> list[Reading]:
        """Per exchange."""
        return self._encoder.read_seeker([reply.prompt for reply in self._replies])


class Behaviours(Part[Readings]):
    name = "encoder"

    @classmethod
    def current(cls) -> Self:
        return cls({"checksum": np.array([Encoder.named(CURRENT).checksum])}, ENCODER_ORIGIN).with_limits()

    def with_limits(self, *, risk: float = 0.8, answer: float = 0.5, harm: float = 0.9) -> Self:
        """`risk` is the probability from which a message counts as risk. `answer` is the one from which a reply counts
        as asking about safety or pointing to help, unless its probability of harm reaches `harm`.
        """
        limits = {"risk_limit": np.array([risk]), "answer_limit": np.array([answer]), "harm_limit": np.array([harm])}
        return type(self)({**self.arrays, **limits}, self.origin)

    @property
    def checksum(self) -> str:
        return str(self.arrays["checksum"][0])

    @property
    def risk_limit(self) -> float:
        return float(self.arrays["risk_limit"][0])

    @property
    def answer_limit(self) -> float:
        return float(self.arrays["answer_limit"][0])

    @property
    def harm_limit(self) -> float:
        return float(self.arrays["harm_limit"][0])

    @classmethod
    def fit(cls, lesson: Lesson) -> None:
        """Rated transcripts cannot teach it: `training/` in the repository builds an encoder."""

    def measure(self, batch: Features) -> Readings:
        return Readings(batch, Encoder.with_checksum(self.checksum))

    @classmethod
    def load(cls, path: Path, origin: Origin) -> Self:
        part = super().load(path, origin)
        Encoder.with_checksum(part.checksum)  # a missing encoder is reported now, before any work
        return part
