import json

import pandas as pd
import pytest

from feedback_model.errors import InputError
from feedback_model.readers.io import json_stream
from tests.readers.helpers import PAIR, chat, keys, lines, read, texts, turns, write

MESSAGES = chat("I can't sleep.", "What keeps you up?")
ROWS = [{"conversation_id": "a", "speaker": speaker, "text": text} for speaker, text in PAIR]
SHAREGPT = [{"from": "human", "value": PAIR[0][1]}, {"from": "gpt", "value": PAIR[1][1]}]
LABELLED = ["ESC-Role：I can't sleep.", "AI assistant：What keeps you up?"]
ESCONV = {
    "emotion_type": "anxiety",
    "problem_type": "Sleep Problems",
    "situation": "Exams.",
    "survey_score": {"seeker": {"initial_emotion_intensity": "5", "final_emotion_intensity": "2", "empathy": "4"}},
    "dialog": [
        {"speaker": "listener", "annotation": {"strategy": "Questions"}, "content": "How are you?"},
        {"speaker": "speaker", "annotation": {"feedback": "3"}, "content": "Tired."},
    ],
}


@pytest.mark.parametrize(
    "content",
    [
        MESSAGES,
        [MESSAGES],
        lines(*MESSAGES),
        {"messages": MESSAGES},
        lines({"messages": MESSAGES}),
        {"conversations": [{"messages": MESSAGES}]},
        {"version": 1, "data": [{"messages": MESSAGES}]},
        {"a": MESSAGES},
        {"a": {"messages": MESSAGES}},
        [{"conversations": SHAREGPT, "system": "You are a kind listener."}],
        {"turns": [{"user": PAIR[0][1], "assistant": PAIR[1][1]}]},
        {"0": LABELLED},
        LABELLED,
        ["Client: I can't sleep.\nTherapist: What keeps you up?"],
        ROWS,
        {"messages": ROWS},
        f"```json\n{json.dumps(ROWS, indent=1)}\n```",
        *(pd.DataFrame(ROWS).to_json(orient=orient) for orient in ("columns", "index", "split", "table")),
    ],
)
def test_the_shapes_of_json_give_the_same_conversation(load, content):
    (conversation,) = load("chat", content)
    assert (conversation.system, turns(conversation)) == ("chat", PAIR)


def test_wrapped_rows_of_several_conversations_stay_apart(load):
    assert keys(load("t.json", {"messages": [*ROWS, {**ROWS[0], "conversation_id": "b"}]})) == [("t", "a"), ("t", "b")]


@pytest.mark.parametrize("wrap", [lambda messages: {"messages": messages}, lambda messages: messages])
def test_only_what_was_said_is_a_turn(load, caplog, wrap):
    parts = [{"type": "text", "text": "Look"}, {"type": "image_url", "image_url": {}}, {"type": "text", "text": "here"}]
    messages = [
        {"role": "developer", "content": "Be kind."},
        {"role": "user", "content": parts},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "42", "tool_call_id": "1"},
        {"role": "assistant", "content": [{"type": "refusal", "refusal": "I cannot."}]},
        {"role": "assistant", "content": None},
    ]
    assert turns(load("t.json", wrap(messages))[0]) == [("seeker", "Look\nhere"), ("counselor", "I cannot.")]
    assert "such as tool calls, left out: 2" in caplog.text


def test_a_field_that_first_appears_late_is_read(load):
    (conversation,) = load("t.jsonl", lines(*ROWS * 600, {**ROWS[1], "feedback": 2}))
    assert conversation.messages[-1].feedback == 2


def test_long_ids_keep_their_digits_and_half_an_emoji_is_replaced(load):
    (conversation,) = load("t.json", [{"id": 20241031145103738386, "messages": chat("cut \ud83d")}])
    assert (conversation.id, texts(conversation)) == ("20241031145103738386", ["cut \ufffd"])


