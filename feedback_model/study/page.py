"""The study's page: an ordinary report, led by the main figure, the claims and the placebo."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from feedback_model.analysis.findings import Findings
from feedback_model.corpora.joins import OUTCOMES
from feedback_model.report.ratings import wording as rating_wording
from feedback_model.report.ratings.sections import rating_sections
from feedback_model.report.render.cells import number
from feedback_model.report.render.page import Block, Bullets, Caution, Details, Figure, Page, Paragraph, Section, Table
from feedback_model.report.standard import wording
from feedback_model.report.standard.assemble import build_page
from feedback_model.report.standard.pairs import explained_pairs
from feedback_model.report.standard.why import why
from feedback_model.study.arms import MIBOT, WELIVITA_HUMANS
from feedback_model.study.atlas_page import atlas_answer, atlas_section
from feedback_model.study.figures import PAPER_DELTA, main_figure, procedure_figure
from feedback_model.study.procedure import PAPER, PLACEBO, SAME_MODEL
from feedback_model.study.results import Study

if TYPE_CHECKING:
    from feedback_model.api.experiment import Experiment

_BOUNDS = ("low", "high")
_PROCEDURES = {PAPER: "the paper's", PLACEBO: "placebo", SAME_MODEL: "one model on both sides"}
_CONFOUNDED = (
    "MIBot is about smoking, with other clients and another method than ESConv, and AnnoMI is transcribed speech. "
    "A gap between them is not an effect of GPT-4o alone."
)
_PLACEBO_CAPTION = "The paper's procedure, with 95% intervals. The placebo compares the humans with their own text."

Described = Sequence[Mapping[str, str]]


def study_page(
    study: Study, *, corpora: Described, replies: Described, experiment: "Experiment | None", sample: int | None
) -> Page:
    page = build_page(study.findings, inputs=[*corpora, *replies])
    page.title = "Human counselors and LLMs: the study on public corpora"
    page.subtitle = f"{len(study.findings.comparisons)} arms · real ratings from {len(study.atlas.corpora)} corpora"
    page.answers = _answers(study, sample)
    page.asides = {}
    rated = rating_sections(study.findings)
    ordinary = [section for section in page.sections if section.title not in {each.title for each in rated}]
    whose = "Welivita" if WELIVITA_HUMANS in study.findings.data.systems else "ESConv"
    page.sections = [
        Section("The main result", _main_blocks(study)),
        atlas_section(study.atlas),
        *(Section(f"{whose}: {section.title.lower()}", section.blocks) for section in rated),
        Section("The paper's claims", _claim_blocks(study)),
        Section("The paper's procedure and its placebo", _procedure_blocks(study.procedure)),
        *(experiment.sections if experiment else []),
        Section("The corpora", _corpus_blocks(study, corpora)),
        *ordinary,
    ]
    tables = {name: getattr(study, name) for name in ("claims", "evidence", "procedure", "joins", "high_quality")}
    page.summary |= tables | {
        "answers": page.answers,
        "atlas": study.atlas,
        "sample": sample,
        "experiment": experiment.summary if experiment else None,
    }
    return page


def _interval(row: Mapping[Any, Any], name: str, spec: str = "+.2f") -> str:
    return f"{number(row[name], spec)} (95% interval {number(row['low'], spec)} to {number(row['high'], spec)})"


def _headline(findings: Findings) -> str:
    raw, matched = (
        f"the LLM in {(arms['low'] > 0).sum()} and the humans in {(arms['high'] < 0).sum()}"
        for arms in (findings.comparisons, findings.matched)
    )
    return (
        f"Of {len(findings.comparisons)} arms, the predicted rating clearly favors {raw}. Matched for reply length "
        f"and position, it favors {matched}."
    )


def _technique(findings: Findings) -> str:
    arms, apart = findings.technique, findings.disagreements
    text = (
        f"Technique clearly favors the LLM in {(arms['low'] > 0).sum()} and the humans in {(arms['high'] < 0).sum()}."
    )
    if opposite := list(dict.fromkeys(apart["b"][apart["opposite"]])):
        return f"{text} It points the other way than the predicted rating for {wording.listed(opposite)}."
    return text


def _answers(study: Study, sample: int | None) -> dict[str, str | list[str]]:
    findings = study.findings
    observed = [] if findings.ratings is None else findings.ratings.comparisons.to_dict("records")
    real = [rating_wording.difference(row) for row in observed]
    tally = ", ".join(f"{count} {verdict}" for verdict, count in study.claims["verdict"].value_counts().items())
    cautions = [
        _CONFOUNDED,
        wording.SUBSTITUTION,
        f"Scores are predictions, and only Welivita has real ratings of both sides. {findings.transfer}",
    ]
    if sample is not None:
        cautions.insert(0, f"This is a quick look at up to {sample:,} conversations of each corpus, not the study.")
    main = next(pair for pair in explained_pairs(findings) if (pair.a, pair.b) == study.main)
    return {
        **({"Who was rated higher": real} if real else {}),
        "What goes with real ratings": atlas_answer(study.atlas),
        "Who scored higher": _headline(findings),
        f"Why, for {main.b}": why(findings, main),
        "Whose technique is better": _technique(findings),
        "The paper's claims": f"Of {len(study.claims)} claims: {tally}.",
        "The paper's procedure": _placebo_sentence(study),
        "What to distrust": cautions,
    }


def _placebo_sentence(study: Study) -> str:
    rows = study.procedure[study.procedure["system"] == study.main[1]].set_index("procedure").to_dict("index")
    if not rows:
        return "No reply that the LLM answered has an observed rating, so the procedure could not be run."
    return (
        f"Setting observed against predicted ratings, the paper found a Cliff's delta of {number(PAPER_DELTA)}. The "
        f"same procedure gives {_interval(rows[PAPER], 'delta', '+.3f')} for {study.main[1]}, and "
        f"{_interval(rows[PLACEBO], 'delta', '+.3f')} when the humans' own text stands in for the LLM's, where a "
        "fair procedure would give 0."
    )


def _arms_table(findings: Findings) -> Table:
    views = {"score": findings.comparisons, "matched": findings.matched, "technique": findings.technique}
    frame = findings.comparisons[["a", "b", "paired", "n"]].copy()
    for name, view in views.items():
        frame[[name, f"{name}_low", f"{name}_high"]] = view[["mean_difference", *_BOUNDS]]
    return Table(
        "arms",
        frame,
        "The LLM less the humans in each arm, with 95% intervals.",
        columns={"b": "LLM", "a": "Humans", "score": "Predicted rating"}
        | {"matched": "At equal length and position", "technique": "Technique"},
        intervals={name: (f"{name}_low", f"{name}_high") for name in views},
        formats=dict.fromkeys(views, "+.2f"),
    )


def _main_blocks(study: Study) -> list[Block]:
    findings, (high,) = study.findings, study.high_quality.to_dict("records")
    caption = (
        "Each LLM against the humans, with 95% intervals; to the right of zero the LLM is higher. One model measures "
        "both sides. The lower arms are paired with ESConv's humans, and Welivita's with its own."
    )
    return [
        Figure("main", main_figure(findings), caption),
        _arms_table(findings),
        Paragraph(
            "AnnoMI includes deliberate demonstrations of bad counseling. Against its "
            f"{high['n_a']:,} high-quality transcripts alone, GPT-4o's gap is {_interval(high, 'mean_difference')}."
        ),
    ]


def _claim_blocks(study: Study) -> list[Block]:
    blocks: list[Block] = [
        Paragraph(
            "The claims are those of Huang et al. (JMIR preprint 65435). A part of a claim is supported or "
            "contradicted when its estimate differs from zero at the 5% level, after Holm's correction among the "
            "claim's parts. A claim is supported only if all its parts are, and mixed if some point each way. The "
            "verdict is about direction, not size."
        ),
        Table(
            "claims",
            study.claims,
            "The paper's claims beside what we find. Differences are the LLM's figure less the humans'.",
            columns={"claim": "The paper's claim", "verdict": "Verdict", "finding": "What we find"}
            | {"tested_on": "Tested on", "other_arms": "On the other arms"},
            note="An LLM is set against ESConv's humans unless others are named, or it is Welivita's. "
            "The next-question models were told to ask a question, so claims about asking are not put to them.",
        ),
        Details("The estimates behind each verdict", [_evidence_table(study.evidence)]),
    ]
    if study.main[1] == MIBOT:
        untestable = (
            "We cannot run the paper's own comparison, of GPT-4o's replies to ESConv, because we know of no such "
            "replies that are public. MIBot stands in, so a verdict may reflect the setting as much as the model. "
            "Make them with the replay command and pass them with --replies, under a name that contains gpt-4o."
        )
        blocks.insert(0, Caution(untestable))
    return blocks


def _evidence_table(evidence: pd.DataFrame) -> Table:
    return Table(
        "claim_evidence",
        evidence.assign(expected=evidence["expected"].map({1: "above 0", -1: "below 0"})),
        "Every part of every claim, on every arm.",
        columns={"id": "Claim", "tested_on": "Tested on", "measure": "Measure", "expected": "Claimed"}
        | {"value": "Found", "p_holm": "p (Holm)", "verdict": "Verdict", "note": "Note"},
        intervals={"value": _BOUNDS},
        formats={"value": "+.3f", "p_holm": "p"},
        rows=len(evidence),
    )


def _procedure_blocks(procedure: pd.DataFrame) -> list[Block]:
    return [
        Paragraph(
            "The paper sets the ratings that humans really got against the ratings that a model predicts for GPT-4o. "
            "Real ratings are whole numbers that crowd at the top of the scale, and predictions crowd around the mean, "
            "so the two differ in rank and in spread whoever wrote the reply. The placebo shows by how much: it sets "
            "the same real ratings against predictions for the very replies that earned them. Any error in the "
            "model's overall level adds to it, and so does a choice of contexts with unusually high or low ratings."
        ),
        *([Figure("placebo", procedure_figure(procedure), _PLACEBO_CAPTION)] if len(procedure) else []),
        Table(
            "procedure",
            procedure.assign(procedure=procedure["procedure"].map(_PROCEDURES)),
            "Cliff's delta over ESConv's rated replies by each procedure. Negative favors the humans.",
            columns={"system": "LLM", "procedure": "Procedure", "replies_human": "Human replies"}
            | {"delta": "Cliff's delta", "p": "p", "mean_human": "Mean, humans", "mean_other": "Mean, other"}
            | {"sd_human": "SD, humans", "sd_other": "SD, other"},
            intervals={"delta": _BOUNDS},
            formats={"delta": "+.3f", "p": "p"}
            | dict.fromkeys(("mean_human", "mean_other", "sd_human", "sd_other"), ".2f"),
            note="p is the paper's Mann-Whitney test, which takes replies to be independent. The intervals take the "
            "conversation as the unit, and leave out the model's own uncertainty.",
        ),
    ]


def _corpus_blocks(study: Study, corpora: Described) -> list[Block]:
    return [
        Bullets([f"{each['name']}: {each['credit']}. Licence: {each['licence']}." for each in corpora]),
        Table(
            "joins",
            study.joins,
            "The published LLM replies to ESConv: those used, and those skipped and why.",
            columns={name: name.replace("_", " ").capitalize() for name in ("system", "rows", *OUTCOMES)},
            note="A row is used only if the human's message is a whole reply. Of several answers to one context, the "
            "first is used. Kang et al.'s model predates GPT-4o, and gpt-4o-mini is not GPT-4o.",
        ),
    ]
