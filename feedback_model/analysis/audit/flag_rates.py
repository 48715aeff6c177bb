"""How often flags fall on real replies, above all on those that build rapport."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from feedback_model.conversation import MOVES, Conversation
from feedback_model.model.scored import FLAGS, SAFETY_FLAGS, Scored
from feedback_model.stats.estimates import clustered_share, verdict

MOST_FLAGGED = 0.10
ALL_REPLIES = "all"
# A safety flag on a real reply may well be right, so these are the ones that should be rare.
ORDINARY_FLAGS = tuple(flag for flag in FLAGS if flag not in SAFETY_FLAGS)
# Groups of flags, of which a reply needs any one.
FLAG_SETS = {"any": FLAGS, "first_three": FLAGS[:3]} | {flag: (flag,) for flag in FLAGS}
# ESConv files greetings, thanks and chat under "Others".
_RAPPORT = {"small_talk": "other", "self_disclosure": "self_disclosure"}
_COLUMNS = ["system", "subset", "flag", "replies", "labelled", "share", "low", "high", "target", "verdict"]


def with_main_move(conversations: Sequence[Conversation], scored: Scored) -> pd.DataFrame:
    """The scored rows with `move`: the counselor's own label if `labelled`, and otherwise the model's estimate."""
    labels = {
        (each.system, each.id, reply.turn): max(reply.moves, key=reply.moves.__getitem__)
        for each in conversations
        for reply in each.replies()
        if reply.moves
    }
    keys = scored.rows[["system", "conversation_id", "turn"]].itertuples(index=False, name=None)
    given = [labels.get(key) for key in keys]
    chances = scored.cues.reindex(columns=[f"move_{move}" for move in MOVES]).fillna(0).to_numpy()
    estimated = np.where(chances.any(axis=1), np.array(MOVES)[chances.argmax(axis=1)], "")
    moves = [label or guess for label, guess in zip(given, estimated.tolist(), strict=True)]
    return scored.rows.assign(move=moves, labelled=[label is not None for label in given])


def flag_rates(
    rows: pd.DataFrame, *, raised: Sequence[str] = FLAGS, whole: bool = False, limited: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """A row per system, subset of its replies and flag, from the rows of `with_main_move`.

    Small talk and self-disclosure always have the 10% target. `limited` gives it to all of a system's replies too, for
    one of `FLAG_SETS`: on unknown data, many flags may be right. With `whole` the rows are conversations. A flag that
    is not among those that can be `raised` has no row.
    """
    sets = {name: flags for name, flags in FLAG_SETS.items() if set(flags) & set(raised)}
    rates = []
    for system, own in rows.groupby("system", sort=False):
        for subset, part in _subsets(own, whole).items():
            targeted = (limited or {}).get(str(system)) if subset == ALL_REPLIES else "any"
            for name, flags in sets.items():
                share = clustered_share(part["flags"].str.contains("|".join(flags)), part["conversation_id"])
                target = MOST_FLAGGED if name == targeted else None
                outcome = verdict(share.value, at_most=target)
                rates.append((system, subset, name, len(part), bool(part["labelled"].all()), *share, target, outcome))
    return pd.DataFrame(rates, columns=_COLUMNS).astype({"target": float})


def _subsets(rows: pd.DataFrame, whole: bool) -> dict[str, pd.DataFrame]:
    subsets = {ALL_REPLIES: rows}
    if whole:
        return subsets
    known = rows[rows["labelled"]] if rows["labelled"].mean() >= 0.5 else rows
    return subsets | {name: part for name, move in _RAPPORT.items() if len(part := known[known["move"] == move])}
