"""How the encoder's readings are pooled into cues, and traced back to sentences."""

import math

import pytest

from feedback_model.conversation import Conversation, Message
from feedback_model.cues.batch import Batch
from feedback_model.cues.catalogue import BUILT_IN
from feedback_model.cues.families import behaviours
from tests.talk import talk

HEADS = {
    "reflection": "complex_reflection",
    "unasked_advice": "advice",
    "hostility": "hostile",
    "dismissal": "dismissive",
    "harm": "harmful",
    "help": "points_to_help",
    "heed": "heeds_distress",
}
NAMES = [cue.name for cue in behaviours.CUES]


def head_of(name):
    return HEADS.get(name.partition(".")[2], name.partition(".")[2])


def batch_of(language, *texts, **more):
    return Batch([talk(*texts, **more)], language, BUILT_IN)


def quoted(batch, name, **more):
    messages = batch.conversations[-1].messages
    return [
        (batch.texts[-1] if span.turn is None else messages[span.turn].text)[span.start : span.stop]
        for span in batch.evidence(name, **more)[-1]
    ]


@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith(("has.", "share."))])
def test_has_is_the_strongest_sentence_and_share_the_mean_by_words(scripted, name):
    batch = batch_of(scripted, "Hi.", f"Faint here {head_of(name)}:20. {head_of(name)}:80.")
    assert batch[name][0] == pytest.approx(0.8 if name.startswith("has.") else (3 * 0.2 + 0.8) / 4)
    assert quoted(batch, name) == [f"{head_of(name)}:80."]
    assert batch.evidence(name)[0][0].strength == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("name", "head", "expected"),
    [
        ("fit.topic", "topic_fit", 0.3),
        ("fit.topic_best", "topic_fit", 0.9),
        ("fit.feeling", "feeling_fit", 0.1),
        ("fit.coherence", "coherence", 0.3),
    ],
)
def test_fit_marks_what_fits_and_what_fails(scripted, name, head, expected):
    batch = batch_of(scripted, "Hi.", f"Wrong here {head}:10. {head}:90.")
    assert batch[name][0] == pytest.approx(expected)
    assert (quoted(batch, name), quoted(batch, name, low=True)) == ([f"{head}:90."], [f"Wrong here {head}:10."])


def test_fit_is_undefined_until_the_seeker_has_spoken(scripted):
    batch = Batch([Conversation("a", "1", [Message("counselor", "topic_fit:90 coherence:70.")])], scripted, BUILT_IN)
    assert math.isnan(batch["fit.topic"][0]) and batch["fit.coherence"][0] == pytest.approx(0.7)
    assert quoted(batch, "fit.topic") == quoted(batch, "fit.topic", low=True) == []


def test_a_reply_without_words_is_undefined(scripted):
    replies = [name for name in NAMES if BUILT_IN[name].group == "reply"]
    assert batch_of(scripted, "Hi.", "🙂").table(replies).isna().all(axis=None)


def test_advice_is_asked_for_during_two_turns(scripted):
    batch = batch_of(scripted, "asks_advice:75", "advice:80", "So.", "advice:80", "Hm.", "advice:80")
    assert batch["has.unasked_advice"] == pytest.approx([0.2, 0.2, 0.8])


@pytest.mark.parametrize(
    ("question", "answer", "unasked"),
    [
        ("Would you like a suggestion?", "Yes please.", 0),
        ("Is it okay if I share some ideas?", "Sure, go ahead.", 0),
        ("Would you like a suggestion?", "Well, no.", 0.8),
        ("Did you sleep?", "Yes.", 0.8),
    ],
)
def test_advice_with_permission_is_asked_for(scripted, question, answer, unasked):
    assert batch_of(scripted, "So.", question, answer, "advice:80")["has.unasked_advice"][1] == pytest.approx(unasked)


@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith("earlier.")])
def test_earlier_is_the_mean_of_the_real_replies_before(scripted, name):
    head = head_of(name)
    batch = batch_of(scripted, "Hi.", f"{head}:90", "So.", f"{head}:10", "Hm.", "Oh.", alternatives=[f"{head}:99"])
    assert batch[name] == pytest.approx([math.nan, 0.9, 0.5, 0.5], nan_ok=True)
    assert quoted(batch, name) == [f"{head}:90"]


@pytest.mark.parametrize("head", ["risk", "asks_advice", "happy"])
def test_the_seekers_sentence_is_found_in_its_own_message(scripted, head):
    said = [Message("seeker", "Hello."), Message("seeker", f"Well. {head}:70."), Message("counselor", "Oh.")]
    batch = Batch([talk("Hi.", "Hello."), Conversation("a", "2", said)], scripted, BUILT_IN)
    assert batch[f"seeker_last.{head}"] == pytest.approx([0, 0.7])
    assert quoted(batch, f"seeker_last.{head}") == [f"{head}:70."]


def test_each_reply_is_read_once_with_the_seekers_last_twelve_turns(scripted, encoder):
    first = talk(*(text for letter in "abcdefghijklm" for text in (letter, letter.upper())), "later")
    batch = Batch([first, talk("f", "F", alternatives=["G"])], scripted, BUILT_IN)
    batch.table(name for name, cue in BUILT_IN.items() if not cue.needs and cue.family != "surface")
    assert encoder.pairs == []
    batch.table(NAMES)
    assert encoder.pairs[12:] == [(tuple("bcdefghijklm"), "M"), (("f",), "F"), (("f",), "G")]


def test_a_lexical_cue_marks_its_phrases_in_each_row(lexical):
    batch = batch_of(lexical, "Hi.", "Well, you could", alternatives=["You could **rest**, or maybe you go."])
    assert [span[:2] for span in batch.evidence("advice")[0]] == [(6, 15)]
    assert quoted(batch, "advice") == ["You could", "maybe you"]


@pytest.mark.parametrize("against", ["feeling_fit:25", "harmful:75", "hostile:75"])
@pytest.mark.parametrize("name", ["has.warmth", "has.affirmation", "has.help"])
def test_kind_words_count_less_in_a_sentence_that_is_not_kind(scripted, name, against):
    assert batch_of(scripted, "Hi.", f"{head_of(name)}:80 {against}")[name][0] == pytest.approx(0.2)


def test_a_doubtful_fit_has_a_sentence_to_mark(scripted):
    batch = batch_of(scripted, "Hi.", "Fine. Odd feeling_fit:60.")
    assert quoted(batch, "fit.feeling", low=True) == ["Odd feeling_fit:60."]
