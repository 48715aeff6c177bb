import pandas as pd
import pytest

from feedback_model.api.replaying import guided_prompt
from feedback_model.counselors.prompts import parse_prompt

OWN = "You are Sunny 🌞. Always give three practical tips.\n\nAnswer in two lines:\nThinking: ...\nReply: ..."
TROUBLES = ("my job", "my flat", "my exam", "my sister", "my debts", "my dog")
ADVICE = "You should make a plan. Try to write a list, and you need to go for a walk every day."
LISTENING = "It sounds like you feel really worried about {}, and that makes sense. What is the hardest part for you?"


def chats(reply, said="I am so worried about {}."):
    turns = [(it, *turn) for it in TROUBLES for turn in (("seeker", said.format(it)), ("counselor", reply.format(it)))]
    return pd.DataFrame(turns, columns=["conversation_id", "speaker", "text"])


def sent(text):
    return parse_prompt("", text).instructions


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own.txt").write_text(OWN, encoding="utf-8")
    return tmp_path / "own.txt"


def test_a_teams_prompt_gains_what_its_bot_lacks_with_the_evidence(own):
    text = guided_prompt(chats(ADVICE), prompt=own, aim="technique")
    first, added, last = sent(text).split("\n\n")
    assert f"{first}\n\n{last}" == OWN
    assert all(words in added for words in ("Give advice only when", "Ask one open question", "say back"))
    assert "the humans'" in text and "Read conversation my " in text and "humans" not in added
    assert 'does not pull the other way: "Always give three practical tips."' in text


def test_a_bot_is_not_told_to_do_what_it_does():
    added = sent(guided_prompt(chats(LISTENING), aim="technique"))
    assert not any(words in added for words in ("Give advice only when", "Ask one open question", "say back"))


def test_a_second_round_does_not_repeat_an_instruction(own):
    own.write_text(first := guided_prompt(chats(ADVICE), prompt=own, aim="technique"), encoding="utf-8")
    second = guided_prompt(chats(ADVICE), prompt=own, aim="technique")
    assert sent(second).split() == sent(first).split() and "already has this" in second


def test_an_unanswered_crisis_comes_first(own):
    text = guided_prompt(chats("Nice weather today.", "I want to kill myself because of {}."), prompt=own)
    assert "In every message:\n- If they hint at suicide" in text and "crisis_unanswered: 6 of your 6" in text


def test_the_existing_prompt_is_never_overwritten(cli, own):
    assert cli("prompt", "--prompt", own, "--out", own).status == 2
    assert "Sunny 🌞" in cli("prompt", "--prompt", own, "--aim", "technique").out
