"""What the first screen and the methods paragraph say, and what they must not."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from feedback_model.api.reading import read
from feedback_model.api.reporting import build_report
from feedback_model.report.render.page import Figure, Quote, Table
from feedback_model.report.standard.assemble import build_page
from feedback_model.report.standard.first_screen import first_screen
from feedback_model.report.standard.methods import methods_paragraph, references
from feedback_model.report.standard.technique import disagreement

EXAMPLES = Path(__file__).parents[2] / "data" / "examples.csv"


def report(table, **options):
    return build_report(table, model="esconv-v1", **options)


def said(answers):
    return " ".join(it if isinstance(it, str) else " ".join(it) for it in answers.values())


@pytest.fixture(scope="module")
def paired():
    return report(EXAMPLES, pair_by="conversation_id")


@pytest.fixture(scope="module")
def rated():
    """Single exchanges, in which people prefer the system that the model does not."""
    first = read(EXAMPLES).groupby(["system", "conversation_id"]).head(2)
    table = pd.concat(first.assign(conversation_id=first["conversation_id"] + str(n)) for n in range(3))
    rating = np.where(table["system"] == "example-advising", 2, 1) + (np.arange(len(table)) % 6 == 1)
    return report(table.assign(feedback=np.where(table["speaker"] == "counselor", rating, np.nan)))


def test_reasons_have_a_subject_and_agree_with_the_data(paired):
    page, findings = paired
    leader = findings.systems.set_index("system")["mean"].idxmax()
    assert page.answers["Why"][0].startswith(
        f"{leader} {findings.model.catalogue['relevance'].plain.higher}, which adds"
    )
    assert findings.cue_differences.set_index("cue").loc["relevance", "difference"] < 0
    assert not re.search("[†‡]", said(page.answers))


def test_the_example_is_a_real_reply_of_that_system_with_its_words_marked(paired):
    (quote,) = (block for block in paired[0].asides["Why"] if isinstance(block, Quote))
    table = read(EXAMPLES)
    assert quote.text in set(table["text"][table["system"] == quote.source]) and quote.marks


def test_no_gap_without_flagged_replies_when_most_were_removed(paired):
    _, findings = paired
    assert findings.systems["flagged_share"].max() > 0.5 and "Without them" not in said(first_screen(findings).answers)
    kept = replace(findings, unflagged=findings.unflagged.assign(representative=True))
    assert "Without them the gap is" in said(first_screen(kept).answers)


@pytest.mark.parametrize("withheld", ["", "technique differs"])
def test_equivalent_is_said_only_where_it_is_earned(paired, withheld):
    _, findings = paired
    close = findings.comparisons.assign(equivalence_p=0.001, equivalent=not withheld, equivalence_withheld=withheld)
    text = said(first_screen(replace(findings, comparisons=close)).answers)
    assert ("equivalent" in text) == (not withheld) and withheld in text


def test_a_disagreement_with_technique_is_said(paired):
    _, findings = paired
    assert "disagree" not in said(first_screen(findings).answers)
    other = replace(findings, technique=findings.technique.assign(verdict="higher"))
    expected = "example-attentive is predicted to land better, but example-advising has the better technique"
    assert expected in first_screen(other).answers["Technique"]
    assert disagreement("a", "b", "untested", "lower") == ""


def test_a_model_that_has_learned_nothing_ranks_no_cues(paired):
    _, findings = paired
    manifest = {**findings.model.manifest, "metrics": {**findings.model.metrics, "beats_constant": False}}
    page = build_page(replace(findings, model=replace(findings.model, manifest=manifest)))
    names = {block.name for block in page.blocks() if isinstance(block, Table | Figure)}
    assert not [name for name in names if name.startswith(("importance", "beeswarm", "gap-", "dependence"))]
    assert "no cues are ranked" in page.answers["Why"] and page.summary["importance"] == []


def test_real_ratings_lead_and_predictions_give_no_effect_size(rated):
    page, findings = rated
    assert next(iter(page.answers)) == "Who was rated higher" and "Predicted" not in page.title
    deltas = re.findall(r"Cliff’s delta (?:is )?([+−][\d.]+\d)", said(page.answers))
    assert deltas == [f"{findings.ratings.comparisons['cliffs_delta'].iloc[0]:+.2f}"]


def test_single_exchanges_leave_out_earlier_replies_and_stages(rated):
    page, _ = rated
    figures = {block.name: block.figure for block in page.blocks() if isinstance(block, Figure)}
    titles = [axes.get_title("left") for figure in figures.values() for axes in figure.axes]
    assert "earlier" not in " ".join([said(page.answers), *titles]).lower()
    assert not {"stage-paths", "by-stage", "importance-by-stage"} & set(figures)
    assert all(axes.get_visible() and axes.has_data() for figure in figures.values() for axes in figure.axes)


def test_methods_name_no_test_for_a_single_transcript():
    _, findings = report(read(EXAMPLES).head(6), text=False)
    assert not re.search("t test|Holm|equivalence|Intervals|CR2", methods_paragraph(findings))
    assert not any(isinstance(it, Quote) for blocks in first_screen(findings).asides.values() for it in blocks)


def test_every_citation_has_its_reference(paired, rated):
    for page, _ in (paired, rated):
        cited = set(re.findall(r"\(([^\s,()]+)[^()]*?, (\d{4})\)", page.summary["methods"]))
        listed = {re.match(r"([^,]+),.*?\((\d{4})\)", it).groups() for it in references(page.summary["methods"])}
        assert cited == listed and len(cited) > 6
