"""Welivita and Pu: people and GPT-4 answer the same openers, and a lay reader rates each reply from 1 to 3."""

from pathlib import Path

from feedback_model.conversation import Conversation
from feedback_model.corpora.building import alternating, read_records

# Each arm's system, and how the names of its columns end.
ARMS = {"humans": "human", "GPT-4": "chatgpt", "GPT-4, empathy prompt": "chatgpt_empathy"}
_FILE = "welivita/dataset_and_ratings.csv"


def load(folder: Path) -> list[Conversation]:
    """A single exchange per opener and arm, with its rating as feedback. The arms share their conversation ids."""
    per_arm = [f"{kind}_{arm}" for kind in ("response", "rating", "annotator") for arm in ARMS.values()]
    rows = read_records(folder / _FILE, ["dialog_id", "speaker_uttr", "emotion", "sentiment", *per_arm])
    return [
        alternating(
            system,
            row["dialog_id"],
            [row["speaker_uttr"], row[f"response_{arm}"]],
            feedback=float(row[f"rating_{arm}"]),
            rater=row[f"annotator_{arm}"],
            context=row["dialog_id"],
            emotion=row["emotion"],
            unhappy=row["sentiment"] == "negative",
        )
        for system, arm in ARMS.items()
        for row in rows
    ]


def dialog_ids(folder: Path) -> set[str]:
    """Which conversations of EmpatheticDialogues the openers come from."""
    return {row["dialog_id"] for row in read_records(folder / _FILE, ["dialog_id"])}
