import pytest

from feedback_model.errors import InputError
from tests.readers.helpers import PAIR, texts, turns


@pytest.mark.parametrize(
    "line",
    [
        "{}: {}",
        "{}:{}",
        "{} : {}\n",
        "{}：{}",
        "{}:\n{}\n",
        "**{}:** {}",
        "**{}**: {}",
        "- {}: {}",
        "12. {}: {}",
        "[00:01:02] {}: {}",
        "00:01 {}: {}",
        "{} (10:03 AM): {}",
        "{} [00:01:02]: {}",
        "{}: [00:01] {}",
        "[2024-05-01 10:03:00] {}: {}",
        "01/05/2024, 10:03 - {}: {}",
        "[00:01:02]\n{}: {}",
        "{}  0:03\n{}\n",
        "## {}\n\n{}\n",
        "[{}] {}",
        "{}\t{}",
        "\x1b[32m{}:\x1b[0m {}",
    ],
)
def test_the_ways_to_type_a_turn(load, line):
    typed = "\n".join(line.format(label, text) for label, (_, text) in zip(("Client", "THERAPIST"), PAIR, strict=True))
    (conversation,) = load("Session 1.txt", typed)
    assert (conversation.id, turns(conversation)) == ("Session 1-0", PAIR)


def test_a_line_that_only_looks_like_a_label_continues_the_message(load, caplog):
    tips = "Two things: rest.\n\nNote: see https://example.org at 10:30\n1. Doctor: book a visit"
    (conversation,) = load("t.txt", f"Date: 3 May\n\nClient: Help, please\nTherapist: {tips}\nClient:\n10:30\n")
    assert texts(conversation) == ["Help, please", tips, "10:30"]
    assert "only look like a speaker's, read as part of the message before: 2 (first at line 6, 'Note')" in caplog.text
    assert "lines before the first speaker, left out: 1 (line 1, 'Date: 3 May')" in caplog.text


def test_names_are_listed_until_the_user_says_who_is_who(load):
    typed = "Topic: sleep\nAnn: I can't sleep.\nDr. Lee: What keeps you up?\nAnn: Work.\nDr. Lee: Ah."
    with pytest.raises(InputError, match=r"labels 'Ann', 'Dr. Lee', 'Topic'.*--seeker Ann --counselor 'Dr. Lee'"):
        load("t.txt", typed)
    assert turns(load("t.txt", typed, seeker=["Ann"], counselor=["Dr. Lee"])[0])[:2] == PAIR


def test_one_known_role_does_not_swallow_an_unknown_one(load):
    with pytest.raises(InputError, match=r"line 2: unknown speaker label 'Bo'.*--counselor Bo"):
        load("t.txt", "Client: a\nBo: b\n")


def test_prose_is_refused_and_format_overrides_detection(load):
    with pytest.raises(InputError, match="no line starts with a speaker's label"):
        load("t.txt", "Some notes\nabout nothing\n")
    assert turns(load("t.csv", "speaker,text\nClient: hi\n", format="text")[0]) == [("seeker", "hi")]
    with pytest.raises(InputError, match=r"no format 'yaml'\. Choose from .*csv"):
        load("t.txt", "", format="yaml")


@pytest.mark.parametrize("line", ["- Client: more", "Client - more", "Client\tmore"])
def test_a_role_in_another_style_is_not_swallowed_in_silence(load, caplog, line):
    (conversation,) = load("t.txt", f"Client: a\nTherapist: b\n{line}\nTherapist: c\n")
    assert texts(conversation) == ["a", f"b\n{line}", "c"]
    assert "read as part of the message before: 1 (line 3, 'Client')" in caplog.text


@pytest.mark.parametrize("third", ["Client's mother", "co-therapist", "sam_99"])
def test_a_third_speaker_need_not_be_cased_like_a_name(load, third):
    with pytest.raises(InputError, match=f"line 3: unknown speaker label .{third}"):
        load("a.txt", f"Client: Low.\nTherapist: Why?\n{third}: He is fine.\nClient: Work.\n")


def test_an_unknown_voice_is_asked_about_without_timestamps(load):
    with pytest.raises(InputError, match="unknown speaker label 'Unknown Speaker'"):
        load("a.txt", "Therapist\nHow are you?\n\nClient\nLow.\n\nUnknown Speaker\nHm.\n")


@pytest.mark.parametrize("line", ["Samaritans: 116 123", "Mind: www.example.org", "Dad left the chat"])
def test_a_helpline_or_a_story_continues_the_message(load, line):
    assert texts(load("a.txt", f"Client: Low.\nTherapist: Hm.\n{line}\n")[0])[1] == f"Hm.\n{line}"


def test_zooms_saved_chat(load):
    chat = "10:00:03 From Lin Marsh to Everyone:\n\tLow.\n10:00:07\t From  Ada Okafor : Why?\n"
    (conversation,) = load("a.txt", chat, seeker=["Lin Marsh"], counselor=["Ada Okafor"])
    assert turns(conversation) == [("seeker", "Low."), ("counselor", "Why?")]


@pytest.mark.parametrize("form", ["{}   0:03\n{}\n", "0:0:3.0 --> 0:0:4.0\n{}\n{}\n", "{}\n00:03\n{}\n"])
@pytest.mark.parametrize("third", ["An Do", "Sam R.", "@1"])
def test_any_name_with_a_time_of_its_own_is_a_speaker(load, form, third):
    turns_taken = [("Client", "Low."), ("Therapist", "Why?"), (third, "Hello.")]
    text = "".join(form.format(*turn) for turn in turns_taken)
    with pytest.raises(InputError, match=f"unknown speaker label '{third}'"):
        load("a.txt", text)
    assert texts(load("a.txt", text, ignore=[third])[0]) == ["Low.", "Why?"]


@pytest.mark.parametrize("form", ["{}: {}\n", "**{}:**\n{}\n", "## {}\n\n{}\n", "[00:01] {}: {}\n"])
@pytest.mark.parametrize(
    "block",
    [
        "<think>\nUser: cannot sleep\nAssistant: asks why\n\nUser: answers\nAssistant: listens\n</think>\n",
        "<think> so far\nSam: a friend?\nUser: tired</think>",
        "[THINK]Hm.\nUser: tired\n[/THINK] ",
        "Thinking...\nUser: tired\n...done thinking.\n",
    ],
)
def test_a_label_inside_reasoning_starts_no_turn(load, form, block):
    (_, asked), (_, answered) = PAIR
    typed = (form.format("User", asked) + form.format("Assistant", block + answered)) * 2
    assert turns(load("a.txt", typed)[0]) == PAIR * 2
    assert turns(load("a.csv", f'id,transcript\n1,"{typed}"\n')[0]) == PAIR * 2
    assert texts(load("a.txt", typed, raw_text=True)[0]) == [asked, block + answered] * 2


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("User: a\nBot: <think>Cut\nUser: b\nBot: c", ["a", "", "b", "c"]),
        ("User: a\nBot: <think>Cut\nUser: b\nBot: <think>\nUser: sad\n</think>c", ["a", "", "b", "c"]),
        ("User: I see <think>\nBot: b\nUser: And </think>", ["I see <think>", "b", "And </think>"]),
        ("User: a\nBot: <think> is a tag.\nUser: And </think>?", ["a", "<think> is a tag.", "And </think>?"]),
        ("<analysis>\nUser: a\nBot: b\nUser: c\n</analysis>", ["a", "b", "c\n</analysis>"]),
    ],
)
def test_a_tag_that_is_cut_off_or_spoken_of_swallows_no_turn(load, typed, said):
    assert texts(load("a.txt", typed)[0]) == said
