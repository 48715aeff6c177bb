import json
import re

import pandas as pd
import pytest

from feedback_model.corpora.joins import KANG, NEXT_QUESTION
from feedback_model.corpora.loaders import load_corpus
from feedback_model.errors import InputError
from feedback_model.study.arms import (
    HUMANS,
    MIBOT,
    THERAPISTS,
    WELIVITA_HUMANS,
    WELIVITA_LLMS,
    assemble_arms,
    load_humans,
)
from feedback_model.study.run import run_study


@pytest.fixture(scope="module")
def esconv(corpora):
    return load_corpus("esconv", corpora, system="human")


def own_replies(conversations, system):
    """A model-written reply to each conversation's third context, as `replay human=ESConv.json` would key it."""
    text = "That sounds like a lot to carry. Which part weighs on you most?"
    rows = [(system, each.id, each.replies()[2].turn, text, "human") for each in conversations]
    return pd.DataFrame(rows, columns=["system", "conversation_id", "turn", "text", "source_system"])


def test_missing_corpora_are_named_and_nothing_is_written(cli, tmp_path):
    result = cli("study", "--data-dir", tmp_path / "none", "--out", tmp_path / "out")
    assert result.status == 2
    assert "esconv (no ESConv.json and 1 more)" in result.err
    assert "--download" in result.err
    assert list(tmp_path.iterdir()) == []


def test_flags_of_the_experiment_need_an_llm(cli, tmp_path):
    result = cli("study", "--limit", 5, "--out", tmp_path / "out")
    assert (result.status, "--sample" in result.err) == (2, True)


def test_a_small_study_has_every_arm_the_experiment_and_no_text(cli, corpora, esconv, mock_llm, tmp_path):
    own_replies(esconv[:150], "gpt-4o").to_csv(tmp_path / "own.csv", index=False)
    server = mock_llm("Reply: That sounds hard. What happened next?")
    flags = ["--replies", tmp_path / "own.csv", "--sample", 12, "--no-text", "--limit", 4, *server.flags]
    result = cli("study", "--model", "esconv-v1", "--data-dir", corpora, "--out", tmp_path / "out", *flags)
    assert result.status == 0, result.err
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert [(row["a"], row["b"], row["paired"]) for row in summary["comparisons"]] == [
        (HUMANS, MIBOT, False),
        (THERAPISTS, MIBOT, False),
        *((HUMANS, system, True) for system in ("gpt-4o", KANG, *NEXT_QUESTION)),
        *((WELIVITA_HUMANS, system, True) for system in WELIVITA_LLMS),
    ]
    assert [(row["a"], row["b"]) for row in summary["observed"]] == [(WELIVITA_HUMANS, it) for it in WELIVITA_LLMS]
    assert summary["ratings"]["scale"][1] == 3 and [row["system"] for row in summary["corrected_means"]] == [HUMANS]
    assert {row["raters"] for row in summary["atlas"]["pooled"]} == {"recipients", "lay readers", "experts"}
    claims = {row["id"]: row for row in summary["claims"]}
    assert claims["humans_higher"]["tested_on"] == "gpt-4o"
    assert claims["hill_gain"]["tested_on"] == "the prompting experiment"
    named = re.findall(r'href="((?:figures|tables)/[^"]+)"', (tmp_path / "out" / "report.html").read_text("utf-8"))
    assert all((tmp_path / "out" / name).exists() for name in ["figures/main.png", *named])
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file() and path.suffix not in (".png", ".docx")]
    everything = "".join(path.read_text(encoding="utf-8") for path in files)
    assert str(corpora) not in everything
    said = {tuple(message.text.split()[:8]) for each in esconv for message in each.messages}
    words = everything.replace('"', " ").replace(">", " ").split()
    assert said.isdisjoint(zip(*(words[start:] for start in range(8)), strict=False))


def test_a_dry_run_sends_and_writes_nothing(cli, corpora, mock_llm, tmp_path):
    server = mock_llm("Unused")
    flags = ["--model", "esconv-v1", "--dry-run", "--limit", 2, *server.flags]
    result = cli("study", "--data-dir", corpora, "--out", tmp_path / "out", *flags)
    assert (result.status, "=== Call 1 of" in result.out) == (0, True)
    assert not server.requests
    assert not (tmp_path / "out").exists()


def test_the_same_seed_gives_the_same_numbers(corpora):
    first, second = (run_study(data_dir=corpora, model="esconv-v1", sample=4, text=False, seed=2) for _ in range(2))
    pd.testing.assert_frame_equal(first.evidence, second.evidence)
    pd.testing.assert_frame_equal(first.findings.gaps, second.findings.gaps)


def test_replies_may_not_take_the_name_of_an_arm(corpora, esconv):
    with pytest.raises(InputError, match="the study has a system 'AnnoMI therapists' of its own"):
        assemble_arms(load_humans(corpora, own_replies(esconv[:1], THERAPISTS)), corpora)
