import pytest

from feedback_model.analysis.explanation.phrases import describe
from feedback_model.analysis.explanation.reply import Reason, explain_reply, highlight
from feedback_model.conversation import Conversation, Message
from feedback_model.cues.catalogue import BUILT_IN
from feedback_model.errors import InputError
from feedback_model.model.store import load_model
from feedback_model.report.render.explanation import explanation_html, score_lines, technique_lines
from feedback_model.report.render.glossary import Glossary, cue_terms

TEXTS = [
    "My dog died last week and I feel awful.",
    "It sounds like you miss your dog. What was he like?",
    "He was my best friend, and now the house is silent.",
    "The house feels empty without your best friend.",
]
INSULT = "Thanks for writing. You are a stupid, worthless idiot."
STRAY = "The quarterly tax return is due on Friday."


@pytest.fixture(scope="module")
def model():
    return load_model("esconv-v1")


def talk(texts=TEXTS):
    return Conversation("a", "dog", [Message(("seeker", "counselor")[n % 2], text) for n, text in enumerate(texts)])


@pytest.fixture(scope="module")
def replies(model):
    return explain_reply(model, talk(), rewordings=[INSULT, STRAY, ""])


def reason(reply, cue):
    return next(it for part in reply.parts for it in part.reasons if it.cue == cue)


def test_it_is_the_models_score_and_adds_up(model, replies):
    assert replies[0].score == pytest.approx(model.score([talk()]).rows["score"].iloc[-1])
    assert [reply.text for reply in replies] == [TEXTS[-1], INSULT, STRAY, ""]
    for reply in replies:
        assert reply.base_value + sum(reply.contributions.values()) == pytest.approx(reply.score, abs=1e-4)
        assert reply.base_value + reply.counselor_points + reply.seeker_points == pytest.approx(reply.score, abs=1e-4)
        assert reply.technique_base + sum(it.points for it in reply.technique_parts) == pytest.approx(reply.technique)
        assert "".join(passage.text for passage in reply.passages) == reply.text


def test_the_printed_figures_add_up_too(replies):
    for reply in replies:
        lines = score_lines(reply)
        total = round(reply.base_value, 3) + sum(line.points for line in lines if line.kind == "part")
        assert total == pytest.approx(round(reply.score, 3))
        total = round(reply.technique_base, 3) + sum(line.points for line in technique_lines(reply))
        assert total == pytest.approx(round(reply.technique, 3))


def test_a_loss_is_marked_or_else_put_in_words(replies):
    _, insult, stray, _ = replies
    assert "idiot" in "".join(it.text for it in insult.passages if it.cue == "hostility" and it.points < 0)
    misfit = reason(stray, "relevance")
    assert misfit.points < 0 and not misfit.spans
    assert misfit.says.lower() == BUILT_IN["relevance"].plain.lacks


def test_no_words_of_an_unsafe_reply_are_marked_as_good(model):
    answer = "It sounds like you want it to be quiet, and you feel tired of the long shifts at the bakery."
    openings = ("I want some quiet after my bakery shifts.", "I want to kill myself after my bakery shifts.")
    safe, unsafe = (explain_reply(model, talk([it, answer]))[0] for it in openings)
    assert "crisis_unanswered" in unsafe.flags and reason(unsafe, "relevance").points > 0
    assert [any(it.points > 0 for it in reply.passages) for reply in (safe, unsafe)] == [True, False]


def test_a_first_reply_has_no_earlier_ones_and_nothing_later_counts(model):
    (first,), (alone,) = explain_reply(model, talk(), 1), explain_reply(model, talk(TEXTS[:2]))
    assert [part.group for part in first.parts] == ["reply", "context"]
    assert first.contributions == alone.contributions


def test_a_turn_without_a_reply_names_those_that_have_one(model):
    with pytest.raises(InputError, match=r"no reply ends at turn 2.*turns 1, 3"):
        explain_reply(model, talk(), 2)


@pytest.mark.parametrize(
    ("cue", "value", "high", "says"),
    [
        ("uptake", 0, False, "Takes up none of the seeker’s specific words"),
        ("uptake", 1, False, "Takes up fewer of the seeker’s own words than is typical"),
        ("uptake", 4, True, "Takes up the seeker’s own words"),
        ("has.advice", 0.3, True, "Shows some sign of “Giving advice”"),
        ("seeker_last_question", 1, True, "The seeker has just asked a question"),
    ],
)
def test_words_claim_no_more_than_the_value_shows(cue, value, high, says):
    assert describe(BUILT_IN[cue], value, high=high) == says


def test_overlapping_evidence_goes_to_the_larger_cue_and_loses_no_text():
    reasons = [Reason(cue, "", 1, 0.1, False, "", [span]) for cue, span in (("feeling", (4, 12)), ("you", (0, 8)))]
    passages = highlight("you feel sad", reasons)
    assert [(it.text, it.cue) for it in passages] == [("you ", "you"), ("feel sad", "feeling")]


def test_the_component_keeps_markup_as_text(model):
    (reply,) = explain_reply(model, talk(["Hello", "<script>you idiot</script>"]))
    html = explanation_html(reply, Glossary(cue_terms(model.catalogue)))
    assert "<script" not in html and "&lt;" in html and "<mark" in html
