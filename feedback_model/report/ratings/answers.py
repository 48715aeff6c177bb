"""What the first screen says of real ratings."""

from feedback_model.analysis.findings import Findings
from feedback_model.analysis.ratings.results import RatingFindings
from feedback_model.report.ratings import wording
from feedback_model.report.render.cells import count, number
from feedback_model.report.standard.wording import span

# What fits on one screen.
_PAIRS, _DRIVERS = 3, 3


def _means(ratings: RatingFindings) -> list[str]:
    return [
        f"{row['system']} was rated {number(row['mean'], '.2f')} on average"
        + (f" (95% interval {span(row, '.2f')})." if row["low"] <= row["high"] else ".")
        for row in ratings.systems.head(_PAIRS).to_dict("records")
    ]


def _differences(ratings: RatingFindings) -> list[str]:
    rows = ratings.comparisons.to_dict("records")
    sentences = [wording.difference(row) for row in rows[:_PAIRS]]
    if len(rows) > _PAIRS:
        sentences.append(f"See Real ratings for {count(len(rows) - _PAIRS, 'more pair')}.")
    return sentences


def rating_answers(findings: Findings) -> dict[str, str | list[str]]:
    """Questions and their answers; none without ratings."""
    ratings = findings.ratings
    if ratings is None:
        return {}
    caution = [ratings.caution] if ratings.caution else []
    if ratings.comparisons.empty:
        first = {"How people rated it": _means(ratings) + caution}
    else:
        first = {"Who was rated higher": _differences(ratings) + caution}
    answers = first | {
        "What goes with the ratings": wording.drivers(findings, ratings, _DRIVERS),
        "Do the predictions agree": [wording.agreement(ratings), *wording.contradictions(findings, ratings)[:1]],
    }
    return {question: sentences[0] if len(sentences) == 1 else sentences for question, sentences in answers.items()}
