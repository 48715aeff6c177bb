import gzip

import pytest

from feedback_model.errors import InputError
from tests.readers.helpers import PAIR, texts, turns

PLAIN = 'conversation_id,speaker,text,feedback\n007,seeker,"Café, no.",\n007,counselor,"Say\n""more""",4.5\n'


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.rstrip(),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        *(PLAIN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        gzip.compress(PLAIN.encode()),
        "Helpline export, May\n\n" + PLAIN,
        "Helpline export,,,\n,,,\n" + PLAIN + ",,,\n\n",
        f"```csv\n{PLAIN}```\n",
        PLAIN + "conversation_id,speaker,text,feedback\n",
        PLAIN.replace("007", '"=""007"""'),
        'sep=;\nSession ID;Role;Message;Rating (1-5)\n007;Client;Café, no.;\n007;THERAPIST;"Say\n""more""";4,5\n',
        'chat_id\tfrom\tbody\trating\n007\tuser\tCafé, no.\n007\tassistant\t"Say\n""more"""\t4.5 - Good\n',
        'id, speaker, text, feedback\n007, seeker, "Café, no.",\n007, counselor, "Say\n""more""", 4.5\n',
    ],
)
def test_the_ways_a_table_is_saved_give_the_same_conversation(load, content):
    (conversation,) = load("saved", content)
    assert conversation.id == "007"
    assert turns(conversation) == [("seeker", "Café, no."), ("counselor", 'Say\n"more"')]
    assert [message.feedback for message in conversation.messages] == [None, 4.5]


def test_text_is_never_retyped_or_trimmed(load):
    said = ["None", "NA", "1", "007", "true", " padded ", "-5", "😢"]
    (conversation,) = load("a.csv", "speaker,text\n" + "".join(f"seeker,{text}\n" for text in said))
    assert texts(conversation) == said


def test_a_tsv_without_quoting_keeps_its_quotation_marks(load):
    (conversation,) = load("a.tsv", 'speaker\ttext\nseeker\t"Go" she said\ncounselor\t"Go?\n')
    assert texts(conversation) == ['"Go" she said', '"Go?']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('speaker,text\nseeker,"Hi\ncounselor,Hello\n', "lines 2 to 3: a quotation mark is never closed"),
        ('speaker,text\nseeker,"Go" she said\n', "line 2: a stray quotation mark"),
        ("speaker,text\nseeker,Hi\ncounselor,Oh, dear\n", "line 3: .*more cells than the header's 2, such as ' dear'"),
        ("speaker,text\nseeker,Hi\ncounselor", "line 3: the message has no text field"),
        ("speaker,text,text\nseeker,a,b\n", "two columns are named 'text'"),
        ("speaker,words\nseeker,Hi\n", "no text column among 'speaker', 'words'. Name it with --column text=NAME"),
        ("speaker,text\n", "no messages"),
        ("", "this is empty"),
        (bytes(range(9)) * 30, "this is not text"),
        (b"\xd0\xcf\x11\xe0 old", "old or password-protected Office file"),
        (gzip.compress(PLAIN.encode())[:-12], "gzip file is damaged"),
    ],
)
def test_bad_files_are_refused_with_the_place(load, content, message):
    with pytest.raises(InputError, match=f"bad.csv.*{message}"):
        load("bad.csv", content)


def test_skip_invalid_lists_every_row_that_it_skips(load, caplog):
    rows = "seeker,I can't sleep.,\nseeker,a,b,c\nseeker,x,good\nmum,y,\n,z,\ncounselor,What keeps you up?,4\n"
    (conversation,) = load("a.csv", "speaker,text,feedback\n" + rows, skip_invalid=True)
    assert turns(conversation) == PAIR
    assert [line for line in range(2, 8) if f"a.csv, line {line}:" in caplog.text] == [3, 4, 5, 6]


@pytest.mark.parametrize("units", [",,,ms", "(id),(text),(text),(ms)", "-,-,-,1-5", "int,string,string,int"])
def test_a_row_of_units_is_no_exchange(load, caplog, units):
    (conversation,) = load("a.csv", f"id,prompt,reply,delay\n{units}\n1,Low.,Why?,30\n")
    assert texts(conversation) == ["Low.", "Why?"]
    assert "rows of units under the header, left out: 1 (line 2)" in caplog.text


@pytest.mark.parametrize("first", ["[crying],[hugs],NA", "Hi,Hello,slow"])
def test_a_first_exchange_without_a_number_is_no_row_of_units(load, first):
    assert len(load("a.csv", f"prompt,reply,delay\n{first}\nLow.,Why?,30\n")) == 2
