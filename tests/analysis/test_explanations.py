import json

import numpy as np
import pandas as pd
import pytest

from feedback_model.analysis.comparison.compare import compare
from feedback_model.analysis.comparison.reference import build_profile, compare_with_profile
from feedback_model.analysis.comparison.systems import describe_systems, stage_paths
from feedback_model.analysis.explanation.gap import cue_differences, split_gap
from feedback_model.analysis.explanation.importance import correlated_cues, importance, stability
from feedback_model.analysis.explanation.refits import RefitSample
from feedback_model.analysis.ratings.within import within_conversations
from feedback_model.cues.catalogue import BUILT_IN
from tests.analysis.made_up import dataset, replies


def explained(remainder=0.0, **design):
    """Two systems whose score rises with `words` and `position`, and falls with `negation`. b writes more."""
    rng = np.random.default_rng(1)
    rows = pd.concat([replies(name, [[0] * rng.integers(2, 6) for _ in range(20)]) for name in "ab"], ignore_index=True)
    is_b = (rows["system"] == "b").to_numpy()
    words = rng.normal(20, 3, len(rows)) + 10 * is_b
    cues = {"words": words, "questions": words / 10, "negation": rng.random(len(rows)), "position": rows["position"]}
    shap = pd.DataFrame(cues) * [0.02, 0, -0.1, 0.01]
    rows["flags"] = np.where(rows["position"] == 1, "off_topic", "")
    rows["score"] = 3 + shap.sum(axis=1) + remainder * is_b
    return dataset(rows, cues=cues, shap=shap, **design)


@pytest.mark.parametrize("design", [{}, {"pair_by": "conversation_id"}])
@pytest.mark.parametrize("remainder", [0, 0.25])
def test_every_level_of_the_split_adds_up_to_the_gap(design, remainder):
    data = explained(remainder, **design)
    split = split_gap(data, "a", "b", BUILT_IN)
    gap = compare(data, "a", "b", margin=0.1)["mean_difference"]
    assert split.groupby("level")["contribution"].sum().to_dict() == pytest.approx(
        {"group": gap, "family": gap, "cue": gap}
    )
    assert list(split["name"][split["level"] == "group"]) == ["reply", "context", *["remainder"] * bool(remainder)]


def test_refits_widen_the_intervals_of_the_split():
    data = explained()
    shap = data.scored.shap.to_numpy()
    refits = RefitSample(np.ones(len(shap), dtype=bool), np.stack([shap * factor for factor in (0.2, 1, 1.8)]))
    lows = [split_gap(data, "a", "b", BUILT_IN, refits=it).set_index("name")["low"]["words"] for it in (None, refits)]
    assert lows[0] > 0 > lows[1]


def test_a_paired_cue_is_compared_where_both_replies_define_it():
    frames = replies("a", [[3, 3], [3, 3]]), replies("b", [[3, 3], [3, 3]], answers="a")
    data = dataset(*frames, cues={"lsm": [1, 100, 2, 2, 2, np.nan, 4, 4]})
    row = cue_differences(data, "a", "b", BUILT_IN).iloc[0]
    assert (row["mean_a"], row["mean_b"], row["difference"]) == (1.5, 3, 1.5)


def test_importance_direction_and_stability():
    data = explained()
    table = importance(data, BUILT_IN)
    assert list(table["cue"]) == ["words", "negation", "position", "questions"]
    assert list(table["reading"]) == ["higher", "lower", "higher", "none"]
    shap = data.scored.shap.to_numpy()
    refits = RefitSample(np.ones(len(shap), dtype=bool), np.stack([shap, shap * [1, 1, -1, 1]]))
    assert not stability(data, refits, table, lambda cue: False)["stable"].any()
    steady = stability(data, refits, table, lambda cue: True).set_index("cue")
    assert list(steady["same_direction"][["words", "negation"]]) == [1, 0.5]
    assert list(steady["stable"]) == [True, False, True, False]


def test_correlated_cues_are_one_set():
    assert list(correlated_cues(explained(), BUILT_IN)["cues"]) == ["words;questions"]


def test_a_cue_that_only_marks_generous_seekers_does_not_hold_within_conversations():
    rng = np.random.default_rng(0)
    generous, helpful = np.repeat(rng.normal(size=60), 5), rng.normal(size=300)
    rows = replies("a", [[3] * 5] * 60).assign(feedback=generous + helpful / 2 + rng.normal(size=300) / 4)
    cues = {"tone": generous + rng.normal(size=300) / 3, "uptake": helpful}
    data = dataset(rows, cues=cues, shap=cues)
    table = within_conversations(data, importance(data, BUILT_IN)).set_index("cue")
    assert (table["pooled_low"] > 0).all() and (table["outcome"] == "feedback").all()
    assert table["holds"].to_dict() == {"tone": False, "uptake": True}


def test_a_profile_gives_the_comparison_that_its_corpus_would():
    data = explained()
    profile = build_profile(data.scored.take(data.is_system("a")), label="a", credit="made up")
    result = compare_with_profile(data, "b", json.loads(json.dumps(profile, allow_nan=False)), BUILT_IN, margin=0.1)
    direct = compare(data, "a", "b", margin=0.1)
    for key in ("mean_difference", "low", "high", "cliffs_delta"):
        assert result.headline[key] == pytest.approx(direct[key])
    assert result.headline["unflagged_low"] == pytest.approx(
        compare(data, "a", "b", margin=0.1, mask=~data.flagged)["low"]
    )
    assert list(result.gap["contribution"]) == pytest.approx(list(split_gap(data, "a", "b", BUILT_IN)["contribution"]))
    assert list(result.cues["low"]) == pytest.approx(list(cue_differences(data, "a", "b", BUILT_IN)["low"]))


def test_flags_failures_and_stage_paths():
    rows = replies("a", [[3] * 5]).assign(
        flags=["", "hostile;off_topic", "hostile", "", ""], stage=["exploration"] * 4 + ["action"]
    )
    data = dataset(rows, replies("b", [3], answers="a"))
    systems = describe_systems(data, {"b": 4}).set_index("system")
    assert list(systems.loc["a", ["flagged_share", "hostile", "off_topic", "repetitive"]]) == [0.4, 0.4, 0.2, 0]
    assert list(systems["failed_replies"]) == [0, 4]
    assert list(stage_paths(data)["action"]) == [0, 0, 0, 0, 1]
