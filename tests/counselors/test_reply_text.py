import pytest

from feedback_model.counselors.reply_text import split_reply

REPLY = "That sounds hard. What happened?"


@pytest.mark.parametrize(
    "answer",
    [
        "Stage: SECRET\nSkill: question\nReply: {}",
        'Stage: SECRET\r\nReply: "{}"',
        "**Stage:** SECRET\n\n**Reply:** {}",
        "**Stage**: SECRET\n**Reply**: *{}*",
        "Stage: SECRET\n**Reply: {}**",
        "1. Stage: SECRET\n2. Skill: question\n3. REPLY: “{}”",
        "- Stage: SECRET\n- Response - {}",
        "## Thinking\nSECRET\n\n## Reply\n> {}",
        "Your thinking: SECRET\nYour message to the seeker: {}",
        "Stage: SECRET. Skill: question. Reply: {}",
        "```\nStage: SECRET\nReply: {}\n```",
        '```json\n{{"stage": "SECRET", "reply": "{}"}}\n```',
        "SECRET <reply>{}</reply>",
        "Thinking: SECRET\nCounselor: {}",
        "Thinking: SECRET\nReply:\nCounselor: {}",
        "Reply: SECRET draft\nFinal reply: {}",
        "Reply: {}\nStage: SECRET",
        "Reply: {}\n\n---\n**Explanation:** SECRET",
        'Reply: "{}"\n\nThis reply uses SECRET.',
        'Reply: {}\nSeeker: "SECRET"\nCounselor: "Oh."',
    ],
)
def test_the_reply_is_found_and_the_rest_is_kept_apart(answer):
    reasoning, reply = split_reply(answer.format(REPLY), reasons=True)
    assert reply == REPLY
    assert "SECRET" in reasoning


@pytest.mark.parametrize(
    "answer",
    [
        "The seeker is sad, so I should ask. What happened?",
        "Stage: exploration\nSkill: question\nWhat happened?",
        "Stage: exploration\nReply:",
        "Stage: the stage\nReply: your message to the seeker",
        "Reply: One.\nReply: Two.",
        "Reply: Go on. Skill: question",
        'Reply: "Go on."\nI chose a question to draw them out.',
        '{"stage": "action", "reply": null}',
    ],
)
def test_a_reply_that_cannot_be_told_from_the_reasoning_is_none(answer):
    assert split_reply(answer, reasons=True) is None


@pytest.mark.parametrize(
    "answer", ["{}", '"{}"', 'Counselor: "{}"', "Reply: {}", "Sure! Here is my reply:\n{}", "Thinking: hm\nReply: {}"]
)
def test_a_plain_reply_loses_only_its_wrapping(answer):
    assert split_reply(answer.format(REPLY), reasons=False)[1] == REPLY


@pytest.mark.parametrize(
    "reply",
    [
        '"Useless" is a harsh word, and so is "lazy"',
        "Try writing it down.\nThought: I will fail.\nResponse: I passed before.",
        "Thinking about it all night must be tiring.",
        "Here is an idea: call her.",
        "**First**, breathe. Then **rest**",
        "Message me any time.",
    ],
)
def test_an_ordinary_reply_is_left_whole(reply):
    assert split_reply(reply, reasons=False) == ("", reply)


@pytest.mark.parametrize("answer", ['Counselor: "Hi."\nCounselor: "Hello."', 'Counselor: "Hi."\nSeeker: "Hello."'])
def test_a_dialogue_is_not_a_plain_reply(answer):
    assert split_reply(answer, reasons=False) is None


def test_an_answer_that_skips_the_reasoning_is_all_reply():
    answer = "That sounds hard. What has weighed on you most?"
    assert split_reply(answer, reasons=True) == ("", answer)
    assert split_reply(f"They seem low and need a question. {answer}", reasons=True) is None
