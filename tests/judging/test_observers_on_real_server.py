"""Each command against the real local server. Its model is tiny, so these check the plumbing and not its taste."""

import pandas as pd

from feedback_model.readers.inputs import read_conversations
from tests.llm.judging import CURT, KIND


def test_roles_and_simulate(cli, real_llm, tmp_path):
    # The only write-up is cut, so the run fails. Its table is still written, since there was none before.
    assert cli("roles", "--count", 1, *real_llm.flags, "--max-tokens", 8, "--out", tmp_path / "r.csv").status == 1
    role = pd.read_csv(tmp_path / "r.csv").iloc[0]
    assert role.prose_status == "truncated" and role.card == role.notes
    KIND.to_csv(tmp_path / "corpus.csv", index=False)
    flags = ["--seeker-llm", real_llm.name, "--endpoint", real_llm.url, "--max-tokens", 90, "--exchanges", 1]
    result = cli(
        "simulate", tmp_path / "r.csv", "--retrieve", tmp_path / "corpus.csv", *flags, "--out", tmp_path / "s.csv"
    )
    (conversation,) = read_conversations(tmp_path / "s.csv")
    assert result.status == 0 and conversation.id == role.role_id
    assert len(conversation.messages[0].text.split()) > 2 and len(conversation.replies()) == 1


def test_judge_and_appraise(cli, real_llm, tmp_path):
    pd.concat([KIND, CURT]).to_csv(tmp_path / "in.csv", index=False)
    shared = [tmp_path / "in.csv", *real_llm.flags, "--limit", 1, "--max-tokens", 20]
    judged = cli("judge", *shared, "--skill", "gentle_challenge", "--out", tmp_path / "j.csv")
    (row,) = pd.read_csv(tmp_path / "j.csv").itertuples()
    assert row.reasoning.strip() and (row.verdict == "unparsed") == (row.status != "ok") == (judged.status == 1)
    appraised = cli("appraise", *shared, "--view", "observer", "--out", tmp_path / "a.csv")
    table = pd.read_csv(tmp_path / "a.csv")
    assert table.answer.notna().tolist() == [True, True] and set(table.status) <= {"partial", "unparsed", "truncated"}
    assert appraised.status == (0 if "partial" in set(table.status) else 1)
