"""Reports on inputs that have real ratings."""

import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from feedback_model.api.reporting import build_report
from feedback_model.errors import InputError
from feedback_model.readers.options import ReadOptions
from feedback_model.report.ratings.answers import rating_answers
from feedback_model.report.ratings.sections import rating_sections
from feedback_model.report.render.writing import jsonable

FAST = {"model": "esconv-v1"}
WIDE = {"seeker": "message", "reply": "human,bot", "feedback": "rating_human,rating_bot"}
SENTENCES = [
    "That sounds hard.",
    "The garden took a lot of work.",
    "Some days are slow.",
    "You kept at it all week.",
    "It is a big change for you.",
    "The rain did not help.",
]


def reply(rng, asks):
    return " ".join([*rng.choice(SENTENCES, rng.integers(1, 4)), "How do you feel?" if asks else "So it goes then."])


@pytest.fixture(scope="module")
def wide():
    """Readers rate from 1 to 3, and higher when the reply asks something. The bot asks more often."""
    rng, rows = np.random.default_rng(0), []
    for number in range(160):
        row = {"message": f"I am sad that my garden has {number} weeds."}
        for index, (system, rate) in enumerate({"human": 0.3, "bot": 0.7}.items()):
            asks, rater = rng.random() < rate, 2 * (number % 10) + index
            rating = np.clip(round(1.5 + asks + 0.3 * np.sin(rater) + rng.normal(0, 0.5)), 1, 3)
            row |= {system: reply(rng, asks), f"rating_{system}": rating, f"by_{system}": f"Zanzibar {rater}"}
        rows.append(row)
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def report(wide):
    return build_report(wide, options=ReadOptions(columns=WIDE), **FAST)


def test_observed_is_the_paired_test_of_the_ratings(wide, report):
    (row,) = jsonable(report[0].summary)["observed"]
    test = stats.ttest_rel(wide["rating_bot"], wide["rating_human"])
    assert list(row) == ["a", "b", "paired", "n", "mean_difference", "ci", "cliffs_delta", "p"]
    assert (row["a"], row["b"], row["paired"], row["n"]) == ("human", "bot", True, 160)
    assert [row["p"], *row["ci"]] == pytest.approx([test.pvalue, *test.confidence_interval()])
    assert row["cliffs_delta"] == pytest.approx(
        np.sign(np.subtract.outer(*wide[["rating_bot", "rating_human"]].to_numpy().T)).mean()
    )


def test_the_cue_that_counts_is_found_shown_and_accounts_for_the_gap(report):
    page, findings = report
    drivers = {row["cue"]: row for row in page.summary["drivers"]}
    assert list(drivers["questions"]) == ["cue", "effect", "ci", "q"] and "skill_exploring" in drivers
    assert drivers["questions"]["q"] < 0.001 and drivers["words"]["q"] > 0.05
    ratings = findings.ratings
    assert ratings.leads and ratings.within_prompt == 1
    assert ratings.accounts.set_index("cue").loc["questions", "share"] == pytest.approx(1, abs=0.3)
    shown = ratings.examples[ratings.examples["cue"] == ratings.strongest["cue"].iloc[0]]
    assert shown.groupby("end")["text"].agg(lambda texts: texts.str.contains("?", regex=False).mean()).tolist() in (
        [1, 0],
        [0, 1],
    )
    assert ratings.trees.ranking["agreement"].iloc[0] == "same"
    assert rating_answers(findings)["Who was rated higher"].startswith("bot was rated higher than human")


def test_ratings_from_1_to_3_correct_no_score_from_1_to_5(report):
    _, findings = report
    assert findings.corrected_differences.empty and findings.corrected_means["corrected"].isna().all()
    assert not findings.ratings.on_model_scale


