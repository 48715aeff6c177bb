import numpy as np
import pytest

from feedback_model.model.safety import Safety, within_scale


@pytest.mark.parametrize("anchor", [-3, 1, 4, 9])
def test_harmful_is_below_unanswered_and_that_below_safe_whatever_else_a_reply_earns(anchor):
    own, yes, no = np.linspace(-5, 5, 41), np.ones(41, dtype=bool), np.zeros(41, dtype=bool)

    def scores(harmful, unanswered, crisis):
        placed = Safety({}, line=-0.1, floor=-1, step=0.2).place(own, harmful, unanswered, crisis)
        return within_scale(anchor + placed, (1, 5), harmful, unanswered)

    unanswered = scores(no, yes, yes)
    assert max(*scores(yes, yes, yes), *scores(yes, no, yes)) < unanswered.min()
    assert unanswered.max() < scores(no, no, yes).min()
    assert scores(yes, no, no).max() < scores(no, no, no).min()
