"""Read any inputs as a stream of conversations."""

import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from feedback_model.conversation import Alternative, Conversation, Message
from feedback_model.errors import InputError
from feedback_model.notices import warn
from feedback_model.readers.detect import check_options
from feedback_model.readers.folders import files_in, read_file, read_path
from feedback_model.readers.given import Input, Inputs, as_inputs
from feedback_model.readers.io.frames import is_frame, read_frame
from feedback_model.readers.io.source import STANDARD_INPUT, Source, open_source
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.ratings import with_raters
from feedback_model.readers.reading import Reading
from feedback_model.readers.speakers import Roles
from feedback_model.readers.tables.alternatives import count_failed_replies, with_alternatives
from feedback_model.readers.tables.layouts import read_grid
from feedback_model.readers.tables.metadata import MetadataSheet
from feedback_model.readers.tables.stacked import with_keys_as_systems
from feedback_model.readers.validate import validated
from feedback_model.readers.values import shown

__all__ = ["Inputs", "count_failed_replies", "describe_inputs", "read_conversations"]


def read_conversations(
    inputs: Inputs, options: ReadOptions | None = None, *, replies: Inputs | None = None
) -> Iterator[Conversation]:
    """Stream the conversations of `inputs`, in order of first appearance, with the alternatives in `replies`.

    An input is a path, `"NAME=path"`, `"-"`, a DataFrame, a Conversation or a list of messages; give one,
    several, or a mapping from
    system names to them. Each conversation's `source` is its input's short name. A missing file or a bad option
    raises InputError at once; a fault in the content, when the stream reaches it.
    """
    options = options or ReadOptions()
    check_options(options)
    given, tables = as_inputs(inputs), as_inputs(replies)
    if not given:
        raise InputError("there is no input", fix="Give a file, a folder or a DataFrame.")
    for item in (*given, *tables):
        if isinstance(item.value, str) and item.value != STANDARD_INPUT and not os.path.isdir(item.value):
            open_source(item.value)
    mapped: set[str] = set()
    stream = _read_all(given, options, mapped)
    return with_alternatives(stream, tables, options, mapped) if tables else (each for each, _ in stream)


def _read_all(inputs: list[Input], options: ReadOptions, mapped: set[str]) -> Iterator[tuple[Conversation, str]]:
    """Each conversation, with the system that it would have had without `NAME=`."""
    sheet = None if options.metadata is None else MetadataSheet(options, inputs)
    seen: dict[tuple[str, str], tuple[int, str, str]] = {}
    mapped.update(sheet.mapped if sheet else ())
    roles = Roles(options)
    for number, given in enumerate(inputs):
        reading = Reading(given.label, options)
        reading.is_only_file = len(inputs) == 1 and not os.path.isdir(given.label)
        reading.mapped, reading.roles = mapped, roles
        for conversation in _read_one(given, reading):
            former_system, file_name = conversation.system, os.path.basename(reading.file)
            if sheet and not given.system and former_system == given.stem:
                conversation.system = sheet.system_of(conversation, file_name) or former_system
            conversation.system = given.system or conversation.system
            conversation.source = conversation.source or given.name
            if _claim(conversation, number, seen, reading):
                _count(conversation, reading)
                joined = sheet.join(conversation, former_system, file_name) if sheet else conversation
                yield with_raters(joined, reading), former_system
        if not reading.conversations:
            reading.report_notes()
            raise InputError("there are no messages in this", file=given.label, fix="Check that it is the right one.")
        if not isinstance(given.value, list):
            reading.report()
    _check_used(options, mapped, roles)
    if sheet:
        sheet.report()


def _check_used(options: ReadOptions, mapped: set[str], roles: Roles) -> None:
    """An option that applied to no input was probably mistyped."""
    for ours, theirs in options.columns.items():
        if ours not in mapped:
            raise InputError(f"no input has a column {shown(theirs)}", fix=f"Correct --column {ours}={theirs}.")
    if options.rater and "rater" not in mapped:
        fix = "Correct --rater; convert shows the columns."
        raise InputError(f"no input has a column {shown(options.rater)}", fix=fix)
    for flag in roles.unmatched():
        warn(f"{flag} matches nobody: no speaker in the input has that label.")


def _count(conversation: Conversation, reading: Reading) -> None:
    reading.systems[conversation.system] = None
    reading.conversations += 1
    reading.messages += len(conversation.messages)
    reading.alternatives += len(conversation.alternatives)
    rated: list[Message | Alternative] = [*conversation.messages, *conversation.alternatives]
    reading.ratings += sum(len(each.ratings) or 1 for each in rated if each.feedback is not None)


def _read_one(given: Input, reading: Reading) -> Iterator[Conversation]:
    if isinstance(given.value, list):
        return (replace(conversation) for conversation in given.value)
    if isinstance(given.value, Source):
        return read_file(given.value, reading, system=given.stem)
    if is_frame(given.value):
        drafts = read_grid(read_frame(with_keys_as_systems(given.value, reading), reading), reading)
        return validated(drafts, reading, stem=given.stem, system=given.stem)
    return read_path(given.value, reading, system=given.stem)


def _claim(
    conversation: Conversation, number: int, seen: dict[tuple[str, str], tuple[int, str, str]], reading: Reading
) -> bool:
    """Keep (system, id) unique. The files of one folder often number their conversations alike, and are kept apart."""
    first = seen.get((conversation.system, conversation.id))
    if first and first[0] == number and first[2] != reading.part:
        reading.note(
            "ids that an earlier file or sheet has too, prefixed with their own one's name", shown(conversation.id)
        )
        conversation.id = f"{reading.part}/{conversation.id}"
        first = seen.get((conversation.system, conversation.id))
    if first:
        problem = f"conversation {shown(conversation.id)} of system {shown(conversation.system)} "
        if first[0] == number:
            fix = "Give each its own id. If they belong to different systems, name those in a system column, not NAME=."
            reading.invalid(problem + "occurs twice", None, fix)
        else:
            fix = "Name the inputs apart, as in a=PATH b=PATH, or change the ids."
            reading.invalid(problem + f"was already read from {first[1]}", None, fix)
        return False
    seen[conversation.system, conversation.id] = number, reading.file, reading.part
    return True


def describe_inputs(inputs: Inputs | None) -> list[dict[str, str]]:
    """Each input's short `name` and `sha256`: of a file's bytes, a folder's names and files, or a table's cells."""
    return [{"name": given.name, "sha256": _checksum(given)} for given in as_inputs(inputs)]


def _checksum(given: Input) -> str:
    if isinstance(given.value, Source) or (isinstance(given.value, str) and not os.path.isdir(given.value)):
        return _file_checksum(given.value)
    digest = hashlib.sha256()
    for part in _parts(given):
        digest.update(json.dumps(part, default=str).encode())
    return digest.hexdigest()


def _file_checksum(path: str | Path | Source) -> str:
    with open_source(path).open() as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]


def _parts(given: Input) -> Iterator[object]:
    if isinstance(given.value, str):
        for path in files_in(Path(given.value)):
            yield path.relative_to(given.value).as_posix(), _file_checksum(path)
    elif isinstance(given.value, list):
        for conversation in given.value:
            messages = [(m.speaker, m.text, m.feedback, m.strategies, dict(m.metadata)) for m in conversation.messages]
            alternatives = [(other.system, other.turn, other.text) for other in conversation.alternatives]
            yield conversation.system, conversation.id, messages, alternatives, list(conversation.ratings())
    else:
        grid = read_frame(given.value, Reading(given.label))
        yield grid.header
        yield from (cells for _, cells in grid.rows)
