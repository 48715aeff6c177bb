"""Cues that a user writes in Python, and registers for this process."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from feedback_model.conversation import Message
from feedback_model.cues.batch import Batch
from feedback_model.cues.catalogue import BUILT_IN
from feedback_model.cues.cue import Cue
from feedback_model.errors import InputError

CueFunction = Callable[[str, Sequence[Message]], float | None]
_RESERVED = re.compile(r"system|conversation_id|turn|score|low|high|flags|feedback|base_value|(dict|shap|skill)_.*")
_registered: dict[str, Cue] = {}


@dataclass(frozen=True)
class _EachReply:
    name: str
    function: CueFunction

    def __call__(self, batch: Batch) -> np.ndarray:
        values = np.empty(batch.rows)
        for row, text in enumerate(batch.texts):
            conversation, reply = batch.conversations[batch.conversation[row]], batch.replies[batch.exchange[row]]
            # Ratings and gold labels are withheld: new transcripts have none, so a cue that read them would leak.
            if reply.position == 0:
                earlier: list[Message] = []
            earlier += [Message(m.speaker, m.text) for m in conversation.messages[len(earlier) : reply.start]]
            value = self.function(text, tuple(earlier))
            try:
                values[row] = np.nan if value is None else value
            except (TypeError, ValueError):
                values[row] = np.inf
            if np.isinf(values[row]):
                raise InputError(
                    f"the cue {self.name!r} returned {value!r}",
                    place=f"conversation {conversation.id}, turn {reply.turn}",
                    fix="Return a finite number, or None where the cue is undefined.",
                )
        return values


def register_cue(name: str, function: CueFunction, *, label: str = "", definition: str = "", unit: str = "") -> None:
    """Add a cue of your own to cue tables and to the models that this process trains from now on.

    `function(text, earlier)` gets the reply and the messages before it, and returns a number, or None for undefined.
    A model stores the name only, so register the same function again before you load it.

    >>> register_cue("ellipses", lambda text, earlier: text.count("..."))
    >>> unregister_cue("ellipses")
    """
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name in BUILT_IN or _RESERVED.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name a cue", fix="Use lower-case letters, digits and _, and no name of a built-in column."
        )
    definition = definition or (function.__doc__ or "").strip() or "A function registered by the user."
    measure = _EachReply(name, function)
    _registered[name] = Cue(name, label or name, definition, measure, "own", unit, source="the user", input=True)


def unregister_cue(name: str) -> None:
    """Remove a cue that `register_cue` added."""
    if _registered.pop(name, None) is None:
        raise InputError(f"no cue {name!r} is registered", fix=f"Registered: {', '.join(_registered) or 'none'}.")


def registered_cues() -> dict[str, Cue]:
    return dict(_registered)
