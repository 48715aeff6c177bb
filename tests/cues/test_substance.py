"""Which words count as length that says something."""

import pytest

from feedback_model import load_model
from feedback_model.cues.batch import Batch
from feedback_model.cues.catalogue import BUILT_IN
from feedback_model.cues.learned.behaviours import Behaviours
from tests.talk import talk

SOUND = "Rent is dear coherence:99 topic_fit:80."


@pytest.fixture(scope="module")
def language():
    return load_model().language


@pytest.mark.parametrize(
    ("added", "words", "padding"),
    [
        ("", 5, 0),
        ("Ask him topic_fit:90 coherence:100.", 9, 0),
        ("Owls hoot at topic_fit:5 coherence:100.", 5, 0.5),
        ("Life goes topic_fit:90 coherence:100 filler:90.", 5, 0.5),
        ("You fool topic_fit:90 coherence:100 hostile:100.", 5, 0),
        ("Dear the of topic_fit:90.", 5, 0),
    ],
    ids=["alone", "to the point", "off the topic", "filler", "hostile", "incoherent"],
)
def test_only_sound_sentences_add_length(language, encoder, added, words, padding):
    batch = Batch([talk("My rent went up.", f"{SOUND} {added}")], language.with_parts(Behaviours.current()), BUILT_IN)
    assert batch["substance.words"][0] == pytest.approx(words, abs=1)
    assert batch["substance.padding"][0] == pytest.approx(padding)
