import numpy as np
import pandas as pd
import pytest

from feedback_model.model.training.boosting import Recipe, Rounds, matrix
from feedback_model.model.training.rated import Rated, rating_weights


def effect(low, high, **recipe):
    """What the trees make of a cue whose two values are rated a point apart."""
    each = np.arange(200)
    cues = pd.DataFrame({"has.hostility": np.where(each % 2, high, low)})
    rated = Rated(cues, each, each % 2 * 1.0, 0 * each, each, each % 5, np.ones(200))
    scores = Recipe(0, **recipe).fit(rated, Rounds(100)).predict(matrix(cues))
    return scores[1] - scores[0]


def test_trees_do_not_split_on_the_tails_of_a_probability():
    assert effect(0.001, 0.002) > 0.9 and effect(0.001, 0.7, probabilities={"has.hostility"}) > 0.9
    assert effect(0.001, 0.002, probabilities={"has.hostility"}) == 0
    assert effect(0.99, 0.999, probabilities={"has.hostility"}) == 0


def test_a_source_of_four_times_the_size_has_twice_the_say():
    sources = np.repeat([0, 1], [40, 10])
    weights = rating_weights(np.arange(50), sources)
    assert np.bincount(sources, weights) == pytest.approx([100 / 3, 50 / 3])
