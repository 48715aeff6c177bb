import pytest

from feedback_model.analysis.audit.settings import AuditSettings
from feedback_model.analysis.scoreboard.parts import PARTS, with_strangers
from feedback_model.analysis.scoreboard.scoring import score_part
from feedback_model.corpora.building import alternating
from feedback_model.model.store import load_model


def test_a_stranger_is_the_same_systems_reply_to_another_message():
    talks = [alternating(system, str(n), [f"message {n}", f"{system}{n}"]) for system in "ab" for n in range(4)]
    given = {each.messages[1].text: each.alternatives[0].text for each in with_strangers(talks)}
    assert sorted(given.values()) == sorted(given)
    assert all(own != other and own[0] == other[0] for own, other in given.items())


@pytest.mark.parametrize(("part", "number"), [("pair", 1272), ("annomi", 66), ("vera-mh", 90), ("counselchat", 1026)])
def test_only_what_was_not_trained_on_is_checked(corpora, part, number):
    assert len(PARTS[part].load(corpora)) == number


def test_a_workers_chats_are_resampled_together(corpora):
    rows = score_part(load_model("esconv-v1"), "ieval-unhappy", corpora, AuditSettings())
    assert rows["cluster"].nunique() == 240
    assert (rows["cluster"] == rows["rater"]).all()
