"""Scored replies with the design of the study: what pairs them, and what groups them."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from feedback_model.analysis.comparison.contrast import REPLIES, SCENARIOS, UNPAIRED, Contrast, Keys, Side
from feedback_model.analysis.explanation.excerpts import Excerpt
from feedback_model.analysis.ratings.gathering import Ratings
from feedback_model.errors import InputError
from feedback_model.model.scored import FLAGS, Scored

# Added to the name of alternatives whose system also has conversations of its own.
APART = " (replies)"


@dataclass
class Dataset:
    """What every analysis reads.

    metadata: the columns that `group`, `pair_by` and `by` name, with the rows of `scored`. Columns of `scored.rows`,
        such as `conversation_id`, need not be repeated.
    group: a unit larger than the conversation. A conversation without a value is a group of its own.
    pair_by: what conversations of different systems share when they play the same scenario.
    by: columns to compare within. `levels` may hold one's tidied values, to be used in its place.
    kept: for each of `levels`, the values of the input that its names give away.
    ratings: what people really gave, if anything.
    excerpts: the conversations that the viewer shows.
    seeker_texts: for each system, what the seekers said in a sample of its conversations. Never written out.
    """

    scored: Scored
    metadata: pd.DataFrame | None = None
    _: KW_ONLY
    group: str | None = None
    pair_by: str | None = None
    by: Sequence[str] = ()
    levels: dict[str, pd.Series] = field(default_factory=dict)
    kept: dict[str, list[str]] = field(default_factory=dict)
    ratings: Ratings | None = None
    excerpts: list[Excerpt] = field(default_factory=list)
    seeker_texts: dict[str, list[str]] = field(default_factory=dict)
    _contrasts: dict[tuple[str, str], Contrast] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def systems(self) -> list[str]:
        """Systems with conversations of their own in input order, then those that only give alternatives."""
        rows = self.scored.rows
        return list(dict.fromkeys([*rows["system"][~self.alternative].unique(), *rows["system"].unique()]))

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each system against the first, then every other pair."""
        return list(combinations(self.systems, 2))

    @cached_property
    def score(self) -> np.ndarray:
        return self.scored.rows["score"].to_numpy(dtype=float)

    @cached_property
    def flagged(self) -> np.ndarray:
        return (self.scored.rows["flags"].fillna("") != "").to_numpy(dtype=bool)

    @cached_property
    def alternative(self) -> np.ndarray:
        return self.scored.rows["alternative"].to_numpy(dtype=bool)

    def values(self, of: str) -> np.ndarray:
        """For each row: `rating`, a flag as 0 or 1, a column of the scored rows such as `technique`, or a cue."""
        if of == "rating":
            return self._rating
        if of in FLAGS:
            return self._flags[of].astype(float)
        for frame in (self.scored.rows, self.scored.cues):
            if of in frame and pd.api.types.is_numeric_dtype(frame[of]):
                return frame[of].to_numpy(dtype=float)
        raise InputError(f"there is no measure {of!r}", fix="Name score, technique, rating, a skill, a flag or a cue.")

    @cached_property
    def _rating(self) -> np.ndarray:
        return np.full(len(self.scored), np.nan) if self.ratings is None else self.ratings.by_row(len(self.scored))

    @cached_property
    def _flags(self) -> dict[str, np.ndarray]:
        return {flag: self.scored.flagged(flag) for flag in FLAGS}

    def refits(self, of: str) -> np.ndarray | None:
        """`values` under each refit of the model. Only the score depends on it."""
        return self.scored.refits if of == "score" else None

    def take(self, rows: np.ndarray) -> "Dataset":
        """The rows at these positions, numbered from 0 again."""
        metadata = None if self.metadata is None or self.metadata.empty else self.metadata.iloc[rows]
        return replace(
            self,
            scored=self.scored.take(rows),
            metadata=None if metadata is None else metadata.reset_index(drop=True),
            levels={name: levels.iloc[rows].reset_index(drop=True) for name, levels in self.levels.items()},
            ratings=None if self.ratings is None else self.ratings.take(rows),
        )

    def column(self, name: str) -> pd.Series:
        for frame in (self.metadata, self.scored.rows):
            if frame is not None and name in frame:
                return frame[name]
        raise InputError(f"there is no column {name!r}", fix="Name a metadata column of the input.")

    def is_system(self, system: str) -> np.ndarray:
        return (self.scored.rows["system"] == system).to_numpy(dtype=bool)

    def side(self, system: str) -> Side:
        """All of one system's rows."""
        if system not in self._sides:
            raise InputError(f"there is no system {system!r}", fix=f"Choose from {', '.join(self.systems)}.")
        return self._sides[system]

    def contrast(self, a: str, b: str) -> Contrast:
        """`b` against `a`: on shared contexts if they have any, else on shared scenarios, else unpaired."""
        if (a, b) not in self._contrasts:
            self._contrasts[a, b] = self._paired_replies(a, b) or self._whole_conversations(a, b)
        return self._contrasts[a, b]

    def stages(self, contrast: Contrast) -> np.ndarray:
        """A stage for each row that does not depend on which system replied."""
        return self.scored.rows["stage" if contrast.design == REPLIES else "prior_stage"].to_numpy(dtype=object)

    @cached_property
    def keys(self) -> Keys:
        conversation = self._number("source_system", "conversation_id")
        if self.group is None:
            return Keys(conversation, conversation, conversation)
        group = pd.factorize(self.column(self.group))[0]
        return Keys(conversation, conversation, np.where(group < 0, conversation, conversation.max() + 1 + group))

    @cached_property
    def _sides(self) -> dict[str, Side]:
        return {system: Side(np.flatnonzero(self.is_system(system)), self.keys) for system in self.systems}

    @cached_property
    def context(self) -> np.ndarray:
        """A number for each row that a reply shares with its alternatives."""
        return self._number("source_system", "conversation_id", "turn")

    def _number(self, *columns: str) -> np.ndarray:
        return self.scored.rows.groupby(list(columns), sort=False, observed=True).ngroup().to_numpy()

    def _paired_replies(self, a: str, b: str) -> Contrast | None:
        first, second = self.side(a).rows, self.side(b).rows
        shared, in_first, in_second = np.intersect1d(self.context[first], self.context[second], return_indices=True)
        if not len(shared):
            return None
        return Contrast(a, b, REPLIES, Side(first[in_first], self.keys), Side(second[in_second], self.keys))

    def _whole_conversations(self, a: str, b: str) -> Contrast:
        sides = [self.side(a), self.side(b)]
        notes, design = [], UNPAIRED
        lone = [len(np.unique(side.clusters)) == 1 for side in sides]
        for index, name in enumerate((a, b)):
            # A chatbot is one counselor, with no others to generalise to: its conversations are its only sample.
            if lone[index] and not lone[1 - index] and sides[index].conversations > 1:
                sides[index] = Side(sides[index].rows, Keys(*[self.keys.conversation] * 3))
                notes.append(f"{name} has a single {self.group}, so the result holds for that one only.")
        if self.pair_by is not None and not any(self.alternative[side.rows].any() for side in sides):
            paired = self._on_shared_scenarios(sides, self.pair_by)
            if paired[0].units:
                left_out = sum(side.conversations for side in sides) - sum(side.conversations for side in paired)
                notes += [f"Conversations left out for want of a partner: {left_out:,}."] if left_out else []
                sides, design = paired, SCENARIOS
            else:
                notes.append(f"{a} and {b} share no value of {self.pair_by}, so they are not paired.")
        return Contrast(a, b, design, sides[0], sides[1], " ".join(notes))

    def _on_shared_scenarios(self, sides: list[Side], column: str) -> list[Side]:
        scenario = pd.factorize(self.column(column))[0]
        shared = np.isin(scenario, np.intersect1d(*(scenario[side.rows] for side in sides))) & (scenario >= 0)
        return [
            Side(side.rows[shared[side.rows]], Keys(side.keys.conversation, scenario, side.keys.cluster))
            for side in sides
        ]
