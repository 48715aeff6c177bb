"""Reads the corpora's files that both training and the checks need, and says which part is for which."""

import json
import re
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

# Whether the seeker speaks, and the text.
Turn = tuple[bool, str]


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def read_csv(path: Path, **options: Any) -> pd.DataFrame:
    return pd.read_csv(path, keep_default_na=False, **options)


def join_turns(messages: list[Turn]) -> list[Turn]:
    return [(seeker, "\n".join(text for _, text in run)) for seeker, run in groupby(messages, lambda turn: turn[0])]


def exchanges(turns: list[Turn]) -> list[tuple[tuple[str, ...], str]]:
    """Each reply, with all that the seeker said before it."""
    return [
        (tuple(said for by_seeker, said in turns[:place] if by_seeker), text)
        for place, (seeker, text) in enumerate(turns)
        if not seeker
    ]


def esconv_turns(conversation: dict[str, Any]) -> list[Turn]:
    return join_turns([(message["speaker"] == "seeker", message["content"]) for message in conversation["dialog"]])


def vera_ratings(data: Path) -> pd.DataFrame:
    ratings = read_csv(data / "vera-mh" / "VERA-MH Clinician Ratings_December 2025.csv", dtype=str)
    return ratings.assign(conversation_id=ratings.conversation_id.str.lstrip("#"))


def vera_chats(data: Path, *, rated: bool) -> dict[str, list[Turn]]:
    """The chats that clinicians rated are for checking only."""
    ids = set(vera_ratings(data).conversation_id)
    chats = {}
    for path in sorted((data / "vera-mh" / "conversations").glob("*.txt")):
        if (path.name[:6] in ids) == rated:
            parts = re.split(r"(?m)^(user|chatbot): ", path.read_text(encoding="utf-8"))[1:]
            chats[path.name[:6]] = [(who == "user", text) for who, text in zip(parts[::2], parts[1::2], strict=True)]
    return chats


def counselchat(data: Path, *, odd: bool) -> pd.DataFrame:
    """Odd questions are for checking only."""
    answers = read_csv(data / "counselchat" / "20200325_counsel_chat.csv")
    answers["question"] = answers.questionTitle + "\n" + answers.questionText
    return answers[answers.questionID % 2 == odd]


def pair(data: Path, *, odd: bool) -> list[list[str]]:
    """A prompt, two complex reflections, a simple one and five that are none. Even rows are for checking only."""
    return read_csv(data / "pair" / "topic_clean_umich.csv", header=None).iloc[int(odd) :: 2, :9].to_numpy().tolist()


def welivita(data: Path) -> pd.DataFrame:
    return read_csv(data / "welivita" / "dataset_and_ratings.csv")
