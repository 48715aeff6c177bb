import pandas as pd

from feedback_model.report.scoreboard.assemble import _against_length


def test_beating_a_word_count_takes_an_interval_above_it_and_above_chance():
    rows = [("Spearman", 0.4, 0.3, 0.2), ("Spearman", 0.24, 0.2, 0.23), ("AUC", 0.44, 0.31, 0.21)]
    checks = pd.DataFrame(rows, columns=["statistic", "value", "low", "length"]).assign(section="score")
    assert "clearly does on 1 of 3 checks" in _against_length(checks)
