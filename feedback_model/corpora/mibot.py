"""MIBot (Mahmood et al., Findings of ACL 2025): GPT-4o talks with smokers, who then fill in the CARE empathy items."""

from pathlib import Path

from feedback_model.conversation import Conversation
from feedback_model.corpora.building import with_metadata
from feedback_model.corpora.loaders import load_corpus


def load(folder: Path) -> list[Conversation]:
    """`rating` is the mean of the client's CARE items, where there are any."""
    return [
        with_metadata(each, rating=each.metadata["care"]) if "care" in each.metadata else each
        for each in load_corpus("mibot", folder, system="MIBot")
    ]
