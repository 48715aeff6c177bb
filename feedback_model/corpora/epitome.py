"""EPITOME (Sharma, Miner, Atkins and Althoff, 2020): Reddit peers' replies, coded for three kinds of empathy."""

from pathlib import Path

from feedback_model.conversation import Conversation
from feedback_model.corpora.building import alternating, read_records

_KINDS = ("emotional-reactions", "interpretations", "explorations")


def load(folder: Path) -> list[Conversation]:
    """An exchange per reply. Its feedback is the sum of the three levels, each from 0 to 2."""
    columns = ["sp_id", "seeker_post", "response_post", "level"]
    files = [read_records(folder / "epitome" / f"{kind}-reddit.csv", columns) for kind in _KINDS]
    return [
        alternating(
            "Reddit peers",
            str(number),
            [rows[0]["seeker_post"], rows[0]["response_post"]],
            feedback=sum(float(row["level"]) for row in rows),
            context=rows[0]["sp_id"],
        )
        for number, rows in enumerate(zip(*files, strict=True))
    ]
