"""Logged calls to OpenAI's Chat Completions."""

import json

import pandas as pd
import pytest

from tests.readers.helpers import PAIR, chat, lines, read, turns

ASKED, ANSWER = chat(*(text for _, text in PAIR))
REQUEST = {"model": "m", "messages": [{"role": "system", "content": "Be kind."}, ASKED]}
RESPONSE = {"choices": [{"index": 0, "message": ANSWER}, {"index": 1, "message": {**ANSWER, "content": "Other."}}]}
CALLS = [
    REQUEST | RESPONSE,
    {**REQUEST, "response": RESPONSE},
    {"request": REQUEST, "response": RESPONSE},
    {"request": json.dumps(REQUEST), "response": json.dumps(RESPONSE)},
    {"request": {"body": REQUEST}, "response": {"body": RESPONSE}},
    {"custom_id": "a", "body": REQUEST, "response": {"status_code": 200, "body": RESPONSE}, "error": None},
    {"body": REQUEST | RESPONSE},
    {"model": "m", "messages": [ASKED, ANSWER], **RESPONSE},
]


@pytest.mark.parametrize("call", CALLS)
def test_the_first_choice_is_the_last_message(load, call):
    for content, count in ((call, 1), (lines(call, call), 2), ({"data": [call, call]}, 2)):
        conversations = load("log", content)
        assert [(turns(each), each.metadata["model"]) for each in conversations] == [(PAIR, "m")] * count


@pytest.mark.parametrize("call", CALLS[:4])
def test_calls_in_a_table(load, call):
    assert turns(read(pd.DataFrame([call]))[0]) == PAIR
    cells = {name: value if isinstance(value, str) else json.dumps(value) for name, value in call.items()}
    assert turns(load("log.csv", pd.DataFrame([cells]).to_csv(index=False))[0]) == PAIR


def test_a_failed_call_has_no_answer(load):
    failed = {"request": REQUEST, "response": None, "error": {"code": "timeout"}}
    assert [turns(each) for each in load("log", lines(failed, CALLS[2]), format="openai")] == [PAIR[:1], PAIR]


@pytest.mark.parametrize("choices", [[], ["a", "b"], [{"message": None}], "[a"])
def test_other_choices_are_no_answer(load, choices):
    assert turns(load("log", {**REQUEST, "choices": choices})[0]) == PAIR[:1]
