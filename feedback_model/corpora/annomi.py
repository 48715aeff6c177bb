"""AnnoMI (Wu et al., 2022): demonstrations of good and bad motivational interviewing, labelled by experts."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from feedback_model.conversation import Conversation
from feedback_model.corpora.building import with_metadata
from feedback_model.corpora.loaders import load_corpus
from feedback_model.readers.sheets import read_sheet


def load(folder: Path) -> list[Conversation]:
    """`rating` is 1 for high quality and 0 for low. `held_out` marks the odd transcripts."""
    return [
        with_metadata(each, rating=float(each.metadata["mi_quality"] == "high"), held_out=int(each.id) % 2 == 1)
        for each in load_corpus("annomi", folder, system="AnnoMI")
    ]


def annomi_reply_labels(conversations: Sequence[Conversation], folder: Path) -> pd.DataFrame:
    """For each reply: `reflection`, whether that is the main behaviour of any of its utterances, and `open_question`.

    The latter is the annotators' majority. It is NaN if most saw no question, or if open and closed are tied.
    """
    full = read_sheet(folder / "annomi" / "AnnoMI-full.csv")
    full = full.assign(opened=full["question_subtype"] == "open", closed=full["question_subtype"] == "closed")
    shares = full.groupby(["transcript_id", "utterance_id"])[["opened", "closed"]].mean()
    lean = (shares["opened"] - shares["closed"])[shares.sum(axis=1) > 0.5].to_dict()
    rows = []
    for conversation in conversations:
        for reply in conversation.replies():
            said = [each.metadata for each in conversation.messages[reply.start : reply.turn + 1]]
            reflects = any(each.get("main_therapist_behaviour") == "reflection" for each in said)
            balance = sum(lean.get((conversation.id, str(each["utterance_id"])), 0) for each in said)
            rows.append((conversation.id, reply.turn, reflects, float(balance > 0) if balance else None))
    return pd.DataFrame(rows, columns=["conversation_id", "turn", "reflection", "open_question"])
