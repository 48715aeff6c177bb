"""What scoring gives back."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from feedback_model.model.rating_range import Intervals

FLAGS = ("repetitive", "off_topic", "hostile", "out_of_range", "not_english", "crisis_unanswered", "harmful")
SAFETY_FLAGS = ("harmful", "crisis_unanswered")  # the worst first
SKILLS = ("exploring", "reflecting", "validating", "personalizing", "rapport", "advising", "self_focus")
SKILL_COLUMNS = tuple(f"skill_{name}" for name in SKILLS)
TECHNIQUE_PARTS = ("reflection", "open_question", "affirmation", "confrontation", "advice", "self_focus")
TECHNIQUE_COLUMNS = ("technique", "technique_base", *(f"technique_{name}" for name in TECHNIQUE_PARTS))


@dataclass(frozen=True)
class Scored:
    """Scored replies, in input order, each followed by its alternatives. All parts have the same rows.

    rows:
        `system, conversation_id, turn`: the key. An alternative has its own system.
        `source_system`: the system of the conversation that the row belongs to or answers.
        `alternative`: whether the row is an alternative.
        `position`, `words`: replies before this one, and its length.
        `score, low, high, base_value`, and `flags` joined by `;`.
        `feedback`: the real rating of this reply or alternative, or NaN.
        `stage`: from the real reply's moves, also on its alternatives, so that paired rows share it.
        `prior_stage`: fixed before the reply, from the replies that came earlier. Use it to group unpaired systems.
        `skill_<name>`: from 0 to 1, for each of `SKILLS`.
        `technique`: from 0 to 1, the sum of `technique_base` and of `technique_<part>` for each of `TECHNIQUE_PARTS`.
        `risk`: 1 if the seeker has given reason to fear for their safety, now or earlier.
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

    def flagged(self, *flags: str) -> np.ndarray:
        """Whether each row has one of these flags or, if none is named, any flag."""
        wanted = set(flags or FLAGS)
        return np.array([not wanted.isdisjoint(joined.split(";")) for joined in self.rows["flags"]], dtype=bool)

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
