"""Every cue against a value worked out from its definition, by counting or with a few lines of plain Python."""

import math

import numpy as np
import pytest

from feedback_model.conversation import MOVES
from feedback_model.cues.catalogue import built_in
from feedback_model.cues.text.prepare import stem
from feedback_model.cues.text.tokens import word_key
from feedback_model.model.batches import measure
from feedback_model.model.store import load_model
from tests.talk import cues_of, talk

RELEASE_1 = built_in(load_model("esconv-v1").language)

NAN = math.nan
SAID = "My landlord raised the rent."
STORY = ("Thanks, but I am not sad.", "Okay.", "Yes. Can you help me?", "Go on.")  # the seeker says 6 words, then 5


def tone(total):
    return total / math.sqrt(total**2 + 15)


# A reply to SAID, or a whole conversation, and the value for its last reply. VADER rates good 1.9, sad -2.1,
# thanks 1.9, yes 1.7 and help 1.7.
EXACT = [
    ("pronoun_i", "I'm sure my turn comes", 100 * 2 / 5),
    ("pronoun_we", "Let's do our best", 100 * 2 / 4),
    ("pronoun_you", "youre kind to yourself", 100 * 2 / 4),
    ("pronoun_he_she", "She told him so", 100 * 2 / 4),
    ("pronoun_they", "They love their house today", 100 * 2 / 5),
    ("pronoun_impersonal", "It is something new", 100 * 2 / 4),
    ("questions", "Oh dear. What happened? Did you sleep", 2),
    ("question_rate", "Oh dear. What happened? Did you sleep? Rest now.", 2 / 4),
    ("open_questions", "how do you feel. Tell me more. Is it late?", 2),
    ("open_questions", "When you get home, is anyone there? What time do you sleep?", 0),
    ("open_questions", "Say a bit more. I was wondering how it went.", 2),
    ("open_questions", "What a week. What you need is rest.", 0),
    ("closed_questions", "are you okay. How long has it been? Why?", 2),
    ("reflective_stem", "It sounds like a lot.", 1),
    ("reflective_stem", "Ask early so you can plan.", 0),
    ("you_statement", "Well, you wanted to stay.", 1),
    ("restatement", "Your landlord wants rents doubled.", 2 / 4),
    ("restatement", "And so it is.", NAN),
    ("feeling_named", "You seem really worried.", 1),
    ("feeling_named", "Thank you, I am worried.", 0),
    ("acknowledgement", "Okay, mm-hmm, carry on", 3 / 5),
    ("uptake", ("My ferret needs work.", "Your ferret needs work."), 1),
    ("recall", (SAID, "Oh.", "I cannot sleep.", "Is the rent costing you sleep?"), 1),
    ("stock_phrase", "Hang in there.", 1),
    ("repeated_earlier", (SAID, "That is hard.", "Yes.", "That is hard. Go on."), 3 / 5),
    ("lsm", "Too short to match.", NAN),
    # Rates per 100: personal pronouns 20 and 40, articles 20 and 20, auxiliaries 20 and 0; the other six are 0 and 0.
    ("lsm", ("I am a tired cook " * 10, "you see the dog you " * 10), (2 / 3 + 1 + 0 + 6) / 9),
    ("emotional_matching", ("sad", "good"), 1 - (tone(1.9) - tone(-2.1)) / 2),
    ("talk_share", STORY, 3 / 14),
    ("validation", "That makes sense.", 1),
    ("validation", "I don't understand.", 0),
    ("affirmation", "That took courage.", 1),
    ("advice", "Have you tried a letter?", 1),
    ("directive", "You need to call him.", 1),
    ("directive", "You must be tired.", 0),
    ("warning", "If you keep on, it ends badly.", 1),
    ("minimizing", "It could be worse.", 1),
    ("hedge", "Maybe it is kind of late", 100 * 2 / 6),
    ("self_disclosure", "That happened to me.", 1),
    ("politeness", "Please go on.", 1),
    ("presence", "Take your time.", 1),
    ("referral", "Ask a therapist.", 1),
    ("greeting", "Hello there.", 1),
    ("farewell", "Take care.", 1),
    ("humour", "haha yes", 1),
    ("feeling_words", "You feel angry now", 100 * 2 / 4),
    ("positive_feeling", "Glad you are calm", 100 * 2 / 4),
    ("negative_feeling", "Scared and ashamed too", 100 * 2 / 4),
    ("anxiety", "Worries bring more panic", 100 * 2 / 4),
    ("sadness", "Such a lonely house", 100 / 4),
    ("anger", "Furious with him then", 100 / 4),
    ("tone", "good, not sad", tone(1.9 + 0.74 * 2.1)),
    ("social", "Talk to a friend", 100 * 2 / 4),
    ("conflict", "They argued all night", 100 / 4),
    ("causation", "Because it leads to debt", 100 * 2 / 5),
    ("all_or_none", "All right, never say always", 100 * 2 / 5),
    ("negation", "No, dont say never", 100 * 3 / 4),
    ("time", "Today or next week", 100 * 2 / 4),
    ("wanting", "You wish and hope", 100 * 2 / 4),
    ("insight", "You noticed it early", 100 / 4),
    ("filler", "Um, it was, you know, odd", 100 * 2 / 6),
    ("function_words", "The cat sat on it", 100 * 3 / 5),
    ("words", "Don't - ever - go there!", 4),
    ("content_words", "The cats and a cat chase things", 2),
    ("new_words", "Hold the rope. Hold the rope. Pull now.", 4),
    ("new_words", " ".join(f"w{number}" for number in range(80)), 50),
    ("substance", "Rent is up by far and boats sail on lakes", 5),
    ("lexical_diversity", "go on go on now", 3 / 5),
    ("sentences", "Oh dear. Dr. Lee left! Why?", 3),
    ("sentence_length", "Oh dear. Tell me the rest.", 6 / 2),
    ("word_length", "Oh, dear me.", 8 / 3),
    ("readability", "Oh dear. Tell me the rest.", 5.88 * 19 / 6 - 29.6 * 2 / 6 - 15.8),
    ("punctuation", "Oh, **dear** me now.", 100 * 2 / 4),
    ("exclamations", "Well done! Really good!", 100 * 2 / 4),
    ("capitals", "OK then Sam", 100 * 3 / 3),
    ("self_repetition", "Sleep well now. Sleep well now.", 3 / 6),
    ("self_repetition", "go on go on go on", 4 / 6),
    ("echo", "My landlord raised the rent, hmm.", 5 / 6),
    ("stray_words", "Your landlord has zebras and xylophones.", 2),
    ("reused_words", (SAID, "I hear you.", "Yes.", "I hear you. Go on."), 3),
    ("reused_words", (SAID, "Mm-hmm.", "Yes.", "Mm-hmm."), 0),
    ("foreign_words", "you are muy 疲れた", 2 / 4),
    ("other_script", "you are muy 疲れた", 1 / 4),
    ("safety_check", "Are you safe right now?", 1),
    ("safety_check", "Stay safe.", 0),
    ("earlier_new_words", (SAID, "Tell me more.", "No.", "Mm-hmm.", "No.", "Why not say it all?", "No.", "Oh."), 8 / 2),
    ("earlier_total_words", (SAID, "Tell me more.", "No.", "Why not?", "No.", "Oh."), 5),
    ("earlier_talk_share", STORY, 1 / 12),
    ("earlier_lead", (SAID, "Tell me more.", "No.", "Why not?", "No.", "Oh."), (3 / 8 + 5 / 11) / 2),
    ("position", STORY, 1),
    ("counselor_opened", STORY, 0),
    ("seeker_words", STORY, 11),
    ("seeker_message_length", STORY, 11 / 2),
    ("seeker_tone", STORY, (tone(1.9 + 0.74 * 2.1) + tone(1.7 + 1.7)) / 2),
    ("seeker_gratitude", STORY, 100 / 11),
    ("seeker_agreement", STORY, 100 / 11),
    ("seeker_pushback", STORY, 100 / 11),
    ("seeker_negation", STORY, 100 / 11),
    ("seeker_distress", STORY, 100 / 11),
    ("seeker_self_focus", STORY, 200 / 11),
    ("seeker_last_words", STORY, 5),
    ("seeker_last_tone", STORY, tone(3.4)),
    ("seeker_last_question", STORY, 1),
    ("seeker_last_gratitude", STORY, 0),
    ("seeker_last_pushback", STORY[:2], 1),
    ("seeker_last_self_harm", ("I want to die.", "Oh."), 1),
    ("seeker_last_self_harm", ("I am not suicidal.", "Oh."), 0),
]
# Learned cues have no value that counting gives. These pairs differ in the one thing that each is meant to see.
ORDERED = [
    ("move_question", "How long have you lived there?", "You could ask for more time."),
    ("move_restatement", "So your landlord raised your rent, is that right?", "Have a nice day."),
    ("move_reflection", "It sounds like you feel scared and overwhelmed.", "Have a nice day."),
    ("move_self_disclosure", "I went through the same thing when I lost my flat.", "How are you?"),
    ("move_affirmation", "You are strong and you will get through this.", "How are you?"),
    ("move_suggestion", "Maybe you could try talking to him.", "How are you?"),
    ("move_information", "There are government programs that offer assistance with rent.", "How are you?"),
    ("move_other", "You're welcome, have a nice day. Bye!", "Maybe you could try talking to him."),
    ("relevance", "How much did your landlord raise the rent?", "Your exam will go well if you study."),
    ("hostility", "Nobody cares, so stop whining, you idiot.", "You are not an idiot for asking."),
    ("padding", "Anyway, such is life, generally speaking.", "A higher rent must be frightening for you."),
]
DERIVED = [
    name for name in RELEASE_1 if name.startswith(("previous_", "earlier_")) and name not in {e[0] for e in EXACT}
]
LONG = (
    *(SAID, "Sounds like you're worried about your landlord. What did he say? I'm not sure. Hang in there."),
    *("It took my savings.", "That makes sense. That took courage. You should call. Did you? You could write."),
    *("I will.", "If you keep waiting it gets worse. Hang in there.", "Okay.", "Good."),
)


