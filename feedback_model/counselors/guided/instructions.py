"""Turn a model's explanations into instructions: for each stage, the cues to raise or lower to gain score."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from feedback_model.conversation import STAGES
from feedback_model.errors import InputError
from feedback_model.model.scored import Scored
from feedback_model.notices import warn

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
LENGTH_CUES = ("words", "substance", "substance.words")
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


def model_directions(model: "Model") -> Iterable[Mapping[str, Any]]:
    """The records of `stage_directions` on the model's training conversations."""
    check_by_reply(model, "the guided prompt")
    if not model.has_learned:
        warn("This model does not predict ratings better than a constant, so its explanations are poor guidance.")
    return model.metrics.get("directions") or []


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
