from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from feedback_model.api.judging import measure_agreement
from feedback_model.stats.agreement import krippendorff_alpha, weighted_kappa

N = np.nan
# The example in Krippendorff's "Computing Krippendorff's Alpha-Reliability" (2011): four observers, twelve units.
EXAMPLE = np.array(
    [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, N, N, N],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, N, 3],
        [N, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, N],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, N],
    ]
).T


@pytest.mark.parametrize(("level", "expected"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)])
def test_alpha_of_the_textbook_example(level, expected):
    assert krippendorff_alpha(EXAMPLE, level=level) == pytest.approx(expected, abs=0.0005)


def test_kappa_counts_unused_points_of_the_scale():
    # Squared gaps are 0, 9 and 0: a mean of 3. Over all nine pairings they are 0+16+16, 1+9+9 and 16+0+0: 67/9.
    assert weighted_kappa(np.array([1, 2, 5, N]), np.array([1, 5, 5, 3.0])) == pytest.approx(1 - 3 / (67 / 9))


def test_agreement_without_variation_is_undefined():
    same = np.full(4, 3.0)
    assert np.isnan(weighted_kappa(same, same)) and np.isnan(krippendorff_alpha(np.stack([same, same], axis=1)))


def alpha_by_definition(ratings):
    """Ordinal alpha of complete data, as squared differences of mid-ranks over every pair of ratings."""
    ranks = pd.Series(ratings.ravel()).rank().to_numpy()
    within = [(a - b) ** 2 for item in ranks.reshape(ratings.shape) for a, b in permutations(item, 2)]
    return 1 - np.mean(within) / np.mean([(a - b) ** 2 for a, b in permutations(ranks, 2)])


def test_lend_an_ear(corpora):
    names = ["expert1", "expert2", "expert3", "gpt", "claude"]
    paths = {name: corpora / "lend-an-ear" / f"{name}_ratings.csv" for name in names}
    table = measure_agreement({n: paths[n] for n in names[:3]}, judgements={n: paths[n] for n in names[3:]})
    raw = {
        name: pd.read_csv(path, dtype={"conversation_id": str}).sort_values("conversation_id")
        for name, path in paths.items()
    }
    assert table.skill.nunique() == 6 and set(table.n) == {50}
    for skill, rows in table.groupby("skill"):
        experts = np.stack([raw[name][skill] for name in names[:3]], axis=1)
        assert rows.query("comparison == 'among_raters'").alpha.item() == pytest.approx(alpha_by_definition(experts))
        for name in names[3:]:
            judged, median = raw[name][skill].to_numpy(), np.median(experts, axis=1)
            kappa = 1 - np.mean((judged - median) ** 2) / np.mean(np.subtract.outer(judged, median) ** 2)
            assert rows.query("comparison == 'judge_vs_raters' and first == @name").kappa.item() == pytest.approx(kappa)
