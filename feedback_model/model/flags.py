"""Reasons not to take a score at face value. A model stores the rule of each flag, limits and all."""

import operator
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from feedback_model.model.scored import FLAGS

Condition: TypeAlias = tuple[str, str, float]  # such as ("words", ">", 600)
# A flag is raised if, in any one of its cases, every condition holds. An undefined cue meets none.
FlagRule: TypeAlias = Sequence[Sequence[Condition]]

_COMPARE = {"<": operator.lt, "<=": operator.le, "==": operator.eq, ">=": operator.ge, ">": operator.gt}


def rule_cues(rule: FlagRule) -> list[str]:
    return list(dict.fromkeys(cue for case in rule for cue, _, _ in case))


def raise_flags(cues: pd.DataFrame, rules: Mapping[str, FlagRule]) -> np.ndarray:
    """A column of booleans for each of `FLAGS`. A flag without a rule is never raised."""
    raised = np.zeros((len(cues), len(FLAGS)), dtype=bool)
    columns = dict(zip(cues.columns, cues.to_numpy().T, strict=True))
    for flag, rule in rules.items():
        for case in rule:
            met = [_COMPARE[sign](columns[cue], limit) for cue, sign, limit in case]
            raised[:, FLAGS.index(flag)] |= np.all(met, axis=0)
    return raised


def join_flags(raised: np.ndarray) -> np.ndarray:
    """Each row's flags, joined by `;`."""
    names = [";".join(flag for bit, flag in enumerate(FLAGS) if code >> bit & 1) for code in range(2 ** len(FLAGS))]
    return np.array(names, dtype=object)[raised.astype(int) @ (1 << np.arange(len(FLAGS)))]
