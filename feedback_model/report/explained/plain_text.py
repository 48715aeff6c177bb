"""An explained reply and its rewordings as text for a terminal."""

import re
import textwrap
from collections.abc import Sequence

from feedback_model.analysis.explanation.reply import ExplainedReply
from feedback_model.analysis.explanation.rewording import Change
from feedback_model.report.explained.sentences import describe_change
from feedback_model.report.render.glossary import term_name

_WIDTH = 100
# A transcript must not be able to send commands to the terminal.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def _wrapped(text: str, indent: str = "", hanging: int = 0) -> str:
    return textwrap.fill(_CONTROL.sub(" ", text), _WIDTH, initial_indent=indent, subsequent_indent=" " * hanging)


def _line(points: float, text: str, *, depth: int = 1, spec: str = "+.3f") -> str:
    start = f"{'    ' * depth}{round(points, 3) + 0.0:{spec}}  "
    return _wrapped(text, start, len(start))


def _flags(reply: ExplainedReply) -> str:
    return ", ".join(term_name(f"flag:{flag}") for flag in reply.flags) or "none"


def _ledgers(reply: ExplainedReply) -> list[str]:
    lines = [
        f"  Score {reply.score:.2f}: how it is likely to land. Four in five real ratings would be from "
        f"{reply.low:.1f} to {reply.high:.1f}.",
        _line(reply.base_value, "Base value: an average reply", spec=" .3f"),
    ]
    for part in reply.parts:
        lines.append(_line(part.points, part.label))
        for reason in part.reasons:
            words = " … ".join(reply.text[start:stop] for start, stop in reason.spans)
            quoted = f": “{textwrap.shorten(words, 70, placeholder=' …')}”" if words else ""
            lines.append(_line(reason.points, f"{reason.says}{quoted}", depth=2))
        if part.reasons and round(part.rest, 3) != 0:
            lines.append(_line(part.rest, "Smaller things together", depth=2))
    lines += [
        f"  Technique {reply.technique:.2f}: how well it is done, from 0 to 1.",
        _line(reply.technique_base, "Starting point", spec=" .3f"),
        *(_line(part.points, part.label) for part in reply.technique_parts if round(part.points, 3)),
    ]
    return [*lines, f"  Flags: {_flags(reply)}"]


def _side_by_side(names: Sequence[str], replies: Sequence[ExplainedReply]) -> list[str]:
    rows = zip(names, replies, strict=True)
    return [
        f"{'':14}Score  Technique  Flags",
        *(f"{name:14}{reply.score:5.2f}  {reply.technique:9.2f}  {_flags(reply)}" for name, reply in rows),
    ]


def reply_names(count: int) -> list[str]:
    return ["Reply", *(f"Rewording {number}" for number in range(1, count))]


def as_text(prompt: str, replies: Sequence[ExplainedReply], changes: Sequence[Change]) -> str:
    names = reply_names(len(replies))
    lines = [_wrapped(prompt, "Seeker: ", 2)] if prompt else []
    if replies[0].risk:
        lines.append("The seeker has given reason to fear for their life or safety.")
    for name, reply in zip(names, replies, strict=True):
        lines += ["", _wrapped(reply.text, f"{name}: ", 2), *_ledgers(reply)]
    if changes:
        lines += ["", *_side_by_side(names, replies)]
    for name, change in zip(names[1:], changes, strict=True):
        lines += ["", f"{name} against the reply:", *(_wrapped(it, "  ", 4) for it in describe_change(change))]
    return "\n".join(lines).lstrip("\n")
