"""A real reply that shows a cue at work."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.explanation.excerpts import ShownReply
from feedback_model.analysis.explanation.reply import Spans

# Characters of a reply that is read at a glance.
_BRIEF = 240


@dataclass(frozen=True)
class Example:
    system: str
    prompt: str
    text: str
    spans: Spans


def _spans(reply: ShownReply, cue: str) -> Spans:
    parts = reply.explained.parts if reply.explained else []
    return [span for part in parts for reason in part.reasons if reason.cue == cue for span in reason.spans]


def _around_first_mark(system: str, prompt: str, text: str, spans: Spans) -> Example:
    first = min(spans, default=(0, 0))
    start = 0 if first[1] <= _BRIEF else first[0]
    stop = text.find(" ", start + _BRIEF) % (len(text) + 1)
    lead = "… " * (start > 0)
    shift = len(lead) - start
    inside = [(begin + shift, min(end, stop) + shift) for begin, end in spans if start <= begin < stop]
    return Example(system, prompt, lead + text[start:stop] + " …" * (stop < len(text)), inside)


def find_example(data: Dataset, cue: str, rows: np.ndarray, *, high: bool = True) -> Example | None:
    """Of the viewer's replies among `rows`, a middling one of those with much of the cue, or else with little.

    Replies in which the cue is marked come first, or for little of it those in which it is not; then brief ones.
    """
    values = data.values(cue)
    own = pd.Series(values[rows], rows)
    fitting = set(own.index[(own >= own.mean()) & (own > 0) if high else own <= own.mean()])
    found = [
        (values[reply.row], exchange.prompt, reply)
        for excerpt in data.excerpts
        for exchange in excerpt.exchanges
        for reply in exchange.replies
        if reply.row in fitting
    ]
    found = [it for it in found if bool(_spans(it[2], cue)) == high] or found
    found = [it for it in found if len(it[2].text) <= _BRIEF] or found
    if not found:
        return None
    _, prompt, reply = sorted(found, key=lambda it: it[0])[len(found) // 2]
    return _around_first_mark(reply.system, prompt, reply.text, _spans(reply, cue))
