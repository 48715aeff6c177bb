"""Judge conversations with an LLM or with people, and measure how far they agree."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from feedback_model.analysis.observers.judgements import NOT_ASKED, UNPARSED, JudgementSummary, summarize
from feedback_model.errors import InputError
from feedback_model.judging.cases import CaseChoice, JudgedCase, paired_cases, single_cases
from feedback_model.judging.judge import judge_cases
from feedback_model.judging.raters import collect_ratings
from feedback_model.judging.rating_sheets import blind, write_sheet
from feedback_model.judging.read_back import judgements_in
from feedback_model.judging.rubric import Rubric, load_rubric
from feedback_model.llm.calls import DRY_RUN, OK
from feedback_model.llm.client import LLM
from feedback_model.notices import warn
from feedback_model.readers.inputs import Inputs, read_conversations
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.reading import counted
from feedback_model.readers.user_table import open_sheets
from feedback_model.stats.agreement import agreement_table


def judge(
    inputs: Inputs,
    *,
    llm: LLM | Sequence[LLM],
    rubric: str | PathLike[str] = "hill",
    skills: Sequence[str] = (),
    pair_by: str = "conversation_id",
    limit: int | None = None,
    seed: int = 0,
    options: ReadOptions | None = None,
) -> pd.DataFrame:
    """A row per judge, conversation and skill, with the reasoning: an observer's view, not the seeker's.

    `rubric` is `hill`, `esc-eval`, `lend-an-ear` or a file, and `skills` picks some of its skills. A pairwise rubric
    compares every two systems on the conversations that share `pair_by`, in both orders, and gives a `verdict`: `a`,
    `b`, `tie` (also when the orders disagree) or `unparsed`. One with a scale gives a `score`, missing unless
    `status` is `ok`. `limit` takes a seeded sample of conversation ids.
    """
    judges = distinct_llms(llm)
    chosen = _rubric(rubric, skills)
    cases = _cases(inputs, options, chosen, CaseChoice(pair_by=pair_by, limit=limit, seed=seed))
    table = pd.concat([judge_cases(cases, chosen, each) for each in judges], ignore_index=True)
    warn_of_failed_calls(table)
    return table


def warn_of_failed_calls(table: pd.DataFrame) -> None:
    """Say why calls failed: a parse rate alone would blame the wording of a judge that was only cut short."""
    failed = table[~table["status"].isin([OK, DRY_RUN, UNPARSED, NOT_ASKED, "partial"])]
    for (name, status), rows in failed.groupby(["judge", "status"], sort=False):
        warn(f"{name}: {counted(len(rows), 'row')} not read, with the status {status} ({rows['detail'].iloc[0]}).")


def distinct_llms(llm: LLM | Sequence[LLM]) -> list[LLM]:
    """One LLM or several as a list. Rows name their LLM, so two of one name could not be told apart."""
    llms = [llm] if isinstance(llm, LLM) else list(llm)
    if not llms:
        raise InputError("there is no LLM", fix="Give --llm NAME and --endpoint URL.")
    if len({each.name for each in llms}) < len(llms):
        raise InputError("the same --llm is given twice", fix="Give each model once.")
    return llms


def export_sheet(
    inputs: Inputs,
    out: str | PathLike[str],
    *,
    key: str | PathLike[str] | None = None,
    rubric: str | PathLike[str] = "hill",
    skills: Sequence[str] = (),
    pair_by: str = "conversation_id",
    limit: int | None = None,
    seed: int = 0,
    options: ReadOptions | None = None,
) -> pd.DataFrame:
    """Write a blinded, shuffled .csv or .xlsx sheet for people to rate, and return it. Options are as for `judge`.

    Raters' instructions go to `<stem>.instructions.txt`, and the key to `key`, by default `<stem>.key.csv`.
    """
    chosen = _rubric(rubric, skills)
    cases = _cases(inputs, options, chosen, CaseChoice(pair_by=pair_by, limit=limit, seed=seed))
    sheet, answers = blind(cases, chosen, seed=seed)
    write_sheet(sheet, answers, chosen, Path(out), None if key is None else Path(key))
    return sheet


def _cases(inputs: Inputs, options: ReadOptions | None, rubric: Rubric, choice: CaseChoice) -> list[JudgedCase]:
    return (single_cases if rubric.scale else paired_cases)(read_conversations(inputs, options), choice)


def _rubric(rubric: str | PathLike[str], skills: Sequence[str]) -> Rubric:
    return load_rubric(rubric).only([skills] if isinstance(skills, str) else skills)


def read_judgements(judgements: Inputs) -> pd.DataFrame:
    """One or several tables that `judge` wrote, checked and joined."""
    return judgements_in(open_sheets(judgements))


def summarize_judgements(judgements: Inputs, *, seed: int = 0) -> dict[str, JudgementSummary]:
    """For each rubric in the tables: win rates or mean scores, a ranking, and each judge's parse rate and biases.

    Several judges are averaged within each conversation and skill.
    """
    rubrics = read_judgements(judgements).groupby("rubric", sort=False)
    return {str(name): summarize(rows, seed=seed) for name, rows in rubrics}


def measure_agreement(
    sheets: Inputs,
    *,
    key: str | PathLike[str] | pd.DataFrame | None = None,
    judgements: Inputs | None = None,
    weights: str = "quadratic",
    seed: int = 0,
) -> pd.DataFrame:
    """Weighted kappa and Krippendorff's ordinal alpha per skill, among raters and between raters and each judge.

    `sheets` are filled-in exports, which need their `key`, or tables with a `conversation_id` and a column per skill.
    `judgements` are tables from `judge`, or in either of those forms. `weights` is quadratic or linear.
    """
    if weights not in ("quadratic", "linear"):
        raise InputError(f"there are no weights {weights!r}", fix="Use quadratic or linear.")
    rated = open_sheets(sheets)
    if not rated:
        raise InputError("there is no sheet", fix="Give each rater's sheet.")
    ratings = collect_ratings(rated, next(iter(open_sheets(key)), None), open_sheets(judgements))
    table = agreement_table(ratings, weights=weights, seed=seed)
    if judgements is None and not table["n"].any():
        raise InputError("no item was rated twice on the same skill", fix="Give two filled-in sheets, or --judgements.")
    if judgements is not None and not table.loc[table["comparison"] == "judge_vs_raters", "n"].any():
        warn("No readable judgement meets a rating. Check that both have the same system names, ids and skills.")
    return table
