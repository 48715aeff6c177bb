"""One reply explained: how its score comes about from the base value, and which of its words are behind that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from feedback_model.analysis.explanation.phrases import describe, is_high
from feedback_model.conversation import Alternative, Conversation
from feedback_model.cues.batch import Batch
from feedback_model.errors import InputError
from feedback_model.model.model import Model
from feedback_model.model.scored import SAFETY_FLAGS, Scored

PART_LABELS = {
    "reply": "What the counselor does in this reply",
    "history": "What the counselor did earlier",
    "context": "The seeker’s part, and the point in the conversation",
}
_WHOLE_LABELS = PART_LABELS | {"reply": "What the counselor does, on average", "history": "How that built up"}
_NAMED = {"reply": 5, "history": 2, "context": 2}
# As a share of the scale. Anything smaller is not worth a line.
_SMALLEST = 0.0005
# A main contribution has at least this share of the largest in its part.
_MAIN = 0.2

Spans = list[tuple[int, int]]


@dataclass(frozen=True)
class Reason:
    """One cue's contribution. `says` puts it in words, and `spans` are the characters that are marked for it.

    cue: empty for the sum of all cues on earlier replies, where there are none.
    fixed: whether the cue's effect, or its direction, was set and not learned.
    """

    cue: str
    label: str
    value: float
    points: float
    fixed: bool
    says: str
    spans: Spans


@dataclass(frozen=True)
class Part:
    """A cue group's contribution: its largest `reasons`, and the `rest`."""

    group: str
    label: str
    points: float
    reasons: list[Reason]
    rest: float


@dataclass(frozen=True)
class Passage:
    """A piece of a reply. `cue` names the cue that it is evidence for, and `points` is that cue's contribution."""

    text: str
    cue: str = ""
    points: float = 0.0


@dataclass(frozen=True)
class TechniquePart:
    name: str
    label: str
    points: float


@dataclass(frozen=True)
class ExplainedReply:
    """`base_value` and the `contributions`, or the `parts`, add up to `score`; and likewise for `technique`.

    risk: 1 if the seeker has given reason to fear for their life or safety.
    low, high: the range in which four of five real ratings fall.
    passages: `text`, cut where its marks start and end.
    """

    text: str
    score: float
    technique: float
    risk: int
    flags: list[str]
    base_value: float
    contributions: dict[str, float]
    low: float
    high: float
    parts: list[Part]
    passages: list[Passage]
    technique_base: float
    technique_parts: list[TechniquePart]

    @property
    def seeker_points(self) -> float:
        return sum(part.points for part in self.parts if part.group == "context")

    @property
    def counselor_points(self) -> float:
        return sum(part.points for part in self.parts if part.group != "context")


def highlight(text: str, reasons: Iterable[Reason]) -> list[Passage]:
    """Cut `text` at the reasons' spans. Where they overlap, the earlier reason keeps the words."""
    owners = np.zeros(len(text), dtype=int)
    marks = [("", 0.0)]
    for reason in reasons:
        for start, stop in reason.spans:
            span = owners[start:stop]
            span[span == 0] = len(marks)
        marks.append((reason.cue, reason.points))
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    stops = [*starts[1:], len(text)]
    return [Passage(text[start:stop], *marks[owners[start]]) for start, stop in zip(starts, stops, strict=False)]


def main_reasons(part: Part) -> list[Reason]:
    """Those that count beside the largest."""
    least = _MAIN * max((abs(reason.points) for reason in part.reasons), default=0)
    return [reason for reason in part.reasons if abs(reason.points) >= least]


def _with_main_marks(part: Part, *, unsafe: bool) -> Part:
    """A mark for a small contribution misleads beside a large one, as does praise for words of an unsafe reply."""
    marked = [reason for reason in main_reasons(part) if reason.points < 0 or not unsafe]
    return replace(part, reasons=[it if it in marked else replace(it, spans=[]) for it in part.reasons])


