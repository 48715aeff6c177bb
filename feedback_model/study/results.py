"""What the study found."""

from dataclasses import dataclass

import pandas as pd

from feedback_model.analysis.findings import Findings
from feedback_model.study.atlas import StudyAtlas


@dataclass(frozen=True)
class Study:
    """Differences are the LLM's figure less the humans'.

    findings: every analysis of an ordinary report; `findings.comparisons` has a row per arm, and
        `findings.ratings` is of Welivita's corpus.
    claims: the paper's claims and a verdict on each. evidence: the estimates behind them, on every arm.
    procedure: the paper's comparison of observed with predicted ratings, and its placebo.
    joins: how many published replies were used, and why the others were not.
    high_quality: AnnoMI's arm again, without its demonstrations of bad counseling.
    main: the humans and the LLM whose comparison decides the claims about GPT-4o.
    atlas: each cue's association with the real ratings of every rated corpus.
    """

    findings: Findings
    claims: pd.DataFrame
    evidence: pd.DataFrame
    procedure: pd.DataFrame
    joins: pd.DataFrame
    high_quality: pd.DataFrame
    main: tuple[str, str]
    atlas: StudyAtlas
