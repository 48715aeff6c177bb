"""An LLM's reading of what a person felt, beside what they and other readers said."""

from collections.abc import Sequence

import pandas as pd

from feedback_model.analysis.observers.appraisals import VIEWS, AppraisalSummary, hold_out_reader, summarize
from feedback_model.api.judging import distinct_llms, warn_of_failed_calls
from feedback_model.errors import InputError
from feedback_model.judging.appraise import appraise_situations, emotion_choices
from feedback_model.judging.read_back import appraisals_in
from feedback_model.judging.situations import read_situations
from feedback_model.llm.client import LLM
from feedback_model.readers.inputs import Inputs
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.user_table import open_sheets
from feedback_model.simulation.sampling import sample_ids


def appraise(
    inputs: Inputs,
    *,
    llm: LLM | Sequence[LLM],
    readers: Inputs | None = None,
    of: str | None = None,
    views: Sequence[str] = VIEWS,
    emotions: Sequence[str] = (),
    limit: int | None = None,
    seed: int = 0,
    options: ReadOptions | None = None,
) -> pd.DataFrame:
    """A row per text and view with the `emotion`, its `intensity` and crowd-enVent's 21 appraisals, from 1 to 5.

    `inputs` are transcripts, or a table with a `text` or `situation` column. For transcripts `of` is `situation` (the
    default if all have one) or the seeker's `messages`. `views` are `self` and `observer`. `emotions` replaces the
    list to choose from. Self-reports in the input, and `readers`' ratings joined on the id, are carried along for
    `summarize_appraisals`; the LLM is never shown them.
    """
    llms = distinct_llms(llm)
    views = list(dict.fromkeys([views] if isinstance(views, str) else views))
    if not views or not set(views) <= set(VIEWS):
        raise InputError(f"the views are {views!r}", fix=f"Use {', '.join(VIEWS)} or both.")
    situations = read_situations(inputs, readers=readers, of=of, options=options)
    reported = situations["own_emotion"].dropna().tolist() if "own_emotion" in situations else []
    choices = [name.strip().lower() for name in emotions if name.strip()] or emotion_choices(reported)
    sample = _sample(situations, limit, seed)
    table = pd.concat(
        [appraise_situations(sample, each, views=views, emotions=choices) for each in llms], ignore_index=True
    )
    warn_of_failed_calls(table)
    return table


def reader_baseline(
    inputs: Inputs,
    *,
    readers: Inputs | None = None,
    limit: int | None = None,
    seed: int = 0,
    options: ReadOptions | None = None,
) -> pd.DataFrame:
    """The table of `appraise` with each text's first reader in the LLM's place, to be compared with the others."""
    situations = read_situations(inputs, readers=readers, options=options)
    if not any(column.startswith("readers_") for column in situations.columns):
        raise InputError("there are no readers' ratings", fix="Give them with --readers FILE.")
    return hold_out_reader(_sample(situations, limit, seed))


def _sample(situations: pd.DataFrame, limit: int | None, seed: int) -> pd.DataFrame:
    ids = situations["conversation_id"]
    return situations[ids.isin(sample_ids(ids, limit, seed))].reset_index(drop=True)


def read_appraisals(appraisals: Inputs) -> pd.DataFrame:
    """One or several tables that `appraise` wrote, checked and joined."""
    return appraisals_in(open_sheets(appraisals))


def summarize_appraisals(appraisals: Inputs) -> AppraisalSummary:
    """How close each LLM and view comes to the people's own reports and to readers', and which it is closer to."""
    return summarize(read_appraisals(appraisals))
