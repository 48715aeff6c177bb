"""A profile beside the score: each reply's stage, and a conversation's summary of its replies."""

from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.conversation import STAGES
from feedback_model.cues.batch import Batch
from feedback_model.cues.families.moves import stage_weights
from feedback_model.model.scored import FLAGS, SKILL_COLUMNS, TECHNIQUE_COLUMNS, Scored

KEY = ["system", "conversation_id"]


def _stage_weights(batch: Batch) -> np.ndarray:
    if "moves" in batch.language.parts:
        return stage_weights(batch.moves) if batch.rows else np.empty((0, len(STAGES)))
    # Without a move classifier, phrases must do.
    signs = (("questions", "reflective_stem"), ("validation", "affirmation", "presence"), ("advice", "directive"))
    return np.column_stack([(batch.table(names) > 0).sum(axis=1) for names in signs]).astype(float)


def stages(batch: Batch) -> dict[str, np.ndarray]:
    """`stage` from the real reply's moves, and `prior_stage` from those of the two real replies before it."""
    weights = np.nan_to_num(_stage_weights(batch))
    last = np.nan_to_num(np.column_stack([batch.previous(column) for column in weights.T]))
    before = np.nan_to_num(np.column_stack([batch.previous(column) for column in last.T]))
    names = np.array(STAGES, dtype=object)
    return {
        "stage": names[weights[batch.real][batch.exchange].argmax(axis=1)],
        "prior_stage": names[(last + before / 2).argmax(axis=1)],
    }


def stage_path(stages: "pd.Series | np.ndarray") -> str:
    return ">".join(stage for stage, _ in groupby(stages))


def _all_flags(flags: pd.Series) -> str:
    raised = set(";".join(flags).split(";"))
    return ";".join(flag for flag in FLAGS if flag in raised)


def conversation_numbers(rows: pd.DataFrame) -> np.ndarray:
    """For each row, its conversation's row in `by_conversation`."""
    return rows.groupby([*KEY, "source_system"], sort=False).ngroup().to_numpy()


def without_idle(rows: pd.DataFrame, cues: pd.DataFrame, conversations: np.ndarray) -> pd.DataFrame:
    """Blank the skills and technique of a bare "mm-hmm", which shows neither a skill nor the lack of one."""
    idle = (cues["acknowledgement"] == 1).to_numpy()
    idle = idle & ~pd.Series(idle).groupby(conversations).transform("all").to_numpy(bool)
    return rows.assign(**{name: rows[name].mask(idle) for name in (*SKILL_COLUMNS, *TECHNIQUE_COLUMNS) if name in rows})


def by_conversation(scored: Scored) -> pd.DataFrame:
    """A row per conversation and system: the mean score with its interval, flags, skills, stages and technique.

    The interval is for the mean of the conversation's ratings.
    """
    rows = scored.rows
    # A model of whole conversations has summed these up already.
    own: dict[str, Any] = {
        "replies": 1,
        "flagged_share": (rows["flags"] != "").astype(float),
        "stage_path": rows["stage"],
    }
    rows = rows.assign(**{name: values for name, values in own.items() if name not in rows})
    if "acknowledgement" in scored.cues:
        rows = without_idle(rows, scored.cues, conversation_numbers(rows))
    later = {name: (name, "max" if name == "risk" else "mean") for name in ("risk", *TECHNIQUE_COLUMNS) if name in rows}
    table = (
        rows.groupby([*KEY, "source_system"], sort=False)
        .agg(
            replies=("replies", "sum"),
            score=("score", "mean"),
            flags=("flags", _all_flags),
            flagged_share=("flagged_share", "mean"),
            **{name: (name, "mean") for name in SKILL_COLUMNS},
            stage_path=("stage_path", stage_path),
            **later,
        )
        .reset_index()
    )
    intervals = scored.conversation_intervals
    low, high = intervals.around(table["score"].to_numpy(float)) if intervals else (np.nan, np.nan)
    table.insert(5, "low", low)
    table.insert(6, "high", high)
    return table
