import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import feedback_model as fm
from feedback_model.model.rating_range import coverage
from feedback_model.model.training import metrics
from feedback_model.model.training.card import accuracy_text
from feedback_model.stats.resampling import Resampler
from tests.talk import rated, talk


def accuracy(model, metric="pearson", predictor="model", subset="overall"):
    wanted = {"metric": metric, "predictor": predictor, "subset": subset}
    return next(row for row in model.metrics["accuracy"] if wanted.items() <= row.items())


def test_a_planted_signal_is_learned_and_explained(trained):
    model = fm.load_model(trained)
    assert model.metrics["beats_constant"] and accuracy(model)["low"] > 0.75
    assert accuracy(model, "rmse")["high"] < accuracy(model, "rmse", "constant")["low"]
    fresh = rated(20, seed=1)
    scores = fm.score(fresh, model=model, explain=True)
    assert np.corrcoef(scores["score"], fresh["feedback"].dropna())[0, 1] > 0.75
    best = scores.filter(like="shap_").abs().mean().idxmax().removeprefix("shap_")
    assert best == "validation" and model.above_chance(best) and not model.above_chance("position")


def test_noise_does_not_beat_the_constant_and_says_so(cli, tmp_path):
    rated(signal=0).to_csv(tmp_path / "noise.csv", index=False)
    result = cli("train", tmp_path / "noise.csv", "--out", tmp_path / "model")
    assert result.status == 0 and "does not beat a constant" in result.err
    assert all(word in result.out for word in ("Pearson", "Spearman", "RMSE", "MAE", "MAPE", "constant", "ridge"))
    assert "Ratings trained on" in result.out and "ratings are needed" in result.out
    model = fm.load_model(tmp_path / "model")
    assert not any(map(model.above_chance, model.inputs)) and model.metrics["needed"]["ratings"] > 240
    assert "no ranking of its cues" in (tmp_path / "model" / "model_card.md").read_text()
    assert "does not beat a constant" in (tmp_path / "model" / "model_card.md").read_text()
    assert "does not beat a constant" in cli("score", tmp_path / "noise.csv", "--model", tmp_path / "model").err


def test_the_same_seed_gives_the_same_model(trained):
    assert fm.train(rated()).checksum == fm.load_model(trained).checksum


def test_any_scale_several_files_groups_and_extra_baselines():
    data = rated(40).assign(feedback=lambda table: 20 * table["feedback"] - 80)
    model = fm.train({"a": data[:160], "b": data[160:]}, group="staff", baselines=["svr", "random_forest"])
    assert model.scale == (data["feedback"].min(), data["feedback"].max())
    points = {rule.cue: rule.points for rule in model.deductions}
    assert points["echo"] == pytest.approx(0.3 * (model.scale[1] - model.scale[0]) / 4)
    assert "With only 6 groups to resample" in accuracy_text(model)
    assert accuracy(model, "mape")["value"] is None
    assert accuracy(model, predictor="svr")["value"] > 0.5
    assert len({row["subset"] for row in model.metrics["accuracy"]}) == 3


def test_select_keeps_few_cues_and_the_accuracy():
    model = fm.train(rated(40), select=True, plain=True)
    assert set(model.inputs) == set(model.metrics["selection"]["selected"])
    assert len(model.inputs) < 20 and accuracy(model)["value"] > 0.75
    assert not model.deductions and not any(map(model.is_fixed, model.inputs))


