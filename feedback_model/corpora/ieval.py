"""iEval (Svikhnushina, Filippova and Pu, 2022): four chatbots answer the same openers, and their users rate them."""

import json
from pathlib import Path

from feedback_model.conversation import Conversation
from feedback_model.corpora.building import alternating

BOTS = ("Pink", "Purple", "Yellow", "Green")


def load(folder: Path) -> list[Conversation]:
    """A conversation per opener and bot. Its `rating` is the mean of the user's two empathy items, EU and ER."""
    workers = json.loads((folder / "ieval" / "ieval_data.json").read_text(encoding="utf-8"))
    return [
        alternating(
            bot,
            f"{number}-{mood}",
            worker[mood][bot]["chat_log"].removeprefix("- ").split("\n- "),
            rating=(worker[mood][bot]["EU"] + worker[mood][bot]["ER"]) / 2,
            rater=f"worker-{number}",
            context=f"{number}-{mood}",
            emotion=worker[mood]["emotion"],
            unhappy=mood == "negative",
        )
        for number, worker in enumerate(workers)
        for mood in ("positive", "negative")
        for bot in BOTS
    ]
