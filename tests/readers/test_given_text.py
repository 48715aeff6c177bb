import pytest

from feedback_model.errors import InputError
from feedback_model.readers.errors import Choice, ReadError
from feedback_model.readers.given_text import from_messages, from_text
from feedback_model.readers.io.source import in_memory
from tests.readers.helpers import PAIR, chat, keys, read, turns

MESSAGES = [{"role": "system", "content": "Be kind."}, *chat(*dict(PAIR).values())]


def test_a_list_of_messages_or_pasted_text_is_a_conversation():
    assert turns(from_messages(MESSAGES)) == PAIR
    assert turns(from_text("Client: I can't sleep.\nTherapist: What keeps you up?")) == PAIR


@pytest.mark.parametrize("messages", ["hello", [], [3], [{"role": "user"}], [{"content": "Hi"}], MESSAGES[:1]])
def test_what_is_no_list_of_messages_is_refused(messages):
    with pytest.raises(InputError):
        from_messages(messages)


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        (MESSAGES, [("messages", "messages-0")]),
        ({"messages": MESSAGES}, [("messages", "messages-0")]),
        ([MESSAGES, MESSAGES], [("messages", "messages-0"), ("messages", "messages-1")]),
        ([{"id": "a", "messages": MESSAGES}], [("messages", "a")]),
        ({"bot": MESSAGES}, [("bot", "messages-0")]),
        (in_memory("up.csv", b"prompt,reply\nI can't sleep.,What keeps you up?\n"), [("up", "up-0")]),
    ],
)
def test_messages_are_an_input(inputs, expected):
    conversations = read(inputs)
    assert keys(conversations) == expected
    assert turns(conversations[-1]) == PAIR


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("speaker,text\nclient,Hi.\nBo,Hello.\n", Choice("speakers", ["client", "Bo"], ["Bo"], {"client": "seeker"})),
        ("Ann: Hi.\nBo: Hello.\n", Choice("speakers", ["Ann", "Bo"], ["Ann", "Bo"], {})),
        ("role,words\nclient,Hi.\n", Choice("columns", ["role", "words"], ["text"], {"speaker": "role"})),
    ],
)
def test_an_error_says_what_there_is_to_choose_from(text, choice):
    with pytest.raises(ReadError) as caught:
        from_text(text)
    assert caught.value.choice == choice
