import json

import numpy as np
import pandas as pd
import pytest
import xgboost

from feedback_model.model.training.selection import select_cues


def fit(cues, ratings):
    settings = {"max_depth": 2, "eta": 0.4, "nthread": 1, "max_bin": 16}
    return xgboost.train(settings, xgboost.DMatrix(cues, label=ratings), 12)


def synthetic(rows=900, columns=12, group_size=3):
    """Ratings that follow c3 and c7 only."""
    random = np.random.default_rng(0)
    cues = pd.DataFrame(random.normal(size=(rows, columns)), columns=[f"c{i}" for i in range(columns)])
    ratings = (2 * cues.c3 - cues.c7).to_numpy() + random.normal(size=rows) / 2
    groups = np.arange(rows) // group_size
    return cues, ratings, groups, groups % 3


@pytest.fixture(scope="module")
def found():
    return select_cues(*synthetic(), fit=fit, seed=0)


def test_finds_the_cues_that_carry_the_signal(found):
    assert found.selected == ["c3", "c7"]
    assert found.by_fold == [["c3", "c7"]] * 3


def test_curve_runs_from_one_cue_to_all(found):
    assert [point["cues"] for point in found.curve] == [1, 2, 3, 5, 8, 12]
    assert all(point["low"] < point["pearson"] < point["high"] for point in found.curve)
    assert found.curve[0]["high"] < found.curve[1]["low"]
    assert json.loads(json.dumps(found.curve)) == found.curve


def test_a_fold_s_choice_ignores_its_own_ratings(found):
    cues, ratings, groups, folds = synthetic()
    changed = select_cues(cues, np.where(folds == 0, 9 * cues.c5, ratings), groups, folds, fit=fit, seed=0)
    assert changed.by_fold[0] == found.by_fold[0]
    assert "c5" in changed.by_fold[1]


def test_selecting_among_noise_shows_no_accuracy():
    cues, _, groups, folds = synthetic(rows=150, columns=60)
    noise = np.random.default_rng(1).normal(size=150)
    assert all(point["low"] < 0 for point in select_cues(cues, noise, groups, folds, fit=fit, seed=0).curve)


def test_copies_within_a_group_do_not_narrow_the_interval():
    cues, ratings, groups, folds = synthetic(rows=90, columns=8, group_size=1)
    copies = np.repeat(np.arange(90), 16)
    once = select_cues(cues, ratings, groups, folds, fit=fit, seed=0).curve[0]
    many = select_cues(cues.iloc[copies], ratings[copies], groups[copies], folds[copies], fit=fit, seed=0).curve[0]
    assert many["high"] - many["low"] > (once["high"] - once["low"]) / 2


def test_kept_cues_are_in_every_set():
    found = select_cues(*synthetic(), fit=fit, seed=0, keep=["c0"])
    assert found.selected == ["c0", "c3", "c7"]
    assert all(chosen[0] == "c0" for chosen in found.by_fold)
    with pytest.raises(ValueError, match=r"cannot keep \['typo'\]"):
        select_cues(*synthetic(), fit=fit, seed=0, keep=["typo"])


def test_constant_ratings_and_few_groups_keep_every_cue():
    cues, _, groups, folds = synthetic(rows=9, columns=8)
    found = select_cues(cues, np.full(9, 4.0), groups, folds, fit=fit, seed=0)
    assert sorted(found.selected) == sorted(found.by_fold[0]) == list(cues.columns)
    assert {point["pearson"] for point in found.curve} == {None}
