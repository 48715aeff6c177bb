import json

import pandas as pd
import pytest

from feedback_model.api.appraising import appraise, read_appraisals
from feedback_model.api.judging import judge, read_judgements
from feedback_model.report.observers.appraisals import appraisal_sections
from feedback_model.report.observers.judgements import judgement_sections
from feedback_model.report.render.page import Page
from feedback_model.report.render.writing import write_page
from tests.llm.judging import CURT, KIND, appraisal, prefers

# The model favours zebra in two roles and aardvark in the third.
ROWS = pd.DataFrame(
    {
        "system": ["zebra"] * 3 + ["aardvark"] * 3,
        "conversation_id": ["000", "001", "002"] * 2,
        "score": [4.5, 4.4, 3.0, 4.0, 4.1, 4.2],
        "alternative": False,
    }
)


def everything_in(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.suffix in (".html", ".json", ".csv", ".tex"))


@pytest.mark.parametrize("text", [True, False])
def test_agreement_with_predicted_feedback_and_no_text(mock_llm, tmp_path, text):
    table = judge([KIND, CURT], llm=mock_llm(prefers("painful")).llm(), skills=["gentle_challenge"])
    sections, summary = judgement_sections(read_judgements(table), ROWS, text=text)
    beside = summary["hill"]["beside_predicted_feedback"]
    assert (beside["agree"], beside["disagree"]) == (2, 1)
    assert beside["pairs"][0]["predicted_difference"] == pytest.approx((0.5 + 0.3 - 1.2) / 3)
    write_page(Page("Test", sections=sections, summary=summary), tmp_path / "r")
    assert pd.read_csv(tmp_path / "r/tables/judge_hill_roles.csv", dtype=str).conversation_id[0] == "002"
    written = everything_in(tmp_path / "r")
    assert ("private thoughts" in written) == text and "view, not the" in written


def test_scores_are_correlated_with_predicted_feedback(mock_llm):
    llm = mock_llm(lambda request: f"Score: {request.text.split('worry number ')[1][0]}").llm()
    table = judge(KIND, llm=llm, rubric="esc-eval", skills=["overall"])
    _, summary = judgement_sections(read_judgements(table), ROWS)
    assert summary["esc-eval"]["beside_predicted_feedback"]["correlations"][0]["spearman"] == pytest.approx(-1)


def test_other_system_names_are_pointed_out(mock_llm, caplog):
    table = judge([KIND, CURT], llm=mock_llm("Verdict: tie").llm(), limit=1)
    _, summary = judgement_sections(read_judgements(table), ROWS.assign(system="other"))
    assert summary["hill"]["beside_predicted_feedback"] == {} and "under the same names" in caplog.text


@pytest.mark.parametrize("answer", ["No idea.", "emotion: fear", "urgency: 2"])
def test_unreadable_tables_still_give_a_page(mock_llm, tmp_path, answer):
    llm = mock_llm(answer).llm()
    tables = [judge([KIND, CURT], llm=llm, rubric=rubric, limit=1) for rubric in ("hill", "esc-eval")]
    sections, judged = judgement_sections(read_judgements(pd.concat(tables)), ROWS)
    more, appraised = appraisal_sections(read_appraisals(appraise(KIND, llm=llm)), ROWS)
    write_page(Page("Test", sections=sections + more), tmp_path / "r")
    assert [rubric["judges"][0]["parsed"] for rubric in judged.values()] == [0, 0]
    assert appraised["views"][0]["complete"] == 0


def test_appraisals_are_split_by_whether_the_seeker_agrees(mock_llm):
    own = KIND.assign(emotion_type=["fear"] * 4 + ["anger"] * 2)
    table = appraise(own, llm=mock_llm(appraisal("fear")).llm(), views=["observer"])
    _, summary = appraisal_sections(read_appraisals(table), ROWS)
    groups = {row["group"]: row["predicted"] for row in summary["beside_predicted_feedback"][0]["groups"]}
    assert (
        groups["the seeker named the same emotion"] == pytest.approx(4.45) and groups["the seeker named another"] == 3
    )


def test_from_roles_to_report(cli, mock_llm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seeker = mock_llm(lambda request: f"I have had {len(request.text)} bad days at work.")
    assert cli("roles", "--count", 3, "--out", "roles.jsonl").status == 0
    for name, reply in (("a", "That sounds painful. What happened at work?"), ("b", "Move on.")):
        flags = ["--llm", name, "--endpoint", mock_llm(reply).url, "--seeker-llm", "s", "--seeker-endpoint", seeker.url]
        assert cli("simulate", "roles.jsonl", *flags, "--exchanges", 2, "--out", f"{name}.csv").status == 0
    cli("judge", "a.csv", "b.csv", *mock_llm(prefers("painful")).flags, "--out", "j.csv")
    cli("appraise", "a.csv", *mock_llm(appraisal() + "\nprivate thoughts").flags, "--out", "p.csv")
    flags = ["--pair-by", "conversation_id", "--judgements", "j.csv", "--appraisals", "p.csv", "--no-text"]
    assert cli("report", "a.csv", "b.csv", *flags, "--out", "r").status == 0
    summary = json.loads((tmp_path / "r/summary.json").read_text())
    assert (summary["comparisons"][0]["paired"], summary["comparisons"][0]["n"]) == (True, 3)
    assert summary["judgements"]["hill"]["beside_predicted_feedback"]["pairs"][0]["n"] == 3
    assert summary["appraisals"]["beside_predicted_feedback"][0]["groups"][0]["n"] == 3
    written = everything_in(tmp_path / "r")
    assert "private thoughts" not in written
    assert not any(f"{id}," in written for id in pd.read_csv("a.csv", dtype=str)["conversation_id"].unique())
