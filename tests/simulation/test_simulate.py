import io
import os
import pty
import re
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from feedback_model.api.simulating import chat, simulate
from feedback_model.errors import InputError
from feedback_model.readers.inputs import read_conversations
from feedback_model.simulation.seeker import is_farewell
from tests.llm.mock_server import completion, error

ROLES = pd.DataFrame({"role_id": ["007", "r2"], "card": ["You hide a marmot.", "You hide a debt."]})


def nod(messages):
    return f"I hear {len(messages)}."


def test_each_candidate_meets_the_same_roles_and_never_sees_a_card(cli, mock_llm, tmp_path):
    ROLES.to_csv(tmp_path / "roles.csv", index=False)
    server = mock_llm(lambda request: "I feel low." if request.body["model"] == "actor" else "Reply: Tell me more.")
    flags = ["--seeker-llm", "actor", "--exchanges", 2, "--prompt", "plain", "--prompt", "hill"]
    result = cli("simulate", tmp_path / "roles.csv", *server.flags, *flags, "--out", tmp_path / "s.csv")
    found = list(read_conversations(tmp_path / "s.csv"))
    assert result.status == 0
    assert [(each.system, each.id) for each in found] == [
        (system, role) for system in ("mock+plain", "mock+hill") for role in ("007", "r2")
    ]
    assert [message.text for message in found[0].messages] == ["I feel low.", "Tell me more."] * 2
    assert all(("You hide" in request.text) == (request.body["model"] == "actor") for request in server.requests)
    assert "You hide" not in (tmp_path / "s.csv").read_text()


def test_dry_run_limit_resuming_and_a_second_endpoint(cli, mock_llm, tmp_path):
    ROLES.to_csv(tmp_path / "roles.csv", index=False)
    counselor, seeker = mock_llm("Go on."), mock_llm(lambda request: f"I have {len(request.text)} worries.")
    command = ["simulate", tmp_path / "roles.csv", *counselor.flags, "--seeker-llm", "actor", "--exchanges", 3]
    command += ["--seeker-endpoint", seeker.url, "--out", tmp_path / "s.csv"]
    assert cli(*command, "--dry-run").out.count("=== Call") == 12
    assert not seeker.requests and not (tmp_path / "s.csv").exists()
    cli(*command, "--limit", 1)
    assert (len(seeker.requests), len(counselor.requests)) == (3, 3)
    cli(*command)
    assert (len(seeker.requests), len(counselor.requests)) == (6, 6)


def test_the_seeker_is_let_open_up_step_by_step(mock_llm):
    server = mock_llm("I feel low.")
    simulate(ROLES[:1], counselor=nod, seeker_llm=server.llm(), exchanges=4)
    assert "keep details" in server.requests[0].text and "hurts most" in server.requests[3].text


@pytest.mark.parametrize(
    ("second", "ending", "texts"),
    [
        ("Thanks, goodbye.", "farewell", ["Thanks, goodbye.", "I hear 3."]),
        ("I must go. [END]", "farewell", ["I must go.", "I hear 3."]),
        ("[END]", "farewell", []),
        ('Seeker: "Bye."\nCounselor: "Wait!"', "farewell", ["Bye.", "I hear 3."]),
        (completion("And then my", finish="length"), "seeker_truncated", []),
        (error(500), "seeker_server_error", []),
        (lambda request: request.text, "seeker_out_of_role", []),
    ],
)
def test_endings(mock_llm, second, ending, texts):
    table = simulate(ROLES[:1], counselor=nod, seeker_llm=mock_llm(["I feel low.", second]).llm(retries=0))
    assert table.text.tolist() == ["I feel low.", "I hear 1.", *texts] and set(table.ending) == {ending}
    assert "marmot" not in table.to_csv()


def test_a_cut_reply_is_recorded_but_is_no_message(mock_llm):
    counselor = mock_llm(completion("Have you", finish="length")).llm()
    table = simulate(ROLES[:1], llm=counselor, seeker_llm=mock_llm("I feel low.").llm())
    assert table[["speaker", "ending", "unfinished_text"]].values.tolist() == [
        ["seeker", "counselor_truncated", "Have you"]
    ]


def test_a_seeker_that_runs_on_keeps_three_sentences(mock_llm):
    seeker = mock_llm(completion("One. Two! Three? Four. And fi", finish="length")).llm()
    table = simulate(ROLES[:1], counselor=nod, seeker_llm=seeker, exchanges=1)
    assert table.text[0] == "One. Two! Three?" and "token limit" in table.detail[0]


