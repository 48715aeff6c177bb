import numpy as np
import pandas as pd
import pytest

from feedback_model.analysis.explanation import shortlist
from feedback_model.analysis.explanation.shortlist import Candidate, Shortlist, candidates, select
from feedback_model.conversation import Conversation
from feedback_model.model.scored import Scored

RANDOM = np.random.default_rng(0)
# 900 conversations of one reply and one alternative.
ROWS = pd.DataFrame(
    {
        "system": ["real", "other"] * 900,
        "source_system": "real",
        "conversation_id": np.repeat(np.arange(900), 2).astype(str),
        "turn": 1,
        "alternative": [False, True] * 900,
        "score": RANDOM.random(1800),
        "technique": RANDOM.random(1800),
        "flags": RANDOM.choice(["", "off_topic", "crisis_unanswered", "harmful"], 1800, p=[0.6, 0.36, 0.03, 0.01]),
    }
)


def picked(size):
    kept = Shortlist()
    for offset in range(0, len(ROWS), size):
        rows = ROWS.iloc[offset : offset + size].reset_index(drop=True)
        scored, batch = (
            Scored(rows, rows[[]]),
            [Conversation("real", it, []) for it in rows["conversation_id"].unique()],
        )
        kept.add(list(candidates(batch, scored, offset, 0)), scored, offset)
    return kept.picks()


def test_it_holds_every_safety_flag_and_each_systems_extremes():
    held = set().union(*(pick.rows for pick in picked(200)))
    assert held >= set(ROWS.index[ROWS["flags"].isin(["harmful", "crisis_unanswered"])])
    for _, own in ROWS.groupby("system"):
        for measure in ("score", "technique"):
            assert held >= {*own.nsmallest(10, measure).index, *own.nlargest(10, measure).index}


def test_a_full_queue_keeps_the_harmful_replies(monkeypatch):
    harmful = set(ROWS.index[ROWS["flags"] == "harmful"])
    monkeypatch.setattr(shortlist, "QUEUE", len(harmful))
    monkeypatch.setattr(shortlist, "EXTREMES", 0)
    assert set().union(*(pick.rows for pick in picked(200))) == harmful


@pytest.mark.parametrize("size", [14, 1800])
def test_batches_change_nothing(size):
    first, second = ([(it.candidate.conversation.id, it.why, it.rows) for it in picked(n)] for n in (200, size))
    assert first == second


def test_the_sample_has_the_extremes_and_says_why():
    pool = [
        Candidate(Conversation("a", str(n), []), np.array([n]), n, float(n == 50), (n * 37 + 11) % 100)
        for n in range(100)
    ]
    why = {candidate.score: why for candidate, why in select(pool, 6)}
    assert (why[0], why[99], why[50], len(why)) == (["lowest"], ["highest"], ["most flagged"], 6)
