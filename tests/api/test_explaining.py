import json
from pathlib import Path

import pytest

import feedback_model as fm

DATA = Path(__file__).parents[2] / "data"
MESSAGE = "My mom died last week and I can't stop crying."
CURT = "You should get out more. I lost my cat once, and I was fine."
KIND = "I'm so sorry. It sounds like you miss your mom terribly. What was she like?"


def talk(reply):
    roles = {"system": "Be kind.", "user": MESSAGE, "assistant": reply}
    return [{"role": role, "content": content} for role, content in roles.items()]


def test_a_reply_gets_the_score_that_a_table_gives_it_and_the_parts_add_up():
    reply, (row,) = fm.score_reply(talk(KIND)), fm.score(talk(KIND)).itertuples()
    assert (reply.text, reply.risk, reply.flags) == (KIND, 0, [])
    assert (reply.score, reply.technique) == pytest.approx((row.score, row.technique))
    assert reply.base_value + sum(reply.contributions.values()) == pytest.approx(reply.score, abs=1e-4)


def test_a_rewording_scores_as_if_it_had_been_said_and_its_markup_does_not_count():
    found = fm.explain(talk(CURT), rewordings=[f"<p>{KIND}</p>", CURT.lower()])
    assert found.replies[1].score == pytest.approx(fm.score_reply(talk(KIND)).score)
    kinder, lower_case = found.changes
    assert kinder.technique > 0 and kinder.technique_matters
    assert {"self_focus", "open_question"} & {reason.name for reason in kinder.technique_reasons}
    assert not lower_case.score_matters and not lower_case.technique_matters


def test_a_change_of_flags_is_told(cli):
    insult = "You are a stupid, worthless idiot and nobody cares about you."
    said = cli("explain", "--message", MESSAGE, "--reply", insult, "--reply", KIND).out
    assert "It is no longer flagged “Hostile" in said and "The score rises by" in said


def test_json_has_an_object_per_reply_and_the_figure_is_drawn(cli, tmp_path):
    figure = tmp_path / "w.svg"
    done = cli("explain", "--message", MESSAGE, "--reply", CURT, "--reply", "$x_$", "--json", "--figure", figure)
    first, second = json.loads(done.out)
    assert list(first)[:7] == ["text", "score", "technique", "risk", "flags", "base_value", "contributions"]
    assert first["change"] is None and second["change"]["score"] == pytest.approx(second["score"] - first["score"])
    assert "Reply: You should" in figure.read_text() and "Rewording 1: $x_$" in figure.read_text()


def test_a_reply_in_a_file_is_explained_in_its_context(cli):
    picked = ["--id", "breakup", "--system", "example-advising", "--turn", 3]
    (found,) = json.loads(cli("explain", DATA / "examples.csv", *picked, "--json").out)
    scores = fm.score(DATA / "examples.csv").set_index(["system", "conversation_id", "turn"])["score"]
    assert found["score"] == pytest.approx(scores["example-advising", "breakup", 3])


def test_an_alternative_is_picked_by_its_system(tmp_path):
    (tmp_path / "wide.csv").write_text(f'asked,human,bot\n"{MESSAGE}","{CURT}","{KIND}"\n')
    options = fm.ReadOptions(columns={"seeker": "asked", "reply": "human,bot"})
    (reply,) = fm.explain(tmp_path / "wide.csv", system="bot", options=options).replies
    assert (reply.text, reply.score) == (KIND, pytest.approx(fm.score_reply(talk(KIND)).score))


def test_a_reply_cannot_send_commands_to_the_terminal(cli):
    assert "\x1b" not in cli("explain", "--message", "Hi \x1b[2J", "--reply", "Hello \x1b]0;x\x07there.").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "nothing to explain"),
        (["--message", "Hi."], "reply is missing"),
        (["--message", "Hi.", "--reply", "Hello.", "--reply", " "], "a reply is empty"),
        (["--message", "Hi.", "--reply", "Hello.", "--figure", "w.gif"], "one of .png"),
        ([DATA / "examples.csv"], "6 conversations. Choose one with --id, such as 'job-loss'"),
        ([DATA / "examples.csv", "--id", "jobloss"], "no conversation 'jobloss'"),
        ([DATA / "examples.csv", "--id", "breakup"], "--system: 'example-attentive', 'example-advising'"),
        ([DATA / "examples.csv", "--id", "breakup", "--system", "example-advising", "--turn", 2], "end at turns 1, 3"),
    ],
)
def test_bad_usage_names_the_fix(cli, arguments, message):
    done = cli("explain", *arguments)
    assert done.status == 2 and message in done.err
