import pytest

from feedback_model.api.reading import convert
from feedback_model.errors import InputError
from feedback_model.readers.options import ReadOptions
from tests.readers.helpers import chat, read, texts, write

WIDE = "prompt,aa_reply,bb_reply,ra,rb,ra2,rb2,who_a,who_b\nI am low.,Why?,Oh dear.,1,3,2,NA,ann,bo\n"


def rated(conversation):
    return [(system, rating.rater, rating.value) for system, _, rating in conversation.ratings()]


@pytest.mark.parametrize(
    ("feedback", "rater", "expected"),
    [
        ("ra,rb", None, [("aa", "", 1), ("bb", "", 3)]),
        ("ra,rb", "who_a,who_b", [("aa", "ann", 1), ("bb", "bo", 3)]),
        ("ra,rb", "who_a", [("aa", "ann", 1), ("bb", "ann", 3)]),
        (",rb", None, [("bb", "", 3)]),
        ("ra", None, [("aa", "", 1)]),
        ("ra+ra2,rb+rb2", None, [("aa", "ra", 1), ("aa", "ra2", 2), ("bb", "rb", 3)]),
    ],
)
def test_a_rating_for_each_reply_column(load, feedback, rater, expected):
    (conversation,) = load("a.csv", WIDE, columns={"feedback": feedback}, rater=rater)
    assert rated(conversation) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"feedback": "ra,rb,ra2"}}, "3 columns for 2 reply columns"),
        ({"columns": {"feedback": "ra,typo"}}, "no column 'typo'"),
        ({"columns": {"reply": "aa_reply,typo"}}, "no column 'typo'"),
        ({"columns": {"feedback": "ra,rb"}, "rater": "who_a,typo"}, "no column 'typo'"),
        ({"rater": "typo"}, "no input has a column 'typo'"),
    ],
)
def test_lists_of_columns_that_do_not_fit_are_refused(load, options, message):
    with pytest.raises(InputError, match=message):
        load("a.csv", WIDE, **options)


@pytest.mark.parametrize(
    "table",
    [
        "prompt,reply,rating,who\nLow.,Why?,2,ann\nLow.,Why?,5,bo\n",
        "id,prompt,reply,rating,who\n1,Low.,Why?,2,ann\n2,Sad.,Oh.,1,ann\n1,Low.,Why?,5,bo\n",
        "prompt,reply,rating,who\nLow.,Why?,2,ann\nSad.,Oh.,1,ann\nLow.,Why?,5,bo\n",
        "speaker,text,rating,who\nseeker,Low.,,\ncounselor,Why?,2,ann\ncounselor,Why?,5,bo\n",
        "speaker,text,rating,who\nseeker,Low.,,ann\ncounselor,Why?,2,ann\nseeker,Low.,,bo\ncounselor,Why?,5,bo\n",
        "turn,speaker,text,rating,who\n0,seeker,Low.,,\n1,counselor,Why?,2,ann\n0,seeker,Low.,,\n1,counselor,Why?,5,bo\n",
    ],
)
def test_a_row_per_rater_is_one_reply(load, table):
    conversation = load("a.csv", table, rater="who")[0]
    assert texts(conversation) == ["Low.", "Why?"]
    assert [pair[1:] for pair in rated(conversation)] == [("ann", 2), ("bo", 5)]
    assert conversation.replies()[0].feedback == 3.5


def test_a_column_per_rater_in_rows_and_in_messages(load):
    table = "speaker,text,r1,r2\nseeker,Low.,,\ncounselor,Why?,2,5\n"
    record = {"messages": [*chat("Low."), {"role": "assistant", "content": "Why?", "r1": 2, "r2": 5}]}
    for name, content in (("a.csv", table), ("a.json", record)):
        (conversation,) = load(name, content, columns={"feedback": "r1,r2"})
        assert rated(conversation) == [("a", "r1", 2), ("a", "r2", 5)]


def test_the_rater_may_come_from_a_sheet(load, tmp_path):
    sheet = write(tmp_path, "sheet.csv", "id,who\n1,ann\n")
    (conversation,) = load("a.csv", "id,prompt,reply,rating\n1,Low.,Why?,2\n", metadata=sheet, rater="who")
    assert rated(conversation) == [("a", "ann", 2)]


def test_ratings_in_a_table_of_alternatives(tmp_path):
    talk = write(tmp_path, "a.csv", "id,prompt,reply\n1,Low.,Why?\n")
    replies = write(tmp_path, "b.csv", "id,turn,text,stars,who\n1,1,Oh.,2,ann\n1,1,Oh.,5,bo\n")
    (conversation,) = read(talk, replies, columns={"feedback": "stars"}, rater="who")
    assert rated(conversation) == [("b", "ann", 2), ("b", "bo", 5)]
    assert conversation.alternatives[0].feedback == 3.5


@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet"])
def test_convert_keeps_every_rating(tmp_path, extension):
    wide, out, replies = write(tmp_path, "a.csv", WIDE), tmp_path / f"t.{extension}", tmp_path / f"r.{extension}"
    convert(wide, out, replies_out=replies, options=ReadOptions(columns={"feedback": "ra+ra2,rb+rb2"}))
    assert rated(read(out, replies)[0]) == [("aa", "ra", 1), ("aa", "ra2", 2), ("bb", "rb", 3)]


def test_ratings_follow_their_names_unless_the_reply_columns_are_listed(load, caplog):
    table, feedback = "prompt,gpt_reply,human_reply,r_human,r_gpt\nLow.,Oh.,Why?,1,3\n", {"feedback": "r_human,r_gpt"}
    assert rated(load("a.csv", table, columns=feedback)[0]) == [("gpt", "", 3), ("human", "", 1)]
    listed = load("a.csv", table, columns={"reply": "gpt_reply,human_reply", **feedback})
    assert rated(listed[0]) == [("gpt", "", 1), ("human", "", 3)]
    assert "suggest another order" in caplog.text


def test_a_row_of_totals_is_no_rated_reply(load):
    assert len(load("a.csv", "id,prompt,reply,rating\n1,Low.,Why?,2\nTotal,,,2\n")) == 1
