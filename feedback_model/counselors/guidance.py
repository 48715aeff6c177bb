"""Turn a model's explanations into the guided prompt: for each stage, the cues to raise or lower, with the evidence."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from feedback_model.conversation import STAGES
from feedback_model.counselors.prompts import HILL, HILL_FORMAT, NOTE
from feedback_model.errors import InputError
from feedback_model.model.scored import Scored

if TYPE_CHECKING:
    from feedback_model.model.model import Model

# A cue is used if its SHAP value follows it one way, nearly all refits agree, and it moves the score at all.
LEAST_DIRECTION = 0.5
LEAST_AGREEMENT = 0.9
LEAST_IMPORTANCE = 0.0005  # of the rating scale
PER_STAGE = 4
PER_FAMILY = 2
# With fewer replies at a stage, a system's transcripts say too little about it, and the model's ranking stands.
LEAST_REPLIES = 10
LENGTH_CUES = ("words", "substance")
COLUMNS = (
    *("stage", "cue", "label", "change", "instruction", "importance", "direction", "agreement", "fixed"),
    *("system_replies", "system_mean", "system_shap"),
)


def check_by_reply(model: "Model", purpose: str) -> None:
    if model.level != "reply":
        raise InputError(
            f"{purpose} needs a model of replies, and this one scores whole conversations",
            fix="Leave out --model, or give one that was trained without --target.",
        )


def choose_instructions(
    model: "Model",
    directions: Iterable[Mapping[str, Any]],
    *,
    system: Scored | None = None,
    without: Iterable[str] = (),
) -> pd.DataFrame:
    """A row of `COLUMNS` per instruction, from the records of `stage_directions`.

    Cues are ranked by importance. Given a `system`'s explained replies, they are ranked by what they cost that system
    instead, and those that cost it nothing are left out. `without` names cues to leave out.
    """
    usable = [row for record in directions if (row := _instruction(model, record, set(without)))]
    chosen = []
    for stage in STAGES:
        rows = [row for row in usable if row["stage"] == stage]
        chosen += _first_few(model, _ranked(rows, system and system.take(system.rows["prior_stage"] == stage)))
    return pd.DataFrame(chosen, columns=list(COLUMNS))


def _instruction(model: "Model", record: Mapping[str, Any], without: set[str]) -> dict[str, Any] | None:
    cue = model.catalogue[record["cue"]]
    direction, agreement, importance = (record[name] or 0 for name in ("direction", "agreement", "importance"))
    wording = cue.more if direction > 0 else cue.less
    stable = abs(direction) >= LEAST_DIRECTION and agreement >= LEAST_AGREEMENT
    matters = importance >= LEAST_IMPORTANCE * (model.scale[1] - model.scale[0])
    if not (stable and matters and wording) or cue.group == "context" or record["cue"] in without:
        return None
    sentence = wording[0].upper() + wording[1:].rstrip(".") + "."
    return {**record, "label": cue.label, "change": "raise" if direction > 0 else "lower", "instruction": sentence}


def _ranked(rows: list[dict[str, Any]], system: Scored | None) -> list[dict[str, Any]]:
    if system is None or system.shap is None or len(system) < LEAST_REPLIES:
        return sorted(rows, key=lambda row: -row["importance"])
    means, costs = system.cues.mean(), system.shap.mean()
    own = [
        {**row, "system_replies": len(system), "system_mean": means[row["cue"]], "system_shap": costs[row["cue"]]}
        for row in rows
    ]
    return sorted((row for row in own if row["system_shap"] < 0), key=lambda row: row["system_shap"])


def _first_few(model: "Model", ranked: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The leading instructions, without one that repeats or opposes an earlier one."""
    kept: list[dict[str, Any]] = []
    for row in ranked:
        cue, earlier = model.catalogue[row["cue"]], [model.catalogue[each["cue"]] for each in kept]
        settled = {wording for each in earlier for wording in (each.more, each.less) if wording}
        if not settled & {cue.more, cue.less} and sum(each.family == cue.family for each in earlier) < PER_FAMILY:
            kept.append(row)
    return kept[:PER_STAGE]


def guided_text(instructions: pd.DataFrame, *, basis: str) -> str:
    """The prompt file: Hill's stages, then each instruction with its evidence in a note. `basis` names the source."""
    notes = [
        f"Lines that start with {NOTE} are notes and are not sent. Edit the rest, for `replay --prompt FILE`.",
        "Keep the line that starts with Reply: only what follows it in an answer is scored.",
        f"Evidence: {' '.join(basis.split())}.",
        "These are associations with predicted ratings, not causes. A gain on this model's score is to be expected,",
        "and does not show that people are helped more.",
    ]
    paragraphs = ["\n".join(f"{NOTE} {note}" for note in notes), HILL]
    everywhere = instructions.groupby("instruction")["stage"].transform("nunique") == len(STAGES)
    parts = {"every": instructions[everywhere]}
    parts |= {f"the {stage}": instructions[~everywhere & (instructions["stage"] == stage)] for stage in STAGES}
    for where, rows in parts.items():
        if len(rows):
            paragraphs.append("\n".join([f"At {where} stage:", *_lines(rows)]))
        elif where != "every":
            paragraphs[-1] += f"\n{NOTE} No instruction was chosen for {where} stage alone."
    return "\n\n".join([*paragraphs, HILL_FORMAT]) + "\n"


def _lines(instructions: pd.DataFrame) -> Iterator[str]:
    for instruction, rows in instructions.groupby("instruction", sort=False):
        yield f"- {instruction}"
        yield from (f"  {NOTE} {_evidence(row)}" for row in rows.to_dict("records"))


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
