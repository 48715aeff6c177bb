import pytest

from feedback_model.errors import InputError
from tests.readers.helpers import PAIR, texts, turns

SAID = [text for _, text in PAIR]
FORMS = [
    "{}: {}\n",
    "**{}:** {}\n",
    "{}  0:03\n{}\n\n",
    "09/03/2024, 20:03 - {}: {}\n",
    "1\n00:01.000 --> 00:02.000\n{}: {}\n\n",
]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "label",
    ["+44 7700 900123", "007", "🌙", "~ Noor", "#1", 'Ann "Annie" Poe', "Mum!", "Ann: guest", "a b c d e f g h", "(x)"],
)
def test_any_label_that_the_user_names_works(load, form, label):
    typed = form.format("Helper", "Hello.") + form.format(label, SAID[0]) + form.format("Helper", SAID[1])
    assert turns(load("t.txt", typed, seeker=[label])[0])[1:] == PAIR


def test_labels_that_differ_only_in_a_symbol_stay_apart(load):
    typed = f"Sam 💙: {SAID[0]}\nSam 💚: {SAID[1]}"
    assert turns(load("t.txt", typed, seeker=["Sam 💙"], counselor=["Sam 💚"])[0]) == PAIR


def test_a_label_that_matches_nobody_is_reported(load, caplog):
    load("t.txt", "Client: a\nBo: b", seeker=["Ann"], counselor=["bo"])
    assert "--seeker Ann matches nobody" in caplog.text
    assert "--counselor" not in caplog.text


@pytest.mark.parametrize("form", [*FORMS, "{}:\n{}\n\n", "[00:01] {}: {}\n"])
@pytest.mark.parametrize("third", ["Mother", "Sam McKay", "Will Day", "Speaker 3", "Dr. van Dam", "+44 7700 900123"])
def test_a_third_speaker_is_asked_about_and_can_be_left_out(load, form, third):
    typed = form.format("Client", SAID[0]) + form.format(third, "She never does.") + form.format("Helper", SAID[1])
    with pytest.raises(InputError, match="Leave a third speaker out") as caught:
        load("t.txt", typed)
    assert caught.value.choice.wanted == [third]
    assert turns(load("t.txt", typed, ignore=[third])[0]) == PAIR


@pytest.mark.parametrize(
    "more",
    [
        "Remember: you matter.",
        "Bottom line: rest.",
        "Try these:\nBreathing: slowly.\nWalking: daily.",
        "**Sleep:** early",
    ],
)
def test_a_heading_is_no_third_speaker(load, more):
    assert texts(load("t.txt", f"Client: a\nHelper: Well.\n{more}\nClient: c")[0]) == ["a", f"Well.\n{more}", "c"]


def test_the_user_can_say_that_words_name_nobody(load):
    typed = "Client: a\nHelper: Ring them.\nSamaritans: any time."
    with pytest.raises(InputError, match="--not-a-speaker"):
        load("t.txt", typed)
    assert texts(load("t.txt", typed, not_a_speaker=["Samaritans"])[0])[1] == "Ring them.\nSamaritans: any time."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text\n{}\n{}\n"),
        ("a.csv", "id,who,text\n1,w7,{}\n1,w9,{}\n"),
        ("a.txt", "{}\n{}\n"),
        ("a.txt", "{}\n\n{}\n"),
        ("a.txt", "Ann: {}\nBo: {}\n"),
        ("a.json", '["{}", "{}"]'),
        ("a.json", '{{"dialog": ["{}", "{}"]}}'),
        ("a.json", '{{"history": [["{}", "{}"]]}}'),
        ("a.json", '{{"messages": [{{"text": "{}"}}, {{"text": "{}"}}]}}'),
    ],
)
def test_speakers_who_take_turns(load, name, content):
    assert turns(load(name, content.format(*SAID), alternate="seeker")[0]) == PAIR
    assert load(name, content.format(*SAID), alternate="counselor")[0].messages[0].speaker == "counselor"


def test_turns_follow_the_labels_and_the_order(load):
    table = "turn,who,text\n3,w9,c\n1,w7,a\n2,w7,b\n"
    assert turns(load("a.csv", table, alternate="seeker")[0]) == [("seeker", "a"), ("seeker", "b"), ("counselor", "c")]


@pytest.mark.parametrize(
    "footer",
    [
        "Transcribed by https://otter.ai",
        "(Transcribed by TurboScribe.ai. Go Unlimited to remove this message.)",
        "Meeting ended after 00:12:31",
        "This editable transcript was computer generated and might contain errors.",
        "[END OF TRANSCRIPT]",
        "Ada Okafor stopped transcription.",
        "Ada Okafor has left the meeting",
        "ChatGPT can make mistakes. Check important info.",
        "00:00:05.000 --> 00:00:07.000",
        "---",
    ],
)
def test_a_footer_is_not_speech(load, footer):
    assert turns(load("t.txt", f"Client: {SAID[0]}\nHelper: {SAID[1]}\n\n{footer}\n")[0]) == PAIR


def test_speech_that_resembles_a_footer_stays(load):
    said = "It was awful.\nThen she left the meeting.\nEnd of story."
    assert texts(load("t.txt", f"Client: {said}\nHelper:\nSam left the meeting")[0]) == [said, "Sam left the meeting"]


def test_one_counselor_and_many_clients(load):
    table = "id,speaker,text\n1,Ann,a\n1,Lee,b\n2,Lee,c\n2,Bo,d\n"
    with pytest.raises(InputError, match="pass --counselor Lee --alternate seeker"):
        load("a.csv", table)
    with pytest.raises(InputError, match=r"'Bo'.*Name each with --seeker"):
        load("a.csv", table, counselor=["Lee"], seeker=["Ann"])
    found = load("a.csv", table, counselor=["Lee"], alternate="seeker")
    assert turns(found[1]) == [("counselor", "c"), ("seeker", "d")]


@pytest.mark.parametrize(
    "records",
    [
        [["usr", SAID[0]], ["sys", SAID[1]]],
        [
            {"start": 0, "end": 1, "text": SAID[0], "words": [{"speaker": "client"}]},
            {"start": 1, "end": 2, "text": "Mm.", "words": []},
            {"start": 2, "end": 3, "text": SAID[1], "words": [], "speaker": "helper"},
        ],
        [
            {"type": "message", "role": "user", "content": SAID[0]},
            {"type": "function_call", "call_id": "c", "name": "search"},
            {"type": "function_call_output", "call_id": "c", "output": "x"},
            {"type": "message", "role": "assistant", "content": SAID[1]},
        ],
    ],
)
def test_a_bare_list_of_pairs_segments_or_items_is_one_conversation(load, records):
    assert [turns(conversation) for conversation in load("a.json", records)] == [PAIR]
