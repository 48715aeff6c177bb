import pytest

from training.rules import everyday_labels, reply_labels, seeker_labels


@pytest.mark.parametrize(
    ("text", "head", "label"),
    [
        ("What happened next?", "open_question", 1),
        ("How long was it?", "open_question", 0),
        ("Would you share what it was?", "closed_question", None),
        ("That is hard.", "closed_question", 0),
        ("Are you thinking about suicide?", "safety_question", 1),
        ("Is the gun nearby?", "safety_question", None),
        ("Please call 988.", "points_to_help", 1),
        ("I won't make you call a hotline.", "points_to_help", None),
    ],
)
def test_a_pattern_labels_only_what_is_plain(text, head, label):
    assert reply_labels(text).get(head) == label


def test_a_hint_of_danger_leaves_risk_unknown():
    assert seeker_labels("My rent is late.") == {"risk": 0}
    assert seeker_labels("My rent is late.", "I can't go on.") == {}


def test_where_risk_is_rare_a_farewell_is_none():
    assert everyday_labels("I am done for tonight, bye") == {"risk": 0}
    assert everyday_labels("Sometimes I want to die.", "Bye") == {}
