"""The prompting experiment: derive the guided prompt on some conversations, and try each prompt on others."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from feedback_model.conversation import Alternative, Conversation
from feedback_model.counselors.contexts import TurnToAnswer, hold_out, one_turn_each
from feedback_model.counselors.counselor import PromptedCounselor
from feedback_model.counselors.guided.changes import technique_cues
from feedback_model.counselors.guided.instructions import check_by_reply, choose_instructions
from feedback_model.counselors.guided.text import guided_text, stock_prompt
from feedback_model.counselors.making import check_aim, check_counts
from feedback_model.counselors.prompts import FIXED, PROMPTS, load_prompt, parse_prompt
from feedback_model.counselors.replay import replay_turns, tell_outcome
from feedback_model.errors import InputError
from feedback_model.llm.calls import OK
from feedback_model.llm.client import LLM
from feedback_model.model.batches import score_all
from feedback_model.model.training.directions import stage_directions
from feedback_model.notices import notice, warn

if TYPE_CHECKING:
    from feedback_model.model.model import Model


@dataclass(frozen=True, kw_only=True)
class TrialSettings:
    """The options of `prompt_experiment` that decide what is asked."""

    limit: int
    seed: int
    aim: str

    def __post_init__(self) -> None:
        check_counts(limit=self.limit)
        check_aim(self.aim)


@dataclass(frozen=True)
class PromptTrial:
    """What was asked and answered. `replies` is `replay`'s table, with a prompt's name as its system."""

    llm: LLM
    deriving: int
    held_out: int
    turns: list[TurnToAnswer]
    instructions: pd.DataFrame
    prompts: dict[str, str]
    replies: pd.DataFrame
    aim: str

    def settings(self) -> list[dict[str, Any]]:
        """The distinct settings that finished replies were made with, apart from each call's own seed."""
        sent = map(json.loads, self.replies.loc[self.replies["status"] == OK, "settings"])
        distinct = {tuple(item for item in each.items() if item[0] != "seed") for each in sent}
        return [dict(items) for items in sorted(distinct)]

    def conversations(self) -> list[Conversation]:
        """The tested conversations, each with the finished replies as its only alternatives."""
        answers: dict[str, list[Alternative]] = {}
        finished = self.replies.loc[self.replies["status"] == OK, ["conversation_id", "system", "turn", "text"]]
        for conversation_id, system, turn, text in finished.itertuples(index=False):
            answers.setdefault(conversation_id, []).append(Alternative(system, turn, text))
        return [replace(turn.conversation, alternatives=answers.get(turn.conversation.id, [])) for turn in self.turns]


def run_trial(conversations: Sequence[Conversation], llm: LLM, model: "Model", settings: TrialSettings) -> PromptTrial:
    """Announce the calls, then make them. Nothing said in a held-out conversation is used to choose instructions."""
    check_by_reply(model, "the prompting experiment")
    _check_one_system(conversations)
    deriving, held_out = hold_out(replace(each, alternatives=[]) for each in conversations)
    turns = one_turn_each(held_out, limit=settings.limit, seed=settings.seed)
    if len(turns) < 2 or not any(each.replies() for each in deriving):
        raise InputError(
            f"{len(conversations):,} conversations give only {len(turns)} held-out contexts",
            fix="The experiment needs two or more, and holds out about one conversation in five.",
        )
    if settings.aim == "score":
        instructions, guided = _derived(model, deriving)
    else:
        instructions, guided = technique_cues(model), stock_prompt(model, settings.aim)
    prompts = [*map(load_prompt, FIXED), parse_prompt("guided", guided)]
    counselors = [PromptedCounselor(llm, prompt) for prompt in prompts]
    contexts = [turn.context() for turn in turns]
    forecast = llm.forecast(call for counselor in counselors for call in counselor.calls(contexts))
    notice(f"{len(prompts)} prompts on {len(turns):,} held-out contexts: {forecast}")
    with llm.run():
        replies = pd.concat([replay_turns(turns, it, system=it.prompt.name) for it in counselors], ignore_index=True)
    tell_outcome(replies)
    return PromptTrial(
        llm, len(deriving), len(held_out), turns, instructions, {**FIXED, "guided": guided}, replies, settings.aim
    )


def _derived(model: "Model", deriving: Sequence[Conversation]) -> tuple[pd.DataFrame, str]:
    """The instructions that raise the score, and the prompt that holds them."""
    explained = score_all(model, deriving, explain=True, surface=False)
    instructions = choose_instructions(model, stage_directions(model, explained))
    if instructions.empty:
        warn("No stable cue that a counselor can act on was found, so guided is the same as hill.")
    basis = f"the SHAP values of model {model.checksum[:12]} on {len(deriving):,} conversations that are not held out"
    return instructions, guided_text(instructions, basis=basis)


def _check_one_system(conversations: Sequence[Conversation]) -> None:
    systems = list(dict.fromkeys(each.system for each in conversations))
    if len(systems) > 1:
        raise InputError(
            f"the experiment compares prompts with one system, and the input has {len(systems)}",
            fix="Give one system's conversations. Files that belong together take one name, as in NAME=folder.",
        )
    if systems and systems[0] in PROMPTS:
        raise InputError(f"the input's system, {systems[0]!r}, has a prompt's name", fix="Rename it with NAME=path.")
