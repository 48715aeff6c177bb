"""Have a counselor answer real contexts, and lay its replies out as alternatives."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from feedback_model.counselors.contexts import TurnToAnswer
from feedback_model.counselors.counselor import Counselor
from feedback_model.llm.calls import DRY_RUN, OK
from feedback_model.notices import notice, warn

COLUMNS = ("system", "conversation_id", "turn", "text", "source_system", "status", "detail", "reasoning")
# Each context is a copy of its conversation so far, so only this many are held at once.
_BATCH = 2000


def replay_turns(turns: Sequence[TurnToAnswer], counselor: Counselor, *, system: str | None = None) -> pd.DataFrame:
    """A row per turn: `COLUMNS`, then the counselor's record of how it replied. Failed rows have no text."""
    rows = []
    for start in range(0, len(turns), _BATCH):
        batch = turns[start : start + _BATCH]
        for turn, response in zip(batch, counselor.respond([turn.context() for turn in batch]), strict=True):
            rows.append(
                {
                    "system": system or counselor.name,
                    "conversation_id": turn.conversation.id,
                    "turn": turn.reply.turn,
                    "text": response.text if response.ok else "",
                    "source_system": turn.conversation.system,
                    "status": response.status,
                    "detail": response.detail,
                    "reasoning": response.reasoning,
                    **response.record,
                }
            )
    table = pd.DataFrame(rows, columns=list(dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)])))
    # Without this, one row that lacks a count would turn the whole column into decimals.
    whole = [name for name in table.columns if all(type(row.get(name, 0)) is int for row in rows)]
    return table.astype(dict.fromkeys(whole, "Int64")).astype({"turn": "int64"})


def tell_outcome(table: pd.DataFrame) -> None:
    """Say how many replies each system gave, and why the rest failed."""
    for system, rows in table[table["status"] != DRY_RUN].groupby("system", sort=False):
        failed = rows[rows["status"] != OK]
        notice(f"{system}: {len(rows) - len(failed):,} of {len(rows):,} turns answered.")
        for status, count in Counter(failed["status"]).most_common():
            detail = failed.loc[failed["status"] == status, "detail"].iloc[0]
            warn(f"{system}: {count:,} {status}, kept without text and never scored ({detail}).")
        if "drafts_distinct" in rows and rows["drafts_distinct"].max() == 1 and rows["drafts_finished"].max() > 1:
            warn(f"{system}: the drafts of each turn were all the same. The server may ignore the temperature.")
