import pytest

import feedback_model as fm
from feedback_model.cues.catalogue import BUILT_IN, built_in
from feedback_model.cues.own import OwnCues
from feedback_model.errors import InputError

RELEASE_1 = list(built_in(fm.load_model("esconv-v1").language))


def test_later_cues_come_last_with_names_that_no_user_can_register():
    assert len(RELEASE_1) == 138 and list(BUILT_IN)[:138] == RELEASE_1
    assert all("." in name for name in list(BUILT_IN)[138:])
    with pytest.raises(InputError, match="cannot name a cue"):
        fm.register_cue("has.anything", lambda text, earlier: 0)


@pytest.mark.parametrize("name", ["warmth", "risk", "technique"])
def test_a_users_cue_keeps_its_name_and_moves_no_score(name):
    before = fm.score("data/examples.csv")
    fm.register_cue(name, lambda text, earlier: 7, label="Mine")
    try:
        assert set(fm.measure_cues("data/examples.csv")[name]) == {7}
        assert fm.score("data/examples.csv").equals(before)
        assert OwnCues.load().catalogue[name].plain.higher == "is higher on “Mine”"
    finally:
        fm.unregister_cue(name)


def test_every_cue_has_its_own_label_and_plain_words():
    assert len({cue.label for cue in BUILT_IN.values()}) == len(BUILT_IN)
    assert [name for name, cue in BUILT_IN.items() if cue.plain.meaning == cue.definition] == []
    assert BUILT_IN["earlier.warmth"].plain.lower == "shows warmth less often in earlier replies"
    assert BUILT_IN["share.advice"].plain.higher == "gives advice in more of the reply"
