"""What a rewording changes, in sentences that the terminal and the workbench share."""

from feedback_model.analysis.explanation.rewording import SMALLEST_TECHNIQUE, Change, Shift
from feedback_model.report.render.cells import number
from feedback_model.report.render.glossary import term_name


def _moved(name: str, points: float, matters: bool, smallest: float, reasons: list[Shift]) -> str:
    if round(points, 2) == 0:
        return f"{name} stays the same."
    moved = f"{name} {'rises' if points > 0 else 'falls'} by {abs(points):.2f}"
    if not matters:
        return f"{moved}, which is too small to mean anything (under {smallest:.2f})."
    why = "; ".join(f"{reason.says} ({number(reason.points, '+.2f')})" for reason in reasons)
    return f"{moved}. The rewording {why}." if why else f"{moved}."


def describe_change(change: Change) -> list[str]:
    """Flags come first, since they outweigh either number."""
    said = [f"It is now flagged “{term_name(f'flag:{flag}')}”." for flag in change.flags_added]
    said += [f"It is no longer flagged “{term_name(f'flag:{flag}')}”." for flag in change.flags_removed]
    said += [
        _moved("The score", change.score, change.score_matters, change.smallest, change.score_reasons),
        _moved("Technique", change.technique, change.technique_matters, SMALLEST_TECHNIQUE, change.technique_reasons),
    ]
    if change.score_matters and change.technique_matters and change.score * change.technique < 0:
        said.append("The two disagree here: the model of seekers and the view of trained coders part ways.")
    return said
