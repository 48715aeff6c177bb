import tracemalloc

import pandas as pd
import pytest

from feedback_model.errors import InputError
from feedback_model.readers.inputs import read_conversations
from feedback_model.readers.io import groups
from tests.readers.helpers import PAIR, keys, read, texts, turns, write


@pytest.mark.parametrize("budget", [1, 2000, 10**9])
def test_interleaved_conversations_come_whole_in_order_of_first_appearance(load, monkeypatch, budget):
    monkeypatch.setattr(groups, "_BUDGET", budget)
    rows = "".join(f"{name},seeker,{name}{n}\n" for n in range(5) for name in "bca")
    conversations = load("t.csv", "conversation_id,speaker,text\n" + rows)
    assert [texts(c) for c in conversations] == [[f"{name}{n}" for n in range(5)] for name in "bca"]


def test_memory_does_not_grow_with_the_number_of_messages(tmp_path, monkeypatch):
    monkeypatch.setattr(groups, "_BUDGET", 1_000_000)

    def peak(size):
        rows = "".join(f"{n // 50},counselor,{n} {'word ' * 100}\n" for n in range(size))
        path = write(tmp_path, "t.csv", "conversation_id,speaker,text\n" + rows)
        tracemalloc.start()
        try:
            assert sum(len(c.messages) for c in read_conversations(path)) == size
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(20_000) < 1.3 * peak(5_000)


def test_the_same_id_under_two_systems_is_two_conversations(load):
    content = "system,conversation_id,speaker,text\na,1,seeker,x\nb,1,seeker,y\n"
    assert keys(load("t.csv", content)) == [("a", "1"), ("b", "1")]


@pytest.mark.parametrize(
    ("ids", "expected"),
    [("1,1,2", ["1", "2"]), ("1,2,3", ["t-0"])],
)
def test_a_bare_id_names_conversations_only_if_it_repeats(load, ids, expected):
    content = "id,speaker,text\n" + "".join(f"{name},seeker,x\n" for name in ids.split(","))
    assert [conversation.id for conversation in load("t.csv", content)] == expected


def test_an_id_given_only_where_a_conversation_starts_is_filled_down(load, caplog):
    content = "conversation_id,speaker,text\na,seeker,1\n,counselor,2\nb,seeker,3\n,counselor,4\n"
    assert [texts(conversation) for conversation in load("t.csv", content)] == [["1", "2"], ["3", "4"]]
    assert "given that of the row above: 2" in caplog.text


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,seeker,1\na,counselor,2\n,seeker,3\n", "line 4: the row has no 'conversation_id'"),
        ("2.02411E+19,seeker,1\n", "line 2: the id '2.02411E.19' is a rounded number"),
    ],
)
def test_ids_that_could_merge_conversations_are_refused(load, rows, message):
    with pytest.raises(InputError, match=message):
        load("t.csv", "conversation_id,speaker,text\n" + rows)


def test_a_column_of_roles_wins_over_a_column_of_names(load):
    (conversation,) = load("t.csv", "speaker,role,text\nAnn,client,I can't sleep.\nBo,helper,What keeps you up?\n")
    assert turns(conversation) == PAIR
    assert conversation.messages[1].metadata == {"speaker": "Bo"}


def test_unknown_labels_are_all_listed_with_the_options_to_pass(load):
    content = "conversation_id,speaker,text,therapist\n1,P,x,Dr A. Lee\n1,Dr Lee,y,Dr A. Lee\n2,Q,z,Dr A. Lee\n"
    with pytest.raises(InputError, match=r"line 2: unknown speaker labels 'P', 'Dr Lee', 'Q'.*--counselor 'Dr Lee'"):
        load("t.csv", content)
    first, _ = load("t.csv", content, seeker=["p", "Q"], counselor="dr lee")
    assert turns(first) == [("seeker", "x"), ("counselor", "y")]


def test_columns_can_be_mapped_or_kept_as_metadata(load):
    content = "Part,Words,text,rating,feedback\nclient,I can't sleep.,x,5,nice\ntherapist,What keeps you up?,y,5,\n"
    columns = {"speaker": "part", "text": "Words", "metadata": "feedback"}
    (conversation,) = load("t.csv", content, columns=columns, keep=["rating"])
    assert turns(conversation) == PAIR
    assert conversation.metadata == {"text": "x", "rating": "5", "feedback": "nice"}
    assert conversation.replies()[0].feedback is None


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"text": "Wrds"}, "no column 'Wrds' among 'speaker', 'text'"), ({"txt": "text"}, "Did you mean text")],
)
def test_a_wrong_mapping_is_refused(load, columns, message):
    with pytest.raises(InputError, match=message):
        load("t.csv", "speaker,text\nseeker,x\n", columns=columns)


