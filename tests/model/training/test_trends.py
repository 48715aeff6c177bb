import numpy as np
import pandas as pd
import pytest

from feedback_model.model.training.boosting import Recipe, Rounds, matrix
from feedback_model.model.training.rated import Rated
from feedback_model.model.training.table import fit_table
from feedback_model.model.training.trends import Trend


def test_a_trend_goes_on_beyond_the_training_range_and_owes_nothing_to_a_sources_level():
    random = np.random.default_rng(0)
    sources = np.arange(20_000) % 2
    words = random.uniform(3, 20, len(sources)) * (1 + sources)
    ratings = 0.5 * np.log1p(words) - 3 * sources + random.normal(0, 0.1, len(words))
    rows = np.arange(len(words))
    rated = Rated(pd.DataFrame({"words": words}), rows, ratings, sources, rows, rows % 5, np.ones(len(rows)))
    booster = Recipe(0, trends={"words": Trend(top=700, log=True)}).fit(rated, Rounds(0, trends=True))
    asked = matrix(pd.DataFrame({"words": [9, 99, 499, np.nan]}))
    short, long, longer, undefined = booster.predict(asked)
    assert (long - short, longer - long) == pytest.approx((0.5 * np.log(10), 0.5 * np.log(5)), abs=0.06)
    assert undefined == pytest.approx(0, abs=0.05)
    np.testing.assert_allclose(
        booster.predict(asked, pred_contribs=True).sum(axis=1), booster.predict(asked), atol=1e-6
    )


@pytest.mark.parametrize(("signal", "found"), [(1, ["c3"]), (0, [])])
def test_only_a_real_cue_beats_shuffled_ratings(signal, found):
    random = np.random.default_rng(0)
    cues = pd.DataFrame(random.normal(size=(300, 15))).add_prefix("c")
    fit = fit_table(cues, signal * cues["c3"] + random.normal(size=300), np.arange(300) // 3)
    assert fit.importance.query("above_chance")["cue"].tolist() == found and fit.has_learned == bool(signal)
