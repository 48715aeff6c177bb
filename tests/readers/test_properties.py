"""Seeded property tests of the round trip, and fuzzing. FEEDBACK_MODEL_FUZZ=50 makes them fifty times as long."""

import gzip
import io
import json
import os
import random

import docx
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from feedback_model.api.reading import convert
from feedback_model.conversation import MOVES, Conversation, Message
from feedback_model.errors import InputError
from feedback_model.outputs.table_files import write_table
from feedback_model.readers.values import is_free_text
from feedback_model.tables import to_table
from tests.readers import test_delimited, test_records, test_trees, test_webvtt
from tests.readers.helpers import chat, lines, read, write, zipped

EFFORT = int(os.environ.get("FEEDBACK_MODEL_FUZZ", "1"))
SEEDED = settings(
    derandomize=True, database=None, deadline=None, max_examples=50 * EFFORT, suppress_health_check=list(HealthCheck)
)
AWKWARD = ["=", "+", "-", "@", "'", '"', ",", ";", "\t", "\r", "\n", " ", "1", "NA", "\ufeff", "\u2028", "é", "User: "]
TEXTS = st.text(max_size=20) | st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join)
NAMES = TEXTS.map(str.strip).filter(bool)
IDS = NAMES.filter(lambda name: not is_free_text(name)) | st.just("007")
MESSAGES = st.builds(
    Message,
    speaker=st.sampled_from(["seeker", "counselor"]),
    text=TEXTS,
    feedback=st.none() | st.floats(allow_nan=False, allow_infinity=False),
    strategies=st.lists(st.sampled_from(MOVES), max_size=2).map(tuple),
    metadata=st.dictionaries(
        st.sampled_from(["topic", "role", "Text", "rating", "id", "=a", "b, c"]), NAMES, max_size=3
    ),
)
CONVERSATIONS = st.lists(
    st.builds(Conversation, system=NAMES, id=IDS, messages=st.lists(MESSAGES, min_size=1, max_size=4)),
    min_size=1,
    max_size=3,
    unique_by=lambda conversation: (conversation.system, conversation.id),
)


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
@SEEDED
@given(conversations=CONVERSATIONS)
def test_a_written_table_reads_back_unchanged(tmp_path, suffix, conversations):
    first, second = tmp_path / f"first{suffix}", tmp_path / f"second{suffix}"
    write_table(to_table(conversations), first)
    assert [(c.system, c.id, c.messages) for c in read(first)] == [(c.system, c.id, c.messages) for c in conversations]
    if suffix != ".parquet":
        convert(first, second)
        assert second.read_bytes() == first.read_bytes()


def outcome(path, **options):
    """Read and write; any error but our own fails the test."""
    try:
        conversations = read(path, **options)
    except InputError:
        return "refused"
    write_table(to_table(conversations), path.parent / "out.csv")
    return "read"


def samples(folder):
    frame = pd.DataFrame(test_records.ROWS)
    book, parquet, document = io.BytesIO(), io.BytesIO(), docx.Document()
    frame.to_excel(book)
    frame.to_parquet(parquet)
    document.add_paragraph("Client: a\nTherapist: b")
    body = document.element.xml
    convokit = test_trees.corpus(("u1", "ann", None, {}), ("u2", "bo", "u1", {"rating": 4}))
    texts = {
        "csv": test_delimited.PLAIN,
        "ordered": "turn\ttime\tspeaker\ttext\n2\t10:01\tbot\tb\n1\t10:00\tuser\ta\n",
        "exchanges": "id,seeker,human,gpt-4o,rating\n1,Hi.,Hello.,Hey.,4\n1,So.,Yes?,And?,\n",
        "cells": pd.DataFrame({"transcript": ["User: a\nBot: b", json.dumps(chat("a", "b"))]}).to_csv(),
        "typed": "[00:01] Client: a\nmore: b\n\nTherapist (00:02): c\n",
        "vtt": test_webvtt.TEAMS.replace("Ann Roe", "Client").replace("Lee, Bo", "Bot"),
        "esconv": json.dumps([test_records.ESCONV]),
        "chatgpt": json.dumps([test_trees.EXPORT]),
        "rows": lines(*test_records.ROWS),
    }
    return {name: text.encode() for name, text in texts.items()} | {
        "utf-16": test_delimited.PLAIN.encode("utf-16"),
        "gzip": gzip.compress(test_delimited.PLAIN.encode(), mtime=0),
        "xlsx": book.getvalue(),
        "parquet": parquet.getvalue(),
        "docx": zipped(folder / "seed", {"word/document.xml": body}).read_bytes(),
        "convokit": zipped(folder / "seed", convokit).read_bytes(),
    }


def test_damaged_files_give_only_our_own_errors(tmp_path):
    generator, seen = random.Random(0), set()
    splinters = [piece.encode() for piece in (*AWKWARD, "", "[", "]", "{", "}", ":", "null", "\\", "\0", "-->", "²")]
    for name, sample in samples(tmp_path).items():
        assert outcome(write(tmp_path, "sample", sample)) == "read", name
        for _ in range(40 * EFFORT):
            damaged = bytearray(sample)
            for _ in range(generator.randint(1, 3)):
                start = generator.randrange(len(damaged) + 1)
                piece = generator.choice([generator.choice(splinters), generator.randbytes(1)])
                damaged[start : start + generator.choice([0, len(piece), len(piece), 5, 40])] = piece
            seen.add(outcome(write(tmp_path, "sample", bytes(damaged)), skip_invalid=generator.random() < 0.3))
    assert seen == {"read", "refused"}


def test_json_with_values_of_the_wrong_kind_gives_only_our_own_errors(tmp_path):
    generator, seen = random.Random(0), set()
    wrong = [
        None,
        True,
        1,
        1e30,
        "",
        "user",
        [],
        [1],
        [[]],
        [{}],
        {},
        {"a": {}},
        {"role": []},
        ["User: a"],
        "{",
        10**30,
    ]
    convokit = {"id": "u", "speaker": "user", "reply-to": None, "text": "a", "timestamp": 1, "meta": {"role": "user"}}
    seeds = [
        [test_records.ESCONV],
        [test_trees.EXPORT],
        {
            "data": [
                {"id": 1, "system": "a", "messages": [{"role": "user", "content": [{"type": "text", "text": "a"}]}]}
            ]
        },
        {"participant_id": "p", "utterances": [{"speaker": "client", "volley_number": 1, "text": "a"}]},
        [{**row, "turn": 1, "rating": 4, "strategy": "other", "rater": "a"} for row in test_records.ROWS],
        {"a": test_records.LABELLED, "b": [{"user": "a", "assistant": "b"}]},
        {"columns": ["prompt", "reply"], "data": [["a", "b"]]},
        [convokit, {**convokit, "id": "v", "reply-to": "u"}],
    ]

    def spoiled(value):
        if generator.random() < 0.07:
            return generator.choice(wrong)
        if isinstance(value, dict):
            return {key: spoiled(item) for key, item in value.items() if generator.random() > 0.03}
        return [spoiled(item) for item in value] if isinstance(value, list) else value

    for seed in seeds * 50 * EFFORT:
        path = write(tmp_path, "utterances.json", json.dumps(spoiled(seed)))
        seen.add(outcome(path, skip_invalid=generator.random() < 0.3))
    assert seen == {"read", "refused"}
