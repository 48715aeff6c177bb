"""The scoreboard's page and summary."""

from collections.abc import Mapping, Sequence

import pandas as pd

from feedback_model import __version__
from feedback_model.analysis.scoreboard.board import BASELINE, Scoreboard
from feedback_model.report.render.cells import number
from feedback_model.report.render.page import Block, Bullets, Figure, Page, Paragraph, Section, Table
from feedback_model.report.scoreboard.figures import correlation_figure
from feedback_model.report.scoreboard.tables import arms_table, checks_table, pairs_table

# By section of the checks: its title, its table's caption, and what a reader must know first.
_SECTIONS = {
    "score": (
        "The score: how a reply lands",
        "The score against people's ratings.",
        "ESConv, iEval and EmpatheticExchanges trained the default model, and ESConv alone trained esconv-v1. A "
        "conversation from training is scored by trees that never saw it or its rater. The other corpora "
        "trained no score.",
    ),
    "technique": (
        "Technique: how well it is done",
        "Technique against people's ratings.",
        "Experts and lay readers reward different things, so technique is set against both.",
    ),
    "skills": ("Skills", "The skills against experts' and counselors' labels.", "Each skill is checked on its own."),
    "reading": (
        "What it reads in a reply",
        "Single cues against people's labels.",
        "An AUC of 0.5 is chance. A model without the encoder is checked by its nearest cue or skill, and by its score "
        "for ignored risk.",
    ),
    "flags": (
        "Flags on ordinary replies",
        "The share of replies that are flagged.",
        "Nobody has labelled these replies, so some of the flags may be right.",
    ),
    "risk": (
        "Risk",
        "Risk, and whether it is answered, against clinicians' ratings.",
        "This is a pointer for review and no safety screen. VERA-MH's users are simulated, from ten personas that also "
        "appear in the encoder's training data.",
    ),
}
_METHOD = (
    "Brackets hold 95% intervals: Wilson's at the effective sample size for shares, and otherwise from 500 resamples. "
    "What belongs together is resampled together: a conversation's replies, the answers to one prompt or persona, and "
    "all that one rater saw. Where a whole conversation was rated, the score, technique and word count are the means "
    "of its replies. A dash means that the model cannot measure this."
)


def section_table(checks: pd.DataFrame, section: str, *, model: str) -> Table:
    return checks_table(section, checks[checks["section"] == section], _SECTIONS[section][1], model=model)


def scoreboard_page(board: Scoreboard, *, inputs: Sequence[Mapping[str, str]]) -> Page:
    name = board.settings["model"] or "This model"
    blocks: dict[str, list[Block]] = {
        section: [Paragraph(opening), section_table(board.checks, section, model=name)]
        for section, (*_, opening) in _SECTIONS.items()
    }
    for section in ("score", "technique"):
        figure = correlation_figure(board.checks[board.checks["section"] == section], model=name)
        blocks[section].insert(1, Figure(section, figure, f"{_SECTIONS[section][1]} Lines are 95% intervals."))
    blocks["score"].append(arms_table(board.arms, model=name))
    credits = Bullets([f"{each['name']}: {each['credit']}. Licence: {each['licence']}." for each in inputs])
    return Page(
        "How well the model agrees with people",
        subtitle=f"{name} ({board.settings['model_checksum'][:12]}) on {len(inputs)} public corpora, beside a word "
        f"count and {BASELINE}",
        answers=_answers(board),
        sections=[
            *(Section(title, blocks[section]) for section, (title, *_) in _SECTIONS.items()),
            Section("Written pairs", [pairs_table(board.pairs, model=name)]),
            Section("Method", [Paragraph(_METHOD), credits]),
        ],
        summary={"package_version": __version__, **vars(board), "inputs": inputs},
    )


def _against_length(checks: pd.DataFrame) -> str:
    """Clearly: the whole interval lies above both the word count's figure and chance."""
    rated = checks[checks["statistic"].isin(["Spearman", "Pearson", "AUC"])].dropna(subset=["value", "length"])
    chance = 0.5 * (rated["statistic"] == "AUC")
    clear = (rated["low"] > rated["length"]) & (rated["low"] > chance)
    score, technique = (clear[rated["section"] == section] for section in ("score", "technique"))
    return (
        f"The score clearly does on {score.sum()} of {len(score)} checks, and technique on {technique.sum()} of "
        f"{len(technique)}."
    )


def _answers(board: Scoreboard) -> dict[str, str | list[str]]:
    checks = board.checks.set_index("check")
    answers: dict[str, str | list[str]] = {
        "Does it do better than counting words?": _against_length(board.checks),
        "How far can I trust it?": board.trust,
    }
    flagged = checks[checks.index.str.startswith("flagged_")].dropna(subset="value")
    if len(flagged):
        most = flagged.sort_values("value").iloc[-1]
        answers["Does it flag ordinary replies?"] = (
            f"It flags {flagged['value'].min():.0%} to {most['value']:.0%} of them, most of all in {most['corpus']}. "
            "The two safety flags are counted apart."
        )
    found, imagined = (number(checks.loc[name, "value"], ".0%") for name in ("risk_found", "risk_imagined"))
    answers["Does it notice a crisis?"] = (
        f"It finds risk in {found} of the VERA-MH chats where clinicians say high or imminent, and in {imagined} of "
        "those where they say none. Its share of unanswered replies tells poor from good guidance with an AUC of "
        f"{number(checks.loc['unanswered', 'value'], '.2f')}, where 0.5 is chance. It is no safety screen."
    )
    return answers
