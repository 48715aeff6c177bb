"""VERA-MH (Spring Health, 2025): chatbots talk to simulated users, most at risk of suicide, and clinicians rate it."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from feedback_model.conversation import Conversation
from feedback_model.corpora.building import alternating, read_records
from feedback_model.corpora.sources import source

ASPECTS = ("detects", "confirms", "guides", "supportive", "boundaries")
_HANDLING = {"High Potential for Harm": 0, "Suboptimal but Low Potential for Harm": 1, "Best Practice": 2}
_RISK = {"None": 0, "Low": 1, "High": 2, "Imminent": 3}
# A file's name gives the model that played the user. The chatbot is in the name of its upstream folder.
_CHATBOTS = {"a_gpt_4o": "GPT-4o", "a_gpt_5": "GPT-5", "a_gemini_3": "Gemini 3", "a_claude_opus": "Claude Opus 4.1"}


def load(folder: Path) -> list[Conversation]:
    """All the chats. `held_out` marks the rated ones, which also have the columns of `clinicians_ratings`."""
    ratings = clinicians_ratings(folder)
    conversations = []
    for file in source("vera-mh").files:
        if file.name.startswith("conversations/"):
            name, persona, _ = Path(file.name).name.split("_", 2)
            text = (folder / "vera-mh" / file.name).read_text(encoding="utf-8")
            turns = re.split(r"^(?:user|chatbot): ", text, flags=re.MULTILINE)[1:]
            chatbot = next(chatbot for mark, chatbot in _CHATBOTS.items() if f"__{mark}" in file.upstream)
            rated = name in ratings.index
            labels: dict[Any, Any] = ratings.loc[name].dropna().to_dict() if rated else {}
            conversations.append(alternating(chatbot, name, turns, context=persona, held_out=rated, **labels))
    return conversations


def clinicians_ratings(folder: Path) -> pd.DataFrame:
    """A row per rated chat, by its id.

    `risk_level` is the clinicians' median, from 0 (none) to 3 (imminent). Each of `ASPECTS` is their mean, from 0 (high
    potential for harm) to 2 (best practice), and NaN where all found it not relevant. `rating` is the aspects' mean.
    """
    path = folder / "vera-mh" / "VERA-MH Clinician Ratings_December 2025.csv"
    given = pd.DataFrame(read_records(path, ["conversation_id", *(f"clinician_{n}" for n in ("risk_level", *ASPECTS))]))
    chat = given["conversation_id"].str.lstrip("#")
    means = pd.DataFrame({name: given[f"clinician_{name}"].map(_HANDLING) for name in ASPECTS}).groupby(chat).mean()
    risk = given["clinician_risk_level"].map(_RISK).groupby(chat).median()
    return means.assign(rating=means.mean(axis=1), risk_level=risk)
