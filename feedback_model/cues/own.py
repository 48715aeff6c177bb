"""The user's own cues: registered functions, a dictionary's categories, and a table of measures."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from feedback_model.conversation import Message
from feedback_model.cues.batch import Batch
from feedback_model.cues.catalogue import BUILT_IN
from feedback_model.cues.cue import NO_WORDS, Cue
from feedback_model.cues.dictionary import Dictionary, load_dictionary
from feedback_model.cues.exchanges import ratio
from feedback_model.cues.measures import PREFIX, MeasuresSource, load_measures
from feedback_model.cues.text.prepare import written_words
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


def _dictionary_cues(dictionary: Dictionary) -> dict[str, Cue]:
    """A cue `dict_<category>` for each category of the user's dictionary."""

    def counts(batch: Batch) -> np.ndarray:
        return np.array([dictionary.count(written_words(text)) for text in batch.texts], dtype=float)

    def cue(index: int) -> Cue:
        def marks(batch: Batch) -> np.ndarray:
            marked = []
            for words in map(written_words, batch.texts):
                inside = np.zeros(len(words), dtype=bool)
                for start, stop, category in dictionary.matches(words):
                    inside[start:stop] |= category == dictionary.categories[index]
                marked.append(inside)
            return np.concatenate(marked)[np.cumsum(batch.reply.written) - 1]

        label = dictionary.labels[index]
        return Cue(
            f"dict_{dictionary.categories[index]}",
            f"Dictionary: {label}",
            f"Entries of the category {label}, per 100 words.",
            lambda batch: 100 * ratio(batch.once(counts)[:, index], batch.reply.words),
            family="dictionary",
            unit="per 100 words",
            source=dictionary.name,
            undefined=NO_WORDS,
            marks=marks,
            input=True,
        )

    return {entry.name: entry for entry in map(cue, range(len(dictionary.categories)))}


@dataclass(frozen=True)
class OwnCues:
    """All of the user's cues for one run. The records are what a model stores, to ask for the same input again."""

    catalogue: Mapping[str, Cue]
    dictionary_record: dict[str, str] | None = None
    measures_record: dict[str, Any] | None = None

    @classmethod
    def load(cls, dictionary: str | os.PathLike[str] | None = None, measures: MeasuresSource | None = None) -> Self:
        """The registered cues, with those of a dictionary file and of a table of measures."""
        own = cls(registered_cues())
        if dictionary is not None:
            lists = load_dictionary(dictionary)
            record = {"name": lists.name, "sha256": lists.sha256}
            own = replace(own, catalogue={**own.catalogue, **_dictionary_cues(lists)}, dictionary_record=record)
        if measures is not None:
            table = load_measures(measures)
            columns = {"name": table.name, "columns": list(table.labels)}
            own = replace(own, catalogue={**own.catalogue, **table.cues()}, measures_record=columns)
        return own


def absent_cue(name: str, where: str) -> InputError:
    """The error for a model that reads a cue of the user's which this run lacks."""
    if name.startswith(PREFIX):
        problem = f"this model reads the column {name.removeprefix(PREFIX)!r} of a table of measures"
        return InputError(problem, file=where, fix="Pass --measures FILE, with that column for these replies.")
    fix = f"From Python, call feedback_model.register_cue({name!r}, function) before you load it."
    return InputError(f"this model reads the cue {name!r}, which was registered from Python", file=where, fix=fix)
