"""Fit the guided prompt to one system: to its transcripts, and to the prompt that it has now."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from feedback_model.conversation import Conversation
from feedback_model.counselors.guided.changes import PromptChange, safety_changes, technique_changes, trailing_changes
from feedback_model.counselors.guided.instructions import (
    PER_STAGE,
    check_by_reply,
    choose_instructions,
    model_directions,
)
from feedback_model.counselors.guided.text import amended_text, as_changes, basis_of, guided_text
from feedback_model.counselors.making import CounselorSettings
from feedback_model.counselors.prompts import Prompt
from feedback_model.errors import InputError
from feedback_model.model.scored import Scored
from feedback_model.notices import notice

if TYPE_CHECKING:
    from feedback_model.model.model import Model

# Of the rating scale: what a cue must cost a system for an instruction on it to be added to its prompt.
WORTH_A_LINE = 0.0025


def tailored_prompt(
    settings: CounselorSettings, conversations: Sequence[Conversation] | None, system: str | None, own: Prompt | None
) -> str:
    """The prompt file, which is built on `own` or else on Hill's stages."""
    model, aim = settings.scorer, settings.aim
    check_by_reply(model, "the guided prompt")
    basis, replies = basis_of(model, aim), None
    if conversations is None:
        changes = technique_changes(model) if aim == "technique" else []
    else:
        replies = _replies_of(model, conversations, system)
        system, humans = replies.rows["system"][0], settings.reference_model
        compared = replies if humans is model else _replies_of(humans, conversations, system)
        changes = [*safety_changes(compared), *trailing_changes(humans, compared, aim)]
        label, credit = (humans.references["human"][name] for name in ("label", "credit"))
        basis = f"{system}'s replies beside those of {label} ({credit}), and {basis}"
        basis += f", ranked by what each cue costs {system} in its {len(replies):,} replies" * (aim == "score")
        if not changes:
            notice(f"{system} trails {label} in none of the behaviours that a prompt can ask for.")
    instructions = None
    if aim == "score":
        covered = [cue for cue in model.catalogue if any(_covers(change, cue) for change in changes)]
        instructions = choose_instructions(model, model_directions(model), system=replies, without=covered)
    if own is None:
        return guided_text(instructions, basis=basis, changes=changes)
    if instructions is not None:
        # The user's prompt has no stages, so a cue that is wanted at one and unwanted at another is left out.
        wanted = instructions.groupby("cue")["change"].transform("nunique") == 1
        if replies is not None:
            wanted &= instructions["system_shap"] <= -WORTH_A_LINE * (model.scale[1] - model.scale[0])
        changes += as_changes(instructions[wanted])[:PER_STAGE]
    return amended_text(own, changes, basis=basis)


def _covers(change: PromptChange, cue: str) -> bool:
    return change.asked and bool(change.cues and re.search(change.cues, cue))


def _replies_of(model: "Model", conversations: Sequence[Conversation], system: str | None) -> Scored:
    from feedback_model.model.batches import score_all

    scored = score_all(model, conversations, explain=True, surface=False)
    return scored.take(scored.rows["system"] == _one_system(scored.rows, system))


def _one_system(rows: pd.DataFrame, system: str | None) -> str:
    """The named system; else the only one among the alternatives, or the only one at all."""
    if rows.empty:
        raise InputError("the input has no counselor reply", fix="See how it is read with `convert`.")
    known = list(rows["system"].unique())
    likely = [system] if system else list(rows.loc[rows["alternative"], "system"].unique()) or known
    if len(likely) != 1 or likely[0] not in known:
        problem = f"there is no system {system!r}" if system else "a prompt is written for one system"
        raise InputError(problem, fix=f"Give --system one of: {', '.join(known[:40])}.")
    return likely[0]
