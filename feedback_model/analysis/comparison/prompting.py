"""The statistics of the prompting experiment: every prompt against `plain` and against the real replies, paired."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.explanation.gap import cue_differences
from feedback_model.analysis.findings import Findings, analyse
from feedback_model.analysis.settings import Settings
from feedback_model.stats.intervals import holm

if TYPE_CHECKING:
    from feedback_model.model.model import Model

# Each prompt against the plain one, then what Hill's stages add to generic reasoning, and the cues to the stages.
BETWEEN_PROMPTS = (("plain", "rtf"), ("plain", "hill"), ("plain", "guided"), ("rtf", "hill"), ("hill", "guided"))
PAPERS_GAIN = 0.03


@dataclass(frozen=True)
class PromptFindings:
    """`outcomes` counts each prompt's replies by status. `compliance` is guided less hill on each instructed cue."""

    reference: str
    findings: Findings
    outcomes: pd.DataFrame
    compliance: pd.DataFrame

    def comparison(self, a: str, b: str) -> dict[str, Any] | None:
        """The row for `b` less `a`, if they answered a context in common."""
        return _pair(self.findings.comparisons, a, b)

    def matched(self, a: str, b: str) -> dict[str, Any] | None:
        return _pair(self.findings.matched, a, b)


def _pair(table: pd.DataFrame, a: str, b: str) -> dict[Any, Any] | None:
    return next((dict(row) for row in table.to_dict("records") if (row["a"], row["b"]) == (a, b)), None)


def at_turns(data: Dataset, turns: Mapping[str, int]) -> Dataset:
    """Only the rows at each conversation's answered turn, so that real replies are described where prompts are."""
    rows = data.scored.rows
    keep = np.flatnonzero(rows["turn"].to_numpy() == rows["conversation_id"].astype(str).map(turns).to_numpy())
    return data.take(keep)


def analyse_prompts(
    data: Dataset, model: "Model", replies: pd.DataFrame, instructions: pd.DataFrame, *, seed: int = 0
) -> PromptFindings:
    """`data` holds the real replies and the prompts' finished ones; `replies` has the `status` of all."""
    reference, prompts = data.systems[0], list(replies["system"].unique())
    pairs = _answered_by_both(data, [*BETWEEN_PROMPTS, *((reference, prompt) for prompt in prompts)])
    outcomes = pd.crosstab(replies["system"], replies["status"]).reindex(prompts).rename_axis(columns=None)
    finished = outcomes.pop("ok") if "ok" in outcomes else 0
    failed = outcomes.sum(axis=1).astype(int)
    counts = pd.DataFrame({"asked": finished + failed, "finished": finished, "failed": failed})
    return PromptFindings(
        reference,
        analyse(data, model, Settings(seed=seed), pairs=pairs, failed=dict(zip(prompts, failed, strict=True))),
        counts.join(outcomes).reset_index(),
        _compliance(data, model, instructions) if ("hill", "guided") in pairs else pd.DataFrame(),
    )


def _answered_by_both(data: Dataset, pairs: Iterable[tuple[str, str]]) -> Sequence[tuple[str, str]]:
    return [(a, b) for a, b in pairs if {a, b} <= set(data.systems) and data.contrast(a, b).paired]


def _compliance(data: Dataset, model: "Model", instructions: pd.DataFrame) -> pd.DataFrame:
    """Over all contexts, because the LLM picks its own stage. A cue asked for both ways has no expected sign."""
    if instructions.empty:
        return pd.DataFrame()
    asked = instructions.groupby("cue", sort=False)["change"].agg(lambda it: " and ".join(sorted(set(it))))
    frame = cue_differences(data, "hill", "guided", model.catalogue, cues=list(asked.index))
    return frame.assign(asked=asked.to_numpy(), p_holm=holm(frame["p"]))


def gain_verdict(row: Mapping[str, Any] | None) -> str:
    """On the claim that the prompt adds `PAPERS_GAIN`: an interval below it contradicts; one above zero supports."""
    if row is None or row["verdict"] == "untested":
        return "not tested"
    return "contradicted" if row["high"] < PAPERS_GAIN else "supported" if row["low"] > 0 else "inconclusive"


def gap_verdict(before: Mapping[str, Any] | None, after: Mapping[str, Any] | None) -> str:
    """On the claim that the prompt closes the gap to people, from their rows against `plain` and against `guided`.

    There must have been a gap to close, and "not significantly lower" does not show that it is closed.
    """
    if before is None or after is None or after["verdict"] == "untested":
        return "not tested"
    if after["verdict"] == "lower" and not after["equivalent"]:
        return "contradicted"
    closed = after["verdict"] == "higher" or (after["verdict"] == "unclear" and after["equivalent"])
    return "supported" if closed and before["verdict"] == "lower" else "inconclusive"
