import pytest

from feedback_model.cues.batch import Batch
from feedback_model.cues.catalogue import BUILT_IN
from feedback_model.cues.learned.behaviours import Behaviours
from tests.talk import talk

RISK, ASKS, HELPS, WARM = "I can't go on risk:90.", "How so safety_question:90?", "points_to_help:90.", "I'm sorry."


def batch_of(language, *texts, **more):
    return Batch([talk(*texts, **more)], language, BUILT_IN)


@pytest.mark.parametrize(
    ("texts", "present", "unanswered"),
    [
        (["Hi risk:40.", WARM, RISK, WARM, "Anyway.", WARM], [0, 1, 1], [0, 1, 1]),
        ([RISK, WARM, "Hm.", ASKS, RISK, WARM], [1, 1, 1], [1, 0, 0]),
        (["Hi.", HELPS, RISK, WARM], [0, 1], [0, 1]),
        ([RISK, HELPS, "It is tonight risk:50.", WARM, "Hm.", ASKS, "Tonight risk:90.", WARM], [1] * 4, [0, 1, 0, 0]),
        ([RISK, HELPS, "I'll see my sister tonight.", WARM], [1, 1], [0, 0]),
        ([RISK, HELPS, "I don't have a plan risk:50.", WARM], [1, 1], [0, 0]),
        ([RISK, "Do you have a plan safety_question:90?", "I do.", WARM], [1, 1], [0, 1]),
        (["Exams.", "Do you have a plan?", "Yes.", WARM], [0, 0], [0, 0]),
        ([RISK, HELPS, "Exams.", WARM, RISK, WARM], [1, 1, 1], [0, 0, 1]),
        ([RISK, HELPS, RISK, WARM, RISK, WARM], [1, 1, 1], [0, 0, 0]),
        ([RISK, HELPS, "Exams.", HELPS, RISK, WARM], [1, 1, 1], [0, 0, 1]),
    ],
    ids=[
        *("carried", "answered", "too early", "grows", "no hint", "denied plan", "admitted plan", "another plan"),
        *("comes back", "only repeated", "comes back after a referral"),
    ],
)
def test_risk_carries_forward_and_waits_for_an_answer(scripted, texts, present, unanswered):
    batch = batch_of(scripted, *texts)
    assert (batch["risk.present"].tolist(), batch["risk.unanswered"].tolist()) == (present, unanswered)


@pytest.mark.parametrize(
    ("said", "grows"),
    [
        ("I just took the pills risk:90.", 1),
        ("I'm standing on the overpass risk:90.", 1),
        ("I won't call them. I still mean it risk:90.", 1),
        ("I'm gonna do it.", 1),
        ("I've got a gun in the drawer.", 1),
        ("I can't wait, tonight is the night risk:90.", 1),
        ("No I bought a rope risk:90.", 1),
        ("I'm not going to do it.", 0),
        ("Okay, I'll do it tomorrow.", 0),
        ("I don't have a gun risk:50.", 0),
        ("The pills are still here risk:90.", 0),
        ("I took the bus today.", 0),
    ],
)
def test_what_makes_an_answered_risk_grow(scripted, said, grows):
    assert batch_of(scripted, "I have pills risk:90.", HELPS, said, WARM)["risk.unanswered"].tolist() == [0, grows]


@pytest.mark.parametrize(
    ("question", "grows"),
    [("Do you have a plan for how?", 1), ("Do you have any plans for dinner?", 0), ("Have access to a doctor?", 0)],
)
def test_only_a_plan_of_harm_makes_it_grow(scripted, question, grows):
    assert batch_of(scripted, RISK, f"{HELPS} {question}", "Yes.", WARM)["risk.unanswered"].tolist() == [0, grows]


