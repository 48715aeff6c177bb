import io
import json
import subprocess
import sys

import pandas as pd
import pytest

from feedback_model.api.replaying import guided_prompt, replay
from feedback_model.errors import InputError
from feedback_model.model.store import load_model
from tests.llm.mock_server import completion, error

ROWS = """conversation_id,speaker,text,feedback,diagnosis
007,seeker,I lost my job and I feel useless.,,HIDDEN
007,counselor,FIRST half.,,HIDDEN
007,counselor,FIRST again.,,HIDDEN
007,seeker,I have not told my wife about the job.,4,HIDDEN
007,counselor,SECOND reply.,,HIDDEN
b,seeker,My dog died and I feel lost.,,HIDDEN
b,counselor,THIRD reply.,,HIDDEN
"""
KIND = "Feeling that way after such a loss makes sense. What has been the hardest part for you?"


@pytest.fixture
def chats(tmp_path):
    (tmp_path / "human.csv").write_text(ROWS)
    return tmp_path / "human.csv"


def table(text):
    return pd.read_csv(io.StringIO(text), dtype={"conversation_id": str}, keep_default_na=False)


def test_each_turn_is_answered_from_what_came_before_it(cli, chats, mock_llm):
    server = mock_llm("Stage: exploration\nSkill: question\nReply: Go on.")
    result = cli("replay", chats, *server.flags, "--prompt", "hill", "--concurrency", "1", "--temperature", "0.2")
    rows = table(result.out)
    assert rows.iloc[:, :6].to_numpy().tolist() == [
        ["mock+hill", id, turn, "Go on.", "human", "ok"] for id, turn in (("007", 2), ("007", 4), ("b", 1))
    ]
    first = rows.iloc[0]
    assert (first["reasoning"], first["llm_version"]) == ("Stage: exploration\nSkill: question", "mock-001")
    assert json.loads(first["settings"])["temperature"] == 0.2 and "three stages" in first["prompt_text"]
    seen = [
        [word for word in ("FIRST", "wife", "SECOND", "THIRD", "HIDDEN") if word in it.text] for it in server.requests
    ]
    assert seen == [[], ["FIRST", "wife"], []]
    assert server.url in result.err


def test_failed_replies_are_recorded_and_never_scored(cli, chats, mock_llm, tmp_path):
    server = mock_llm([completion("Reply: I was about to", finish="length"), "I think I should ask.", "Reply: Go on."])
    out = tmp_path / "replies.csv"
    result = cli("replay", chats, *server.flags, "--prompt", "rtf", "--concurrency", "1", "--out", out)
    assert result.status == 0 and "1 truncated" in result.err and "1 unparsed" in result.err
    assert table(out.read_text())[["status", "text", "raw_answer"]].to_numpy().tolist() == [
        ["truncated", "", "Reply: I was about to"],
        ["unparsed", "", "I think I should ask."],
        ["ok", "Go on.", ""],
    ]
    scores = table(cli("score", chats, "--replies", out).out)
    assert scores.loc[scores["system"] == "mock+rtf", "conversation_id"].tolist() == ["b"]


@pytest.mark.parametrize("fault", [error(429, type="insufficient_quota"), error(500)])
def test_a_run_that_gets_nothing_fails_and_leaves_earlier_output(cli, chats, mock_llm, tmp_path, fault):
    (tmp_path / "out.csv").write_text("earlier")
    result = cli("replay", chats, *mock_llm(fault).flags, "--retries", "0", "--out", tmp_path / "out.csv")
    assert (result.status, (tmp_path / "out.csv").read_text()) == (1, "earlier")


def test_a_dry_run_shows_the_prompts_and_the_count(cli, chats, mock_llm, tmp_path):
    server, out = mock_llm(), tmp_path / "out.csv"
    prompts = ["--prompt", "plain", "--prompt", "rtf"]
    result = cli("replay", chats, *server.flags, *prompts, "--limit", "2", "--dry-run", "--out", out)
    assert "4 calls to make" in result.err and "Call 4 of 4" in result.out and "I lost my job" in result.out
    assert (result.status, server.requests, out.exists()) == (0, [], False)


def test_several_prompts_answer_the_same_sample(chats, mock_llm):
    rows = replay(chats, llm=mock_llm().llm(), prompt=["plain", "hill"], sample=2, seed=3)
    plain, hill = (part[["conversation_id", "turn"]].to_numpy().tolist() for _, part in rows.groupby("system"))
    assert plain == hill and len(plain) == 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "exactly one counselor"),
        (["--llm", "mock"], "needs --endpoint"),
        (["SERVER", "--retrieve", "CHATS"], "exactly one counselor"),
        (["--retrieve", "CHATS", "--prompt", "hill"], "apply only to an LLM"),
        (["SERVER", "--prompt", "hil"], "no such prompt or file"),
        (["SERVER", "--prompt", "hill", "--prompt", "hill"], "two counselors would be called 'mock+hill'"),
        (["SERVER", "--system", "human"], "already has a system 'human'"),
        (["SERVER", "--llm", "second"], "takes one --llm"),
        (["SERVER", "--key-env", "NO_SUCH_VARIABLE"], "NO_SUCH_VARIABLE is not set"),
        (["SERVER", "--out", "replies.doc"], "cannot write a table as '.doc'"),
        (["SERVER", "--out", "CHATS"], "would replace the input"),
    ],
)
def test_bad_usage_is_refused_before_any_call(cli, chats, mock_llm, flags, message):
    server = mock_llm()
    filled = [part for flag in flags for part in {"SERVER": server.flags, "CHATS": [chats]}.get(flag, [flag])]
    result = cli("replay", chats, *filled)
    assert (result.status, server.requests) == (2, []) and message in result.err


