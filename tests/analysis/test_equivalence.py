import numpy as np
import pandas as pd
import pytest

from feedback_model.analysis.comparison.compare import compare, flag_differences
from feedback_model.analysis.comparison.equivalence import disagreements, earned, objections
from feedback_model.errors import InputError
from tests.analysis.made_up import dataset, replies

NOISE = np.random.default_rng(0).normal(size=(2, 60))
SCORES = 4 + 0.05 * NOISE[0]


def paired(shift=0.0, **columns):
    """Predictions that hardly spread, and another system's, which are nearly the same."""
    return dataset(replies("a", SCORES), replies("b", SCORES + shift + 0.002 * NOISE[1], answers="a", **columns))


def judged(data, observed=()):
    flags = flag_differences(data, "a", "b", ["harmful", "repetitive"]).assign(a="a", b="b")
    technique = pd.DataFrame([compare(data, "a", "b", of="technique")])
    rows = earned(pd.DataFrame([compare(data, "a", "b")]), objections(technique, flags, pd.DataFrame(observed)))
    return rows.loc[0, ["equivalent", "equivalence_withheld"]].tolist()


def test_the_default_margin_follows_the_spread():
    row = compare(paired(0.04), "a", "b")
    assert row["margin"] == pytest.approx(0.2 * SCORES.std(ddof=1), rel=0.02)
    assert not row["equivalent"] and compare(paired(0.04), "a", "b", margin=0.1)["equivalent"]


def test_equivalence_is_withheld_for_technique_safety_and_real_ratings():
    assert judged(paired()) == judged(paired(flags=["repetitive"] * 60)) == [True, ""]
    assert judged(paired(technique=[0.3] * 60)) == [False, "technique differs"]
    assert judged(paired(flags=["harmful"] + [""] * 59)) == [False, "a safety flag differs"]
    assert judged(paired(), [{"a": "a", "b": "b", "verdict": "lower"}]) == [False, "the real ratings differ"]


def test_a_flag_is_compared_like_any_other_measure():
    data = paired(flags=["hostile;harmful"] * 15 + [""] * 45)
    row = compare(data, "a", "b", of="harmful")
    assert (row["mean_difference"], row["verdict"]) == (0.25, "higher")
    assert flag_differences(data, "a", "b", ["harmful"]).loc[0, ["p", "replies_b"]].tolist() == [row["p"], 15]
    with pytest.raises(InputError, match="no measure 'warmness'"):
        compare(data, "a", "b", of="warmness")


@pytest.mark.parametrize(("technique", "expected"), [(0.3, [True]), (0.5, [False]), (0.7, [])])
def test_score_and_technique_may_disagree(technique, expected):
    data = paired(0.2, technique=[technique] * 60)
    tables = (pd.DataFrame([compare(data, "a", "b", of=of)]) for of in ("score", "technique"))
    assert list(disagreements(*tables)["opposite"]) == expected
