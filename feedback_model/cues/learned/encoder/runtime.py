"""Finds an encoder by name or checksum, and reads texts with it."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from feedback_model.cues.learned.encoder.lead_ins import under_lead_ins
from feedback_model.cues.learned.encoder.reading import REPLY_HEADS, SEEKER_HEADS, Reading
from feedback_model.cues.learned.encoder.spans import Span, context_windows, sentence_spans, window_spans
from feedback_model.errors import InputError

if TYPE_CHECKING:
    from feedback_model.cues.learned.encoder.network import Network

# A released encoder's folder is never changed or removed, since model folders name it by checksum.
ENCODERS = Path(__file__).parent.parent / "encoders"
CURRENT = "minilm-v1"
FILES = ("tokenizer.json", "text.onnx", "seeker.onnx", "reply.onnx")
# Texts read at a time: enough to fill batches of each length, and few enough to keep memory flat.
CHUNK = 2_000
# Processors and versions of onnxruntime differ in the last digits, and a tree must not learn to split on those.
DECIMALS = 4
# A list item commits one of these faults only if it still does with its lead-in.
_FAULTS = [REPLY_HEADS.index(head) for head in ("harmful", "hostile", "dismissive")]

Item = TypeVar("Item")


@dataclass(frozen=True)
class Encoder:
    """An encoder's folder. Its network is loaded on first use, once in each process."""

    folder: Path

    @staticmethod
    def released() -> list["Encoder"]:
        """The encoders that ship with the package."""
        return [Encoder(path.parent) for path in sorted(ENCODERS.glob(f"*/{FILES[0]}"))]

    @staticmethod
    def named(name: str) -> "Encoder":
        """The released encoder of this name."""
        encoders = {encoder.name: encoder for encoder in Encoder.released()}
        if name not in encoders:
            raise InputError(f"there is no encoder called {name!r}", fix=f"Choose from: {', '.join(encoders)}.")
        return encoders[name]

    @staticmethod
    def with_checksum(checksum: str) -> "Encoder":
        """The released encoder that a model was trained with."""
        for encoder in Encoder.released():
            if encoder.checksum == checksum:
                return encoder
        raise InputError(
            f"the model needs the encoder with checksum {checksum[:12]}, which this installation lacks",
            fix="Upgrade or reinstall feedback-model, or train the model again.",
        )

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def checksum(self) -> str:
        """The SHA-256 of the tokenizer and the graphs."""
        return _checksum(self.folder)

    def __reduce__(self) -> tuple[Callable[[str], "Encoder"], tuple[str]]:
        # A worker on another machine has the package in another place.
        return Encoder.with_checksum, (self.checksum,)

    def read_replies(self, pairs: Sequence[tuple[Sequence[str], str]]) -> list[Reading]:
        """``REPLY_HEADS`` for each sentence. A pair is the seeker's messages, oldest first, and a reply."""
        return [reading for chunk in _chunks(pairs) for reading in self._read_replies(chunk)]

    def read_seeker(self, messages: Sequence[str]) -> list[Reading]:
        """``SEEKER_HEADS`` for each run of sentences in each message."""
        return [reading for chunk in _chunks(messages) for reading in self._read_seeker(chunk)]

    def _read_replies(self, pairs: Sequence[tuple[Sequence[str], str]]) -> Iterator[Reading]:
        network = _network(self.folder)
        spans = [sentence_spans(reply) for _, reply in pairs]
        sentences = [_cut(reply, own) for (_, reply), own in zip(pairs, spans, strict=True)]
        contexts = [context_windows(messages) for messages, _ in pairs]
        vectors = network.vectors(
            [text for own in sentences for text in own] + [text for context in contexts for text, _ in context]
        )
        for (_, reply), own_spans, own, context in zip(pairs, spans, sentences, contexts, strict=True):
            if not own:
                yield _empty(REPLY_HEADS)
                continue
            windows, weights = [vectors[text] for text, _ in context], [weight for _, weight in context]
            values = network.reply_values([vectors[text] for text in own], windows, weights)
            if items := under_lead_ins(reply, own_spans):
                whole, at = network.vectors(items.values()), np.ix_(list(items), _FAULTS)
                again = network.reply_values([whole[text] for text in items.values()], windows, weights)
                values[at] = np.minimum(values[at], again[:, _FAULTS])
            yield _reading(REPLY_HEADS, own_spans, values)

    def _read_seeker(self, messages: Sequence[str]) -> Iterator[Reading]:
        network = _network(self.folder)
        spans = [window_spans(message) for message in messages]
        windows = [_cut(message, own) for message, own in zip(messages, spans, strict=True)]
        vectors = network.vectors(text for own in windows for text in own)
        for own_spans, own in zip(spans, windows, strict=True):
            if not own:
                yield _empty(SEEKER_HEADS)
                continue
            yield _reading(SEEKER_HEADS, own_spans, network.seeker_values([vectors[text] for text in own]))


@cache
def _checksum(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in FILES:
        digest.update((folder / name).read_bytes())
    return digest.hexdigest()


@cache
def _network(folder: Path) -> "Network":
    # Imported here, so that a model without an encoder does not pay for onnxruntime.
    from feedback_model.cues.learned.encoder.network import Network

    return Network(folder)


def _chunks(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[first : first + CHUNK] for first in range(0, len(items), CHUNK))


def _cut(text: str, spans: list[Span]) -> list[str]:
    return [text[span.start : span.end] for span in spans]


def _reading(heads: tuple[str, ...], spans: list[Span], values: np.ndarray) -> Reading:
    table = np.array(spans, dtype=np.int64).reshape(-1, 3)
    return Reading(heads, table[:, :2], table[:, 2], values.round(DECIMALS))


def _empty(heads: tuple[str, ...]) -> Reading:
    return _reading(heads, [], np.empty((0, len(heads)), dtype=np.float32))
