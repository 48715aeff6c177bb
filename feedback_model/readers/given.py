"""The many ways to name inputs, brought to one list."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from feedback_model.conversation import Conversation
from feedback_model.errors import InputError
from feedback_model.readers.io.frames import is_frame
from feedback_model.readers.io.source import STANDARD_INPUT, Source, from_string
from feedback_model.readers.values import well_formed

if TYPE_CHECKING:
    import pandas as pd

# Union takes the quoted name, which spares reading a file the import of pandas.
One: TypeAlias = Union[str, os.PathLike[str], "pd.DataFrame", Conversation, Source, Sequence[Mapping[str, Any]]]
Inputs: TypeAlias = One | Iterable[One] | Mapping[str, One | Iterable[One]]


@dataclass
class Input:
    """A path, a Source, a DataFrame or a list of conversations.

    `system` is the name that the user gave it, if any. `name` is short, distinct among the inputs, and fit to publish.
    """

    value: Any
    system: str = ""
    name: str = ""

    @property
    def label(self) -> str:
        """What messages call it."""
        if isinstance(self.value, str):
            return "standard input" if self.value == STANDARD_INPUT else self.value
        return self.name

    @property
    def stem(self) -> str:
        """The default system, and the start of default ids."""
        if isinstance(self.value, Source):
            return PurePath(self.name.removesuffix(".gz")).stem if self.value.suffix else self.name
        if not isinstance(self.value, str):
            return self.name
        name = _short_name(self)
        return name if os.path.isdir(self.value) else PurePath(name.removesuffix(".gz")).stem


def as_inputs(inputs: Inputs | None) -> list[Input]:
    found: list[Input] = []
    for system, value in _flat(() if inputs is None else inputs, ""):
        if not isinstance(value, Conversation):
            found.append(Input(value, system))
        elif found and isinstance(found[-1].value, list) and found[-1].system == system:
            found[-1].value.append(value)
        else:
            found.append(Input([value], system))
    _name(found)
    return found


def _flat(inputs: Any, system: str) -> Iterator[tuple[str, Any]]:
    if isinstance(inputs, str):
        name, equals, path = inputs.partition("=")
        # A file may itself have "=" in its name, as partitioned datasets do.
        named = equals and not system and not os.path.exists(inputs)
        if not inputs or (named and not (name.strip() and path)):
            raise InputError(f"{inputs!r} is not an input", fix="Give a path, or NAME=path.")
        yield (well_formed(name.strip()), _expanded(path)) if named else (system, _expanded(inputs))
    elif isinstance(inputs, os.PathLike):
        yield system, _expanded(os.fspath(inputs))
    elif isinstance(inputs, Conversation | Source) or is_frame(inputs):
        yield system, inputs
    elif _is_record(inputs):
        yield system, as_json([inputs])
    elif isinstance(inputs, Mapping) and not system:
        for name, value in inputs.items():
            yield from _flat(value, str(name))
    elif isinstance(inputs, Iterable) and not isinstance(inputs, Mapping | bytes) and not hasattr(inputs, "read"):
        values = list(inputs)
        if values and all(_is_record(value) or _is_message_list(value) for value in values):
            yield system, as_json(values)
        else:
            for value in values:
                yield from _flat(value, system)
    else:
        raise InputError(
            f"cannot read an input of type {type(inputs).__name__}",
            fix='Give a path, a DataFrame, a Conversation or messages like {"role": "user", "content": "Hi"}.',
        )


def _is_record(value: Any) -> bool:
    """A message, or an object with a list of them."""
    if isinstance(value, Mapping):
        return not value.keys().isdisjoint(("role", "speaker", "messages", "from", "type"))
    return hasattr(value, "model_dump") and not is_frame(value)


def _is_message_list(value: Any) -> bool:
    return isinstance(value, list | tuple) and bool(value) and all(map(_is_record, value))


def as_json(records: list[Any]) -> Source:
    """Python's objects are read as their JSON would be. OpenAI's client returns pydantic models."""

    def simple(value: Any) -> Any:
        if isinstance(value, Mapping):
            return dict(value)
        return value.model_dump(exclude_none=True) if hasattr(value, "model_dump") else str(value)

    try:
        return from_string("messages", json.dumps(records, default=simple))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"the messages are not plain data ({error})", fix="Give dicts, lists and text.") from None


def _expanded(path: str) -> str:
    """The shell leaves the tilde of `NAME=~/file` alone."""
    return path if os.path.exists(path) else os.path.expanduser(path)


def _short_name(given: Input, parts: int = 1) -> str:
    if isinstance(given.value, Source):
        return given.value.name
    if not isinstance(given.value, str):
        return given.system or ("conversations" if isinstance(given.value, list) else "table")
    if given.value == STANDARD_INPUT:
        return "stdin"
    return well_formed("/".join(Path(os.path.abspath(given.value)).parts[1:][-parts:]) or "root")


def _name(inputs: list[Input]) -> None:
    """File names; where two are alike, with their folders; where still alike, numbered."""
    counts = Counter(_short_name(given) for given in inputs)
    used: Counter[str] = Counter()
    for given in inputs:
        name = _short_name(given, 1 if counts[_short_name(given)] == 1 else 2)
        used[name] += 1
        given.name = name if used[name] == 1 else f"{name}-{used[name]}"
