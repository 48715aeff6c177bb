import pytest

from feedback_model.errors import InputError
from tests.readers.helpers import read, texts, write

PADDING = "speaker,text\n" + f"seeker,{'a' * 990}\n" * 200


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "cp1252"])
def test_the_first_accent_may_come_late(load, encoding):
    assert texts(load("a.csv", f"{PADDING}counselor,It’s a café\n".encode(encoding))[0])[-1] == "It’s a café"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", ["", "a", "ab"])
def test_the_sample_may_end_inside_a_character(load, encoding, shift):
    said = shift + "😢难" * 20_000
    assert texts(load("a.csv", f"speaker,text\nseeker,{said}\n".encode(encoding))[0]) == [said]


def test_another_encoding_is_named_and_our_own_tables_stay_utf_8(tmp_path):
    talk = write(tmp_path, "a.csv", "id,prompt,reply\n1,Мне грустно,Почему\n".encode("cp1251"))
    (conversation,) = read(talk, write(tmp_path, "b.csv", "id,turn,text\n1,1,Жаль\n"), encoding="cp1251")
    assert (texts(conversation)[1], conversation.alternatives[0].text) == ("Почему", "Жаль")


def test_a_byte_that_does_not_fit_is_refused_with_its_line(load):
    with pytest.raises(InputError, match=r"line 203: the byte 0xe9 is not valid UTF-8.*--encoding"):
        load("a.csv", PADDING.replace("\n", "\nseeker,é\n", 1).encode() + b"seeker,\xe9\n")
    with pytest.raises(InputError, match="there is no encoding 'klingon'"):
        load("a.csv", PADDING, encoding="klingon")