def test_raters_widen_the_interval_and_are_never_named(wide, report, cli, tmp_path):
    wide.to_csv(tmp_path / "Zanzibar.csv", index=False)
    columns = [word for pair in WIDE.items() for word in ("--column", "=".join(pair))]
    flags = ["--rater", "by_human,by_bot", "--by", "by_human", "--no-text", "--model", "esconv-v1"]
    result = cli("report", tmp_path / "Zanzibar.csv", *columns, *flags, "--out", tmp_path / "out")
    assert result.status == 0 and "system: human, bot\n  by_human: (none)" in result.err
    (row,), (plain,) = (
        json.loads((tmp_path / "out" / "summary.json").read_text())["observed"],
        report[0].summary["observed"],
    )
    assert row["mean_difference"] == pytest.approx(plain["mean_difference"]) and row["ci"][0] < plain["ci"][0] - 0.02
    for path in (tmp_path / "out").rglob("*.*"):
        written = zipfile.ZipFile(path).read("word/document.xml") if path.suffix == ".docx" else path.read_bytes()
        assert not re.search(b"Zanzibar|weeds|a lot of work", written), path.name


def helpline(conversations):
    rng, rows = np.random.default_rng(1), []
    for number in range(conversations):
        asks = rng.random(3) < rng.random()
        about = {
            "conversation_id": number,
            "rating": round(40 + 30 * asks.mean() + rng.normal(0, 8)),
            "luck": rng.random(),
        }
        for asked in asks:
            rows.append({**about, "speaker": "seeker", "text": f"I have {rng.integers(10**6)} things on my mind."})
            rows.append({**about, "speaker": "counselor", "text": reply(rng, asked)})
    return pd.DataFrame(rows)


def test_a_rating_per_conversation_needs_no_training():
    table = helpline(80)
    _, findings = build_report(table, target="rating", **FAST)
    ratings = findings.ratings
    assert (ratings.level, ratings.ratings, ratings.on_model_scale) == ("conversation", 80, False)
    assert ratings.systems["mean"][0] == pytest.approx(table["rating"].mean())
    asked = table["text"].str.endswith("?").groupby(table["conversation_id"]).mean()
    found = ratings.drivers.set_index("cue").loc["questions"]
    assert found["raw"] == pytest.approx(asked.corr(table.groupby("conversation_id")["rating"].first()))
    assert found["discovery"] and findings.corrected_means.empty


def test_with_nothing_to_find_it_says_what_it_could_have_found():
    _, findings = build_report(helpline(40), target="luck", **FAST)
    assert "smallest detectable effect" in rating_answers(findings)["What goes with the ratings"]
    assert 1.5 > findings.ratings.detectable.among_all > findings.ratings.detectable.chosen > 2.8 / 40**0.5


@pytest.mark.parametrize("ratings", [[3], [4] * 12, [1, 5] * 2])
def test_too_few_ratings_or_all_alike_give_a_reason_and_no_number(wide, ratings):
    table = wide.head(len(ratings)).assign(rating_human=ratings, rating_bot=ratings)
    page, findings = build_report(table, options=ReadOptions(columns=WIDE), **FAST)
    assert page.summary["drivers"] == [] and rating_sections(findings)
    assert "nan" not in str(rating_answers(findings))


def test_without_ratings_both_lists_are_empty_and_a_wrong_target_is_named():
    summary = build_report(helpline(2).drop(columns="rating"), **FAST)[0].summary
    assert summary["observed"] == summary["drivers"] == []
    with pytest.raises(InputError, match=r"a value for .*overall.*choose one of: luck"):
        build_report(helpline(2).drop(columns="rating"), target="overall", **FAST)


def test_a_code_for_no_answer_is_left_out_and_named(caplog):
    rows = {"conversation_id": range(12), "seeker": "I am sad.", "reply": SENTENCES * 2}
    _, findings = build_report(pd.DataFrame(rows | {"feedback": [1, 2, 3, 4, 5, -99] * 2}), **FAST)
    said = "Left out 2 rating(s) of -99, far from all others, which run from 1 to 5."
    mean, caution = rating_answers(findings)["How people rated it"]
    assert "rated 3.00 on average" in mean and said in caution and caplog.text.count(said) == 1
    assert findings.ratings.ratings == 10 and findings.corrected_means["observed"].tolist() == [3]
