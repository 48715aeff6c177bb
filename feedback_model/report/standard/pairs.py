"""The pairs that a report tells of: systems against each other, or a lone system against each reference profile."""

from dataclasses import dataclass

import pandas as pd

from feedback_model.analysis.findings import Findings
from feedback_model.report.standard.wording import Row


@dataclass(frozen=True)
class Pair:
    """`b` against `a`: the statistics of their scores, the split of the gap, and each cue's own difference."""

    a: str
    b: str
    row: Row
    gap: pd.DataFrame
    cues: pd.DataFrame
    is_reference: bool = False


def of_pair(table: pd.DataFrame, a: str, b: str) -> pd.DataFrame:
    return table[(table["a"] == a) & (table["b"] == b)] if len(table) else table


def explained_pairs(findings: Findings) -> list[Pair]:
    """Those whose gap was split into cues."""
    if findings.references:
        return [
            Pair(it.headline["a"], it.headline["b"], it.headline, it.gap, it.cues, is_reference=True)
            for it in findings.references.values()
        ]
    return [
        Pair(row["a"], row["b"], row, gap, of_pair(findings.cue_differences, row["a"], row["b"]))
        for row in findings.comparisons.to_dict("records")
        if len(gap := of_pair(findings.gaps, row["a"], row["b"]))
    ]


def leading_pairs(findings: Findings) -> list[Pair]:
    """Those with the first system."""
    pairs = explained_pairs(findings)
    return [pair for pair in pairs if pair.is_reference or pair.a == pairs[0].a]
