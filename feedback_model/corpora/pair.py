"""PAIR (Min, Pérez-Rosas, Resnicow and Mihalcea, 2022): replies written to order as reflections, or as none."""

from pathlib import Path

from feedback_model.conversation import Conversation
from feedback_model.corpora.building import alternating, read_records

# The level of each reply column: 2 is a complex reflection, 1 a simple one and 0 none.
_LEVELS = (2, 2, 1, 0, 0, 0, 0, 0)


def load(folder: Path) -> list[Conversation]:
    """An exchange per reply, with its level as feedback. `held_out` marks the even rows, which nothing is fitted to."""
    replies = [f"reply{number}" for number in range(len(_LEVELS))]
    rows = read_records(folder / "pair" / "topic_clean_umich.csv", ["prompt", *replies], header=False)
    return [
        alternating(
            "PAIR's writers",
            f"{number}-{reply}",
            [row["prompt"], row[reply]],
            feedback=float(level),
            context=str(number),
            held_out=number % 2 == 0,
        )
        for number, row in enumerate(rows)
        for reply, level in zip(replies, _LEVELS, strict=True)
    ]
