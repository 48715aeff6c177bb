"""EmpatheticExchanges: crowd workers' short chats, each rated for empathy by readers."""

from itertools import groupby
from pathlib import Path

from feedback_model.conversation import Conversation
from feedback_model.corpora import welivita
from feedback_model.corpora.building import UNHAPPY, alternating, read_records

_TURNS = ["speaker_utterance", "listener_utterance"]


def load(folder: Path) -> list[Conversation]:
    """The conversations with their `rating`, less those that are also in Welivita's corpus, which is for checking."""
    path = folder / "empathetic-exchanges" / "EmpatheticExchanges_5ES.csv"
    rows = read_records(path, ["conv_id", "exchange_number", "context", "empathy", *_TURNS])
    rows.sort(key=lambda row: (row["conv_id"], int(row["exchange_number"])))
    chats = {name: list(own) for name, own in groupby(rows, lambda row: row["conv_id"])}
    held_back = welivita.dialog_ids(folder)
    return [
        alternating(
            "crowd workers",
            name,
            [row[turn] for row in own for turn in _TURNS],
            rating=float(own[0]["empathy"]),
            emotion=own[0]["context"],
            unhappy=own[0]["context"] in UNHAPPY,
        )
        for name, own in chats.items()
        if name not in held_back
    ]
