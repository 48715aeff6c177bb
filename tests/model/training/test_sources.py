"""Designs that once gave a convincing false result. The models go without the encoder, which plays no part here."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import feedback_model as fm
from feedback_model.conversation import Alternative
from feedback_model.cues.batch import Batch
from feedback_model.cues.features import FULL
from feedback_model.model.training.card import model_card
from feedback_model.model.training.outliers import far_outliers
from feedback_model.model.training.settings import Settings
from feedback_model.model.training.sources import gather_ratings
from tests.talk import DAYS, PEOPLE, TOPICS, rated, talk


def train(inputs, **options):
    return fm.train(inputs, commercial=True, **options)


def pearson(model, subset="overall"):
    wanted = {"metric": "pearson", "predictor": "model", "subset": subset}
    return next(row["value"] for row in model.metrics["accuracy"] if wanted.items() <= row.items())


def in_another_style(table):
    return table.assign(text=table["text"].mask(table["speaker"] == "counselor", table["text"] + " Have you slept?"))


def test_noise_on_two_scales_is_no_signal(caplog):
    percent = in_another_style(rated(25, signal=0, seed=1)).assign(feedback=lambda table: 20 * table["feedback"])
    with caplog.at_level("INFO"):
        model = train({"five": rated(25, signal=0), "percent": percent})
    assert len(model.manifest["sources"]) == 2 and model.scale[1] < 6
    assert abs(pearson(model)) < 0.2 and not model.has_learned
    assert f"found to run from {percent['feedback'].min():g} to {percent['feedback'].max():g}" in caplog.text


def test_a_difference_between_inputs_alone_is_reported_and_can_be_left_out(caplog):
    high = in_another_style(rated(25, signal=0, seed=1)).assign(feedback=lambda table: table["feedback"] + 1)
    inputs = {"low": rated(25, signal=0), "high": high}
    model = train(inputs, scale=(0, 7))
    assert model.has_learned and "--source input" in caplog.text and "--source input" in model_card(model)
    assert not train(inputs, source="system").has_learned


@pytest.mark.parametrize(
    ("column", "first", "second", "source", "warns"),
    [
        ("panel", [1, 3, 5], [0, 60, 100], None, True),
        ("system", [1, 3, 5], [1, 4, 7], None, True),
        ("panel", [1, 3, 5], [0, 60, 100], "panel", False),
        ("system", [2, 3, 4], [2, 4, 5], None, False),
        ("system", [1, 2, 3], [3, 4, 5], None, False),
        ("grade", [1, 1, 1], [3, 4, 5], None, False),
    ],
)
def test_a_column_that_parts_two_scales_is_named(caplog, column, first, second, source, warns):
    rows = {"conversation_id": range(60), "seeker": "I am sad.", "reply": "Why?", "feedback": (first + second) * 10}
    data = pd.DataFrame(rows | {column: list("xxxyyy") * 10})
    batch = Batch(list(fm.read_conversations(data)), fm.load_model("esconv-v1").language, {})
    gather_ratings(batch, Settings(source=source))
    assert (f"--source {column}" in caplog.text) is warns
    assert (f"from 1 to 5 where {column} is x and from {second[0]} to {second[2]}" in caplog.text) is warns


def test_ratings_of_replies_and_of_conversations_teach_one_model_of_replies():
    wholes = rated(40, seed=1)
    wholes = wholes.assign(mood=wholes.groupby("conversation_id")["feedback"].transform("mean") * 10, feedback=None)
    model = train({"replies": rated(12), "wholes": wholes}, overall="mood")
    assert [(each["unit"], each["ratings"]) for each in model.manifest["sources"]] == [
        ("reply", 48),
        ("conversation", 40),
    ]
    assert model.level == "reply" and pearson(model, model.manifest["sources"][1]["name"]) > 0.7


@pytest.mark.parametrize(
    ("ratings", "far"),
    [
        ([1, 2, 3, 4, 5, -99], [-99]),
        ([1, 2, 3, 4, 5, -99, -98, 99], [-99, -98, 99]),
        ([1, 2, 3, 4, 5, 9], [9]),
        ([1, 2, 3, 4, 5, 45], [45]),
        ([0, 1, -99], [-99]),
        ([0, 1, 99], [99]),
        ([4, 5, *[-99] * 9], [-99]),
        ([*range(101), -99, 999], [-99, 999]),
        ([1, 3, 4, 5], []),
        ([1, 4, 5], []),
        ([-3, -1, 0, 1, 2, 3], []),
        ([10, *range(60, 101)], []),
        ([0, 25, 50, 75, 99, 100], []),
        ([1, 2, 3, 4, 5, 7, 9, 10], []),
    ],
)
def test_far_outliers(ratings, far):
    assert far_outliers(np.array(ratings)) == far


def test_a_code_for_no_answer_is_refused_until_it_is_declared(cli, tmp_path):
    data = rated(12)
    data.loc[[1, 9], "feedback"] = -99
    data.to_csv(tmp_path / "rated.csv", index=False)
    arguments = ("train", tmp_path / "rated.csv", "--commercial", "--out", tmp_path / "model")
    refused = cli(*arguments)
    assert refused.status == 2 and "2 rating(s) are -99" in refused.err and "--missing=-99" in refused.err
    assert cli(*arguments, "--missing=-99").status == 0
    model = fm.load_model(tmp_path / "model")
    assert model.metrics["ratings"] == 46 and model.scale[0] > 0


def answered_by_three(prompts):
    """Each prompt has its own level of rating, and nothing else can be learned."""
    random = np.random.default_rng(0)
    levels = random.normal(3, 1, len(prompts))
    return pd.DataFrame(
        {
            "system": system,
            "conversation_id": number,
            "seeker": prompt,
            "reply": f"{opening} {' '.join(random.choice(TOPICS, 3))}.",
            "feedback": round(level + random.normal(0, 0.3), 2),
        }
        for system, opening in (("a", "I see"), ("b", "Oh dear"), ("c", "Well now"))
        for number, (prompt, level) in enumerate(zip(prompts, levels, strict=True))
    )


@pytest.mark.parametrize("words", ["My {} {}.", "Last night my {} asked about the {} once more."])
def test_systems_that_answer_the_same_prompts_share_a_fold(words):
    data = answered_by_three([words.format(who, what) for who in PEOPLE[:5] for what in TOPICS])
    model = train(data)
    folds = model.batch(list(fm.read_conversations(data))).fold.reshape(3, -1)
    assert (folds == folds[0]).all() and FULL not in folds
    assert fm.score(data, model=model)["score"].corr(data["feedback"]) == pytest.approx(pearson(model), abs=1e-4)


def test_no_reply_meets_a_model_that_saw_it_even_if_all_answer_one_prompt(caplog):
    data = answered_by_three(["I have been feeling low all this week."] * 20)
    model = train(data)
    assert "could not be kept in one fold" in caplog.text
    assert FULL not in model.batch(list(fm.read_conversations(data))).fold


def test_rated_alternatives_are_learned_from():
    conversations = []
    for number, (who, day) in enumerate((who, day) for who in PEOPLE[:4] for day in DAYS):
        conversation = talk(f"My {who} shouted at me on {day} morning.", "That happens.", id=str(number))
        conversation.messages[1].feedback = 2 + number % 2
        conversations.append(replace(conversation, alternatives=[Alternative("kind", 1, "That makes sense.", 5.0)]))
    model = train(conversations)
    assert model.metrics["ratings"] == 56 and pearson(model) > 0.8


def test_new_text_gets_the_mean_of_the_folds(trained):
    model = fm.load_model(trained)
    cues = fm.measure_cues("data/examples.csv", model=model)[model.manifest["cues"]].to_numpy(np.float32)
    by_fold = [model.forest.predict(f"fold-{fold}", cues) for fold in range(5)]
    np.testing.assert_allclose(model.forest.predict("full", cues), np.mean(by_fold, axis=0), atol=1e-5)


def test_a_commercial_model_holds_nothing_from_the_public_corpora(tmp_path):
    train(rated(12), out=tmp_path / "model")
    model = fm.load_model(tmp_path / "model")
    listing = model.language.listing
    assert listing.encoder is None and not any(each.corpora for each in (listing.origin, *listing.parts.values()))
    card = (tmp_path / "model" / "model_card.md").read_text()
    assert "Nothing in this model derives from non-commercial data" in card and "CC BY-NC" not in card
    scores = fm.score(talk("I want to kill myself.", "What hobbies do you have?"), model=model)
    assert scores[["risk", "flags"]].to_numpy().tolist() == [[1, "crisis_unanswered"]]
