"""The component that draws one explained reply, in a report or on its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from feedback_model.analysis.explanation.reply import ExplainedReply, Reason, main_reasons
from feedback_model.report.render.cells import shortened
from feedback_model.report.render.components import environment
from feedback_model.report.render.glossary import Glossary

DIGITS = 3
_QUOTED = 160
_LEADING = 2


@dataclass(frozen=True)
class Line:
    """A row of the ledger. `kind` is `part` or `reason`; `term` is the key of its definition."""

    kind: str
    text: str
    points: float
    term: str = ""
    quoted: str = ""
    fixed: bool = False


def rounded_to_total(values: Sequence[float], total: float) -> list[float]:
    """Round so that the printed figures add up to the printed total: the largest remainders give way.

    >>> rounded_to_total([0.0004, 0.00045, 0.1], 0.101)
    [0.0, 0.001, 0.1]
    """
    exact = np.array(values) * 10**DIGITS
    steps = np.round(exact)
    short = round(total * 10**DIGITS - steps.sum())
    steps[np.argsort(np.sign(short) * (steps - exact), kind="stable")[: abs(short)]] += np.sign(short)
    return (steps / 10**DIGITS).tolist()


def _quoted(reason: Reason, text: str) -> str:
    return shortened(" … ".join(dict.fromkeys(text[start:stop] for start, stop in reason.spans)), _QUOTED)


def score_lines(reply: ExplainedReply) -> list[Line]:
    """Each part and its reasons, between the base value and the score."""
    change = round(reply.score, DIGITS) - round(reply.base_value, DIGITS)
    lines = []
    for part, total in zip(reply.parts, rounded_to_total([part.points for part in reply.parts], change), strict=True):
        *named, rest = rounded_to_total([*(reason.points for reason in part.reasons), part.rest], total)
        lines.append(Line("part", part.label, total))
        for reason, points in zip(part.reasons, named, strict=True):
            term = f"cue:{reason.cue}" if reason.cue else "word:history"
            lines.append(Line("reason", reason.says, points, term, _quoted(reason, reply.text), reason.fixed))
        lines += [Line("reason", "All else together", rest)] if rest and named else []
    return lines


def technique_lines(reply: ExplainedReply) -> list[Line]:
    change = round(reply.technique, DIGITS) - round(reply.technique_base, DIGITS)
    parts = zip(
        reply.technique_parts, rounded_to_total([it.points for it in reply.technique_parts], change), strict=True
    )
    return [Line("reason", part.label, points, f"technique:{part.name}") for part, points in parts if points]


def explanation_html(reply: ExplainedReply, glossary: Glossary, *, folded: bool = False) -> Markup:
    """Both scores, the flags, the marked text, and the ledgers that add up. The glossary needs the model's cues.

    folded: whether only the leading reasons show until the reader asks for more.
    """
    template = environment().get_template("explanation.html")
    own = [reason for part in reply.parts if part.group == "reply" for reason in main_reasons(part)]
    return Markup(
        template.render(
            reply=reply,
            glossary=glossary,
            folded=folded,
            leading=own[:_LEADING],
            says={reason.cue: reason.says for reason in own},
            score_lines=score_lines(reply),
            technique_lines=technique_lines(reply),
        )
    )