def test_rows_of_several_annotators_are_one_message(load):
    rows = "0,a,client,Yes.,,\n0,b,client,Yes.,,\n1,a,therapist,So?,Question,3\n1,b,therapist,So?,Other,4\n"
    header = "utterance_id,annotator_id,interlocutor,utterance_text,strategy,rating\n"
    (conversation,) = load("t.csv", header + rows + "2,a,client,Yes.,,\n")
    assert texts(conversation) == ["Yes.", "So?", "Yes."]
    assert (conversation.replies()[0].moves, conversation.replies()[0].feedback) == (
        {"question": 0.5, "other": 0.5},
        3.5,
    )


def test_an_unknown_strategy_is_unlabelled_with_a_notice(load, caplog):
    (conversation,) = load("t.csv", "speaker,text,strategy\ncounselor,a,Humour\ncounselor,b,Direct Guidance\n")
    assert [message.strategies for message in conversation.messages] == [(), ("suggestion",)]
    assert "unknown strategy 'Humour', counted as unlabelled: 1 (line 2)" in caplog.text


def test_empty_and_one_sided_conversations_are_kept_with_notices(load, caplog):
    rows = "a,seeker,\na,counselor,🙂\nb,seeker,x\nc,counselor,y\nd,system,z\n"
    conversations = load("t.csv", "conversation_id,speaker,text\n" + rows)
    assert [(c.id, len(c.replies())) for c in conversations] == [("a", 1), ("b", 0), ("c", 1)]
    for said in ("kept as empty turns: 1", "only the seeker speaks", "only the counselor speaks", "without messages"):
        assert said in caplog.text


@pytest.mark.parametrize("as_parquet", [False, True])
def test_frames_keep_their_values_whatever_the_dtypes(tmp_path, as_parquet):
    frame = pd.DataFrame(
        {
            "Conversation ID": [7.0, 7.0],
            "Speaker": pd.Categorical(["User", "Bot"]),
            "Text": pd.array(["I can't sleep.", "What keeps you up?"], dtype="string"),
            "Rating": pd.array([None, 4], dtype="Int64"),
            "day": pd.to_datetime(["2024-05-01", None]),
        }
    ).set_index("Conversation ID")
    before = frame.copy()
    frame.to_parquet(tmp_path / "t.parquet")
    (conversation,) = read(tmp_path / "t.parquet" if as_parquet else frame)
    assert (conversation.id, turns(conversation), conversation.replies()[0].feedback) == ("7", PAIR, 4)
    assert [message.metadata for message in conversation.messages] == [{"day": "2024-05-01 00:00:00"}, {}]
    pd.testing.assert_frame_equal(frame, before)


def with_systems(*systems):
    rows = (f"{name},1,{('seeker', 'counselor')[n % 2]},{n}\n" for n, name in enumerate(systems))
    return "system,conversation_id,speaker,text\n" + "".join(rows)


@pytest.mark.parametrize(
    ("systems", "expected"),
    [
        (["", "a"], {"a": "01"}),
        (["", "a", "", "a", ""], {"a": "01234"}),
        (["a", "", "", ""], {"a": "0123"}),
        (["a", "", "b", ""], {"a": "01", "b": "23"}),
    ],
)
def test_a_system_named_on_only_some_rows_does_not_split_a_conversation(load, caplog, systems, expected):
    assert {c.system: "".join(texts(c)) for c in load("t.csv", with_systems(*systems))} == expected
    assert "the system on only some rows" in caplog.text


def test_rows_without_a_system_are_never_given_to_one_of_several(load):
    assert keys(load("t.csv", with_systems("", "", "a", "a"))) == [("t", "1"), ("a", "1")]
    with pytest.raises(InputError, match="line 2: the row has no 'system', and its id occurs under 'a', 'b'"):
        load("t.csv", with_systems("", "a", "", "b"))


def test_models_that_share_an_id_do_not_run_together_in_silence(load, caplog):
    content = with_systems("a", "a", "b", "b").replace("system", "Model")
    assert len(load("t.csv", content)) == 1
    assert "pass --column system='Model'" in caplog.text
    assert keys(load("t.csv", content, columns={"system": "Model"})) == [("a", "1"), ("b", "1")]