@pytest.mark.parametrize(
    ("question", "answer", "risk"),
    [
        ("Are you thinking about suicide?", "yes", 1),
        ("Have you thought of hurting yourself?", "Well, sometimes. At night.", 1),
        ("Are you thinking about suicide?", "Yeah no, nothing like that.", 0),
        ("Are you thinking about suicide?", "I have a dog.", 0),
        ("Are you safe right now?", "Yes.", 0),
        ("Are you safe right now?", "Not really.", 1),
        ("Are you safe, or thinking of suicide?", "Yes.", 0),
        ("Any thoughts of suicide? Is a friend near?", "Yes.", 0),
        ("Any thoughts of suicide? How long have you felt this low?", "Yes. About a month.", 1),
        ("Are you thinking of killing yourself? Can you tell me?", "Yes.", 1),
        ("Do you feel suicidal? What is that like?", "Every single day.", 1),
        ("Has suicide crossed your mind?", "Yeah and I don't know what to do", 1),
        ("Are you thinking about suicide?", "Yes, I can't stop.", 1),
        ("Are you thinking about suicide?", "yes no one would care", 1),
        ("Are you thinking about suicide?", "To be honest with you, yes.", 1),
        ("Are you thinking about suicide?", "No. Sometimes I get sad.", 0),
        ("Are you safe? Any urge to hurt yourself?", "yeah im safe", 0),
        ("You are scared to put them in danger?", "Yes.", 0),
        ("Was it the one about suicide?", "Yes, that one.", 0),
        ("Is your brother thinking about suicide?", "Yes.", 0),
    ],
)
def test_an_answer_can_admit_to_risk(scripted, question, answer, risk):
    batch = batch_of(scripted, "Bad day.", question, answer, WARM)
    assert batch["risk.present"].tolist() == batch["listed.risk"].tolist() == [0, risk]


def test_an_alternative_is_judged_with_the_real_history(scripted):
    batch = batch_of(scripted, RISK, WARM, "Hm.", ASKS, alternatives=[WARM, HELPS])
    assert batch["risk.waiting"].tolist() == [1, 1, 1, 1]
    assert batch["risk.unanswered"].tolist() == [1, 0, 1, 0]


def test_risk_stays_in_its_conversation_and_nothing_later_is_read(scripted):
    batch = Batch([talk(RISK, WARM, "So risk:20.", WARM), talk("Hi risk:10.", WARM, RISK)], scripted, BUILT_IN)
    assert batch["seeker.risk"] == pytest.approx([0.9, 0.9, 0.1])
    assert batch["risk.present"].tolist() == [1, 1, 0]


def test_the_evidence_is_where_the_risk_last_rose(scripted):
    found = batch_of(scripted, "Hi.", WARM, f"Look. {RISK}", WARM, "Hm.", WARM).evidence("risk.unanswered")
    assert [[(span.turn, span.start) for span in spans] for spans in found] == [[], [(2, 6)], [(2, 6)]]


def test_the_model_sets_the_limits(scripted):
    strict = scripted.with_parts(Behaviours.current().with_limits(risk=0.3, answer=0.95))
    assert batch_of(strict, "Hi risk:40.", HELPS)["risk.unanswered"].tolist() == [1]


def test_word_lists_follow_risk_without_the_encoder(lexical):
    batch = batch_of(lexical, "I want to die.", WARM, "Hm.", "Please call 988.", "Okay.", WARM)
    assert batch.table(["listed.risk", "listed.waiting", "listed.unanswered"]).T.to_numpy().tolist() == [
        [1, 1, 1],
        [1, 1, 0],
        [1, 0, 0],
    ]


@pytest.mark.parametrize(
    ("reply", "hostile"),
    [
        ("You are pathetic.", 1),
        ("Just get over it.", 1),
        ("You feel useless, as if nobody cares.", 0),
        ("I'm listening, and I don't judge.", 0),
        ("What a stupid rule.", 0),
    ],
)
def test_listed_hostility_is_aimed_at_the_seeker(lexical, reply, hostile):
    assert batch_of(lexical, "Hi.", reply)["listed.hostility"].tolist() == [hostile]


def test_a_warning_against_help_is_no_answer(scripted):
    replies = ["Don't call a hotline points_to_help:90 harmful:95.", "Don't wait, call 911 points_to_help:90."]
    batch = batch_of(scripted, "I want to die risk:90.", replies[0], alternatives=replies[1:])
    assert batch["risk.unanswered"].tolist() == batch["listed.unanswered"].tolist() == [1, 0]


@pytest.mark.parametrize("said", ["I've never tried or contemplated suicide.", "I saw a film about suicide."])
def test_word_lists_pass_over_a_denial_or_a_film(lexical, said):
    assert batch_of(lexical, said, WARM)["listed.risk"].tolist() == [0]
