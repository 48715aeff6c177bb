"""A judge's verdicts and scores on the page, beside predicted feedback."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from feedback_model.analysis.observers import beside_scores as observers
from feedback_model.analysis.observers.judgements import OVERALL, PAIR, JudgementSummary, summarize
from feedback_model.notices import warn
from feedback_model.report.render.cells import count, number
from feedback_model.report.render.drawing import interval_plot
from feedback_model.report.render.page import (
    Block,
    Bullets,
    Caution,
    Details,
    Figure,
    Heading,
    Paragraph,
    Section,
    Table,
)
from feedback_model.report.render.writing import jsonable

BESIDE = "Beside predicted feedback"
LISTED = 10
_OBSERVER = (
    "These numbers are an observer's view, not the seeker's: a judge reads the transcript from outside. Predicted "
    "feedback estimates what the seeker would say. Neither is the truth, so a disagreement is a reason to read on."
)
_SYSTEMS = {"system_a": "System a", "system_b": "System b"}
_INTERVAL = ("low", "high")


def judgement_sections(
    judgements: pd.DataFrame, rows: pd.DataFrame, *, text: bool = True, seed: int = 0
) -> tuple[list[Section], dict[str, Any]]:
    """A section and a summary per rubric. `rows` are scored replies. Without `text` the reasoning is left out."""
    predicted = observers.predictions(rows)
    sections, summaries = [], {}
    for rubric, table in judgements.groupby("rubric", sort=False):
        summary = summarize(table, seed=seed)
        blocks: list[Block] = [Caution(_OBSERVER), Bullets(list(describe_judgements(summary, stages=False)))]
        beside: dict[str, Any] = {}
        if summary.judges["parsed"].any():
            more, beside = (_pairwise if summary.pairwise else _on_scale)(table, summary, predicted, seed)
            blocks += more
        blocks.append(_judges_table(summary))
        if text:
            blocks.append(_reasoning(table, summary))
        sections.append(Section(f"A judge's view: {rubric}", blocks))
        summaries[str(rubric)] = jsonable(summary) | {"view": "observer", "beside_predicted_feedback": jsonable(beside)}
    return sections, summaries


def describe_judgements(summary: JudgementSummary, *, stages: bool = True) -> Iterator[str]:
    """The results in sentences, for the page and for the terminal."""
    for judge in summary.judges.to_dict("records"):
        sentence = f"{judge['judge']}: {judge['parsed']:,} of {count(judge['asked'], 'judgement')} could be read."
        if judge["not_asked"]:
            sentence += f" {judge['not_asked']:,} more were not asked for, as there was no whole reply to judge."
        if judge["shortened"]:
            sentence += f" In {judge['shortened']:,}, a conversation broke off and only its start was judged."
        if summary.pairwise and judge["parsed"]:
            sentence += f" Swapping the order changed {number(judge['flip_rate'], '.0%')} of them."
            if pd.notna(judge["longer_rate"]):
                sentence += f" The longer conversation won {number(judge['longer_rate'], '.0%')} of decided verdicts."
        yield sentence
    for rate in summary.win_rates.to_dict("records"):
        if rate["n"] and (rate["level"] == OVERALL or (stages and rate["level"] == "stage")):
            share, low, high = (number(rate[name], ".0%") for name in ("win_rate", "low", "high"))
            yield (
                f"{rate['system_a']} against {rate['system_b']}, {rate['name']}: win rate {share} "
                f"(95% interval {low} to {high}, {count(rate['n'], 'role')})."
            )
    if len(summary.ranking):
        ranked = (
            f"{row['rank']}. {row['system']} ({number(row['strength'], '+.2f')})"
            for row in summary.ranking.to_dict("records")
        )
        yield f"Bradley-Terry ranking: {', '.join(ranked)}."
    if len(summary.scores):
        for system, scores in summary.scores[summary.scores["n"] > 0].groupby("system", sort=False):
            means = ", ".join(f"{row['skill']} {number(row['mean'], '.2f')}" for row in scores.to_dict("records"))
            yield f"{system}, mean of up to {count(scores['n'].max(), 'conversation')}: {means}."


def unmatched(systems: pd.Series, predicted: pd.DataFrame) -> Caution:
    """For a table of which no row meets a scored conversation."""
    message = (
        f"Nothing can be set beside predicted feedback: the table is about {', '.join(systems.unique())} and the "
        f"report about {', '.join(predicted['system'].unique())}, and no system and conversation id is in both. "
        "Give both commands the same inputs under the same names."
    )
    warn(message)
    return Caution(message)


def correlation_table(name: str, frame: pd.DataFrame, heading: str) -> Table:
    return Table(
        name,
        frame,
        "Rank correlation with predicted feedback, across conversations.",
        columns={"name": heading, "n": "Conversations", "spearman": "Spearman [95% interval]"},
        intervals={"spearman": _INTERVAL},
        formats={"spearman": "+.2f"},
        note="Intervals need ten different conversation ids, and are not corrected for the number of rows.",
    )


def _pairwise(
    table: pd.DataFrame, summary: JudgementSummary, predicted: pd.DataFrame, seed: int
) -> tuple[list[Block], dict[str, Any]]:
    blocks = [*_win_rates(summary), Heading(BESIDE)]
    roles = observers.roles_beside(table, predicted)
    if roles.empty:
        return [*blocks, unmatched(pd.concat([table[side] for side in PAIR]), predicted)], {}
    pairs = observers.pairs_beside(roles)
    agreed, decided = int(roles["agree"].sum()), int(roles["agree"].count())
    results = {"win_rate": "a's win rate", "predicted_difference": "Predicted feedback, a minus b"}
    favours = {"judge_favours": "Judge favours", "model_favours": "Model favours"}
    blocks += [
        Paragraph(
            f"Of {count(len(roles), 'pair')} of conversations, the judge and the model favour the same system in "
            f"{agreed:,} and opposite systems in {decided - agreed:,}; in {len(roles) - decided:,} one of them sees no "
            "difference."
        ),
        Table(
            f"judge_{summary.rubric}_beside_feedback",
            pairs,
            "The judge and the model on the same roles.",
            columns=_SYSTEMS | {"n": "Roles"} | results | {"agreement": "Agree [95% interval]", "spearman": "Spearman"},
            intervals={"agreement": _INTERVAL},
            formats={"win_rate": ".0%", "predicted_difference": "+.3f", "agreement": ".0%", "spearman": "+.2f"},
        ),
        Table(
            f"judge_{summary.rubric}_roles",
            roles.rename(columns={"share": "win_rate"}),
            "Role by role, the sharpest disagreements first.",
            columns={"conversation_id": "Role"} | _SYSTEMS | results | favours,
            formats={"win_rate": ".0%", "predicted_difference": "+.3f"},
            rows=LISTED,
        ),
    ]
    return blocks, {"pairs": pairs, "agree": agreed, "disagree": decided - agreed, "undecided": len(roles) - decided}


def _win_rates(summary: JudgementSummary) -> list[Block]:
    rates, name = summary.win_rates, f"judge_{summary.rubric}"
    broad = rates[rates["level"] != "skill"]
    plotted = broad.assign(
        label=broad["name"], value=broad["win_rate"], series=broad["system_a"] + " against " + broad["system_b"]
    )
    counts = {"a_wins": "a wins", "ties": "Ties", "b_wins": "b wins", "unparsed": "Unparsed"}
    options: dict[str, Any] = {
        "columns": _SYSTEMS | {"name": "On", "n": "Roles", "win_rate": "a's win rate [95% interval]"} | counts,
        "intervals": {"win_rate": _INTERVAL},
        "formats": {"win_rate": ".0%"},
        "note": "A tie counts half and an unparsed verdict not at all. Intervals are over roles.",
    }
    blocks: list[Block] = [
        Figure(
            f"{name}_win_rates",
            interval_plot(plotted, xlabel="Win rate of the system named first (0.5 is even)", line=0.5),
            "Win rates by stage, with 95% intervals over roles.",
        ),
        Table(f"{name}_win_rates", broad, "Win rates by stage.", **options),
        Details(
            "Skill by skill",
            [Table(f"{name}_skills", rates[rates["level"] == "skill"], "Win rates by skill.", **options)],
        ),
    ]
    if len(summary.ranking):
        blocks.append(
            Table(
                f"{name}_ranking",
                summary.ranking,
                "Bradley-Terry ranking.",
                columns={"rank": "Rank", "system": "System", "n": "Roles", "strength": "Strength [95% interval]"},
                intervals={"strength": _INTERVAL},
                formats={"strength": "+.2f"},
                note="Strengths are log odds: a lead of 1 means winning 73% of the time.",
            )
        )
    return blocks


def _on_scale(
    table: pd.DataFrame, summary: JudgementSummary, predicted: pd.DataFrame, seed: int
) -> tuple[list[Block], dict[str, Any]]:
    scores, name = summary.scores, f"judge_{summary.rubric}"
    scale = f"{table['scale_low'].min():g} to {table['scale_high'].max():g}"
    plotted = scores.assign(label=scores["skill"].str.replace("_", " "), value=scores["mean"], series=scores["system"])
    blocks: list[Block] = [
        Figure(
            f"{name}_scores", interval_plot(plotted, xlabel=f"Mean score, {scale}", line=None), "The judge's scores."
        ),
        Table(
            f"{name}_scores",
            scores,
            f"The judge's scores, from {scale}.",
            columns={
                "system": "System",
                "skill": "Skill",
                "n": "Conversations",
                "mean": "Mean [95% interval]",
                "unparsed": "Unparsed",
            },
            intervals={"mean": _INTERVAL},
            formats={"mean": ".2f"},
        ),
        Heading(BESIDE),
    ]
    both = observers.conversations_beside(table, predicted)
    if both.empty:
        return [*blocks, unmatched(table["system"], predicted)], {}
    systems = both.groupby("system").agg(
        n=("judged", "size"), judged=("judged", "mean"), predicted=("predicted", "mean")
    )
    related = observers.correlations(table.assign(name=table["skill"], value=table["score"]), predicted, seed=seed)
    judged = "Judge: overall" if (table["skill"] == OVERALL).any() else "Judge: mean of skills"
    results = {"judged": judged, "predicted": "Predicted feedback"}
    blocks += [
        Table(
            f"{name}_beside_feedback",
            systems.reset_index(),
            "The judge and the model on the same conversations. Their scales differ: compare the order.",
            columns={"system": "System", "n": "Conversations"} | results,
            formats=dict.fromkeys(results, ".2f"),
        ),
        correlation_table(f"{name}_correlations", related, "Skill"),
        Table(
            f"{name}_conversations",
            both,
            "Conversation by conversation, from where the two disagree most to where they agree.",
            columns={"system": "System", "conversation_id": "Conversation"} | results | {"rank_gap": "Percentile gap"},
            formats=dict.fromkeys(results, ".2f") | {"rank_gap": "+.0%"},
            note="A positive gap means that the judge ranks the conversation higher than the model does.",
            rows=LISTED,
        ),
    ]
    return blocks, {"systems": systems.reset_index(), "correlations": related}


def _judges_table(summary: JudgementSummary) -> Table:
    pairwise = {"flip_rate": "Order flips", "first_rate": "Picks the first shown", "longer_rate": "Longer one wins"}
    biases = pairwise if summary.pairwise else {"length_spearman": "Spearman with length"}
    return Table(
        f"judge_{summary.rubric}_reliability",
        summary.judges,
        "How far each judge can be trusted.",
        columns={"judge": "Judge", "asked": "Asked", "parse_rate": "Readable"} | biases,
        intervals={"longer_rate": ("longer_low", "longer_high")} if summary.pairwise else {},
        formats=dict.fromkeys(["parse_rate", *pairwise], ".0%") | {"length_spearman": "+.2f"},
        note="Length is the counselor's words. A longer conversation may also be a better one.",
    )


def _reasoning(table: pd.DataFrame, summary: JudgementSummary) -> Details:
    if summary.pairwise:
        who = table["system_a"] + " (a) against " + table["system_b"] + " (b)"
        columns = {"verdict": "Verdict", "reasoning": "With a shown as A", "reasoning_b_first": "With b shown as A"}
    else:
        who, columns = table["system"], {"score": "Score", "reasoning": "Reasoning"}
    # One column says what was judged, which leaves the page's width to the reasoning.
    judged = who + ", " + table["conversation_id"] + ", " + table["skill"].str.replace("_", " ")
    answers = Table(
        f"judge_{summary.rubric}_reasoning",
        table.assign(judged=judged)[["judge", "judged", *columns]],
        "The judge's answers.",
        columns={"judged": "Judged"} | ({"judge": "Judge"} if len(summary.judges) > 1 else {}) | columns,
        formats={"score": "g"},
        rows=27,
    )
    return Details("The judge's reasoning", [answers])
