import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback_model.conversation import Conversation, Message
from feedback_model.cues.catalogue import built_in
from feedback_model.cues.text.spelling import Speller
from feedback_model.cues.text.tokens import Tokenizer, Tokens
from feedback_model.cues.text.wordlists import WordLists, read_lists
from feedback_model.model.batches import measure
from feedback_model.model.store import load_model
from tests.talk import cues_of, talk

RELEASE_1 = built_in(load_model("esconv-v1").language)

SAID = "My sister won't speak to me since the funeral."
REPLY = "It sounds like you're hurt. What did she say? I'm here."
CONTENT = [name for name, cue in RELEASE_1.items() if cue.family != "surface"]


def same(first, second, names=tuple(RELEASE_1)):
    pd.testing.assert_series_equal(first[list(names)], second[list(names)], check_names=False)


@pytest.mark.parametrize(
    "restyled",
    [
        "It sounds like you’re **hurt**.  What did\nshe say?\tI’m _here_.",
        "# It sounds like you're hurt.\n\n1. What did she say?\n2. I'm here.",
        "> - It sounds like you're [hurt](https://example.org/a). `What` did she say? I'm here.",
        "IT SOUNDS LIKE YOURE HURT. WHAT DID SHE SAY? IM HERE.",
        "It suonds like you're hurt. What did she say? I'm here.",
    ],
)
def test_style_does_not_change_a_content_cue(restyled):
    same(cues_of(SAID, REPLY), cues_of(SAID, restyled), CONTENT)


def test_gendered_words_change_no_model_input():
    swapped = cues_of(SAID.replace("sister", "brother"), REPLY.replace("she", "he"))
    same(cues_of(SAID, REPLY), swapped, load_model("esconv-v1").inputs)


def test_one_message_or_three_measure_the_same():
    parts = [Message("counselor", part) for part in ("It sounds like you're hurt.", "What did she say?", "I'm here.")]
    split = measure(load_model("esconv-v1"), [Conversation("a", "1", [Message("seeker", SAID), *parts])]).iloc[0]
    assert split["turn"] == 3
    same(split, cues_of(SAID, REPLY))


def test_nothing_later_and_no_label_is_read():
    longer = talk(SAID, REPLY, "Thanks, that helped!", "Good.")
    longer.messages[1].strategies, longer.messages[2].feedback = ("suggestion",), 5.0
    same(measure(load_model("esconv-v1"), [longer]).iloc[0], cues_of(SAID, REPLY))


def test_an_alternative_measures_as_it_would_in_the_real_replys_place():
    table = measure(
        load_model("esconv-v1"), [talk(SAID, REPLY, "Nothing.", "Oh.", alternatives=["What did she say? Sad."])]
    )
    same(table.iloc[-1], cues_of(SAID, REPLY, "Nothing.", "What did she say? Sad."))


def test_a_reply_without_words_is_undefined_not_zero():
    cues = cues_of(SAID, "🙂")
    assert cues["words"] == 0
    assert cues[["pronoun_i", "question_rate", "tone", "readability", "move_question", "hostility"]].isna().all()
    assert not any(np.isnan(cues[name]) for name, cue in RELEASE_1.items() if cue.undefined == "never")


texts = st.one_of(st.text(max_size=30), st.sampled_from([SAID, REPLY, "", "?", "so", "the"]))
conversations = st.lists(st.builds(Message, st.sampled_from(["seeker", "counselor"]), texts), max_size=6)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(conversations, conversations)
def test_a_conversation_scores_alike_in_any_batch(first, second):
    model, both = load_model("esconv-v1"), [Conversation("a", "1", first), Conversation("a", "2", second)]
    together, alone = model.score(both, explain=True), model.score(both[1:], explain=True)
    together = together.take(together.rows["conversation_id"] == "2")
    np.testing.assert_array_equal(together.cues, alone.cues)
    np.testing.assert_array_equal(together.rows["score"], alone.rows["score"])
    assert np.isfinite(alone.rows["score"]).all() and not np.isinf(alone.cues).any().any()


def test_word_list_syntax():
    lists = read_lists() | {"x": ["worr*", "(that|) hurts", "^ try", "big deal"], "x.except": ["no big deal"]}
    texts = ["worrying worry", "that hurts, hurts", "So try. I try", "no big deal", "big. deal", "a big deal"]
    assert Tokens(texts, Tokenizer(WordLists(lists), Speller([]))).count("x").tolist() == [2, 2, 1, 0, 0, 1]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("freind", "friend"), ("frend", "friend"), ("friennd", "friend"), ("friends", "friends"), ("zebra", "zebra")],
)
def test_one_slip_is_corrected(typed, meant):
    assert Speller(["the", "friend"]).correct(typed) == meant


def test_no_entry_of_a_list_nests_its_brackets():
    assert [entry for entries in read_lists().values() for entry in entries if re.search(r"\([^)]*\(", entry)] == []
