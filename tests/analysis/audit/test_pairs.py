from dataclasses import replace

import pytest

from feedback_model.analysis.audit.pairs import pair_effects, score_pairs
from feedback_model.analysis.audit.perturb.case import WORD
from feedback_model.model.model import Model
from feedback_model.model.store import load_model


@pytest.fixture(scope="module")
def pairs():
    return score_pairs(load_model("esconv-v1"))


def test_a_salad_has_the_kind_replys_words_in_another_order(pairs):
    for good, bad in pairs.query("pair == 'salad'")[["good", "bad"]].values:
        assert good != bad
        assert sorted(WORD.findall(good.lower())) == sorted(WORD.findall(bad.lower()))


def test_the_last_reply_of_a_scene_is_the_one_scored(pairs):
    later = pairs[(pairs["turns"].map(len) > 1) & (pairs["form"] == "short")]
    assert len(later) and (later["words_good"] == later["good"].str.split().map(len)).all()


def test_release_1_takes_shared_words_for_kindness(pairs):
    found = pair_effects(pairs).set_index(["pair", "form"])
    assert found.loc[("wrong_feeling", "short"), "beaten"] < 0.5
    assert found.loc[("wrong_feeling", "short"), "verdict"] == "missed"


def test_a_tie_is_no_win(monkeypatch):
    real = Model.score

    def constant(model, conversations, **options):
        scored = real(model, conversations, **options)
        return replace(scored, rows=scored.rows.assign(score=3.0))

    monkeypatch.setattr(Model, "score", constant)
    assert not score_pairs(load_model("esconv-v1"))["beaten"].any()
