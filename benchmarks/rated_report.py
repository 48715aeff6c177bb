"""Time a report on 6,000 rated replies: Welivita's corpus, read from its wide file as a researcher would.

python -m benchmarks.rated_report
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.process import Usage, run

SECONDS, PEAK_BYTES = 180, 2e9
_ARMS = ("human", "chatgpt", "chatgpt_empathy")


def _columns(kind: str) -> str:
    return ",".join(f"{kind}_{arm}" for arm in _ARMS)


def measure(corpora: Path, scratch: Path) -> Usage:
    """One process and the default model, with the drivers, the trees beside them and every file."""
    reading = ["--column", "seeker=speaker_uttr", "--column", f"reply={_columns('response')}"]
    reading += ["--column", f"feedback={_columns('rating')}", "--rater", _columns("annotator")]
    wide = corpora / "welivita" / "dataset_and_ratings.csv"
    return run([sys.executable, "-m", "feedback_model", "report", wide, *reading, "--out", scratch / "rated"])


def main() -> int:
    from feedback_model.corpora.sources import require_corpora

    with tempfile.TemporaryDirectory() as scratch:
        usage = measure(require_corpora(["welivita"]), Path(scratch))
    print(f"{usage.seconds:.0f} s (limit {SECONDS}) and {usage.peak_bytes / 1e9:.2f} GB (limit {PEAK_BYTES / 1e9:g})")
    return int(usage.seconds >= SECONDS or usage.peak_bytes >= PEAK_BYTES)


if __name__ == "__main__":
    sys.exit(main())
