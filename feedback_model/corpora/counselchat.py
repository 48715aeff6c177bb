"""CounselChat (Bertagnolli, 2020): licensed therapists' long answers, without ratings."""

from pathlib import Path

from feedback_model.conversation import Conversation
from feedback_model.corpora.building import alternating, read_records


def load(folder: Path) -> list[Conversation]:
    """An exchange per answer. `held_out` marks the odd questions, which nothing is fitted to."""
    columns = ["questionID", "questionTitle", "questionText", "answerText"]
    return [
        alternating(
            "therapists",
            str(number),
            [f"{row['questionTitle']}\n{row['questionText']}", row["answerText"]],
            context=row["questionID"],
            held_out=int(row["questionID"]) % 2 == 1,
        )
        for number, row in enumerate(read_records(folder / "counselchat" / "20200325_counsel_chat.csv", columns))
    ]
