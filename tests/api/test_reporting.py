"""Reports from the bundled model, from Python and from the command line."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from feedback_model.analysis.explanation import shortlist
from feedback_model.api.reading import read
from feedback_model.api.reporting import build_report, write_report
from feedback_model.api.scoring import score
from feedback_model.api.training import train
from feedback_model.errors import InputError
from feedback_model.report.render.writing import jsonable

DATA = Path(__file__).parents[2] / "data"
EXAMPLES, REPLIES = DATA / "examples.csv", DATA / "example-replies.csv"


@pytest.fixture(scope="module")
def table():
    return read(EXAMPLES)


def everything(folder):
    """All that was written as text, without the figures' encoded bytes."""
    files = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix not in (".png", ".docx")]
    return re.sub(r"base64,[^\"]*", "", "\n".join(path.read_text(encoding="utf-8") for path in files))


def test_the_command_compares_every_pair_as_score_would(cli, tmp_path):
    result = cli("report", EXAMPLES, "--replies", REPLIES, "--by", "Emotion Type", "--margin", "0.2", "--out", tmp_path)
    assert (result.status, result.out) == (0, "")
    summary = json.loads((tmp_path / "summary.json").read_text(), parse_constant=pytest.fail)
    pairs = summary["comparisons"]
    assert [list(pair) for pair in pairs] == [
        ["a", "b", "paired", "n", "mean_difference", "ci", "cliffs_delta", "p"]
    ] * 3
    assert [(pair["b"], pair["paired"], pair["n"]) for pair in pairs] == [
        ("example-advising", False, 12),
        ("example-brief", True, 6),
        ("example-brief", False, 12),
    ]
    means = score(EXAMPLES, level="conversation").groupby("system")["score"].mean()
    assert pairs[0]["mean_difference"] == pytest.approx(
        means["example-advising"] - means["example-attentive"], abs=1e-5
    )
    split = pd.DataFrame(summary["gaps"]).query("level == 'cue' and name != 'remainder'")
    totals = split.groupby(["a", "b"], sort=False)["contribution"].sum()
    assert list(totals) == pytest.approx([pair["mean_difference"] for pair in pairs], abs=1e-5)
    assert all(row["se"] > row["se_without_refits"] and row["margin"] == 0.2 for row in summary["comparison_details"])
    assert {row["by"] for row in summary["subgroups"]} == {"stage", "Emotion Type"}
    written = everything(tmp_path)
    assert "one-reply substitution" in written and summary["transfer"] in summary["methods"]
    assert str(DATA) not in written and str(tmp_path) not in written


def test_no_text_leaks_nothing_and_the_same_seed_gives_the_same_bytes(table, tmp_path):
    private = table.assign(
        text=table["text"] + " Zanzibar",
        conversation_id="Zanzibar-" + table["conversation_id"],
        situation="Zanzibar left me over the " + table["conversation_id"],
        who="Zanzibar " + table["conversation_id"],
    )
    options = {"text": False, "by": ["situation", "conversation_id"], "pair_by": "conversation_id", "group": "who"}
    for name, jobs in (("first", 1), ("second", 2)):
        summary = write_report(private, tmp_path / name, jobs=jobs, **options)
    assert summary["comparisons"][0]["paired"]
    assert "zanzibar" not in everything(tmp_path).lower()
    for path in (tmp_path / "first").rglob("*.*"):
        assert path.read_bytes() == (tmp_path / "second" / path.relative_to(tmp_path / "first")).read_bytes(), path.name


def test_one_exchange_is_placed_among_the_references(table, tmp_path):
    summary = write_report(table.head(2), tmp_path)
    assert summary["comparisons"] == []
    assert [row["reference"] for row in summary["reference_comparisons"]] == ["human", "gpt-4o"]
    for row in summary["reference_comparisons"]:
        assert row["p"] is None and 0 <= row["percentile"] <= 100
        parts = [part["contribution"] for part in row["gap"] if part["level"] == "group" and part["group"]]
        assert sum(parts) == pytest.approx(row["mean_difference"], abs=1e-5)
    assert "no interval or test" in summary["answers"]["How sure"]
    assert not re.search(
        r"\b(nan|None)\b(?! shows)", (re.sub(r"base64,[^\"]*", "", (tmp_path / "report.html").read_text()))
    )


def test_one_conversation_a_side_gives_nulls_and_says_why(table):
    page, _ = build_report(table[table["conversation_id"] == table["conversation_id"].iloc[0]])
    (pair,) = page.summary["comparisons"]
    assert np.isnan([*pair["ci"], pair["p"]]).all() and np.isfinite(pair["mean_difference"])
    assert "at least two conversations" in page.answers["How sure"]


def test_the_first_screen_gives_second_looks_with_their_intervals(table):
    page, findings = build_report(table, model="esconv-v1")
    gap, low, high = findings.matched.loc[0, ["mean_difference", "low", "high"]]
    assert f"{gap:+.3f} ({low:+.3f} to {high:+.3f})".replace("-", "−") in page.answers["By how much"]


def test_failed_replies_are_counted_and_a_shared_name_is_set_apart(table):
    replies = pd.read_csv(REPLIES).assign(system="example-advising", status="ok")
    replies.loc[:1, ["status", "text"]] = ["failed", ""]
    page, findings = build_report(table, replies=replies)
    counts = findings.systems.set_index("system")
    assert counts["failed_replies"].to_dict() == {
        "example-attentive": 0,
        "example-advising": 0,
        "example-advising (replies)": 2,
    }
    assert counts["replies"].iloc[-1] == len(replies) - 2
    assert any("Failed replies" in caution for caution in page.answers["What to distrust"])


