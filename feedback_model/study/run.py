"""Run the whole study."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from feedback_model.analysis.collect import ScoredBatch, gather, scored_batches
from feedback_model.analysis.comparison.compare import compare
from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.findings import Findings, analyse
from feedback_model.analysis.settings import Settings
from feedback_model.analysis.sharing import list_kept, without_names
from feedback_model.corpora.download import ensure_corpora
from feedback_model.corpora.loaders import describe_corpora
from feedback_model.corpora.rated import RATED
from feedback_model.corpora.sources import DataDir
from feedback_model.errors import InputError
from feedback_model.model.model import Model
from feedback_model.model.store import load_model
from feedback_model.notices import notice
from feedback_model.outputs.folders import check_folder
from feedback_model.readers.inputs import Inputs, count_failed_replies, describe_inputs
from feedback_model.report.render.writing import write_page
from feedback_model.study.arms import (
    CORPORA,
    HUMANS,
    MIBOT,
    THERAPISTS,
    WELIVITA_HUMANS,
    Arms,
    assemble_arms,
    load_humans,
)
from feedback_model.study.atlas import StudyAtlas, build_atlas
from feedback_model.study.claims import judge_claims
from feedback_model.study.page import study_page
from feedback_model.study.procedure import procedure_table
from feedback_model.study.rated import rated_at_hand, rated_dataset
from feedback_model.study.results import Study

if TYPE_CHECKING:
    from feedback_model.llm.client import LLM

Location = str | PathLike[str]
_BY = ("emotion_type", "problem_type", "experience_type")
_ALL = list(dict.fromkeys([*CORPORA, *RATED]))


def run_study(
    out: Location | None = None,
    *,
    data_dir: DataDir = None,
    download: bool = False,
    mirror: str | None = None,
    replies: Inputs | None = None,
    llm: "LLM | None" = None,
    limit: int | None = None,
    model: Location | Model | None = None,
    dictionary: Location | None = None,
    margin: float | None = None,
    sample: int | None = None,
    text: bool = True,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Study | None:
    """Compare human counselors with LLMs on the public corpora, map the cues onto real ratings, and test the
    claims of Huang et al.

    `replies` are your own LLM's replies to ESConv. `llm` adds the prompting experiment, on `limit` contexts. `sample`
    keeps that many conversations of each corpus, for a quick look. With `out`, the report is written to that folder.
    Returns None only when `llm` is a dry run.
    """
    settings = Settings(by=_BY, margin=margin, text=text, seed=seed, jobs=jobs, scheduler=scheduler)
    if out is not None:
        check_folder(out, "report", [replies, dictionary])
    loaded = load_model(model, dictionary=dictionary)
    if loaded.level != "reply":
        raise InputError("the study compares replies, and this model scores conversations", fix="Leave out --model.")
    folder = ensure_corpora(_ALL if download else CORPORA, data_dir=data_dir, download=download, mirror=mirror)
    rated = rated_at_hand(folder)
    humans = load_humans(folder, replies)
    arms = assemble_arms(humans, folder, with_welivita=RATED["welivita"] in rated, sample=sample, seed=seed)
    experiment = None
    if llm is not None:
        from feedback_model.api.experiment import prompt_experiment

        real = [replace(each, alternatives=[]) for each in humans]
        if (experiment := prompt_experiment(real, llm, model=loaded, limit=limit, seed=seed)) is None:
            return None
    notice(f"Scoring {len(arms.conversations):,} conversations.")
    scored = {name: list(scored_batches(loaded, corpus, settings)) for name, corpus in arms.corpora.items()}
    notice(f"Looking for the cues behind the ratings of {len(rated)} corpora.")
    atlas = build_atlas(((it, rated_dataset(it, folder, loaded, scored, settings, sample)) for it in rated), loaded)
    notice(f"Comparing {len(arms.pairs)} pairs of systems.")
    findings = analyse(
        _arms_dataset(loaded, scored, settings), loaded, settings, pairs=arms.pairs, failed=_failed(arms, replies)
    )
    study = _conclude(findings, arms, atlas, experiment.claims if experiment else [])
    if out is not None:
        names = list(dict.fromkeys([*CORPORA, *(corpus.name for corpus in rated)]))
        corpora, own = describe_corpora(names, folder), describe_inputs(replies)
        own = own if text else without_names(own)
        write_page(study_page(study, corpora=corpora, replies=own, experiment=experiment, sample=sample), out)
        notice(f"Wrote {Path(out) / 'report.html'}.")
    if not text:
        list_kept(findings.kept)
    return study


def _arms_dataset(model: Model, scored: dict[str, list[ScoredBatch]], settings: Settings) -> Dataset:
    """ESConv and Welivita are rated on different scales. ESConv's ratings stay as the feedback that the scores are
    set against, and Welivita's, which alone cover humans and an LLM, are the ones that are compared."""
    data = gather(model, (batch for corpus in scored.values() for batch in corpus), settings)
    rows = data.scored.rows
    theirs = (rows["source_system"] == WELIVITA_HUMANS).to_numpy()
    if data.ratings is None or not theirs.any():
        return data
    table = data.ratings.table
    quoted = {row: said for row, said in data.ratings.quoted.items() if theirs[row]}
    return replace(
        data,
        scored=replace(data.scored, rows=rows.assign(feedback=rows["feedback"].mask(theirs))),
        ratings=replace(data.ratings, table=table[theirs[table["row"]]], quoted=quoted),
    )


def _failed(arms: Arms, replies: Inputs | None) -> dict[str, int]:
    return dict(zip(arms.joins["system"], arms.joins["failed"], strict=True)) | count_failed_replies(replies)


def _conclude(findings: Findings, arms: Arms, atlas: StudyAtlas, prompting: list[dict[str, Any]]) -> Study:
    data = findings.data
    claims, evidence = judge_claims(data, findings.comparisons, arms, findings.model.metrics, prompting, atlas)
    bad = [each.id for each in arms.conversations if each.metadata.get("mi_quality") == "low"]
    kept = ~(data.is_system(THERAPISTS) & data.scored.rows["conversation_id"].isin(bad))
    return Study(
        findings=findings,
        claims=claims,
        evidence=evidence,
        procedure=procedure_table(data, HUMANS, [b for a, b in arms.pairs if a == HUMANS]),
        joins=arms.joins,
        high_quality=pd.DataFrame([compare(data, THERAPISTS, MIBOT, margin=findings.settings.margin, mask=kept)]),
        main=arms.main,
        atlas=atlas,
    )
