"""What scoring gives back."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from feedback_model.model.rating_range import Intervals

FLAGS = ("repetitive", "off_topic", "hostile", "out_of_range", "not_english", "crisis_unanswered")
SKILLS = ("exploring", "reflecting", "validating", "personalizing", "rapport", "advising", "self_focus")


@dataclass(frozen=True)
class Scored:
    """Scored replies, in input order, each followed by its alternatives. All parts have the same rows.

    rows:
        `system, conversation_id, turn`: the key. An alternative has its own system.
        `source_system`: the system of the conversation that the row belongs to or answers.
        `alternative`: whether the row is an alternative.
        `position`, `words`: replies before this one, and its length.
        `score, low, high, base_value`, and `flags` joined by `;`.
        `feedback`: the real rating, or NaN. Always NaN on an alternative.
        `stage`: from the real reply's moves, also on its alternatives, so that paired rows share it.
        `prior_stage`: fixed before the reply, from the replies that came earlier. Use it to group unpaired systems.
        `skill_<name>`: from 0 to 1, for each of `SKILLS`.
    cues: a column per cue, also those that are not model inputs.
    shap: a column per model input, if asked for. `base_value` and a row add up to its score.
    refits: a column of scores per refit of the model, if asked for. Each refit saw a random half of the training
        groups, so a statistic's variance across the columns estimates the variance that the training sample causes.
    conversation_intervals: how to put an interval on a conversation's mean score.

    A model of whole conversations gives a row per conversation, at the turn of its last reply.
    """

    rows: pd.DataFrame
    cues: pd.DataFrame
    shap: pd.DataFrame | None = None
    refits: np.ndarray | None = None
    conversation_intervals: Intervals | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, selection: "np.ndarray | pd.Series") -> "Scored":
        """The rows picked by a boolean mask or by positions, numbered from 0 again."""
        picked = np.arange(len(self))[np.asarray(selection)]
        return Scored(
            self.rows.iloc[picked].reset_index(drop=True),
            self.cues.iloc[picked].reset_index(drop=True),
            None if self.shap is None else self.shap.iloc[picked].reset_index(drop=True),
            None if self.refits is None else self.refits[picked],
            self.conversation_intervals,
        )

    @staticmethod
    def concat(parts: Sequence["Scored"]) -> "Scored":
        shap = [part.shap for part in parts if part.shap is not None]
        refits = [part.refits for part in parts if part.refits is not None]
        return Scored(
            pd.concat([part.rows for part in parts], ignore_index=True),
            pd.concat([part.cues for part in parts], ignore_index=True),
            pd.concat(shap, ignore_index=True) if shap else None,
            np.concatenate(refits) if refits else None,
            parts[0].conversation_intervals,
        )
