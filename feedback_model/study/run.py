"""Run the whole study."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from feedback_model.analysis.collect import collect
from feedback_model.analysis.comparison.compare import compare
from feedback_model.analysis.findings import Findings, analyse
from feedback_model.analysis.settings import Settings
from feedback_model.corpora.download import ensure_corpora
from feedback_model.corpora.loaders import describe_corpora
from feedback_model.corpora.sources import DataDir
from feedback_model.errors import InputError
from feedback_model.model.model import Model
from feedback_model.model.store import load_model
from feedback_model.notices import notice
from feedback_model.outputs.folders import check_folder
from feedback_model.readers.inputs import Inputs, count_failed_replies, describe_inputs
from feedback_model.report.render.writing import write_page
from feedback_model.study.arms import CORPORA, HUMANS, MIBOT, THERAPISTS, Arms, assemble_arms, load_humans
from feedback_model.study.claims import judge_claims
from feedback_model.study.page import study_page
from feedback_model.study.procedure import procedure_table
from feedback_model.study.results import Study

if TYPE_CHECKING:
    from feedback_model.llm.client import LLM

Location = str | PathLike[str]
_BY = ("emotion_type", "problem_type", "experience_type")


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
    """Compare human counselors with LLMs on the public corpora, and test the claims of Huang et al.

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
    folder = ensure_corpora(CORPORA, data_dir=data_dir, download=download, mirror=mirror)
    humans = load_humans(folder, replies)
    arms = assemble_arms(humans, folder, sample=sample, seed=seed)
    experiment = None
    if llm is not None:
        from feedback_model.api.experiment import prompt_experiment

        real = [replace(each, alternatives=[]) for each in humans]
        if (experiment := prompt_experiment(real, llm, model=loaded, limit=limit, seed=seed)) is None:
            return None
    notice(f"Scoring {len(arms.conversations):,} conversations.")
    data = collect(loaded, arms.conversations, settings)
    notice(f"Comparing {len(arms.pairs)} pairs of systems.")
    findings = analyse(data, loaded, settings, pairs=arms.pairs, failed=_failed(arms, replies))
    study = _conclude(findings, arms, experiment.claims if experiment else [])
    if out is not None:
        corpora, own = describe_corpora(CORPORA, folder), describe_inputs(replies)
        write_page(study_page(study, corpora=corpora, replies=own, experiment=experiment, sample=sample), out)
        notice(f"Wrote {Path(out) / 'report.html'}.")
    return study


def _failed(arms: Arms, replies: Inputs | None) -> dict[str, int]:
    return dict(zip(arms.joins["system"], arms.joins["failed"], strict=True)) | count_failed_replies(replies)


def _conclude(findings: Findings, arms: Arms, prompting: list[dict[str, Any]]) -> Study:
    data = findings.data
    claims, evidence = judge_claims(data, findings.comparisons, arms, findings.model.metrics, prompting)
    bad = [each.id for each in arms.conversations if each.metadata.get("mi_quality") == "low"]
    kept = ~(data.is_system(THERAPISTS) & data.scored.rows["conversation_id"].isin(bad))
    return Study(
        findings=findings,
        claims=claims,
        evidence=evidence,
        procedure=procedure_table(data, HUMANS, [b for a, b in arms.pairs if a == HUMANS]),
        joins=arms.joins,
        high_quality=pd.DataFrame([compare(data, THERAPISTS, MIBOT, margin=findings.margin, mask=kept)]),
        main=arms.main,
    )
