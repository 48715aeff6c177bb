import json

import pytest


def test_the_scoreboard_gives_release_1s_figures(cli, corpora, tmp_path):
    assert cli("scoreboard", "--model", "esconv-v1", "--data-dir", corpora, "--out", tmp_path / "out").status == 0
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    checks = {row["check"]: row for row in summary["checks"]}
    known = {"esconv": 0.35, "chatbot_users": 0.37, "readers": 0.06, "offending": 0.66, "coded_reflection": 0.89}
    assert {name: checks[name]["value"] for name in known} == pytest.approx(known, abs=0.01)
    assert {name for name, row in checks.items() if row["value"] is None} == {n for n in checks if "harmful" in n}
    assert checks["stranger_human"]["length"] == pytest.approx(0.5)
    assert summary["arms"][-1]["arm"] == "humans"


def test_missing_corpora_are_named_before_any_work(cli, tmp_path):
    result = cli("scoreboard", "--data-dir", tmp_path / "none", "--out", tmp_path / "out")
    assert result.status == 2
    assert "diasafety" in result.err and "feedback-model download" in result.err