def test_the_retrieval_counselor(mock_llm):
    corpus = pd.DataFrame(
        {
            "conversation_id": ["1", "1", "2", "2"],
            "speaker": ["seeker", "counselor"] * 2,
            "text": ["My dog died today.", "What was your dog like?", "I failed the exam.", "Exams can be retaken."],
        }
    )
    table = simulate(ROLES[:1], retrieve=corpus, seeker_llm=mock_llm("My old dog is ill.").llm(), exchanges=1)
    assert table.text[1] == "What was your dog like?"


@pytest.mark.parametrize(
    ("text", "leaves"),
    [
        ("That helps. Bye for now!", True),
        ("Okay, thank you, take care", True),
        ("I feel better now, thank you, goodbye.", True),
        ("Goodbye, and thank you for your help.", True),
        ("I have to go now, bye :)", True),
        ("That helped, thanks. Goodbye and take care.", True),
        ("Thank you for talking with me — goodbye.", True),
        ("Goodbye. I feel much better now.", True),
        ("He just said, goodbye.", False),
        ('Her note ended: "Sorry. Goodbye."', False),
        ("Goodbye, savings. I have nothing left.", False),
        ("I never got to say goodbye.", False),
        ("I take care of my mother.", False),
        ("I never have a good night.", False),
        ("Thank you, that helps.", False),
    ],
)
def test_farewells(text, leaves):
    assert is_farewell(text) == leaves


def test_a_person_chats_and_rates(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("=sad\n9\n4\nStill sad\nSkipping the rating\n\n/end\nUnrated\n"))
    chat(counselor=nod, out=tmp_path / "c.csv")
    first, second = read_conversations(tmp_path / "c.csv")
    assert [reply.feedback for reply in first.replies()] == [4, None, None] and first.messages[0].text == "=sad"
    assert second.messages[0].text == "Unrated" and "9 is not a whole number from 1 to 5" in capsys.readouterr().err


def test_a_later_sitting_adds_to_the_file_and_skips_played_roles(monkeypatch, tmp_path):
    for typed in ("First\n5\n/quit\n", "Second\n2\n"):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        chat(ROLES, counselor=nod, out=tmp_path / "c.jsonl")
    found = [(each.id, each.replies()[0].feedback) for each in read_conversations(tmp_path / "c.jsonl")]
    assert found == [("007", 5), ("r2", 2)]
    ROLES.to_csv(tmp_path / "other.csv")
    with pytest.raises(InputError, match="something other than earlier chats"):
        chat(counselor=nod, out=tmp_path / "other.csv")


def test_ctrl_c_at_a_terminal_keeps_what_was_typed(mock_llm, tmp_path):
    server = mock_llm("Go \x1b[2Jon.")
    keyboard, terminal = pty.openpty()
    # A job that a shell runs in the background inherits an ignored SIGINT, which a terminal's would not.
    start = "import runpy, signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    start += "runpy.run_module('feedback_model', run_name='__main__')"
    command = [sys.executable, "-c", start, "simulate", "--seeker", "human", *server.flags]
    with subprocess.Popen([*command, "--out", tmp_path / "c.csv"], stdin=terminal, stderr=terminal) as process:
        os.close(terminal)
        os.write(keyboard, b"I feel low\n3\n")
        seen = b""
        while len(re.findall(b"You: ", seen)) < 2:
            seen += os.read(keyboard, 4096)
        time.sleep(0.2)  # the prompt is printed just before the read begins
        process.send_signal(signal.SIGINT)
        try:
            process.wait(60)
        finally:
            process.kill()
    os.close(keyboard)
    (conversation,) = read_conversations(tmp_path / "c.csv")
    assert process.returncode == 0 and conversation.replies()[0].feedback == 3 and b"\x1b" not in seen


def test_piped_chats_give_a_table_that_train_reads(cli, mock_llm, monkeypatch, tmp_path):
    typed = "".join(f"I am sad about thing {number}.\n{number % 5 + 1}\n" for number in range(3))
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    (tmp_path / "c.csv").write_text(cli("simulate", "--seeker", "human", *mock_llm("Go on.").flags).out)
    result = cli("train", tmp_path / "c.csv", "--out", tmp_path / "model")
    assert result.status == 2 and "6 messages, 3 ratings" in result.err and "too few" in result.err
