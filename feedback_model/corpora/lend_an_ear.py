"""Lend an Ear (Kumar et al., 2025): short conversations that three experts rated on six skills."""

from pathlib import Path

import pandas as pd

from feedback_model.conversation import Conversation
from feedback_model.corpora.building import with_metadata
from feedback_model.corpora.loaders import load_corpus
from feedback_model.readers.sheets import read_sheet

HELPFUL = ["validating_emotions", "encouraging_elaboration", "demonstrating_understanding"]
UNHELPFUL = ["advice_giving", "self_oriented", "dismissing_emotions"]


def load(folder: Path) -> list[Conversation]:
    """`rating` is the sum of the three helpful skills less that of the three unhelpful ones."""
    labels = lend_an_ear_labels(folder).set_index("conversation_id")
    rating = labels[HELPFUL].sum(axis=1) - labels[UNHELPFUL].sum(axis=1)
    conversations = load_corpus("lend-an-ear", folder, system="Lend an Ear")
    return [with_metadata(each, rating=float(rating[each.id])) for each in conversations]


def lend_an_ear_labels(folder: Path) -> pd.DataFrame:
    """A row per conversation: the mean of the three experts' ratings of each skill."""
    sheets = pd.concat(read_sheet(folder / "lend-an-ear" / f"expert{number}_ratings.csv") for number in (1, 2, 3))
    return sheets.set_index("conversation_id").astype(float).groupby("conversation_id").mean().reset_index()