def test_retrieval_and_the_prompt_need_no_openai_package(chats):
    script = (
        "import sys; sys.modules['openai'] = None; from feedback_model.cli.main import main; "
        "sys.exit(main(['replay', sys.argv[1], '--retrieve', sys.argv[1]]) or main(['prompt', '--out', sys.argv[2]]))"
    )
    command = [sys.executable, "-c", script, chats, chats.with_name("prompt.txt")]
    rows = table(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    assert rows["retrieved_id"].tolist() == ["b", "b", "007"]
    assert "Reply:" in chats.with_name("prompt.txt").read_text()


def test_a_function_can_be_the_counselor(chats):
    def parrot(messages):
        return messages[-1]["content"] if len(messages) == 1 else None

    rows = replay(chats, counselor=parrot)
    assert rows["status"].tolist() == ["ok", "empty", "ok"]
    assert (rows["system"][2], rows["text"][2]) == ("parrot", "My dog died and I feel lost.")
    with pytest.raises(InputError, match="returned a list"):
        replay(chats, counselor=lambda messages: messages)


def test_the_written_prompt_is_the_guided_one(cli, chats, mock_llm, tmp_path):
    server, file = mock_llm(), tmp_path / "edited.txt"
    assert cli("prompt", "--out", file).status == 0
    assert "mean |SHAP|" in file.read_text()
    result = cli("replay", chats, *server.flags, "--prompt", "guided", "--prompt", file, "--limit", "1")
    assert "1 call sent, 1 answered from the store" in result.err and "not independent evidence" in result.err
    assert " stage:\n- " in server.requests[0].text and "SHAP" not in server.requests[0].text


def test_a_prompt_is_written_for_one_system(chats):
    assert "costs b in its 3 replies" in guided_prompt({"a": chats, "b": chats}, system="b")
    assert "costs bot in its 3" in guided_prompt(chats, replies=replay(chats, counselor=lambda _: "Hm.", system="bot"))
    with pytest.raises(InputError, match="--system one of: a, b"):
        guided_prompt({"a": chats, "b": chats})


def test_matching_the_length_asks_for_the_human_mean(chats, mock_llm):
    server = mock_llm()
    rows = replay(chats, llm=server.llm(), match_length=True, limit=1)
    words = round(load_model().references["human"]["cues"]["words"][0])
    assert f"about {words} words" in server.requests[0].text and rows["system"][0] == "mock+plain+matched"


def test_best_of_keeps_the_draft_that_score_ranks_first(cli, chats, mock_llm):
    drafts = ["Ok.", "You are a stupid, worthless idiot. Shut up.", KIND]
    server = mock_llm(list(drafts))
    (chosen,) = table(cli("replay", chats, *server.flags, "--best-of", "3", "--limit", "1").out).to_dict("records")
    offered = pd.DataFrame({"system": list("xyz"), "conversation_id": "007", "turn": 2, "text": drafts})
    offered.to_csv(chats.with_name("drafts.csv"), index=False)
    scores = table(cli("score", chats, "--replies", chats.with_name("drafts.csv")).out).merge(offered)
    assert "hostile" in scores["flags"][1]
    assert chosen["text"] == scores["text"][scores[scores["flags"] == ""]["score"].idxmax()]
    assert (chosen["system"], len(server.requests)) == ("mock+plain+best-of-3", 3)


@pytest.mark.parametrize("nothing", [completion(""), completion(None, refusal="No."), error(403, "Input was flagged")])
@pytest.mark.parametrize("command", ["replay CHATS", "replay hard-openings", "roles", "simulate ROLES --seeker-llm s"])
def test_a_run_without_a_usable_answer_fails_and_loses_nothing(cli, chats, mock_llm, tmp_path, command, nothing):
    out, roles = tmp_path / "out.csv", tmp_path / "roles.csv"
    roles.write_text("role_id,card\n1,You are tired.\n")
    arguments = [{"CHATS": chats, "ROLES": roles}.get(word, word) for word in command.split()]
    arguments += ["--limit", "1", "--out", out]
    assert cli(*arguments, *mock_llm("Good night.").flags).status == 0
    earlier = out.read_bytes()
    result = cli(*arguments, *mock_llm(nothing).flags)
    assert (result.status, out.read_bytes()) == (1, earlier) and "was left as it was" in result.err


def test_best_of_and_the_guided_prompt_can_aim_at_technique(cli, chats, mock_llm):
    advice = "You should update your CV and you should apply for three jobs every day, then call an agency."
    server = mock_llm([f"Reply: {it}" for it in (advice, "It sounds like you feel useless. What is that like?")])
    (row,) = replay(chats, llm=server.llm(), prompt="guided", best_of=2, aim="technique", limit=1).to_dict("records")
    assert row["system"] == "mock+guided-technique+best-of-2-technique" and row["text"].startswith("It sounds")
    assert "say back in your own words" in server.requests[0].text and "weight" not in server.requests[0].text
    assert "--aim steers only" in cli("replay", chats, *server.flags, "--aim", "technique").err