@pytest.mark.parametrize(
    ("data", "arguments", "message"),
    [
        (rated(3), {}, "too few ratings to learn from: 12 in 3"),
        (rated(10).drop(columns="feedback"), {}, "too few ratings.*--target"),
        (rated(10).drop(columns="feedback").assign(age=np.arange(80) // 8, n=range(80)), {}, r"--target: age\. "),
        (rated(10).assign(feedback=4), {}, "every rating is 4"),
        (rated(10), {"group": "shift"}, "no value for --group shift.*staff"),
        (rated(10).assign(staff="k"), {"group": "staff"}, "1 group"),
        (rated(10), {"scale": (1, 2)}, "outside the scale"),
        (rated(10), {"target": "mood"}, "no conversation has a value for --target mood.*staff"),
        (rated(10), {"target": "staff"}, "conversation c0: staff is 'k0', not a number"),
        (rated(10), {"target": "feedback"}, "conversation c0: feedback has several values"),
    ],
)
def test_refusals(data, arguments, message):
    with pytest.raises(fm.InputError, match=message):
        fm.train(data, **arguments)


def test_a_dictionary_is_used_and_kept_as_a_checksum_only(tmp_path):
    (tmp_path / "own.dic").write_text("%\n1\tcare\n%\nmatters\t1\nxylophon*\t1\n")
    fm.train(rated(30), tmp_path / "model", dictionary=tmp_path / "own.dic")
    assert not any(b"xylophon" in path.read_bytes() for path in (tmp_path / "model").glob("*.*"))
    with pytest.raises(fm.InputError, match=r"Pass --dictionary own\.dic"):
        fm.load_model(tmp_path / "model")
    model = fm.load_model(tmp_path / "model", dictionary=tmp_path / "own.dic")
    assert "shap_dict_care" in fm.score(rated(1), model=model, explain=True)
    assert model.evidence(talk("Hi.", "It's what matters."), 1, ["dict_care"]) == {"dict_care": [(10, 17)]}
    (tmp_path / "own.dic").write_text("%\n1\tcare\n%\nmatters\t1\n")
    with pytest.raises(fm.InputError, match="not the dictionary that the model was trained with"):
        fm.load_model(tmp_path / "model", dictionary=tmp_path / "own.dic")


def test_a_registered_cue_is_an_input_and_never_sees_ratings(tmp_path):
    seen = []
    fm.register_cue("stops", lambda text, earlier: seen.extend(m.feedback for m in earlier) or text.count("."))
    try:
        assert "stops" in fm.train(rated(30), tmp_path / "model").inputs
    finally:
        fm.unregister_cue("stops")
    assert set(seen) == {None}
    with pytest.raises(fm.InputError, match=r"register_cue\('stops'"):
        fm.load_model(tmp_path / "model")


def test_metrics_agree_with_scipy_and_resample_whole_groups():
    random = np.random.default_rng(0)
    ratings = random.integers(1, 6, 40).astype(float)
    scores = ratings / 2 + random.normal(size=40)
    found = metrics.accuracy(Resampler(np.arange(40), 0), scores, ratings)
    assert found["pearson"][0] == pytest.approx(stats.pearsonr(scores, ratings)[0])
    assert found["spearman"][0] == pytest.approx(stats.spearmanr(scores, ratings)[0])
    assert found["mape"][0] == pytest.approx(100 * np.mean(np.abs(scores - ratings) / ratings))
    copied = metrics.accuracy(Resampler(np.repeat(np.arange(40), 9), 0), np.repeat(scores, 9), np.repeat(ratings, 9))
    np.testing.assert_allclose(copied["rmse"], found["rmse"])


def test_intervals_hold_about_four_ratings_in_five_under_a_ceiling():
    random = np.random.default_rng(0)
    scores = random.normal(4.1, 0.3, 5000)
    ratings = np.clip(np.round(scores + random.normal(size=5000)), 1, 5)
    assert 0.78 < coverage(scores, ratings, np.arange(5000) % 5, (1, 5)) < 0.85


@pytest.fixture(scope="module")
def data():
    data = rated(90)
    means = data.groupby("conversation_id")["feedback"].transform("mean").round(2)
    return data.drop(columns="feedback").assign(rating=means.mask(data["staff"] == "k0"))


@pytest.fixture(scope="module")
def folder(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("target") / "model"
    fm.train(data, folder, target="rating")
    return folder


def test_a_target_model_fits_a_row_per_conversation(folder):
    assert json.loads((folder / "manifest.json").read_text())["metrics"]["ratings"] == 75
    assert accuracy(fm.load_model(folder))["value"] > 0.6
    assert "75 conversations were rated and 15 were unrated" in (folder / "model_card.md").read_text()


def test_a_target_model_scores_and_explains_conversations_only(data, folder):
    scores = fm.score(data, model=folder, explain=True)
    assert len(scores) == 90 and "turn" not in scores and set(scores["replies"]) == {4}
    np.testing.assert_allclose(scores["base_value"] + scores.filter(like="shap_").sum(axis=1), scores["score"], 1e-5)
    with pytest.raises(fm.InputError, match="cannot score single replies"):
        fm.score(data, model=folder, level="reply")


def test_the_seekers_later_words_play_no_part(folder):
    plain, grateful = (
        talk("I moved house and know nobody.", "That is hard.", later, "Your house is new.")
        for later in ("No.", "Thanks, that helped with the house!")
    )
    pd.testing.assert_series_equal(*(fm.score(each, model=folder)["score"] for each in (plain, grateful)))
