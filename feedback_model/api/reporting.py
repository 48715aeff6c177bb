"""Explain and compare systems in a report."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, TypeAlias

import pandas as pd

from feedback_model.analysis.collect import collect
from feedback_model.analysis.findings import Findings, analyse
from feedback_model.analysis.settings import Settings
from feedback_model.analysis.sharing import list_kept, without_ids, without_names, without_rare_answers
from feedback_model.api.appraising import read_appraisals
from feedback_model.api.judging import read_judgements
from feedback_model.cues.own import MeasuresSource
from feedback_model.model.store import ModelSource, load_model
from feedback_model.notices import notice
from feedback_model.outputs.folders import check_folder
from feedback_model.readers.inputs import Inputs, count_failed_replies, describe_inputs, read_conversations
from feedback_model.readers.options import ReadOptions
from feedback_model.report.observers.appraisals import appraisal_sections
from feedback_model.report.observers.judgements import judgement_sections
from feedback_model.report.render.page import Page
from feedback_model.report.render.writing import write_page
from feedback_model.report.standard.assemble import build_page

Path: TypeAlias = str | PathLike[str]
Tables: TypeAlias = Path | pd.DataFrame | Sequence[Path | pd.DataFrame]


def _given(value: object) -> bool:
    return value is not None and not (isinstance(value, list | tuple) and not value)


def build_report(
    inputs: Inputs,
    *,
    model: ModelSource = None,
    dictionary: Path | None = None,
    replies: Inputs | None = None,
    pair_by: str | None = None,
    group: str | None = None,
    by: str | Sequence[str] = (),
    margin: float | None = None,
    text: bool = True,
    judgements: Tables | None = None,
    appraisals: Tables | None = None,
    seed: int = 0,
    options: ReadOptions | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    target: str | None = None,
    rater: str | None = None,
    keep_values: str | Sequence[str] = (),
    measures: MeasuresSource | None = None,
) -> tuple[Page, Findings]:
    """Score, analyse and lay out a report without writing it. The findings hold every table as a DataFrame.

    inputs: transcripts, as `read` takes them. Each system is compared with the first, and every other pair too.
    replies: alternatives to the transcripts' replies, which are compared in pairs.
    pair_by: a column whose value conversations of different systems share when they play the same scenario.
    group: a column that names an independent unit larger than the conversation, such as the counselor.
    by: columns to compare within.
    margin: the largest difference, in rating points, that counts as equivalent (default: a fifth of the standard
        deviation of the conversations' scores).
    text: with False, the report has no transcript text, no id, and no value of `by` that under five conversations
        share. `keep_values` names columns of `by` whose values you vouch for.
    judgements, appraisals: tables from `judge` and `appraise`, to show beside the scores.
    target: a column that rates whole conversations, to analyse in place of the ratings of replies.
    rater: the column that says who rated.
    measures: a table of your own measures per reply, such as LIWC's output, to join as cues.
    """
    options = options or ReadOptions()
    options = options if rater is None else replace(options, rater=rater)
    settings = Settings(
        pair_by=pair_by,
        group=group,
        by=[by] if isinstance(by, str) else by,
        target=target,
        raters=options.rater_columns,
        margin=margin,
        text=text,
        keep_values=[keep_values] if isinstance(keep_values, str) else keep_values,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
    )
    loaded = load_model(model, dictionary=dictionary, measures=measures)
    # Read before scoring, so that a bad file fails at once.
    observers = {
        name: (read(tables), draw)
        for name, tables, read, draw in (
            ("judgements", judgements, read_judgements, judgement_sections),
            ("appraisals", appraisals, read_appraisals, appraisal_sections),
        )
        if tables is not None and _given(tables)
    }
    replies = replies if _given(replies) else None
    options = replace(options, keep=[*options.keep, *filter(None, [target, loaded.manifest.get("target")])])
    conversations = read_conversations(inputs, options, replies=replies)
    data = collect(loaded, conversations, settings)
    failed = {} if replies is None else count_failed_replies(replies)
    findings = analyse(data, loaded, settings, failed=failed)
    files = [
        it
        for given in (inputs, replies)
        if given is not None and not isinstance(given, Iterator)
        for it in describe_inputs(given)
    ]
    page = build_page(findings, inputs=files if text else without_names(files))
    for name, (table, draw) in observers.items():
        rows, observed = (
            (data.scored.rows, table) if text else without_ids([data.scored.rows, without_rare_answers(table)])
        )
        sections, page.summary[name] = draw(observed, rows, text=text, seed=seed)
        # Before the closing sections, on accuracy and methods.
        page.sections[-2:-2] = sections
    if not text:
        list_kept(findings.kept)
    return page, findings


def write_report(
    inputs: Inputs,
    out: Path,
    *,
    model: ModelSource = None,
    dictionary: Path | None = None,
    replies: Inputs | None = None,
    pair_by: str | None = None,
    group: str | None = None,
    by: str | Sequence[str] = (),
    margin: float | None = None,
    text: bool = True,
    judgements: Tables | None = None,
    appraisals: Tables | None = None,
    seed: int = 0,
    options: ReadOptions | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    target: str | None = None,
    rater: str | None = None,
    keep_values: str | Sequence[str] = (),
    measures: MeasuresSource | None = None,
) -> dict[str, Any]:
    """Write `report.html`, `summary.json`, `tables/` and `figures/` into the folder `out`, and return the summary.

    The options are `build_report`'s. An earlier report in `out` is replaced whole, or on failure left as it was.
    """
    check_folder(
        out, "report", [inputs, replies, dictionary, measures, judgements, appraisals, options and options.metadata]
    )
    page, _ = build_report(
        inputs,
        model=model,
        dictionary=dictionary,
        replies=replies,
        pair_by=pair_by,
        group=group,
        by=by,
        margin=margin,
        text=text,
        judgements=judgements,
        appraisals=appraisals,
        seed=seed,
        options=options,
        jobs=jobs,
        scheduler=scheduler,
        target=target,
        rater=rater,
        keep_values=keep_values,
        measures=measures,
    )
    summary = write_page(page, out)
    notice(f"Wrote {os.path.join(out, 'report.html')}, with summary.json, tables and figures beside it.")
    return summary
