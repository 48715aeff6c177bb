"""The sentence on trust that a report carries, worded from the scoreboard's figures."""

import pandas as pd

# The parts that it is worded from. No bundled model was trained on their ratings.
TRUST_PARTS = ("welivita-unhappy", "mibot", "lend-an-ear", "annomi")
_SCORE = {"readers": "lay readers' ratings in Welivita", "care": "clients' own in MIBot"}


def trust_sentence(checks: pd.DataFrame) -> str:
    """How well the score and technique follow people outside the training data. What was not measured is left out."""
    found = {row["check"]: row for row in checks.dropna(subset="value").to_dict("records")}
    clauses = [
        f"{_extent(found[name]['value'], found[name]['low'])} {whom} (Spearman {found[name]['value']:.2f}; a word "
        f"count gets {found[name]['length']:.2f})"
        for name, whom in _SCORE.items()
        if name in found
    ]
    sentences = [f"In public data kept for checking, the score {', and '.join(clauses)}."] if clauses else []
    if experts := found.get("experts_technique"):
        sentences.append(
            f"Technique {_extent(experts['value'], experts['low'])} experts' ratings in Lend an Ear "
            f"(Spearman {experts['value']:.2f})."
        )
    return " ".join([*sentences, "Other data may differ."])


def _extent(value: float, low: float) -> str:
    """Cohen's bands for a correlation, once its interval is clear of zero."""
    if not low > 0:
        return "does not clearly follow"
    bands = {0.5: "closely follows", 0.3: "moderately follows", 0.1: "weakly follows"}
    return next((words for least, words in bands.items() if value >= least), "hardly follows")
