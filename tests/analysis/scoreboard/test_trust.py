import pandas as pd
import pytest

from feedback_model.analysis.scoreboard.trust import trust_sentence


@pytest.mark.parametrize(
    ("value", "low", "words"),
    [(0.4, -0.1, "does not clearly follow"), (0.2, 0.1, "weakly follows"), (0.6, 0.4, "closely follows")],
)
def test_the_sentence_follows_the_figures_and_leaves_out_what_is_unmeasured(value, low, words):
    checks = pd.DataFrame({"check": ["readers", "care"], "value": [value, None], "low": low, "length": 0.15})
    sentence = trust_sentence(checks)
    assert f"the score {words} lay readers' ratings" in sentence
    assert f"{value:.2f}; a word count gets 0.15" in sentence
    assert "MIBot" not in sentence and "Technique" not in sentence
