"""AutoMISC: GPT-4o's utterances in ten MIBot sessions, to which human coders gave MISC codes."""

from pathlib import Path

from feedback_model.conversation import Conversation
from feedback_model.corpora.building import alternating, read_records


def load(folder: Path) -> list[Conversation]:
    """An exchange per counselor utterance, after the client's last turn. It has a `code`; `context` is its session."""
    columns = ["conv_id", "speaker", "vol_text", "utt_text", "t2_label_GT"]
    heard: dict[str, str] = {}
    exchanges = []
    for number, row in enumerate(read_records(folder / "automisc" / "MIV6.3A_manual.csv", columns)):
        session = row["conv_id"]
        if row["speaker"] == "client":
            heard[session] = row["vol_text"]
        else:
            turns = [heard.get(session, ""), row["utt_text"]]
            exchanges.append(alternating("GPT-4o", str(number), turns, context=session, code=row["t2_label_GT"]))
    return exchanges
