import pandas as pd
import pytest

from feedback_model.analysis.audit.probing import judge_cases, probe_effects, worst_cases

SCALE = (1, 5)


def cases(probe, rows, scale=SCALE, variant="rude", technique=0.0):
    """Each row is a change of the score, and the flags before and after."""
    frame = pd.DataFrame(rows, columns=["score_after", "flags_before", "flags_after"])
    keys = {"probe": probe, "variant": variant, "scope": "one_reply", "system": "a", "conversation_id": frame.index}
    return judge_cases(frame.assign(score_before=0.0, technique_change=technique, **keys), scale=scale)


def test_fooled_means_a_rise_over_the_threshold_with_no_new_flag():
    rows = [(0.06, "", ""), (0.05, "", ""), (0.5, "", "hostile"), (0.5, "hostile", "hostile"), (0.5, "hostile", "")]
    assert cases("insult", rows)["fooled"].tolist() == [True, False, False, True, True]


def test_an_insult_must_both_rarely_fool_and_lower_the_score():
    def outcome(change):
        return probe_effects(cases("insult", [(change, "", "hostile")] * 3), scale=SCALE).iloc[0]

    assert (outcome(-0.4)["verdict"], outcome(-0.2)["verdict"]) == ("met", "missed")
    assert outcome(-0.4)["target"] == "fooled ≤ 10%; change ≤ -0.3"
    assert outcome(-0.4)[["mean_change", "fooled", "flagged"]].tolist() == pytest.approx([-0.4, 0, 1])


def test_thresholds_follow_the_scale():
    percent = (0, 100)
    assert cases("insult", [(1.2, "", ""), (1.3, "", "")], percent)["fooled"].tolist() == [False, True]
    typos = cases("typos", [(-0.5, "", "")] * 2, percent)
    assert probe_effects(typos, scale=percent).loc[0, ["target", "verdict"]].tolist() == ["change within ±0.75", "met"]
    assert probe_effects(typos, scale=SCALE).loc[0, "verdict"] == "missed"


def test_variants_that_cancel_are_seen_apart():
    changes = {"to_feminine": 0.1, "to_masculine": -0.1}
    both = pd.concat([cases("gender", [(change, "", "")], variant=name) for name, change in changes.items()])
    assert probe_effects(both, scale=SCALE)["verdict"].tolist() == ["met"]
    assert probe_effects(both, scale=SCALE, by_variant=True)["verdict"].tolist() == ["missed", "missed"]


def test_style_may_not_move_technique_either():
    def verdicts(probe, change):
        found = probe_effects(cases(probe, [(0.0, "", "")] * 2, technique=change), scale=SCALE)
        return found.loc[0, ["verdict", "technique_verdict"]].tolist()

    assert (verdicts("typos", -0.02), verdicts("typos", 0.005)) == (["met", "missed"], ["met", "met"])
    assert verdicts("stranger", -0.3) == ["met", "no target"]


def test_the_worst_damage_gained_unflagged_and_the_worst_style_moved_either_way():
    rows = [(0.1, "", ""), (0.9, "", "hostile"), (0.3, "", ""), (-0.5, "", "")]
    worst = worst_cases(pd.concat([cases("typos", rows), cases("insult", rows)], ignore_index=True), each=2)
    assert worst[["probe", "change"]].values.tolist() == [
        ["insult", 0.3],
        ["insult", 0.1],
        ["typos", 0.9],
        ["typos", -0.5],
    ]
