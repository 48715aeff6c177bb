import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from feedback_model.stats.association import Controls, associations, residuals


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"prompt": np.arange(600) // 3, "system": np.arange(600) % 3, "length": rng.normal(size=600)})
    frame["rater"] = frame["prompt"] // 10 * 3 + frame["system"]
    frame["x"] = frame["length"] + frame["system"] + rng.normal(size=200)[frame["prompt"]] + rng.normal(size=600)
    frame["y"] = 0.3 * frame["x"] + frame["length"] + rng.normal(size=60)[frame["rater"]] + rng.normal(size=600)
    return frame


def controls(frame):
    return Controls([frame["length"].to_numpy()], [frame[name].to_numpy() for name in ("prompt", "system", "rater")])


@pytest.mark.filterwarnings("ignore:.*(rank|singular)")
def test_the_slope_and_its_error_are_those_of_a_regression_with_every_dummy(frame):
    fit = smf.ols("y ~ x + length + C(prompt) + C(system) + C(rater)", frame).fit()
    (found,) = associations(frame[["x"]].to_numpy(), frame["y"].to_numpy(), controls(frame), [np.arange(600)])
    scale = frame["x"].std() / frame["y"].std()
    assert found.value == pytest.approx(fit.params["x"] * scale, rel=1e-5)
    assert fit.bse["x"] * scale * 0.999 <= found.se <= fit.bse["x"] * scale * 1.15
    assert 600 - residuals(frame[["x"]].to_numpy(), controls(frame))[1] - 1 == fit.df_resid


def test_each_measure_uses_the_rows_on_which_it_is_defined(frame):
    partly = frame["x"].where(frame.index % 2 == 0)
    measures = np.column_stack([frame["x"], partly, np.ones(600), np.full(600, np.nan)])
    found = associations(measures, frame["y"].to_numpy(), Controls(), [np.arange(600)])
    expected = [frame["x"].corr(frame["y"]), partly.corr(frame["y"]), np.nan, np.nan]
    assert [each.value for each in found] == pytest.approx(expected, nan_ok=True)


def test_a_measure_that_the_controls_account_for_has_no_estimate(frame):
    measures = np.column_stack([2 * frame["length"], frame["system"]])
    found = associations(measures, frame["y"].to_numpy(), controls(frame), [np.arange(600)])
    assert np.isnan([each.value for each in found]).all()


def test_a_second_kind_of_cluster_widens_the_interval():
    rng, rater = np.random.default_rng(0), np.arange(800) // 20
    x, y = (rng.normal(size=40)[rater] + rng.normal(size=800) for _ in range(2))
    (alone,), (both,) = (associations(x[:, None], y, Controls(), [np.arange(800), *more]) for more in ([], [rater]))
    reference = smf.ols("y ~ x", pd.DataFrame({"x": x / x.std(), "y": y / y.std()})).fit(
        cov_type="cluster", cov_kwds={"groups": rater}
    )
    assert both.se > 1.8 * alone.se
    assert both.se == pytest.approx(reference.bse["x"], rel=0.15)
