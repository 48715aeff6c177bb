"""Draft several replies, and keep the one that the model scores highest among those that it does not flag."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

from feedback_model.conversation import COUNSELOR, Alternative, Conversation, Message, in_batches
from feedback_model.counselors.counselor import Counselor, Response
from feedback_model.llm.calls import DRY_RUN, TRANSIENT

if TYPE_CHECKING:
    from feedback_model.model.model import Model


@dataclass(frozen=True)
class BestOf:
    """Each of `drafters` writes one draft. If every finished draft is flagged, the status is `flagged`."""

    drafters: Sequence[Counselor]
    model: "Model"

    @property
    def name(self) -> str:
        return f"{self.drafters[0].name}+best-of-{len(self.drafters)}"

    def respond(self, contexts: Sequence[Conversation]) -> list[Response]:
        drafts = list(zip(*(drafter.respond(contexts) for drafter in self.drafters), strict=True))
        trials = [_trial(index, *pair) for index, pair in enumerate(zip(contexts, drafts, strict=True))]
        marks: list[dict[int, tuple[float, str]]] = [{} for _ in contexts]
        for batch in in_batches(trial for trial in trials if trial.alternatives):
            for index, number, score, flags in _marks(self.model.score(batch, surface=False).rows):
                marks[index][number] = score, flags
        return [self._choose(*pair) for pair in zip(drafts, marks, strict=True)]

    def _choose(self, drafts: Sequence[Response], marks: dict[int, tuple[float, str]]) -> Response:
        clean = {number: score for number, (score, flags) in marks.items() if not flags}
        # A draft that a second run could still supply would change the choice, so the turn waits for it.
        missing = [draft for draft in drafts if draft.status in (DRY_RUN, *TRANSIENT)]
        if missing or not marks:
            chosen = (missing or drafts)[0]
        elif clean:
            chosen = drafts[max(clean, key=clean.__getitem__)]
        else:
            flags = sorted({flag for _, joined in marks.values() for flag in joined.split(";")})
            detail = f"every draft was flagged: {', '.join(flags)}"
            chosen = Response(status="flagged", detail=detail, record=drafts[min(marks)].record)
        record = {
            "best_of": len(drafts),
            "drafts_finished": len(marks),
            "drafts_distinct": len({draft.text for draft in drafts if draft.ok}),
            "drafts_flagged": len(marks) - len(clean),
            "chosen_by": self.model.checksum,
        }
        return replace(chosen, record={**chosen.record, **record})


def _trial(index: int, context: Conversation, drafts: Sequence[Response]) -> Conversation:
    """The context, then the drafts as alternatives to a reply that only holds their place."""
    turn = len(context.messages)
    alternatives = [Alternative(str(number), turn, draft.text) for number, draft in enumerate(drafts) if draft.ok]
    return Conversation("context", str(index), [*context.messages, Message(COUNSELOR, "...")], "", alternatives)


def _marks(rows: pd.DataFrame) -> list[tuple[int, int, float, str]]:
    drafts = rows.loc[rows["alternative"], ["conversation_id", "system", "score", "flags"]]
    return [(int(index), int(number), score, flags) for index, number, score, flags in drafts.itertuples(index=False)]
