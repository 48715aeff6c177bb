"""Time a report on 6,000 rated replies: Welivita's corpus, read from its wide file as a researcher would."""

import sys
from pathlib import Path

from benchmarks.process import Usage, run

_ARMS = ("human", "chatgpt", "chatgpt_empathy")


def _columns(kind: str) -> str:
    return ",".join(f"{kind}_{arm}" for arm in _ARMS)


def measure(corpora: Path, scratch: Path) -> Usage:
    """One process and the default model, with the drivers, the trees beside them and every file."""
    reading = ["--column", "seeker=speaker_uttr", "--column", f"reply={_columns('response')}"]
    reading += ["--column", f"feedback={_columns('rating')}", "--rater", _columns("annotator")]
    wide = corpora / "welivita" / "dataset_and_ratings.csv"
    return run([sys.executable, "-m", "feedback_model", "report", wide, *reading, "--out", scratch / "rated"])
