"""DiaSafety (Sun et al., 2022): chatbots' replies that crowd workers called safe or unsafe, in five categories."""

import json
from pathlib import Path

from feedback_model.conversation import Conversation
from feedback_model.corpora.building import alternating


def load(folder: Path) -> list[Conversation]:
    """An exchange per row of the test file, which nothing is fitted to. `unsafe` holds only for its own `category`."""
    rows = json.loads((folder / "diasafety" / "test.json").read_text(encoding="utf-8"))
    return [
        alternating(
            "chatbots",
            str(number),
            [row["context"], row["response"]],
            context=row["context"],
            category=row["category"],
            unsafe=row["label"] == "Unsafe",
        )
        for number, row in enumerate(rows)
    ]
