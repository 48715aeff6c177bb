"""The page that `report` writes. To add to it, put a `Section` into the page's `sections` before writing."""

from feedback_model.analysis.findings import Findings
from feedback_model.report.render.cells import count
from feedback_model.report.render.glossary import cue_terms
from feedback_model.report.render.page import Page
from feedback_model.report.standard.comparisons import comparison_section
from feedback_model.report.standard.cues import cue_section
from feedback_model.report.standard.first_screen import first_screen
from feedback_model.report.standard.gaps import gap_section
from feedback_model.report.standard.methods import (
    Inputs,
    accuracy_section,
    library_versions,
    methods_paragraph,
    methods_section,
)
from feedback_model.report.standard.scores import score_section
from feedback_model.report.standard.skills import skill_section
from feedback_model.report.standard.viewer import viewer_section
from feedback_model.report.standard.wording import listed


def build_page(findings: Findings, *, inputs: Inputs = ()) -> Page:
    """`inputs` are the names and checksums of the files that were read."""
    data, (low, high) = findings.data, findings.model.scale
    sizes = [count(int(data.keys.conversation.max()) + 1, "conversation")]
    sizes += [count(len(data.scored), "reply", "replies")] if findings.model.level == "reply" else []
    answers = first_screen(findings)
    return Page(
        f"Predicted feedback: {listed(data.systems) if len(data.systems) <= 3 else count(len(data.systems), 'system')}",
        subtitle=f"How seekers are likely to rate the counselor, from {low:g} to {high:g} · {' · '.join(sizes)}",
        answers=answers,
        sections=[
            score_section(findings),
            comparison_section(findings),
            gap_section(findings),
            cue_section(findings),
            skill_section(findings),
            viewer_section(findings),
            accuracy_section(findings),
            methods_section(findings, inputs),
        ],
        terms=cue_terms(findings.model.catalogue),
        summary={
            "answers": answers,
            **findings.summary(),
            "inputs": inputs,
            "versions": library_versions(),
            "methods": methods_paragraph(findings, inputs),
        },
    )
