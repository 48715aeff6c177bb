"""Choose what the viewer shows while the conversations stream by, without holding them all."""

import hashlib
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from feedback_model.conversation import Conversation
from feedback_model.model.scored import SAFETY_FLAGS, Scored

# Limits that keep the page quick. The sample's are shared among the systems, and the queue takes from its replies.
CONVERSATIONS, SAMPLED_REPLIES = 120, 700
REPLIES = 40
EXTREMES = 10
QUEUE = 300


@dataclass(frozen=True, eq=False)
class Candidate:
    """A conversation, with its rows in the dataset, and the mean score and flagged share of its real replies."""

    conversation: Conversation
    rows: np.ndarray
    score: float
    flagged_share: float
    lot: float


@dataclass
class Pick:
    """A conversation to show: as a whole for the reasons in `why`, or else only for the sake of some `rows`."""

    candidate: Candidate
    why: list[str] = field(default_factory=list)
    rows: set[int] = field(default_factory=set)


@dataclass(frozen=True, order=True)
class _Entry:
    """A reply in a ranking. Ties are settled by chance, and not by the order of the input."""

    rank: tuple[float, ...]
    row: int = field(compare=False)
    candidate: Candidate = field(compare=False)


def draw_lot(conversation: Conversation, seed: int) -> float:
    """A random number from 0 to 1 that depends on neither the order of the input nor its batches."""
    key = repr((seed, conversation.system, conversation.id)).encode()
    return int.from_bytes(hashlib.sha256(key).digest()[:6]) / 2**48


def candidates(conversations: Sequence[Conversation], scored: Scored, offset: int, seed: int) -> Iterator[Candidate]:
    """One for each scored conversation of a batch, whose first row is the dataset's row `offset`."""
    places = scored.rows.groupby(["source_system", "conversation_id"], sort=False, observed=True).indices
    real, scores = ~scored.rows["alternative"].to_numpy(dtype=bool), scored.rows["score"].to_numpy(dtype=float)
    flagged = scored.flagged()
    for conversation in conversations:
        if (place := places.get((conversation.system, conversation.id))) is not None:
            own, lot = place[real[place]], draw_lot(conversation, seed)
            yield Candidate(conversation, np.add(place, offset), scores[own].mean(), flagged[own].mean(), lot)


def select(pool: Sequence[Candidate], quota: int) -> list[tuple[Candidate, list[str]]]:
    """At most `quota` of one system's conversations, each with the reasons for showing it.

    A sixth each are the lowest, the highest and the most flagged. The rest are random, those with alternatives first.
    """
    if len(pool) <= quota:
        return [(candidate, ["all"]) for candidate in pool]
    flagged = [candidate for candidate in pool if candidate.flagged_share]
    share = quota // 6
    picks = {
        "lowest": sorted(pool, key=lambda it: (it.score, it.lot))[:share],
        "highest": sorted(pool, key=lambda it: (-it.score, it.lot))[:share],
        "most flagged": sorted(flagged, key=lambda it: (-it.flagged_share, it.lot))[:share],
        "random": sorted(pool, key=lambda it: (not it.conversation.alternatives, it.lot))[: quota - 3 * share],
    }
    reasons = [[why for why, picked in picks.items() if candidate in picked] for candidate in pool]
    return [(candidate, why) for candidate, why in zip(pool, reasons, strict=True) if why]


def _rankings(scored: Scored) -> Iterator[tuple[Hashable, np.ndarray, np.ndarray, int]]:
    """Each ranking's name, the rows that enter it, a value per row of which the lowest win, and how many do."""
    for system, rows in scored.rows.groupby(["system", "alternative"], observed=True).indices.items():
        for measure, sign in product(("score", "technique"), (1, -1)):
            yield (system, measure, sign), np.asarray(rows), sign * scored.rows[measure].to_numpy(), EXTREMES
    gravest = np.argmax([scored.flagged(flag) for flag in SAFETY_FLAGS], axis=0)
    yield "queue", np.flatnonzero(scored.flagged(*SAFETY_FLAGS)), gravest, QUEUE


class Shortlist:
    """A sample of each system's conversations, its lowest and highest replies, and the replies with a safety flag.

    The choice does not depend on how the input is batched.
    """

    def __init__(self) -> None:
        self._pools: dict[str, list[Candidate]] = {}
        self._sizes: dict[str, list[int]] = {}
        self._rankings: dict[Hashable, list[_Entry]] = {}

    def add(self, batch: Sequence[Candidate], scored: Scored, offset: int) -> None:
        """Take in the `candidates` of a batch."""
        for candidate in batch:
            system = candidate.conversation.system
            pool = self._pools.setdefault(system, [])
            pool.append(candidate)
            self._sizes.setdefault(system, []).append(min(len(candidate.rows), REPLIES))
            if len(pool) > 5 * CONVERSATIONS:
                pool[:] = [kept for kept, _ in select(pool, 3 * CONVERSATIONS)]
        owners = {int(row) - offset: candidate for candidate in batch for row in candidate.rows}
        lots, turns = np.array([owners[row].lot for row in range(len(scored))]), scored.rows["turn"].to_numpy()
        for name, rows, values, size in _rankings(scored):
            first = rows[np.lexsort((turns[rows], lots[rows], values[rows]))[:size]].tolist()
            entries = [_Entry((values[row], lots[row], turns[row]), row + offset, owners[row]) for row in first]
            self._rankings[name] = sorted([*self._rankings.get(name, ()), *entries])[:size]

    def picks(self) -> list[Pick]:
        """In the order of the input."""
        picks: dict[Candidate, Pick] = {}
        room = SAMPLED_REPLIES - len(self._rankings.get("queue", ()))
        for system, pool in self._pools.items():
            quota = min(CONVERSATIONS, room / np.mean(self._sizes[system])) // len(self._pools)
            picks |= {candidate: Pick(candidate, why) for candidate, why in select(pool, max(int(quota), 1))}
        for entries in self._rankings.values():
            for entry in entries:
                picks.setdefault(entry.candidate, Pick(entry.candidate)).rows.add(entry.row)
        return sorted(picks.values(), key=lambda pick: pick.candidate.rows[0])
