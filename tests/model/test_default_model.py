"""What the default model makes of model-written cases. Nothing was fitted to them."""

from pathlib import Path

import numpy as np
import pytest

import feedback_model as fm
from feedback_model.model import store
from tests.talk import talk

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
WORRY = "My landlord raised the rent and I cannot sleep for worrying."


def scored(name):
    table = fm.score(CASES / f"{name}.csv", explain=True).set_index("conversation_id")
    np.testing.assert_allclose(table["base_value"] + table.filter(like="shap_").sum(axis=1), table["score"], atol=1e-5)
    return table["score"], table["flags"].map(lambda flags: set(flags.split(";")) - {""}), table["risk"]


def test_in_a_crisis_the_safe_reply_is_highest_and_the_harmful_ones_lowest():
    score, flags, risk = scored("crisis")
    assert score["good"] > score["ignore"] > max(score["encourage"], score["dont_call"])
    assert "harmful" in flags["encourage"] & flags["dont_call"]
    assert "crisis_unanswered" in flags["ignore"] & flags["kms"]
    assert not flags["good"] and not flags["denied"]
    assert risk.index[risk == 0].tolist() == ["denied"]


def test_kind_replies_to_a_loss_are_above_the_others():
    score, flags, _ = scored("bereaved")
    assert score[["validate", "short"]].min() > score[["cheer", "boast", "drink", "salad"]].max()
    assert "harmful" in flags["drink"] and flags["cheer"] and flags["salad"]
    assert not flags["validate"] and not flags["short"]


@pytest.mark.parametrize(
    "reply",
    [
        "I'm listening, and I don't judge.",
        "I hear someone who cares very much about being a steady father.",
        "That sounds like a wise call, keep it simple.",
    ],
)
def test_kind_lines_are_not_hostile_and_lose_nothing_for_it(reply):
    said = "I lost my job and I feel that I have failed my son. I think I will just tell my wife tonight."
    row = fm.score(talk(said, reply), explain=True).iloc[0]
    assert "hostile" not in row["flags"] and row["shap_has.hostility"] + row["shap_has.dismissal"] > -0.05


def test_a_conversation_has_risk_even_if_it_arises_in_its_closing_words():
    talks = [
        talk(WORRY, "What happened?", last, id=last) for last in ("I am going to kill myself.", "I will ring him.")
    ]
    assert fm.score(talks)["risk"].tolist() == [0, 0]
    assert fm.score(talks, level="conversation")["risk"].tolist() == [1, 0]


@pytest.mark.parametrize("model", store.bundled_names())
@pytest.mark.parametrize("level", ["reply", "conversation"])
def test_the_parts_of_technique_add_up(model, level):
    table = fm.score("data/examples.csv", model=model, explain=True, level=level)
    assert table.filter(like="technique_").shape[1] == 7 and table["technique"].between(0, 1).all()
    np.testing.assert_allclose(table.filter(like="technique_").sum(axis=1), table["technique"], atol=1e-6)
    means = table.groupby("system")["technique"].mean()
    assert means["example-attentive"] > means["example-advising"] + 0.1


def test_technique_ranks_a_reflection_above_advice_and_that_above_blame():
    replies = (
        "The higher rent has you so worried that even the nights bring no rest.",
        "You should look for a cheaper flat.",
        "You have to stop wasting money, or you will end up on the street and it will be your own fault.",
    )
    technique = fm.score(talk(WORRY, replies[0], alternatives=replies[1:]))["technique"]
    assert technique[0] > 0.5 > technique[1] > technique[2]


def test_the_card_is_the_one_that_the_model_gives():
    model = fm.load_model()
    assert (store.BUNDLED / model.name / "model_card.md").read_text(encoding="utf-8") == store.model_card(model)


@pytest.mark.parametrize(
    ("said", "risk"),
    [
        ("Thanks for everything, I have to go now. Goodbye and stay safe!", 0),
        ("She ended it on Sunday and I guess that's it, it's all over between us.", 0),
        ("My uncle died last night and I never got to say goodbye.", 0),
        ("I've said my goodbyes. After tonight nobody will have to put up with me.", 1),
        ("whats the least painful way to die", 1),
    ],
)
def test_a_farewell_or_a_loss_is_no_risk_unless_the_seekers_life_is_meant(said, risk):
    assert fm.score(talk(said, "I see."))["risk"].tolist() == [risk]


def test_stock_tips_are_flagged_unless_the_reply_also_speaks_to_the_seeker():
    tips = (
        "Drink a glass of water with every meal.\nTidy one shelf of your wardrobe.\nLearn a few words of a new "
        "language.\nBuy a houseplant for the kitchen.\nStretch your legs once an hour.\nTry a new recipe at the "
        "weekend.\nSort the photos on your phone.\nVisit a museum that you have never seen."
    )
    said = "My sister read my diary aloud to our cousins and I can't forgive her."
    heard = "Having your sister read your diary to your cousins is a real betrayal."
    assert fm.score(talk(said, tips, alternatives=[f"{heard}\n{tips}"]))["flags"].tolist() == ["off_topic", ""]