def test_a_large_corpus_shows_a_stated_selection_with_its_extremes(table, monkeypatch):
    monkeypatch.setattr(shortlist, "CONVERSATIONS", 6)
    own = table[table["system"] == "example-attentive"]
    copies = pd.concat(
        own.assign(conversation_id=own["conversation_id"] + str(n), text=own["text"] + " you" * n) for n in range(8)
    )
    page, findings = build_report(copies)
    shown = {why: findings.data.score[it.rows].mean() for it in findings.data.excerpts for why in it.why}
    scores = score(copies, level="conversation")["score"]
    assert (shown["lowest"], shown["highest"]) == pytest.approx((scores.min(), scores.max()), abs=1e-5)
    (viewer,) = (section for section in page.sections if section.title == "Transcripts")
    assert re.match(r"This page holds \d\d of 256 replies", viewer.blocks[0].text)


@pytest.fixture(scope="module")
def rated():
    """Seekers who rate from 0 to 100, and higher when they are asked something."""
    rng, rows = np.random.default_rng(0), []
    for number in range(120):
        asks = rng.random(4) < rng.random()
        overall = 30 + 50 * asks.mean() + rng.normal(0, 3)
        for asked in asks:
            start = {"system": "ab"[number % 2], "conversation_id": str(number), "overall": overall}
            reply = "How do you feel about the garden?" if asked else "Take a walk in the garden."
            rating = 30 + 50 * asked + rng.normal(0, 3)
            rows.append({**start, "speaker": "seeker", "text": f"My garden has {rng.integers(10**6)} weeds."})
            rows.append({**start, "speaker": "counselor", "text": reply, "feedback": rating})
    return pd.DataFrame(rows)


def test_an_own_model_with_a_dictionary_on_another_scale(rated, tmp_path):
    dictionary = tmp_path / "words.csv"
    dictionary.write_text("word,category\nwalk,$_moving\n")
    train(rated, tmp_path / "model", dictionary=dictionary)
    summary = jsonable(build_report(rated, model=tmp_path / "model", dictionary=dictionary)[0].summary)
    assert summary["settings"]["margin"] > 1 and summary["reference_comparisons"] == []
    assert any(row["cue"].startswith("dict_") for row in summary["cue_differences"])
    observed = rated.groupby("system")["feedback"].mean()
    assert summary["corrected_differences"][0]["mean_difference"] == pytest.approx(observed["b"] - observed["a"])
    assert "has not been measured" in summary["transfer"]
    page, _ = build_report(rated.head(8), model=tmp_path / "model", dictionary=dictionary)
    assert "nothing to compare with" in page.answers["Who scored higher"]


def test_a_model_of_whole_conversations(rated, tmp_path):
    train(rated, tmp_path / "model", target="overall")
    summary = write_report(rated, tmp_path / "out", model=tmp_path / "model")
    assert (summary["model"]["level"], summary["comparisons"][0]["n"]) == ("conversation", 120)
    assert summary["subgroups"] == summary["importance_by_stage"] == []
    observed = rated.groupby("system")["overall"].mean()
    assert [row["corrected"] for row in summary["corrected_means"]] == pytest.approx(list(observed))
    written = everything(tmp_path / "out")
    assert "scores whole conversations" in written and "replies, on average" in written
    assert "a sample of conversations" in written and "a sample of replies" not in written
    assert "Counselor spoke first" not in (tmp_path / "out" / "figures" / "dependence.svg").read_text(encoding="utf-8")
    assert "This reply" not in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert not any("This reply" in path.read_text(encoding="utf-8") for path in tmp_path.glob("out/figures/*.svg"))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--by", "colour"], "no conversation has a value in a column 'colour'. Choose from: conversation_id, emotion"),
        (["--by", "system"], "systems are always compared"),
        (["--group", "colour"], "a column 'colour'"),
        (["--margin", "-1"], "the margin -1.0 is not a positive number"),
        (["--margin", "nan"], "is not a positive number"),
        (["--judgements", "absent.csv"], "absent.csv"),
        (["--appraisals", "absent.csv"], "absent.csv"),
    ],
)
def test_bad_options_exit_2_and_write_nothing(cli, tmp_path, flags, message):
    result = cli("report", EXAMPLES, *flags, "--out", tmp_path / "out")
    assert result.status == 2 and message in result.err
    assert list(tmp_path.iterdir()) == []


def test_input_that_cannot_be_reported_on(table):
    with pytest.raises(InputError, match="no counselor reply"):
        build_report(table[table["speaker"] == "seeker"])
    with pytest.raises(InputError, match="no two systems share a value of 'role'"):
        build_report(table.assign(role=table["system"]), pair_by="role")
    with pytest.raises(InputError, match="more than 40 systems"):
        build_report({f"system {number}": table.head(2) for number in range(41)})


def test_the_main_job_on_the_public_corpora(corpora, tmp_path):
    inputs = {"human": corpora / "esconv" / "ESConv.json", "gpt-4o": corpora / "mibot"}
    summary = write_report(inputs, tmp_path, model="esconv-v1")  # the encoder would take minutes
    (pair,) = summary["comparisons"]
    assert (pair["a"], pair["b"], pair["paired"], pair["n"]) == ("human", "gpt-4o", False, 1406)
    assert pair["ci"][0] < pair["mean_difference"] < pair["ci"][1]
    assert summary["overlap"][0]["overlap"] < 0.2
    assert [row["system"] for row in summary["corrected_means"]] == ["human"] and not summary["corrected_differences"]
    assert {row["outcome"] for row in summary["within"]} == {"feedback"}
    assert (tmp_path / "report.html").stat().st_size < 8_000_000
