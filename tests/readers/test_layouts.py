import json

import pandas as pd
import pytest

from feedback_model.conversation import Alternative
from feedback_model.errors import InputError
from tests.readers.helpers import PAIR, chat, keys, read, texts, turns

TYPED = "Seeker: I can't sleep.\nSupporter: What keeps you up?"


@pytest.mark.parametrize(
    "header", ["seeker,reply", "Client,Therapist", "prompt,response", "user_message,bot_response", "Context,Response"]
)
def test_a_row_per_exchange(load, header):
    (conversation,) = load("t.csv", f"id,{header},rating\n1,I can't sleep.,What keeps you up?,4\n1,Work.,,\n")
    assert turns(conversation) == [*PAIR, ("seeker", "Work.")]
    assert (conversation.system, conversation.replies()[0].feedback) == ("t", 4)


def test_columns_that_name_people_or_measure_replies_are_metadata(load):
    header = "user,model,system,message,response,response_time\n"
    (conversation,) = load("t.csv", header + "u1,gpt-4o,Be kind.,I can't sleep.,What keeps you up?,3 s\n")
    assert (turns(conversation), conversation.system, conversation.alternatives) == (PAIR, "t", [])
    assert list(conversation.metadata) == ["user", "model", "system", "response_time"]


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ("human,gpt-4o", {}),
        ("human_reply,Response (gpt-4o)", {}),
        ("human,gpt-4o", {"counselor": ["human", "gpt-4o"]}),
        ("human,gpt-4o", {"columns": {"reply": "human,gpt-4o"}}),
    ],
)
def test_further_reply_columns_are_alternatives(load, columns, options):
    rows = "a,2,Work.,I see.,\na,1,Hi.,Hello.,Welcome.\na,3,,Go on.,And?\n"
    (conversation,) = load("t.csv", f"conversation_id,turn,seeker,{columns}\n{rows}", **options)
    assert (conversation.system, texts(conversation)) == ("human", ["Hi.", "Hello.", "Work.", "I see.", "", "Go on."])
    assert conversation.alternatives == [Alternative("gpt-4o", 1, "Welcome."), Alternative("gpt-4o", 5, "And?")]


def test_exchanges_without_id_or_order_stand_alone(load):
    assert keys(load("t.csv", "question,answer\nWhy?,Because.\nHow?,So.\n")) == [("t", "t-0"), ("t", "t-1")]


@pytest.mark.parametrize("cell", [TYPED, json.dumps(chat(*dict(PAIR).values())), chat(*dict(PAIR).values())])
def test_a_conversation_in_one_cell(cell):
    row = {"id": "20241031145103738386", "client": "Ann", "therapist": "Bo", "log": cell, "rating": 5}
    (conversation,) = read(pd.DataFrame([row]))
    assert (conversation.id, turns(conversation)) == ("20241031145103738386", PAIR)
    assert conversation.metadata == {"client": "Ann", "therapist": "Bo", "rating": 5}


def test_lists_of_messages_in_parquet(tmp_path):
    pd.DataFrame({"messages": [chat("a", "b"), chat("c")]}).to_parquet(tmp_path / "t.parquet")
    assert [texts(conversation) for conversation in read(tmp_path / "t.parquet")] == [["a", "b"], ["c"]]


@pytest.mark.parametrize(
    ("cells", "message"),
    [([TYPED, "No labels"], "row 2: 'No labels' has no speaker labels"), (["A: x\nB: y"], "labels 'A', 'B'")],
)
def test_cells_that_cannot_be_read_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        read(pd.DataFrame({"transcript": cells}))


@pytest.mark.parametrize(("name", "message"), [("esconv", "not in the format esconv"), ("xlsx", "this is not xlsx")])
def test_a_wrong_format_option_is_refused(load, name, message):
    with pytest.raises(InputError, match=message):
        load("t.csv", "speaker,text\nseeker,Hi\n", format=name)


@pytest.mark.parametrize("cell", ["Client: Low.<br>Therapist: Why?", "<p>Client: Low.</p><p>Therapist: Why?</p>"])
def test_the_turns_in_a_cell_may_be_html(load, cell):
    assert turns(load("a.csv", f"id,transcript\n1,{cell}\n")[0]) == [("seeker", "Low."), ("counselor", "Why?")]


def test_a_header_without_rows_is_called_that(load):
    with pytest.raises(InputError, match="no rows under the header"):
        load("a.csv", "id,prompt,reply\n")
