import numpy as np
import pandas as pd
import pytest

from feedback_model.analysis.comparison.compare import compare
from feedback_model.conversation import STAGES
from feedback_model.study.arms import HUMANS, MIBOT, Arms
from feedback_model.study.claims import judge_claims, judge_findings, overall
from feedback_model.study.evidence import HIGHER, Finding
from feedback_model.study.procedure import procedure_table
from tests.analysis.made_up import dataset, replies

N = 300


def verdicts(sign, **options):
    """The verdicts in a made-up world where every claim is true (sign 1) or the reverse of the truth (sign -1)."""
    noise = np.random.default_rng(0).normal(size=(8, 2 * N))
    llm, stages = np.arange(2 * N) >= N, np.resize(STAGES, 2 * N)
    lower = {"question_rate": 0, "questions": 0, "negation": 1, "pronoun_he_she": 2, "pronoun_they": 3}
    cues = {name: noise[index] - 3 * sign * llm for name, index in lower.items()} | {"tone": noise[4] + 3 * sign * llm}
    feedback = sign * (np.where(stages == STAGES[0], 1, -1) * noise[0] - noise[1] - noise[2])
    scores = noise[5] * np.where(llm == (sign > 0), 0.1, 0.5) - sign * llm
    skill = noise[6] - 3 * sign * llm
    rows = pd.concat([replies(HUMANS, scores[:N]), replies(MIBOT, scores[N:])]).assign(
        prior_stage=stages, feedback=np.where(llm, np.nan, feedback), skill_exploring=skill, skill_personalizing=skill
    )
    data = dataset(rows, cues=cues)
    comparisons = pd.DataFrame([compare(data, HUMANS, MIBOT, margin=0.1)])
    lead = dict(zip(("low", "value", "high"), sorted(sign * np.array([0.01, 0.02, 0.03])), strict=True))
    metrics = {"leads": [{"predictor": name, **lead} for name in ("ridge", "random_forest", "svr")]}
    arms = Arms({}, [(HUMANS, MIBOT)], [], pd.DataFrame())
    claims, _ = judge_claims(data, comparisons, arms, options.get("metrics", metrics), options.get("prompting", ()))
    return claims.set_index("id")["verdict"]


@pytest.mark.parametrize(("sign", "expected"), [(1, "supported"), (-1, "contradicted")])
def test_every_verdict_follows_the_data(sign, expected):
    found = verdicts(sign)
    assert set(found.drop(["hill_gain", "hill_closes_gap"])) == {expected}
    assert found["hill_gain"] == "not tested"


def test_prompt_claims_come_from_the_experiment_and_missing_baselines_are_not_tested():
    found = verdicts(1, metrics={}, prompting=[{"claim": "hill_gain", "verdict": "inconclusive", "finding": "Flat."}])
    assert found[["hill_gain", "hill_closes_gap", "xgboost_best"]].tolist() == ["inconclusive", *["not tested"] * 2]


def test_a_missing_baseline_keeps_the_claim_from_being_supported_in_full():
    metrics = {"leads": [{"predictor": "ridge", "value": 0.02, "low": 0.01, "high": 0.03}]}
    assert verdicts(1, metrics=metrics)["xgboost_best"] == "partly supported"


def test_parts_are_corrected_for_their_number():
    marginal, null = Finding("a", HIGHER, 1, 0.1, 1.9, 0.03), Finding("b", HIGHER, 0, -1, 1, 0.9)
    assert judge_findings([marginal])["verdict"].tolist() == ["supported"]
    assert judge_findings([marginal, null])["verdict"].tolist() == ["inconclusive"] * 2


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (["supported", "inconclusive"], "partly supported"),
        (["supported", "contradicted"], "mixed"),
        (["inconclusive", "contradicted"], "contradicted"),
        (["inconclusive", "not tested"], "inconclusive"),
    ],
)
def test_overall(parts, expected):
    assert overall(parts) == expected


@pytest.mark.parametrize(
    ("own", "main"), [([], MIBOT), (["gpt-4o-mini+plain"], MIBOT), (["llama", "GPT-4o+plain"], "GPT-4o+plain")]
)
def test_the_users_own_gpt_4o_replies_decide_the_claims(own, main):
    assert Arms({}, [], own, pd.DataFrame()).main == (HUMANS, main)


def test_the_papers_procedure_finds_a_gap_between_identical_replies():
    scores = [4.1, 4.2, 4.3, 4.4, 4.5]
    humans = replies(HUMANS, scores, feedback=[5, 5, 5, 2, np.nan])
    table = procedure_table(dataset(humans, replies("copy", scores, answers=HUMANS)), HUMANS, ["copy"])
    assert dict(zip(table["procedure"], table["delta"], strict=True)) == {
        "paper": -0.5,
        "placebo": -0.5,
        "same_model": 0,
    }
    assert set(table["replies_other"]) == {4}
