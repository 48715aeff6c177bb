"""All of the user's cues as one object."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import NO_WORDS, Cue
from feedback_model.cues.exchanges import ratio
from feedback_model.cues.own.dictionary import Dictionary, load_dictionary
from feedback_model.cues.own.functions import registered_cues
from feedback_model.cues.own.measures import PREFIX, MeasuresSource, load_measures
from feedback_model.cues.text.prepare import written_words
from feedback_model.errors import InputError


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
        fix = (
            "Pass --measures FILE, with that column for these replies. A command without this option, such as `audit`, "
            "writes replies that your table lacks, and cannot use this model."
        )
        return InputError(problem, file=where, fix=fix)
    fix = f"From Python, call feedback_model.register_cue({name!r}, function) before you load it."
    return InputError(f"this model reads the cue {name!r}, which was registered from Python", file=where, fix=fix)
