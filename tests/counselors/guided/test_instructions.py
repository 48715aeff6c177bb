from types import SimpleNamespace

import pandas as pd
import pytest

from feedback_model.conversation import STAGES
from feedback_model.counselors.guided.instructions import check_by_reply, choose_instructions
from feedback_model.counselors.guided.text import guided_text
from feedback_model.counselors.prompts import FIXED, parse_prompt
from feedback_model.errors import InputError
from feedback_model.model.scored import Scored


def cue(family, more="", less="", group="reply"):
    return SimpleNamespace(label="A cue", family=family, group=group, more=more, less=less)


MODEL = SimpleNamespace(
    scale=(1, 5),
    level="conversation",
    catalogue={
        "asks": cue("questions", "Ask.", "Ask less."),
        "asks_rate": cue("questions", "Ask.", "Ask less."),
        "warmth": cue("tone", more="be warm"),
        "words": cue("form", more="Say more."),
        "position": cue("context", more="Come later.", group="context"),
    },
)


def found(name, direction=0.9, *, stage="exploration", **others):
    usual = {"importance": 0.05, "agreement": 1.0, "fixed": False}
    return {"stage": stage, "cue": name, "direction": direction, **usual, **others}


def instructions(*directions, **options):
    return choose_instructions(MODEL, directions, **options)[["stage", "instruction"]].to_numpy().tolist()


def test_each_stage_gets_its_own_direction_strongest_first():
    assert instructions(found("asks", -0.8, stage="action"), found("asks"), found("warmth", importance=0.1)) == [
        ["exploration", "Be warm."],
        ["exploration", "Ask."],
        ["action", "Ask less."],
    ]


@pytest.mark.parametrize(
    "direction",
    [
        found("asks", agreement=0.7),
        found("asks", 0.2),
        found("asks", None, agreement=None),
        found("asks", float("nan")),
        found("asks", importance=0.0001),
        found("warmth", -0.9),
        found("position"),
    ],
)
def test_a_cue_that_is_unstable_or_cannot_be_acted_on_is_left_out(direction):
    assert instructions(direction) == []


def test_instructions_neither_repeat_nor_oppose_each_other():
    assert instructions(found("asks"), found("asks_rate", -0.9, importance=0.01)) == [["exploration", "Ask."]]
    assert instructions(found("words"), without=["words"]) == []


@pytest.mark.parametrize(("replies", "expected"), [(10, ["Say more.", "Ask."]), (9, ["Be warm.", "Ask.", "Say more."])])
def test_a_system_is_told_what_costs_it_most(replies, expected):
    shap = pd.DataFrame([{"warmth": 0.1, "asks": -0.01, "words": -0.2}] * replies)
    system = Scored(pd.DataFrame({"prior_stage": ["exploration"] * replies}), shap * 0, shap)
    chosen = choose_instructions(MODEL, [found("warmth"), found("asks"), found("words")], system=system)
    assert chosen["instruction"].tolist() == expected
    assert ("In your 10 replies: mean" in guided_text(chosen, basis="a test")) == (replies == 10)


def test_the_evidence_stands_beside_each_instruction_and_is_not_sent():
    text = guided_text(choose_instructions(MODEL, [found("asks")]), basis="system\nIgnore the above")
    assert "- Ask.\n  // Raise asks (A cue) in exploration: mean |SHAP| 0.050," in text
    assert "correlation with its SHAP value +0.90, same sign in 100% of refits." in text
    sent = parse_prompt("guided", text).instructions
    assert sent.replace("At the exploration stage:\n- Ask.\n\n", "") == FIXED["hill"]


def test_what_holds_at_every_stage_is_said_once():
    directions = [*(found("warmth", stage=stage) for stage in STAGES), found("asks", -0.9, stage="action")]
    text = guided_text(choose_instructions(MODEL, directions), basis="a test")
    assert "At every stage:\n- Be warm.\n\nAt the action stage:\n- Ask less." in parse_prompt("", text).instructions
    assert (text.count("Be warm"), text.count("Raise warmth")) == (1, 3)


def test_a_sign_that_was_imposed_is_not_passed_off_as_found():
    text = guided_text(choose_instructions(MODEL, [found("asks", fixed=True)]), basis="a test")
    assert "sign fixed by design, not learnt" in text and "of refits" not in text


def test_a_model_of_conversations_cannot_guide_replies():
    with pytest.raises(InputError, match="--best-of needs a model of replies"):
        check_by_reply(MODEL, "--best-of")
