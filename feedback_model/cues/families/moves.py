"""What the reply does, as the move classifier sees it, and the helping stage that follows from that."""

import numpy as np

from feedback_model.conversation import MOVES
from feedback_model.cues.cue import NO_WORDS, Cue

# Which moves count towards each stage. A reflection serves both of the first two; `other` serves none.
STAGE_MOVES = {
    "exploration": {"question": 1.0, "restatement": 1.0, "reflection": 0.5},
    "comforting": {"reflection": 0.5, "self_disclosure": 1.0, "affirmation": 1.0},
    "action": {"suggestion": 1.0, "information": 1.0},
}
# The other moves add no accuracy, and their noise lets a stranger's reply win by chance.
_INPUTS = ("question", "restatement", "reflection", "affirmation")
_DETAILS = {
    "question": (
        "asks about the problem",
        0,
        "Ask about the problem.",
        "Respond to what you heard before you ask more.",
    ),
    "restatement": ("restates what the seeker said", 1, "Restate the heart of what they said.", ""),
    "reflection": ("reflects the seeker's feelings", 1, "Reflect how they seem to feel.", ""),
    "self_disclosure": ("shares the counselor's own experience", 0, "", "Keep your own story out of it."),
    "affirmation": ("affirms or reassures", 1, "Reassure them, and affirm what they do well.", ""),
    "suggestion": ("suggests what to do", 0, "Suggest a next step.", "Hold back suggestions."),
    "information": ("gives information", 0, "Give one useful fact or resource.", "Do not lecture."),
    "other": ("does none of the other seven, as in greetings and small talk", 0, "", ""),
}


def stage_weights(moves: np.ndarray) -> np.ndarray:
    """From a column per move, a column per stage."""
    return np.column_stack(
        [sum(moves[:, MOVES.index(move)] * part for move, part in parts.items()) for parts in STAGE_MOVES.values()]
    )


def _move(move: str) -> Cue:
    does, direction, more, less = _DETAILS[move]
    return Cue(
        f"move_{move}",
        f"Main purpose: {'small talk' if move == 'other' else move.replace('_', '-')}",
        f"The classifier's probability that the reply {does}.",
        lambda batch: batch.moves[:, MOVES.index(move)],
        needs=("moves",),
        family="moves",
        unit="probability",
        source="ESConv's strategy labels (Liu et al. 2021)",
        undefined=NO_WORDS,
        input=move in _INPUTS,
        direction=direction,
        more=more,
        less=less,
    )


CUES = tuple(map(_move, MOVES))
