"""The real ratings in sentences. They speak of association, never of cause."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from feedback_model.analysis.findings import Findings
from feedback_model.analysis.ratings.drivers import FEWEST_CONVERSATIONS
from feedback_model.analysis.ratings.results import RatingFindings
from feedback_model.report.render.cells import count, number
from feedback_model.report.standard.wording import listed, p_value, single_exchanges, span
from feedback_model.stats.intervals import ALPHA

Row = Mapping[Any, Any]
EFFECT = "+.2f"
# A cue with this effect would be the rating itself.
_IMPLAUSIBLE = 1
_MEASURES = {"score": "the predicted score", "technique": "technique", "words": "a mere count of words"}


def what_was_rated(ratings: RatingFindings) -> str:
    low, high = ratings.scale
    of = "replies in" if ratings.level == "reply" else f"“{ratings.name}” for"
    raters = f", by {count(ratings.raters, 'rater')}" if ratings.raters else ""
    return (
        f"{count(ratings.ratings, 'rating')} of {of} {count(ratings.conversations, 'conversation')}{raters}. "
        f"They run from {low:g} to {high:g}."
    )


def difference(row: Row) -> str:
    """One pair's result, with the better-rated system as the subject."""
    a, b, gap = row["a"], row["b"], row["mean_difference"]
    means = f"{number(row['mean_b'], '.2f')} against {number(row['mean_a'], '.2f')}"
    if row["verdict"] == "untested":
        return f"{b} was rated {means} for {a}. {row['note']}"
    lead = {
        "higher": f"{b} was rated higher than {a}",
        "lower": f"{b} was rated lower than {a}",
        "unclear": f"{b} was not rated clearly differently from {a}",
    }[row["verdict"]]
    test = p_value(row["p"])
    if row["p"] < ALPHA <= row["p_holm"]:
        test += f", but {p_value(row['p_holm'])} after correcting for all pairs"
    return (
        f"{lead}: {means}, a difference of {number(gap, EFFECT)} (95% interval {span(row, EFFECT)}, {test}). "
        f"Cliff’s delta is {number(row['cliffs_delta'], EFFECT)}, {row['band']}."
    )


def agreement(ratings: RatingFindings) -> str:
    """How well the predictions follow the ratings, beside the rival that costs nothing."""
    rows = {row["measure"]: row for row in ratings.agreement.to_dict("records")}
    score = rows["score"]
    if pd.isna(score["low"]):
        return "There are too few different ratings to tell how well the predictions follow them."
    if score["high"] < 0:
        how = "go against these ratings"
    elif score["low"] <= 0:
        how = "do not clearly follow these ratings"
    else:
        how = "follow these ratings " + (
            "weakly" if score["spearman"] < 0.3 else "moderately" if score["spearman"] < 0.6 else "closely"
        )
    rivals = [
        f"{_MEASURES[name]} reaches {number(rows[name]['spearman'], '.2f')}"
        for name in ("technique", "words")
        if pd.notna(rows[name]["spearman"])
    ]
    others = f" For comparison, {listed(rivals)}." if rivals else ""
    return f"The predicted scores {how}: Spearman {number(score['spearman'], '.2f')} ({span(score, '.2f')}).{others}"


def contradictions(findings: Findings, ratings: RatingFindings) -> list[str]:
    """A sentence for each pair whose predictions show a gap that the ratings do not, or the other way."""
    predicted = {(row["a"], row["b"]): row["verdict"] for row in findings.comparisons.to_dict("records")}
    sentences = []
    for row in ratings.comparisons.to_dict("records"):
        a, b = row["a"], row["b"]
        verdict = predicted[a, b]
        if verdict != row["verdict"] and "untested" not in (verdict, row["verdict"]):
            says = f"no clear gap between {b} and {a}" if verdict == "unclear" else f"{b} {verdict} than {a}"
            sentences.append(f"The predictions put {says}, unlike the ratings. Trust the ratings.")
    return sentences


def driver(findings: Findings, row: Row) -> str:
    cue = findings.model.catalogue.get(row["cue"])
    does = cue.plain.higher if cue else f"shows more “{row['label']}”"
    held = f"; in public data this {row['held']}" if row["held"] else ""
    return (
        f"Ratings are {'higher' if row['effect'] > 0 else 'lower'} where the counselor {does} "
        f"(standardised effect {number(row['effect'], EFFECT)}, interval {span(row, EFFECT)}{held})."
    )


def power(ratings: RatingFindings) -> str:
    found = ratings.detectable
    if found.among_all >= _IMPLAUSIBLE:
        return "With so few ratings the smallest detectable effect is larger than any that is plausible."
    return (
        f"The smallest detectable effect here is about {number(found.among_all, '.2f')} standard deviations of the "
        f"rating, or {number(found.chosen, '.2f')} for a single cue chosen beforehand. Weaker ones may exist unseen."
    )


def drivers(findings: Findings, ratings: RatingFindings, most: int) -> list[str]:
    """The strongest drivers, or why there is none."""
    if ratings.drivers.empty:
        if ratings.conversations < FEWEST_CONVERSATIONS:
            return [f"It takes {FEWEST_CONVERSATIONS} rated conversations to look for cues that go with the ratings."]
        return ["No cue could be tested: the ratings or the replies hardly vary once all else is held equal."]
    if ratings.strongest.empty:
        return [f"Nothing that the counselor does clearly goes with the ratings. {power(ratings)}"]
    return [driver(findings, row) for row in ratings.strongest.head(most).to_dict("records")]


def held_equal(findings: Findings, ratings: RatingFindings) -> str:
    place = "position" if ratings.level == "reply" else "the number of replies"
    things = ["length"] if single_exchanges(findings) else ["length", place]
    things += ["the system"] * (len(ratings.systems) > 1)
    things += ["who rated"] * (ratings.raters > 1)
    things += [f"“{findings.data.group}”"] * (findings.data.group is not None)
    if ratings.within_prompt > 0.5:
        return listed([*things, "the very message that was answered"])
    return listed([*things, "how much the seeker had said, and in what mood"])


def quoted(labels: Sequence[str], most: int = 5) -> str:
    names = [f"“{label}”" for label in labels]
    return listed(names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most} others"])