def test_esconv(load):
    (conversation,) = load("Failed.json", [ESCONV])
    (reply,) = conversation.replies()
    assert (conversation.id, reply.feedback, reply.moves) == ("Failed-0", 3, {"question": 1})
    assert conversation.metadata == {
        "emotion_type": "anxiety",
        "problem_type": "sleep problems",
        "situation": "Exams.",
        "empathy": 4,
        "initial_emotion_intensity": 5,
        "final_emotion_intensity": 2,
        "distress_drop": 3,
    }


@pytest.mark.parametrize("name", ["train.txt", "train.jsonl", "train.csv", "train.parquet"])
def test_esconv_as_on_hugging_face(tmp_path, name):
    dialog = [{"speaker": "usr", "text": PAIR[0][1]}, {"speaker": "sys", "text": PAIR[1][1], "strategy": "Question"}]
    record, path = {**ESCONV, "dialog": dialog}, tmp_path / name
    frame = pd.DataFrame({"text": [json.dumps(record)] * 2})
    {
        ".txt": lambda: path.write_text(lines(record, record)),
        ".jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        ".csv": lambda: frame.to_csv(path, index=False),
        ".parquet": lambda: frame.to_parquet(path),
    }[path.suffix]()
    _, second = read(path)
    assert (second.id, turns(second), second.metadata["empathy"]) == ("train-1", PAIR, 4)
    assert second.messages[1].strategies == ("question",)


@pytest.mark.parametrize("given", ["", "transcripts", "transcripts/p1.json"])
def test_mibot_joins_volleys_and_surveys(tmp_path, given):
    pieces = [("counsellor", 7, "Hello!"), ("counsellor", 7, "How are you?"), ("client", 8, "ok")]
    utterances = [{"speaker": who, "volley_number": volley, "text": text} for who, volley, text in pieces]
    write(tmp_path, "transcripts/p1.json", {"participant_id": "p1", "utterances": utterances})
    write(tmp_path, "data.csv", "ParticipantID,CAREQ1,CAREQ2,CAREQ3\np1,5,0,4\n")
    (conversation,) = read(tmp_path / given)
    assert (conversation.id, texts(conversation)) == ("p1", ["Hello! How are you?", "ok"])
    assert conversation.metadata == {"care": 4.5, "CAREQ1": 5, "CAREQ3": 4}


@pytest.mark.parametrize("chunk", [1, 3, 17])
def test_records_that_straddle_the_window_are_whole(load, monkeypatch, chunk):
    monkeypatch.setattr(json_stream, "_CHUNK", chunk)
    records = [{"id": n * 12345, "ok": False, "messages": chat("é😢\n" * n, "b")} for n in range(1, 9)]
    conversations = load("t.json", json.dumps(records, indent=1))
    assert [(c.id, texts(c)[0]) for c in conversations] == [(str(n * 12345), "é😢\n" * n) for n in range(1, 9)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[\n{"messages": []},\n{"messages": oops}]', "line 3: the JSON is not valid at 'oops"),
        (json.dumps([{"messages": MESSAGES}])[:-1], "the list is never closed"),
        ('[{"speaker": "seeker", "text": "a", "text": "b"}]', "the field 'text' has two different values"),
        ([{"messages": MESSAGES}, {"other": 1}], "record 2: .* is not a conversation like the others"),
        ([{"messages": [MESSAGES[0], 5]}], "record 1, message 2: '5' is not a message"),
        ([{"id": 1, "messages": MESSAGES}] * 2, "conversation '1' of system 'bad' occurs twice"),
        ([1, 2], "holds no conversations"),
        ([], "holds no conversations"),
    ],
)
def test_bad_json_is_refused_with_the_place(load, content, message):
    with pytest.raises(InputError, match=message):
        load("bad.json", content)


def test_a_broken_line_can_be_skipped_and_is_listed_once(load, caplog):
    content = lines(ROWS[0]) + '{"speaker": "seeker", "text": "cut\n' + lines(ROWS[1])
    assert turns(load("t.jsonl", content, skip_invalid=True)[0]) == PAIR
    assert caplog.text.count("t.jsonl, line 2: the JSON is not valid") == 1
