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


def test_keys_may_be_named_numbered_or_nested():
    def systems(**options):
        return [conversation.system for conversation in read(pd.concat([FRAME, FRAME], **options))]

    assert systems(keys=["human", "bot"], names=["source", "row"]) == ["human", "bot"]
    assert systems(keys=[1, 2]) == ["1", "2"]
    assert systems(keys=[("bot", "a"), ("bot", "b")]) == ["bot/a", "bot/b"]
    assert systems(keys=["ann", "bo"], names=["rater", "row"]) == ["table"]


def test_keys_that_became_a_column_get_a_warning(caplog):
    read(pd.concat({"human": FRAME, "bot": FRAME}).reset_index())
    assert "--column system='level_0'" in caplog.text


@pytest.mark.parametrize(("kind", "column"), [("csv", "column_1"), ("parquet", "level_0")])
def test_keys_that_were_saved_get_a_warning_whose_advice_works(tmp_path, caplog, kind, column):
    path = tmp_path / f"stacked.{kind}"
    getattr(pd.concat({"human": FRAME, "bot": FRAME}), f"to_{kind}")(path)
    read(path)
    assert f"--column system='{column}'" in caplog.text
    assert [each.system for each in read(path, columns={"system": column})] == ["human", "bot"]


def test_a_passage_without_spaces_is_free_text_and_a_dated_title_is_not(load):
    passage, title = "我最近一直睡不好觉而且心情很差不知道该怎么办", "Session 3 with client 12 on 4 May 2024"
    first, second = load("a.csv", f"id,prompt,reply\n{passage},a,b\n{title},c,d\n")
    assert (first.id[:5], second.id) == ("text-", title)


def test_a_gap_in_a_sheet_names_no_system(tmp_path):
    talk = write(tmp_path, "talk.csv", "id,prompt,reply\n1,a,b\n2,c,d\n")
    assert keys(read(talk, metadata=write(tmp_path, "b.csv", "id,system\n1,NA\n2,bot\n"))) == [
        ("talk", "1"),
        ("bot", "2"),
    ]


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