class Explainer:
    """Explains rows that were scored with `explain=True`. It looks for their words in `batch`, once for each cue."""

    def __init__(self, model: Model, batch: Batch) -> None:
        self.model, self.batch = model, batch
        self._evidence = cache(batch.evidence)

    def spans(self, name: str, at: int, *, high: bool = True) -> Spans:
        """The characters of the batch's reply `at` that raise a cue, or else that lower it."""
        if self.model.level != "reply" or self.model.catalogue[name].group != "reply":
            return []
        return [(span.start, span.stop) for span in self._evidence(name, low=not high)[at] if span.turn is None]

    def _reason(self, name: str, value: float, points: float, at: int) -> Reason:
        cue, high = self.model.catalogue[name], is_high(self.model, name, value, points)
        says, spans = describe(cue, value, high=high), self.spans(name, at, high=high)
        return Reason(name, cue.label, value, points, self.model.is_fixed(name), says, spans)

    def _parts(self, contributions: dict[str, float], values: dict[str, float], at: int) -> list[Part]:
        catalogue, (low, high) = self.model.catalogue, self.model.scale
        groups: dict[str, list[str]] = {group: [] for group in PART_LABELS}
        # A first reply has no earlier ones. What their cues add then is due to the point in the conversation.
        first = self.batch.position[at] == 0
        for name in sorted(contributions, key=lambda name: -abs(contributions[name])):
            groups["context" if first and catalogue[name].group == "history" else catalogue[name].group].append(name)
        labels, parts = PART_LABELS if self.model.level == "reply" else _WHOLE_LABELS, []
        for group, names in groups.items():
            own = [name for name in names if catalogue[name].group == group]
            named = [name for name in own[: _NAMED[group]] if abs(contributions[name]) >= _SMALLEST * (high - low)]
            reasons = [self._reason(name, values[name], contributions[name], at) for name in named]
            if len(own) < len(names):
                opening = sum(contributions[name] for name in names if name not in own)
                reasons.append(Reason("", "First reply", 1.0, opening, False, "It is the counselor’s first reply", []))
            points = sum(contributions[name] for name in names)
            rest = points - sum(reason.points for reason in reasons)
            parts += [Part(group, labels[group], points, reasons, rest)] if names else []
        return parts

    def explain(self, scored: Scored, row: int, at: int) -> ExplainedReply:
        """Explain a `row` of `scored`, whose reply is the batch's row `at`."""
        if scored.shap is None:
            raise ValueError("these rows were scored without explain=True")
        record, text = scored.rows.iloc[row], self.batch.texts[at]
        contributions = dict(zip(scored.shap.columns, scored.shap.iloc[row].tolist(), strict=True))
        parts = self._parts(
            contributions, dict(zip(scored.cues.columns, scored.cues.iloc[row].tolist(), strict=True)), at
        )
        flags = [flag for flag in record["flags"].split(";") if flag]
        parts = [_with_main_marks(part, unsafe=any(flag in SAFETY_FLAGS for flag in flags)) for part in parts]
        technique = self.model.technique.parts
        return ExplainedReply(
            text=text,
            score=float(record["score"]),
            technique=float(record["technique"]),
            risk=int(record["risk"]),
            flags=flags,
            base_value=float(record["base_value"]),
            contributions=contributions,
            low=float(record["low"]),
            high=float(record["high"]),
            parts=parts,
            passages=highlight(text, [reason for part in parts for reason in part.reasons]),
            technique_base=float(record["technique_base"]),
            technique_parts=[
                TechniquePart(name, part.label, float(record[f"technique_{name}"])) for name, part in technique.items()
            ],
        )


def explain_reply(
    model: Model, conversation: Conversation, turn: int | None = None, *, rewordings: Sequence[str] = ()
) -> list[ExplainedReply]:
    """Explain the reply that ends at `turn`, by default the last, and then each rewording in its place."""
    return explain_last(model, with_rewordings(conversation, turn, rewordings))[0]


def with_rewordings(conversation: Conversation, turn: int | None, rewordings: Sequence[str]) -> Conversation:
    """The conversation up to the reply that ends at `turn`, with the rewordings as that reply's alternatives."""
    turns = [reply.turn for reply in conversation.replies()]
    if not turns or (turn is not None and turn not in turns):
        raise InputError(
            f"no reply ends at turn {turn}" if turns else "there is no counselor reply to explain",
            file=conversation.source,
            place=f"conversation {conversation.id}",
            fix=f"Replies end at turns {', '.join(map(str, turns))}." if turns else "Add the counselor's reply.",
        )
    turn = turns[-1] if turn is None else turn
    alternatives = [Alternative(f"rewording {index}", turn, text) for index, text in enumerate(rewordings, 1)]
    return replace(conversation, messages=conversation.messages[: turn + 1], alternatives=alternatives)


def explain_last(model: Model, so_far: Conversation) -> tuple[list[ExplainedReply], Scored]:
    """The last reply and its alternatives, explained, and their rows. Alternatives bring the refits, to compare by."""
    batch, last = model.batch([so_far]), range(-1 - len(so_far.alternatives), 0)
    scored = model.score_batch(batch, explain=True, refits=bool(so_far.alternatives), lean=True)
    explainer = Explainer(model, batch)
    return [explainer.explain(scored, row, row) for row in last], scored.take(np.arange(len(scored))[last])
