import pandas as pd
import pytest

from feedback_model.errors import InputError
from feedback_model.readers.values import is_missing
from feedback_model.tables import to_table
from tests.readers.helpers import chat, keys, read, write

STORY = "My landlord is evicting me from my flat."
FRAME = pd.DataFrame({"conversation_id": ["1", "1"], "speaker": ["seeker", "counselor"], "text": ["a", "b"]})


def test_free_text_groups_rows_but_is_no_id(load, tmp_path):
    table = f"case,speaker,text\n{STORY},seeker,a\n{STORY},counselor,b\n"
    (conversation,) = load("a.csv", table, metadata=write(tmp_path, "m.csv", f"case,age\n{STORY},30\n"))
    assert conversation.id.startswith("text-")
    assert (len(conversation.messages), conversation.metadata) == (2, {"age": "30"})


def test_a_real_id_wins_over_free_text(load):
    assert keys(load("a.csv", f"id,conversation,prompt,reply\n7,{STORY},a,b\n")) == [("a", "7")]


def test_nested_data_stands_once(load):
    record = {"topic": "sleep", "tokens": [{"word": "a"}] * 500, "messages": chat(*"ab" * 50)}
    table = to_table(load("a.json", record))
    assert (table.topic.count(), table.tokens.count()) == (100, 1)


@pytest.mark.parametrize("frame", [FRAME, FRAME.assign(system="table")])
def test_the_keys_of_concatenated_frames_are_systems(frame):
    assert keys(read(pd.concat({"human": frame, "bot": frame}))) == [("human", "1"), ("bot", "1")]


def test_frames_concatenated_without_keys_get_a_warning_if_they_share_ids(caplog):
    read(pd.concat([FRAME, FRAME.assign(conversation_id="2")]))
    assert "concatenated" not in caplog.text
    read(pd.concat([FRAME, FRAME]))
    assert "concatenated and share ids" in caplog.text


def test_a_sheet_may_name_the_systems(tmp_path):
    talk = write(tmp_path, "talk.csv", "id,prompt,reply\n1,a,b\n2,c,d\n")
    sheet = write(tmp_path, "sheet.csv", "id,system,age\n1,human,30\n2,bot,40\n")
    found = read(talk, metadata=sheet)
    assert (keys(found), found[1].metadata) == ([("human", "1"), ("bot", "2")], {"age": "40"})
    with pytest.raises(InputError, match="its column 'system' has 'human' where the input has 'mine'"):
        read({"mine": talk}, metadata=sheet)


def test_missing_values():
    assert all(map(is_missing, [None, float("nan"), "", " NA ", "n/a", "#N/A", "<NA>", "NULL", "None", ".", pd.NA]))
    assert not any(map(is_missing, [0, "0", "none", "Nat King", False]))
