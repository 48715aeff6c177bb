"""Finds list items that the counselor does not mean as written, such as those under "Please don't:"."""

import re
from collections.abc import Sequence

from feedback_model.cues.learned.encoder.spans import Span

_BULLET = r"[ \t>]*(?:[-*+•]|\d{1,2}[.)])[ \t]"
_LIST = re.compile(rf":[*_ \t\r]*((?:\n[\r\n]*{_BULLET}.*)+)")
_DISOWNS = re.compile(
    r"\b(not|never|don['’]?t|\w+n['’]t|avoid\w*|if|signs?|thoughts|myths?|lies|(tell|tells|telling) you|says?)\b",
    re.IGNORECASE,
)


def under_lead_ins(text: str, spans: Sequence[Span]) -> dict[int, str]:
    """Each such sentence by its number, with the lead-in before it.

    >>> under_lead_ins("Try not to:\\n- Skip meals", [Span(0, 11, 3), Span(14, 24, 2)])
    {1: 'Try not to: Skip meals'}
    """
    found = {}
    for items in _LIST.finditer(text):
        before = [span for span in spans if span.start < items.start()]
        if before and _DISOWNS.search(lead_in := text[before[-1].start : before[-1].end]):
            for number, span in enumerate(spans):
                if items.start(1) <= span.start < items.end():
                    found[number] = f"{lead_in} {text[span.start : span.end]}"
    return found
