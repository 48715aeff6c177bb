"""Text version 2, and a language's parts: what it can measure, and how it is stored."""

from dataclasses import asdict, replace

import numpy as np
import pytest
import textstat

from feedback_model.cues.batch import Batch
from feedback_model.cues.catalogue import BUILT_IN, built_in, trained_on
from feedback_model.cues.language import Language, LanguageListing
from feedback_model.cues.learned.behaviours import Behaviours
from feedback_model.cues.learned.part import OWN_DATA
from feedback_model.cues.learning import learn
from feedback_model.cues.text.tokens import Tokens, word_key
from feedback_model.errors import InputError
from feedback_model.model.store import load_model
from tests.talk import talk


def read(language, text):
    return Tokens([text], language.tokenizer).word.tolist()


def cue(language, name, *texts):
    return Batch([talk("Hi.", *texts)], language, BUILT_IN)[name][-1]


@pytest.mark.parametrize(
    "word", ["gay", "widow", "NRT", "nrt", "stroke", "Nate", "nate", "nate's", "fiance", "tech", "Frend", "TAHT"]
)
def test_a_real_word_or_a_name_is_never_respelled(lexical, word):
    assert read(lexical, word) == [word_key(word.lower().replace("'", ""))]


def test_version_1_still_respells_them():
    assert read(load_model("esconv-v1").language, "widow") == [word_key("window")]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("becuase", "because"), ("frien", "friend"), ("friennd", "friend"), ("frirnd", "friend"), ("teh", "the")],
)
def test_a_typists_slip_is_undone(lexical, typed, meant):
    assert read(lexical, f"{typed},") == [word_key(meant)]


def test_spacy_splits_the_sentences_and_textstat_gives_the_readability(lexical):
    text = "Did Dr. Ito call you back? She said that she would."
    assert cue(lexical, "sentences", f"1. **{text}**") == 2
    assert cue(lexical, "readability", f"- **{text}**") == pytest.approx(textstat.coleman_liau_index(text))
    assert cue(lexical, "sentences", "🙂") == 0 and np.isnan(cue(lexical, "readability", "🙂"))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("insight", "You know what you decided", 40),
        ("insight", "No wonder he was mean", 0),
        ("causation", "It makes you change course", 40),
        ("causation", "That makes sense, how long", 0),
        ("hedge", "If so, something could help", 60),
        ("time", "You still wake early often", 60),
        ("conflict", "They bicker and criticize you", 40),
        ("conflict", "A panic attack is hard", 0),
        ("sadness", "You wept, gloomy and bereft", 60),
        ("sadness", "You are not alone here", 0),
        ("politeness", "Would you mind saying more?", 1),
    ],
)
def test_the_fuller_lists(lexical, name, text, expected):
    assert cue(lexical, name, text) == pytest.approx(expected)


def test_one_repeated_phrase_is_a_small_share_of_a_long_reply(lexical):
    later = "You are not alone. Losing the flat after twelve years there would shake anybody badly, I think."
    assert cue(lexical, "repeats.sentences", "You are not alone.", "Hm.", later) == pytest.approx(4 / 17)


def test_a_language_without_a_part_lacks_its_cues(lexical):
    lacking = set(BUILT_IN) - set(built_in(lexical))
    assert {"has.warmth", "risk.present", "move_question", "earlier_relevance", "padding"} <= lacking
    table = Batch([talk("Hi.", "Hello.", "I am sad.", "Why?")], lexical, BUILT_IN).table(BUILT_IN)
    assert table[list(lacking)].isna().all(axis=None) and table["questions"].tolist() == [0, 1]


def test_learning_keeps_what_it_cannot_refit_with_its_origin(lexical):
    talks = [talk(f"My {word} is gone for good today.", "Oh.", id=word) for word in ("friend", "window", "date") * 2]
    for language, kept in ((lexical, set()), (load_model("esconv-v1").language, {"esconv"})):
        batch = Batch(talks, language, BUILT_IN)
        batch.fold = np.arange(6) % 2
        learned = learn(batch, seed=0, ratings=np.arange(6.0))
        assert learned.parts["seeker_wording"].origin == OWN_DATA
        assert trained_on(BUILT_IN["earlier_move_question"], learned) == kept
        assert [name for name, part in learned.parts.items() if part.cross_fitted] == ["seeker_wording"]
        assert learned.origin.commercial == (not kept)


def test_a_language_is_saved_whole(scripted, tmp_path):
    for number, language in enumerate([scripted, load_model("esconv-v1").language]):
        (folder := tmp_path / str(number)).mkdir()
        language.save(folder)
        loaded = Language.load(folder, LanguageListing.parse(asdict(language.listing)))
        assert (loaded.checksum, loaded.listing) == (language.checksum, language.listing)
    with pytest.raises(InputError, match="newer release"):
        Language.load(folder, replace(language.listing, text_version=3))


def test_the_checksum_covers_all_that_decides_a_value(scripted):
    changed = [
        replace(scripted, text_version=1),
        replace(scripted, real_words=[]),
        replace(scripted, lists={**scripted.lists, "hedge": []}),
        scripted.with_parts(Behaviours.current().with_limits(risk=0.4)),
        scripted.without("encoder"),
    ]
    assert len({language.checksum for language in [scripted, *changed]}) == 6
