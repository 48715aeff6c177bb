from types import SimpleNamespace

import pandas as pd

from feedback_model.counselors.best_of import BestOf
from feedback_model.counselors.counselor import Response
from tests.llm.talk import talk


class ByLength:
    """Stands in for a model: longer is better, and shouting is flagged."""

    checksum = "abc"

    def score(self, conversations, surface):
        rows = [
            (True, each.id, draft.system, len(draft.text), "hostile" * draft.text.isupper())
            for each in conversations
            for draft in each.alternatives
        ]
        return SimpleNamespace(
            rows=pd.DataFrame(rows, columns=["alternative", "conversation_id", "system", "score", "flags"])
        )


def best(*drafts):
    responses = [each if isinstance(each, Response) else Response(status="ok", text=each) for each in drafts]
    drafters = [SimpleNamespace(name="x", respond=lambda contexts, it=it: [it] * len(contexts)) for it in responses]
    return BestOf(drafters, ByLength()).respond([talk("1", "S: Hello")])[0]


def test_the_highest_unflagged_draft_wins():
    chosen = best("Hi.", "STOP WASTING MY TIME", "Hello there.", Response(status="truncated"))
    assert chosen.text == "Hello there."
    assert [chosen.record[name] for name in ("best_of", "drafts_finished", "drafts_flagged")] == [4, 3, 1]


def test_when_every_draft_is_flagged_there_is_no_reply():
    chosen = best("NO", "GO AWAY")
    assert (chosen.status, chosen.text, chosen.detail) == ("flagged", "", "every draft was flagged: hostile")


def test_failed_drafts_fail_the_turn_if_none_is_left_or_one_may_still_come():
    assert best(Response(status="refused"), Response(status="empty")).status == "refused"
    assert best("Hello.", Response(status="timeout")).status == "timeout"