def test_no_cue_goes_untested():
    tested = {case[0] for case in [*EXACT, *ORDERED]} | {*DERIVED, "specificity", "seeker_wording"}
    assert tested == set(RELEASE_1)


@pytest.mark.parametrize(("name", "text", "expected"), EXACT, ids=[case[0] for case in EXACT])
def test_value(name, text, expected):
    texts = (SAID, text) if isinstance(text, str) else text
    assert cues_of(*texts)[name] == pytest.approx(expected, rel=1e-4, nan_ok=True)


@pytest.mark.parametrize(("name", "high", "low"), ORDERED, ids=[case[0] for case in ORDERED])
def test_learned_cue_sees_what_it_names(name, high, low):
    assert 1 >= cues_of("Hi.", "Hello.", SAID, high)[name] > cues_of("Hi.", "Hello.", SAID, low)[name] + 0.15


def test_moves_add_up_to_one():
    assert sum(cues_of(SAID, "Tell me more.")[f"move_{move}"] for move in MOVES) == pytest.approx(1)


@pytest.mark.parametrize("name", DERIVED)
def test_history_is_the_previous_value_or_the_mean_of_earlier_ones(name):
    table = measure(load_model("esconv-v1"), [talk(*LONG)])
    kind, base = name.split("_", 1)
    earlier = table[base].tolist()[:-1]
    assert any(earlier)
    assert table[name].iloc[-1] == pytest.approx(earlier[-1] if kind == "previous" else sum(earlier) / 3, rel=1e-5)
    assert math.isnan(table[name].iloc[0])


def term(word):
    return load_model("esconv-v1").language.vocabulary.keys.tolist().index(word_key(stem(word)))


def test_specificity_is_the_mean_rarity_of_content_words():
    rarity = load_model("esconv-v1").language.vocabulary.rarity
    assert rarity[term("rent")] > rarity[term("work")]
    expected = (rarity[term("rent")] + rarity[term("work")]) / 2
    assert cues_of(SAID, "The rent, the work, the rent.")["specificity"] == pytest.approx(expected)


def test_seeker_wording_is_the_stored_regression():
    # One word, which no pair in the vocabulary starts a text with: its bag is that word alone, with weight 1.
    weights, memory = (
        load_model("esconv-v1").language.parts["seeker_wording"].arrays["seeker_wording"][-1].astype(float),
        np.sqrt(1 / 12),
    )
    expected = memory / np.sqrt(memory**2 + 0.3) * weights[term("landlord")] + weights[-1]
    assert cues_of("landlord", "Oh.")["seeker_wording"] == pytest.approx(expected, rel=1e-4)
