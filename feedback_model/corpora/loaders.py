"""The public corpora whose files the readers take as they are. `folder` holds the corpora."""

from collections.abc import Sequence
from pathlib import Path

from feedback_model.conversation import Conversation
from feedback_model.corpora.sources import source
from feedback_model.readers.inputs import Inputs, describe_inputs, read_conversations

# The conversations of each corpus, within the folder.
TRANSCRIPTS = {
    "esconv": "esconv/ESConv.json",
    "esconv-failed": "esconv/FailedESConv.json",
    "mibot": "mibot",
    "annomi": "annomi/AnnoMI-simple.csv",
    "lend-an-ear": "lend-an-ear/conversations.csv",
}


def load_corpus(name: str, folder: Path, *, system: str, replies: Inputs | None = None) -> list[Conversation]:
    """The conversations of one of `TRANSCRIPTS`, under the name `system`."""
    return list(read_conversations({system: folder / TRANSCRIPTS[name]}, replies=replies))


def describe_corpora(names: Sequence[str], folder: Path) -> list[dict[str, str]]:
    """Each corpus's credit, licence and pinned commit, with one checksum of the files that are here."""
    return [
        describe_inputs(folder / name)[0]
        | {fact: getattr(source(name), fact) for fact in ("credit", "licence", "repository", "commit")}
        for name in names
    ]
