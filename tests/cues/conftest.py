import re

import numpy as np
import pytest

from feedback_model.cues.learned import behaviours
from feedback_model.cues.learned.encoder import REPLY_HEADS, SEEKER_HEADS, Reading
from feedback_model.cues.learned.encoder.spans import sentence_spans
from feedback_model.cues.learning import open_language
from tests.talk import talk


@pytest.fixture(scope="session")
def lexical():
    """A language of text version 2 with no learned part, whose seekers use the words that slips are mistaken for."""
    said = (
        "My friend and that guy did not strike the window, teach finance or note what they hate, because of the date."
    )
    return open_language([talk(said, id=str(number)) for number in range(100)])


class ScriptedEncoder:
    """Reads `warmth:90` in a sentence as a probability of 0.9, so that pooling is tested apart from any weights."""

    checksum = "scripted"

    def __init__(self):
        self.pairs = []

    def _read(self, text, heads):
        spans = np.array(sentence_spans(text), dtype=int).reshape(-1, 3)
        values = np.zeros((len(spans), len(heads)), dtype=np.float32)
        values[:, [head == "feeling_fit" for head in heads]] = 1
        for row, (start, stop, _) in enumerate(spans):
            for head, percent in re.findall(r"(\w+):(\d+)", text[start:stop]):
                values[row, heads.index(head)] = int(percent) / 100
        return Reading(heads, spans[:, :2], spans[:, 2], values)

    def read_replies(self, pairs):
        self.pairs += pairs
        return [self._read(reply, REPLY_HEADS) for _, reply in pairs]

    def read_seeker(self, messages):
        return [self._read(message, SEEKER_HEADS) for message in messages]


@pytest.fixture
def encoder(monkeypatch):
    scripted = ScriptedEncoder()
    for finder in ("named", "with_checksum"):
        monkeypatch.setattr(behaviours.Encoder, finder, lambda _: scripted)
    return scripted


@pytest.fixture
def scripted(lexical, encoder):
    return lexical.with_parts(behaviours.Behaviours.current())
