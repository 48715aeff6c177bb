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


@pytest.mark.parametrize("said", ["It’s a café", "我很难过", "Мне грустно", "😢"])
@pytest.mark.parametrize("between", ["", "a", PADDING.partition("\n")[2] + "seeker,"], ids=["even", "odd", "far"])
def test_a_stray_byte_among_utf_8_is_refused_wherever_it_is(load, said, between):
    with pytest.raises(InputError, match="line 2: the byte 0x92 is not valid UTF-8"):
        load("a.csv", b"speaker,text\nseeker,I\x92m\n" + f"seeker,{between}{said}\n".encode())


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("said", ["£5 or ½ at 20°C ±", "£5 or ½ at 20°C ±1"])
def test_a_short_text_full_of_symbols_is_read(load, encoding, said):
    assert texts(load("a.txt", f"Client: {said}\nTherapist: Ok".encode(encoding))[0]) == [said, "Ok"]
