"""The guided prompt as an editable file: instructions, each with its evidence in notes that are not sent."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from feedback_model.conversation import STAGES
from feedback_model.counselors.guided.changes import PromptChange, technique_changes
from feedback_model.counselors.guided.instructions import choose_instructions, model_directions
from feedback_model.counselors.prompts import HILL, HILL_FORMAT, NOTE, Prompt
from feedback_model.notices import warn

if TYPE_CHECKING:
    from feedback_model.model.model import Model

_QUOTED_LINES = 2


def stock_prompt(model: "Model", aim: str, *, without: Iterable[str] = ()) -> str:
    """The guided prompt for no system in particular. `without` names cues to say nothing of."""
    if aim == "technique":
        return guided_text(None, basis=basis_of(model, aim), changes=technique_changes(model))
    instructions = choose_instructions(model, model_directions(model), without=without)
    if instructions.empty:
        warn("The model has no stable cue that a counselor can act on, so guided is the same as hill.")
    return guided_text(instructions, basis=basis_of(model, aim))


def basis_of(model: "Model", aim: str) -> str:
    if aim == "technique":
        return f"the stated weights of technique in model {model.checksum[:12]}"
    return f"the SHAP values of model {model.checksum[:12]} on its training conversations"


def guided_text(instructions: pd.DataFrame | None, *, basis: str, changes: Sequence[PromptChange] = ()) -> str:
    """Hill's stages, then `changes` and the `instructions` of `choose_instructions`. `basis` names their source."""
    paragraphs = [_heading(basis, reasons=True), HILL]
    if changes:
        paragraphs.append(_listed("In every message:", changes))
    if instructions is not None:
        everywhere = instructions.groupby("instruction")["stage"].transform("nunique") == len(STAGES)
        parts = {"every": instructions[everywhere]}
        parts |= {f"the {stage}": instructions[~everywhere & (instructions["stage"] == stage)] for stage in STAGES}
        for where, rows in parts.items():
            if len(rows):
                paragraphs.append(_listed(f"At {where} stage:", as_changes(rows)))
            elif where != "every":
                paragraphs[-1] += "\n" + _note(f"No instruction was chosen for {where} stage alone.")
    return "\n\n".join([*paragraphs, HILL_FORMAT]) + "\n"


def amended_text(own: Prompt, changes: Sequence[PromptChange], *, basis: str) -> str:
    """A user's prompt, word for word, with the changes that it does not hold yet. Its format stays last."""
    body, ending = own.body_and_format()
    added = _listed("In every message:", changes, body) if changes else _note("No change is suggested.")
    return "\n\n".join(filter(None, [_heading(basis, reasons=own.reasons), body, added, ending])) + "\n"


def as_changes(instructions: pd.DataFrame) -> list[PromptChange]:
    groups = instructions.groupby("instruction", sort=False)
    return [PromptChange(str(text), [_evidence(row) for row in rows.to_dict("records")]) for text, rows in groups]


def _heading(basis: str, *, reasons: bool) -> str:
    notes = [
        f"Lines that start with {NOTE} are notes and are not sent. Edit the rest, for `replay --prompt FILE`.",
        *["Keep the line that starts with Reply: only what follows it in an answer is scored."] * reasons,
        f"Evidence: {basis}.",
        "These are associations with predicted ratings, not causes. A gain on this model's measures is to be expected,",
        "and does not show that people are helped more.",
    ]
    return "\n".join(map(_note, notes))


def _note(text: str) -> str:
    """On one line, so that a system's name or a conversation's id cannot become an instruction."""
    return f"{NOTE} {' '.join(text.split())}"


def _listed(title: str, changes: Sequence[PromptChange], existing: str = "") -> str:
    lines = [line for change in changes for line in _lines(change, existing)]
    return "\n".join([title if any(line.startswith("- ") for line in lines) else _note(title), *lines])


def _lines(change: PromptChange, existing: str) -> Iterator[str]:
    if change.instruction in existing:
        yield _note(f"Your prompt already has this, so try it in stronger words or higher up: {change.instruction}")
    elif change.asked:
        yield f"- {change.instruction}"
    else:
        yield _note(f"Left out, since the score favours what you do now: {change.instruction}")
    yield from (f"  {_note(line)}" for line in change.evidence)
    sentences = re.split(r"(?<=[.!?])\s+|\n", existing.replace(change.instruction, ""))
    related = [it for it in sentences if change.mentions and re.search(change.mentions, it, re.IGNORECASE)]
    for sentence in related[:_QUOTED_LINES]:
        yield "  " + _note(f'Check that this, in your prompt, does not pull the other way: "{sentence[:200]}"')


def _evidence(row: Mapping[Any, Any]) -> str:
    # Refits cannot disagree with a sign that the model is built to have, so their agreement would prove nothing.
    sign = "sign fixed by design, not learnt" if row["fixed"] else f"same sign in {row['agreement']:.0%} of refits"
    evidence = (
        f"{row['change'].capitalize()} {row['cue']} ({' '.join(row['label'].split())}) in {row['stage']}: "
        f"mean |SHAP| {row['importance']:.3f}, correlation with its SHAP value {row['direction']:+.2f}, {sign}."
    )
    if pd.isna(row["system_shap"]):
        return evidence
    mean = "undefined" if pd.isna(row["system_mean"]) else f"{row['system_mean']:.3g}"
    return f"{evidence} In your {row['system_replies']:,.0f} replies: mean {mean}, mean SHAP {row['system_shap']:+.3f}."
