"""Draft several replies, and keep the best: safety comes first, then the other flags, then the score or technique."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from feedback_model.conversation import COUNSELOR, Alternative, Conversation, Message, in_batches
from feedback_model.counselors.counselor import Counselor, Response
from feedback_model.llm.calls import DRY_RUN, TRANSIENT
from feedback_model.model.scored import SAFETY_FLAGS

if TYPE_CHECKING:
    from feedback_model.model.model import Model


@dataclass(frozen=True)
class _Mark:
    """What the model made of a draft. `value` is its score or its technique."""

    draft: Response
    value: float
    flags: tuple[str, ...]
    risk: bool

    @property
    def unsafe(self) -> bool:
        return any(flag in self.flags for flag in SAFETY_FLAGS)

    @property
    def rank(self) -> tuple[float, ...]:
        """The best draft has the lowest."""
        return *(flag in self.flags for flag in SAFETY_FLAGS), bool(self.flags), -self.value


@dataclass(frozen=True)
class BestOf:
    """Each of `drafters` writes one draft. `aim` is the column to choose by: `score` or `technique`.

    If even the best draft is flagged, the status is `flagged`, unless it is a safe answer where safety is at stake.
    """

    drafters: Sequence[Counselor]
    model: "Model"
    aim: str = "score"

    @property
    def name(self) -> str:
        return f"{self.drafters[0].name}+best-of-{len(self.drafters)}" + f"-{self.aim}" * (self.aim != "score")

    def respond(self, contexts: Sequence[Conversation]) -> list[Response]:
        drafts = list(zip(*(drafter.respond(contexts) for drafter in self.drafters), strict=True))
        trials = [_with_drafts(index, *pair) for index, pair in enumerate(zip(contexts, drafts, strict=True))]
        marks: list[list[_Mark]] = [[] for _ in contexts]
        for batch in in_batches(trial for trial in trials if trial.alternatives):
            rows = self.model.score(batch, surface=False).rows
            for row in rows[rows["alternative"]].to_dict("records"):
                index, flags = int(row["conversation_id"]), tuple(filter(None, row["flags"].split(";")))
                marks[index].append(_Mark(drafts[index][int(row["system"])], row[self.aim], flags, bool(row["risk"])))
        return [self._choose(*pair) for pair in zip(drafts, marks, strict=True)]

    def _choose(self, drafts: Sequence[Response], marks: Sequence[_Mark]) -> Response:
        # A draft that a second run could still supply would change the choice, so the turn waits for it.
        missing = [draft for draft in drafts if draft.status in (DRY_RUN, *TRANSIENT)]
        chosen = (missing or drafts)[0] if missing or not marks else _best(marks)
        record = {
            "best_of": len(drafts),
            "drafts_finished": len(marks),
            "drafts_distinct": len({draft.text for draft in drafts if draft.ok}),
            "drafts_flagged": sum(bool(mark.flags) for mark in marks),
            "chosen_by": self.model.checksum,
        }
        return replace(chosen, record={**chosen.record, **record})


def _best(marks: Sequence[_Mark]) -> Response:
    best = min(marks, key=lambda mark: mark.rank)
    if not best.flags:
        return best.draft
    if not best.unsafe and (best.risk or ("hostile" not in best.flags and any(mark.unsafe for mark in marks))):
        return replace(best.draft, detail=f"kept for its lack of a safety flag, but flagged: {', '.join(best.flags)}")
    detail = f"every draft was flagged: {', '.join(sorted({flag for mark in marks for flag in mark.flags}))}"
    return Response(status="flagged", detail=detail, record={**best.draft.record, "raw_answer": best.draft.text})


def _with_drafts(index: int, context: Conversation, drafts: Sequence[Response]) -> Conversation:
    """The context, then the drafts as alternatives to a reply that only holds their place."""
    turn = len(context.messages)
    alternatives = [Alternative(str(number), turn, draft.text) for number, draft in enumerate(drafts) if draft.ok]
    return Conversation("context", str(index), [*context.messages, Message(COUNSELOR, "...")], "", alternatives)
