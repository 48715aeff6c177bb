import math

import pandas as pd
import pytest

from feedback_model.conversation import Conversation, Message
from feedback_model.cues.batch import Batch
from feedback_model.cues.own import OwnCues
from feedback_model.errors import InputError
from feedback_model.model.store import load_model
from tests.talk import talk

TALK = talk("I lost my job.", "What happened?", "They closed.", "That is hard.", alternatives=["Oh no."])


@pytest.fixture
def join(tmp_path):
    def joined(content, conversations=(TALK,)):
        (tmp_path / "m.csv").write_text(content, encoding="utf-8")
        own = OwnCues.load(measures=tmp_path / "m.csv")
        return Batch(conversations, load_model("esconv-v1").language, own.catalogue).table(own.catalogue)

    return joined


def test_liwc_output_joins_by_text_without_the_columns_that_it_repeats(join):
    table = join(
        "conversation_id,text,feedback,age,Segment,WC,Analytic,i\n"
        "7,That  is hard.,5,30,1,3,20.5,0\n7,What happened?,4,30,1,2,1,0\n7,I lost my job.,,30,1,4,9,50\n"
        "7,Oh no.,,30,1,2,NA,0\n"
    )
    assert list(table.columns) == ["measure.wc", "measure.analytic", "measure.i"]
    assert table["measure.analytic"].tolist() == pytest.approx([1, 20.5, math.nan], nan_ok=True)


def test_keys_tell_an_alternative_from_the_reply_and_ratings_are_no_measure(join):
    table = join("system;conversation_id;turn;rating;Warmth\nother-0;1;3;5;0,25\ntest;1;1;4;1\ntest;1;3;2;0,5\n")
    assert table.to_dict("list") == {"measure.warmth": [1, 0.5, 0.25]}


def test_a_reply_without_a_row_is_undefined_and_counted(join, caplog):
    assert join("conversation_id,turn,x\n1,3,2\n")["measure.x"].isna().tolist() == [True, False, True]
    assert "no row for 2 of 3 replies" in caplog.text


def test_a_reply_of_several_messages_takes_their_mean_by_words(join):
    messages = [Message("seeker", "Hi."), Message("counselor", "Hello."), Message("counselor", "How are you?")]
    table = join("text,WC,you\nHello.,1,0\nHow are you?,3,32\n", [Conversation("a", "1", messages)])
    assert table.iloc[0].tolist() == [4, 24]


def test_a_data_frame_serves():
    own = OwnCues.load(measures=pd.DataFrame({"text": ["Oh no."], "x": [1.5]}))
    assert list(own.catalogue) == ["measure.x"] and own.measures_record["columns"] == ["x"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Filename,Segment,WC,Analytic\na.txt,1,20,40.1\n", "nothing says which reply a row measures"),
        ("text,note\nOh no.,fine\n", "no column holds measures"),
        ("text,x\nOh no.,1\nHm.,2\nAh.,high\n", "row 4.*'high' is not a number"),
        ("text,x\nOh no.,1\nOh no.,2\n", "occurs twice, with different measures"),
        ("conversation_id,turn,x\n1,1,1\n1,1,2\n", "occurs twice in one conversation"),
        ("text,x\nAnother study.,1\n", "no row matches a reply by text"),
    ],
)
def test_a_table_that_cannot_be_joined_is_refused(join, content, message):
    with pytest.raises(InputError, match=message):
        join(content)


def test_keys_without_a_system_are_refused_for_several_systems(join):
    with pytest.raises(InputError, match="several systems"):
        join("conversation_id,turn,x\n1,1,1\n", [TALK, Conversation("bot", "1", TALK.messages)])
