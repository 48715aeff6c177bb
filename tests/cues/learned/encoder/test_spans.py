import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedback_model.cues.learned.encoder.spans import MAX_WORDS, context_windows, sentence_spans, window_spans


def cut(text, spans=sentence_spans):
    return [text[span.start : span.end] for span in spans(text)]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Oh no. Did Dr. Ito call?", ["Oh no.", "Did Dr. Ito call?"]),
        ("oh no. did dr. ito call?", ["oh no.", "did dr. ito call?"]),
        ('She said "go." Then what?', ['She said "go."', "Then what?"]),
        ("Ideas:\n1. **Rest.** Sleep 7.5 hours\n- Walk 🙂", ["Ideas:", "**Rest.**", "Sleep 7.5 hours", "Walk"]),
        ("that is sad . are you ok ?", ["that is sad", "are you ok ?"]),
        ("Call\r\n988.", ["Call", "988."]),
        ("... 🙂 ?", []),
        ("", []),
    ],
)
def test_sentences(text, sentences):
    assert cut(text) == sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["that was a very brave step", "im glad you told me", "what did your sister say"],
        ["THAT WAS A VERY BRAVE STEP", "I’M GLAD YOU TOLD ME", "WHAT DID YOUR SISTER SAY"],
        ["nobody who knows and loves you would ever say you are a burden to the family"],
        ["That was a brave thing to do, I'm glad you told me what your sister said."],
    ],
    ids=["cut", "any case", "reported speech", "punctuated"],
)
def test_text_without_punctuation_is_cut_where_a_sentence_seems_to_start(sentences):
    assert cut(" ".join(sentences)) == sentences


def test_a_run_on_is_cut_into_equal_parts():
    assert [span.words for span in sentence_spans("word " * 100)] == [34, 34, 32]


def test_a_window_holds_whole_sentences():
    first, second, third = "It was in a film.", "He wanted to die.", "So " * 45 + "long."
    assert cut(f"{first} {second} {third}", window_spans) == [f"{first} {second}", third]


def test_the_context_is_the_last_twelve_messages_and_the_latest_counts_most():
    windows = context_windows(["too old", *["a b"] * 10, "c d", "e f"])
    assert windows[:3] == [("e f", 2), ("c d", 1.2), ("a b", 0.72)]
    assert [text for text, _ in windows[3:]] == ["a b"] * 9


@given(st.text(alphabet="ab .?!\n*-é", max_size=400))
def test_every_letter_lies_in_exactly_one_span(text):
    for spans in (sentence_spans, window_spans):
        assert [letter for letter in "".join(cut(text, spans)) if letter.isalpha()] == list(filter(str.isalpha, text))
        assert all(0 < span.words <= MAX_WORDS for span in spans(text))
