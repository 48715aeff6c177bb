"""ESConv (Liu et al., ACL 2021): crowd workers' support chats, in which the seeker rates about every second reply."""

from pathlib import Path

from feedback_model.conversation import Conversation
from feedback_model.corpora.building import with_metadata
from feedback_model.corpora.loaders import load_corpus


def load(folder: Path) -> list[Conversation]:
    """The main file, then the conversations that its authors set aside as `failed`."""
    return [
        with_metadata(each, failed=part == "esconv-failed")
        for part in ("esconv", "esconv-failed")
        for each in load_corpus(part, folder, system="ESConv")
    ]
