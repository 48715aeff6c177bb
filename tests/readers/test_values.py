import pytest

from feedback_model.errors import InputError
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.speakers import Roles
from feedback_model.readers.values import parse_rating, parse_strategies


@pytest.mark.parametrize(
    "value", [4, 4.0, "4", " 4.0 ", "4,0", "4 - Good", "4/5", "4 stars", "Good (4)", "４", "4: ok"]
)
def test_the_ways_to_type_four(value):
    assert parse_rating(value) == 4


def test_gaps_and_negative_ratings():
    assert [parse_rating(value) for value in (None, "", "N/A", float("nan"), "−1,5", 0)] == [*[None] * 4, -1.5, 0]


@pytest.mark.parametrize("value", ["good", "4-5", "4 or 5", "1,234", "inf", "1e999", True, "2024-04-05", "4..5", [4]])
def test_anything_doubtful_is_no_rating(value):
    with pytest.raises(ValueError, match=r"not a number|thousands"):
        parse_rating(value)


@pytest.mark.parametrize(
    ("text", "known", "unknown"),
    [
        ("Approval & Reassurance", ("affirmation",), ()),
        ("[Self-disclosure] [Questions]", ("self_disclosure", "question"), ()),
        ('["Others", "joke"]', ("other",), ("joke",)),
        ("n/a", (), ()),
    ],
)
def test_strategies(text, known, unknown):
    assert parse_strategies(text) == (known, unknown)


def test_roles_are_known_or_not_guessed():
    roles = Roles(ReadOptions(counselor=["human"]))
    assert {roles.of(label) for label in ("HELP-SEEKER", "Client 2", "Ann (patient)")} == {"seeker"}
    assert {roles.of(label) for label in ("Counsellor", "Therapist (Dr Lee)", "Human")} == {"counselor"}
    assert {roles.of(label) for label in ("T", "Speaker 1", "User2", "Client (therapist)", "")} == {None}


def test_a_label_cannot_have_both_roles():
    with pytest.raises(InputError, match="'Ann' is given as both"):
        Roles(ReadOptions(seeker=["Ann"], counselor=["Ann"]))


@pytest.mark.parametrize("value", ["5-Apr", "04-May", "04. Mai", "3 Mar"])
def test_a_rating_that_a_spreadsheet_made_a_date_is_refused(value):
    with pytest.raises(ValueError, match="but a date"):
        parse_rating(value)
    assert [parse_rating(label) for label in ("3 - Maybe", "3-Decent", "3 marks")] == [3, 3, 3]


def test_ratings_on_two_scales_are_refused(load):
    content = "speaker,text,rating\ncounselor,a,4/5\nseeker,b,\ncounselor,c,3\nseeker,d,\ncounselor,e,{}\n"
    (conversation,) = load("t.csv", content.format("2 out of 5"))
    assert [reply.feedback for reply in conversation.replies()] == [4, 3, 2]
    with pytest.raises(InputError, match=r"line 6.*'8/10' is out of 10, but an earlier one of 5"):
        load("t.csv", content.format("8/10"))
