"""From cues to scores: the base value, plus the trees, less the deductions, then the safety rule and the scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from feedback_model.model.deductions import Deduction, deduct
from feedback_model.model.flags import raise_flags
from feedback_model.model.forest import Forest, fold_name
from feedback_model.model.manifest import Rules
from feedback_model.model.safety import Safety, within_scale
from feedback_model.model.scored import FLAGS


@dataclass(frozen=True)
class Measured:
    """What is known of the rows to score. `lost` has a column per deduction, and `raised` one for each of `FLAGS`."""

    cues: pd.DataFrame
    folds: np.ndarray
    lost: np.ndarray
    raised: np.ndarray
    crisis: np.ndarray  # whether risk waits for an answer

    def has(self, flag: str) -> np.ndarray:
        return self.raised[:, FLAGS.index(flag)]

    def take(self, rows: np.ndarray) -> "Measured":
        cues = self.cues.iloc[rows].reset_index(drop=True)
        return Measured(cues, self.folds[rows], self.lost[rows], self.raised[rows], self.crisis[rows])


def measure_rows(cues: pd.DataFrame, folds: np.ndarray, rules: Rules, deductions: Sequence[Deduction]) -> Measured:
    lost, raised = deduct(cues, deductions).to_numpy(), raise_flags(cues, rules["flags"])
    return Measured(cues, folds, lost, raised, cues[rules["waiting"]].to_numpy() > 0)


@dataclass(frozen=True)
class Predictor:
    """`cues` are those that the trees read. `safety_cues` says which cue's SHAP value holds each safety flag's drop."""

    forest: Forest
    cues: Sequence[str]
    base_value: float
    scale: tuple[float, float]
    deductions: Sequence[Deduction]
    mean_deductions: Sequence[float]
    safety: Safety | None
    safety_cues: Mapping[str, str]

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.cues, *(rule.cue for rule in self.deductions), *self.safety_cues.values()]))

    def scores(self, rows: Measured) -> np.ndarray:
        return self._clipped(rows, self._ordinary(rows) + self._moved(rows))

    def explained(self, rows: Measured) -> tuple[np.ndarray, np.ndarray]:
        """The scores, and a SHAP value per row and input."""
        inputs = self._tree_inputs(rows.cues)
        trees = np.zeros(inputs.shape, dtype=np.float32)
        for fold in np.unique(rows.folds):
            trees[rows.folds == fold] = self.forest.shap(fold_name(fold), inputs[rows.folds == fold])
        values, moved = self._with_deductions(trees, rows.lost), self._moved(rows)
        placed = np.zeros(len(moved), dtype=bool)
        for flag, cue in self.safety_cues.items():
            own = ~placed & (rows.has(flag) if flag == "harmful" else rows.crisis)
            values[own, self.inputs.index(cue)] += moved[own]
            placed |= own
        # Where the floor stops a reply's fall, its losses shrink alike.
        held, losses = ~placed & (moved > 0), np.minimum(values, 0)
        values[held] += (moved[held] / losses[held].sum(axis=1))[:, None] * losses[held]
        raw = self._ordinary(rows) + moved
        scores = self._clipped(rows, raw)
        # Where the end of the scale cuts a score short, all its SHAP values shrink alike.
        beyond = scores != raw
        values[beyond] *= ((scores - self.base_value)[beyond] / (raw - self.base_value)[beyond])[:, None]
        return scores, values

    def refit_scores(self, rows: Measured) -> np.ndarray:
        """A column of scores per refit."""
        inputs, fixed = self._tree_inputs(rows.cues), self.base_value + self._deducted(rows.lost).sum(axis=1)
        fixed += self._moved(rows)
        again = np.empty((len(inputs), len(self.forest.refits)), dtype=np.float32)
        for column, name in enumerate(self.forest.refits if len(inputs) else ()):
            again[:, column] = self._clipped(rows, fixed + self.forest.predict(name, inputs))
        return again

    def refit_shap(self, cues: pd.DataFrame, lost: np.ndarray) -> np.ndarray:
        inputs = self._tree_inputs(cues)
        return np.stack([self._with_deductions(self.forest.shap(name, inputs), lost) for name in self.forest.refits])

    def own_part(self, rows: Measured, typical: Mapping[str, float]) -> np.ndarray:
        """How far each reply's score lies from that of the typical reply in its place."""
        inputs = self._tree_inputs(rows.cues)
        replaced = np.array([typical.get(name, np.nan) for name in self.cues], dtype=np.float32)
        anchors = self._trees(np.where([name in typical for name in self.cues], replaced, inputs), rows.folds)
        return self._trees(inputs, rows.folds) - anchors - rows.lost.sum(axis=1)

    def _tree_inputs(self, cues: pd.DataFrame) -> np.ndarray:
        return np.ascontiguousarray(cues[list(self.cues)], dtype=np.float32)

    def _trees(self, inputs: np.ndarray, folds: np.ndarray) -> np.ndarray:
        found = np.zeros(len(inputs))
        for fold in np.unique(folds):
            found[folds == fold] = self.forest.predict(fold_name(fold), inputs[folds == fold])
        return found

    def _deducted(self, lost: np.ndarray) -> np.ndarray:
        return np.array(self.mean_deductions) - lost

    def _ordinary(self, rows: Measured) -> np.ndarray:
        trees = self._trees(self._tree_inputs(rows.cues), rows.folds)
        return self.base_value + self._deducted(rows.lost).sum(axis=1) + trees

    def _moved(self, rows: Measured) -> np.ndarray:
        """What the safety rule adds to each score."""
        if self.safety is None:
            return np.zeros(len(rows.cues))
        own = self.own_part(rows, self.safety.typical)
        return self.safety.place(own, rows.has("harmful"), rows.has("crisis_unanswered"), rows.crisis) - own

    def _clipped(self, rows: Measured, raw: np.ndarray) -> np.ndarray:
        if self.safety is None:
            return np.clip(raw, *self.scale)
        return within_scale(raw, self.scale, rows.has("harmful"), rows.has("crisis_unanswered"))

    def _with_deductions(self, trees: np.ndarray, lost: np.ndarray) -> np.ndarray:
        shap = np.zeros((len(trees), len(self.inputs)), dtype=np.float32)
        shap[:, : trees.shape[1]] = trees
        shap[:, [self.inputs.index(rule.cue) for rule in self.deductions]] += self._deducted(lost)
        return shap
