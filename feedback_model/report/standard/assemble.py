"""The page that `report` writes. To add to it, put a `Section` into the page's `sections` before writing."""

from feedback_model.analysis.findings import Findings
from feedback_model.report.ratings.sections import rating_sections
from feedback_model.report.render.cells import count
from feedback_model.report.render.glossary import cue_terms
from feedback_model.report.render.page import Page
from feedback_model.report.standard import wording
from feedback_model.report.standard.accuracy import accuracy_section
from feedback_model.report.standard.comparisons import comparison_section
from feedback_model.report.standard.cues import cue_section
from feedback_model.report.standard.first_screen import first_screen, ratings_lead
from feedback_model.report.standard.gaps import gap_section
from feedback_model.report.standard.methods import (
    Inputs,
    library_versions,
    methods_paragraph,
    methods_section,
    references,
)
from feedback_model.report.standard.scores import score_section
from feedback_model.report.standard.skills import skill_section
from feedback_model.report.standard.technique import technique_section
from feedback_model.report.standard.viewer import viewer_section

# What the summary leaves empty for a model that has learned nothing.
_RANKINGS = ("importance", "importance_by_system", "importance_by_stage", "correlated_cues", "within")


def _heading(findings: Findings) -> tuple[str, str]:
    data = findings.data
    systems = wording.listed(data.systems) if len(data.systems) <= 3 else count(len(data.systems), "system")
    sizes = [count(int(data.keys.conversation.max()) + 1, "conversation")]
    sizes += [count(len(data.scored), "reply", "replies")] if findings.model.level == "reply" else []
    if findings.ratings is not None and ratings_lead(findings):
        low, high = findings.ratings.scale
        given = f"{count(findings.ratings.ratings, 'real rating')}, from {low:g} to {high:g}"
        return f"Ratings: {systems}", " · ".join([given, *sizes])
    meaning = f"How seekers are likely to rate the counselor, from {wording.scale(findings)}"
    return f"Predicted feedback: {systems}", " · ".join([meaning, *sizes])


def build_page(findings: Findings, *, inputs: Inputs = ()) -> Page:
    """`inputs` are the names and checksums of the files that were read."""
    (title, subtitle), screen, methods = _heading(findings), first_screen(findings), methods_paragraph(findings, inputs)
    rated = rating_sections(findings)
    predicted = [score_section(findings), comparison_section(findings), technique_section(findings)]
    size_set, direction_set = findings.model.set_share(findings.data.scored)
    return Page(
        title,
        subtitle=subtitle,
        answers=screen.answers,
        asides=screen.asides,
        sections=[
            *([*rated, *predicted] if ratings_lead(findings) else [*predicted, *rated]),
            gap_section(findings),
            cue_section(findings),
            skill_section(findings),
            viewer_section(findings),
            accuracy_section(findings),
            methods_section(findings, inputs),
        ],
        terms=cue_terms(findings.model.catalogue),
        summary={
            "answers": screen.answers,
            **findings.summary(),
            **({} if findings.model.has_learned else {name: [] for name in _RANKINGS}),
            "inputs": inputs,
            "versions": library_versions(),
            "methods": methods,
            "references": references(methods),
            "set_share": {"size": size_set, "direction": direction_set},
        },
    )
