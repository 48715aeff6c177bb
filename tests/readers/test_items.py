"""What model APIs list beside the messages."""

import pytest

from tests.readers.helpers import PAIR, chat, lines, texts, turns

ASKED, ANSWERED = (text for _, text in PAIR)
INPUT = [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": ASKED}]}]
OUTPUT = [
    {"type": "reasoning", "id": "rs_1", "content": [{"type": "reasoning_text", "text": "Hm."}]},
    {"type": "function_call", "call_id": "c", "arguments": "{}"},
    {"type": "message", "id": "msg_1", "role": "assistant", "content": [{"type": "output_text", "text": ANSWERED}]},
]
STUDIO = [
    {"role": "user", "text": ASKED},
    {"role": "model", "text": "Hm.", "isThought": True},
    {"role": "model", "text": ANSWERED},
]


@pytest.mark.parametrize(
    "content",
    [
        INPUT + OUTPUT,
        lines(*INPUT, *OUTPUT),
        {"object": "list", "data": INPUT + OUTPUT},
        {"input": INPUT, "output": OUTPUT},
        {"input": ASKED, "output": OUTPUT},
        STUDIO,
        [{"role": "user", "parts": [{"text": ASKED}]}, {"role": "model", "parts": [{"text": ANSWERED}]}],
        {"chunkedPrompt": {"chunks": STUDIO}},
        f"role,type,content\nuser,message,{ASKED}\nassistant,reasoning,Hm.\nassistant,message,{ANSWERED}\n",
    ],
)
def test_only_the_messages_are_read_and_they_stay_together(load, content):
    (conversation,) = load("log", content)
    assert turns(conversation) == PAIR


def test_the_ids_of_answers_do_not_split_a_list(load):
    messages = chat("a", "b", "c", "d")
    messages[1]["id"], messages[3]["id"] = "m1", "m2"
    assert [texts(conversation) for conversation in load("a.json", messages)] == [["a", "b", "c", "d"]]


def test_a_seekers_message_may_be_coded_as_thinking(load):
    (conversation,) = load("a.json", {"messages": [{"speaker": "client", "type": "thinking", "text": ASKED}]})
    assert texts(conversation) == [ASKED]


def test_blocks_that_a_citation_cut_apart_are_one_sentence(load):
    blocks = [{"type": "text", "text": "It seems "}, {"type": "text", "text": "rest helps.", "citations": [{}]}]
    assert texts(load("a.json", chat(ASKED, blocks))[0])[1] == "It seems rest helps."


def test_a_quoted_message_starts_no_branch(load):
    messages = chat("a", "b", "c", "d")
    for number, parent in enumerate([None, 0, None, 0]):
        messages[number] |= {"id": number, "parent_message_id": parent}
    assert texts(load("a.json", {"messages": messages})[0]) == ["a", "b", "c", "d"]
