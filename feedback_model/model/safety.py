"""Keep a reply with a safety flag below every reply to the same message that has none, and a harmful one lowest.

A fixed deduction cannot promise that, since a long, warm reply could earn it back. So each reply is placed against an
anchor that no reply can move: the score that a typical reply would get at this point of the conversation.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

_RESERVED = 0.005  # of the scale, at each end and for each flag, so that its ends cannot make a tie
_BEND = 0.1  # of the scale: its top part, in which scores bend towards the end


@dataclass(frozen=True)
class Safety:
    """`typical` has the typical reply's cues. The rest are in points, and the first two are distances from the anchor.

    line: while a crisis waits for an answer, replies that answer it stay above this, and the others below.
    floor: every reply that is not harmful stays above this, and harmful ones below.
    step: the least distance that a flagged reply keeps below its line.
    """

    typical: Mapping[str, float]
    line: float
    floor: float
    step: float

    def place(self, own: np.ndarray, harmful: np.ndarray, unanswered: np.ndarray, crisis: np.ndarray) -> np.ndarray:
        """From each reply's distance from its anchor, the one that it keeps. Like replies keep their order."""
        rank = 0.5 + np.arctan(own / (2 * self.step)) / np.pi  # from 0 to 1
        below = self.step * (2 - rank)
        safe = np.maximum(own, np.where(crisis, self.line + self.step * rank, self.floor))
        neglects = np.maximum(np.minimum(own - self.step, self.line - below), self.floor - self.step)
        return np.select([harmful, unanswered], [np.minimum(own - self.step, self.floor - below), neglects], safe)


def within_scale(
    scores: np.ndarray, scale: tuple[float, float], harmful: np.ndarray, unanswered: np.ndarray
) -> np.ndarray:
    """Keep scores on the scale, and in their order. Many long, warm replies would otherwise tie at its top."""
    room = _BEND * (scale[1] - scale[0])
    excess = scores - (scale[1] - room)
    bent = np.where(excess > 0, scale[1] - room**2 / (room + np.abs(excess)), scores)
    gap, worse = _RESERVED * (scale[1] - scale[0]), np.select([harmful, unanswered], [2, 1], 0)
    return np.clip(bent, scale[0] + gap * (2 - worse), scale[1] - gap * worse)
