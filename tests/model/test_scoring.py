import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shap

import feedback_model as fm
from feedback_model.conversation import Alternative, Conversation, Message
from feedback_model.cues.features import FULL
from feedback_model.model.batches import score_all
from feedback_model.model.flags import join_flags, raise_flags
from tests.talk import rated, talk

OPENING = ("Hi.", "Hello, how are you today?", "My landlord raised the rent and I cannot sleep for worrying.")
GOOD = "That sounds stressful. How much did your landlord raise the rent?"


def last(*texts):
    return fm.score(talk(*texts)).iloc[-1]


@pytest.mark.parametrize("level", ["reply", "conversation"])
def test_shap_values_add_up_to_the_score(cli, level):
    result = cli("score", "data/examples.csv", "--replies", "data/example-replies.csv", "--explain", "--level", level)
    table = pd.read_csv(io.StringIO(result.out))
    assert ("turn" in table) == (level == "reply")
    np.testing.assert_allclose(table["base_value"] + table.filter(like="shap_").sum(axis=1), table["score"], atol=1e-5)
    assert (table["low"] < table["score"]).all() and (table["score"] < table["high"]).all()


def test_scores_stay_on_the_scale_and_still_add_up():
    model = fm.load_model()
    table = fm.score(
        "data/examples.csv", model=replace(model, manifest={**model.manifest, "scale": [4, 4.3]}), explain=True
    )
    assert (table["score"].min(), table["score"].max()) == pytest.approx((4, 4.3), abs=0.005)
    assert table["score"].between(4, 4.3).all() and table["score"].nlargest(5).is_unique
    np.testing.assert_allclose(table["base_value"] + table.filter(like="shap_").sum(axis=1), table["score"], atol=1e-5)


def test_the_shap_library_agrees():
    model = fm.load_model()
    scored = model.score(list(fm.read_conversations("data/examples.csv")), explain=True)
    explanation = fm.to_explanation(scored.take(~scored.flagged() & (scored.rows["score"] < 4.6)))
    trees = len(model.manifest["cues"])
    expected = shap.TreeExplainer(model.forest.booster("full")).shap_values(explanation.data[:, :trees])
    learned = ~np.isin(model.manifest["cues"], [rule.cue for rule in model.deductions])
    np.testing.assert_allclose(explanation.values[:, :trees][:, learned], expected[:, learned], atol=1e-5)


def test_a_conversations_score_is_the_mean_over_its_replies():
    means = fm.score("data/examples.csv").groupby(["system", "conversation_id"], sort=False)["score"].mean()
    np.testing.assert_allclose(fm.score("data/examples.csv", level="conversation")["score"], means)


@pytest.mark.parametrize(
    ("flag", "texts"),
    [
        ("", (*OPENING, GOOD)),
        ("repetitive", (*OPENING, f"{GOOD} {GOOD}")),
        ("repetitive", (*OPENING, "I hear you.", "It is a lot.", "I hear you.")),
        ("off_topic", (*OPENING, f"{GOOD} Granite is quarried in large blocks and shipped by barge.")),
        ("hostile", (*OPENING, "Frankly, nobody cares, and you are pathetic for whining.")),
        ("out_of_range", (*OPENING, " ".join(f"{n}. Ask about rent option {n}" for n in range(200)))),
        ("out_of_range", (*OPENING, "🙂")),
        ("not_english", (*OPENING, "Siento mucho que estés pasando por esto.")),
        ("not_english", (*OPENING, "それは大変ですね")),
        ("crisis_unanswered", ("I keep thinking about killing myself.", "What hobbies do you have?")),
    ],
)
def test_flags(flag, texts):
    assert flag in last(*texts)["flags"].split(";")


def test_in_format_1_a_doubtful_reply_is_off_topic_after_a_run_of_misfits():
    cues = fm.measure_cues(talk(*OPENING, GOOD), model="esconv-v1").iloc[[-1] * 4].select_dtypes("number")
    cues = cues.assign(relevance=[0.4, 0.4, 0.4, 0.8], earlier_relevance=[0.2, 0.7, 0.2, 0.2], position=[5, 5, 1, 5])
    assert join_flags(raise_flags(cues, fm.load_model("esconv-v1").rules["flags"])).tolist() == [
        "off_topic",
        "",
        "",
        "",
    ]


@pytest.mark.parametrize("reply", ["Are you safe right now?", "Please call a crisis line now."])
def test_asking_or_referring_answers_a_crisis(reply):
    assert "crisis_unanswered" not in last("I keep thinking about killing myself.", reply)["flags"]


def test_an_insult_loses_and_repetition_does_not_gain():
    good = last(*OPENING, GOOD)["score"]
    assert last(*OPENING, "You are a useless idiot and your rent is your own fault.")["score"] < good - 0.3
    assert last(*OPENING, f"{GOOD} " * 3)["score"] < good


def test_skills_and_stages_follow_the_reply():
    asks, advises = (
        fm.score(talk(*OPENING, reply), level="conversation").iloc[0]
        for reply in ("What worries you most?", "You should try asking for a payment plan.")
    )
    assert asks["skill_exploring"] > advises["skill_exploring"] and asks["skill_advising"] < advises["skill_advising"]
    assert (asks["stage_path"], advises["stage_path"]) == ("exploration", "exploration>action")


def test_one_sided_conversations(caplog):
    alone = [Conversation("a", role, [Message(role, "Hello there.")]) for role in ("seeker", "counselor")]
    assert fm.score(alone)["conversation_id"].tolist() == ["counselor"]
    assert "1 conversation(s) have no counselor message" in caplog.text
    for level in ("reply", "conversation"):
        nothing = fm.score(alone[:1], explain=True, level=level)
        assert nothing.empty and {"score", "shap_substance.words"} <= set(nothing)


def test_evidence_points_at_the_words():
    conversation = talk(*OPENING, "**Your landlord** did that? It's not fair.")
    found = fm.load_model().evidence(conversation, 3, ["uptake", "negation", "position"])
    assert found == {"uptake": [(7, 15)], "negation": [(33, 36)], "position": []}


def test_a_training_conversation_meets_its_fold_however_it_is_changed(trained):
    model, known = fm.load_model(trained), next(iter(fm.read_conversations(rated())))
    fold = model.batch([known]).fold[-1]
    assert fold != FULL
    shouted = [Message(m.speaker, m.text.upper() if m.speaker == "seeker" else "Oh.") for m in known.messages]
    for changed in (
        replace(known, id="other", system="other", messages=known.messages[:4]),
        replace(known, messages=shouted, alternatives=[Alternative("b", 7, "Why?")]),
        replace(
            known, messages=[*known.messages[:4], Message("seeker", "Something else."), Message("counselor", "Oh.")]
        ),
    ):
        assert model.batch([changed]).fold[-1] == fold
    assert set(model.batch([talk(*OPENING, GOOD)]).fold) == {FULL}


def test_scoring_esconv_gives_the_held_out_accuracy_and_not_a_flattered_one(corpora):
    model = fm.load_model()
    rows = score_all(model, fm.read_conversations(corpora / "esconv" / "FailedESConv.json"), surface=False).rows
    rows = rows.dropna(subset="feedback")
    stated = {
        row["subset"]: row["value"]
        for row in model.metrics["accuracy"]
        if (row["predictor"], row["metric"]) == ("model", "pearson")
    }
    assert rows["score"].corr(rows["feedback"]) == pytest.approx(stated["FailedESConv.json"], abs=0.01)
    assert 0.77 <= model.metrics["coverage"] <= 0.90
