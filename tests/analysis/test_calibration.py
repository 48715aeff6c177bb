"""A short run of the simulation. `benchmarks/calibration.py` runs it long enough to publish."""

import pytest

from benchmarks.calibration import SHORTCUTS, TESTS, false_positive_rate, plant_in, recovery
from benchmarks.rated_simulation import HELPLINE


@pytest.mark.parametrize("design", TESTS)
def test_what_is_not_there_is_rarely_found(design):
    # A true rate of 5% goes beyond either limit about three times in a thousand.
    runs, limit = (20, 0.2) if "discovery" in design else (120, 0.11)
    assert false_positive_rate(TESTS[design], runs) <= limit


@pytest.mark.parametrize("design", SHORTCUTS)
def test_the_simulation_catches_a_shortcut(design):
    assert false_positive_rate(SHORTCUTS[design], 20 if "discovery" in design else 60) > 0.15


def test_a_planted_effect_is_found_at_its_size():
    mean, covered, discovered = recovery(plant_in(HELPLINE, 0.25), 0.25, runs=20)
    assert mean == pytest.approx(0.25, abs=0.03) and covered >= 0.85 and discovered >= 0.8
