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
from feedback_model.api.appraising import read_appraisals
from feedback_model.api.judging import read_judgements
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
) -> tuple[Page, Findings]:
    """Score, analyse and lay out a report without writing it. The findings hold every table as a DataFrame.

    inputs: transcripts, as `read` takes them. Each system is compared with the first, and every other pair too.
    replies: alternatives to the transcripts' replies, which are compared in pairs.
    pair_by: a column whose value conversations of different systems share when they play the same scenario.
    group: a column that names an independent unit larger than the conversation, such as the counselor.
    by: columns to compare within.
    margin: the largest difference, in rating points, that counts as equivalent (default: 2.5% of the scale).
    text: with False, no transcript text and no conversation id is in the report.
    judgements, appraisals: tables from `judge` and `appraise`, to show beside the scores.
    """
    settings = Settings(
        pair_by=pair_by,
        group=group,
        by=[by] if isinstance(by, str) else by,
        margin=margin,
        text=text,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
    )
    loaded = load_model(model, dictionary=dictionary)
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
    if target := loaded.manifest.get("target"):
        options = replace(options or ReadOptions(), keep=[*(options.keep if options else ()), target])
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
    page = build_page(findings, inputs=files)
    for name, (table, draw) in observers.items():
        sections, page.summary[name] = draw(table, data.scored.rows, text=text, seed=seed)
        # Before the closing sections, on accuracy and methods.
        page.sections[-2:-2] = sections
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
) -> dict[str, Any]:
    """Write `report.html`, `summary.json`, `tables/` and `figures/` into the folder `out`, and return the summary.

    The options are `build_report`'s. An earlier report in `out` is replaced whole, or on failure left as it was.
    """
    check_folder(out, "report", [inputs, replies, dictionary, judgements, appraisals, options and options.metadata])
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
    )
    summary = write_page(page, out)
    notice(f"Wrote {os.path.join(out, 'report.html')}, with summary.json, tables and figures beside it.")
    return summary
