"""A ConvoKit corpus: utterances.jsonl, with roles in speakers.json and metadata in conversations.json."""

from collections.abc import Callable, Iterator
from typing import Any

from feedback_model.readers.io import limits
from feedback_model.readers.io.groups import Groups
from feedback_model.readers.io.json_stream import json_records
from feedback_model.readers.io.source import Source
from feedback_model.readers.ratings import raw_ratings
from feedback_model.readers.reading import Draft, Reading, Row
from feedback_model.readers.tables.columns import find
from feedback_model.readers.values import as_text, flattened, names, plain, shared_and_bulky, shown

UTTERANCES = ("utterances.jsonl", "utterances.json")
_ROLE_FIELDS = names("role, speaker role, speaker type, type, user type")

Utterance = tuple[int, dict[str, Any]]


def is_convokit(source: Source) -> bool:
    return source.name in UTTERANCES and any(key in source.head for key in ('"reply-to"', '"reply_to"'))


def _first(record: dict[str, Any], *keys: str) -> str:
    """A field that ConvoKit's versions name differently."""
    return as_text(next((record[key] for key in keys if record.get(key) is not None), None))


def _index(source: Source | None, reading: Reading) -> dict[str, dict[str, Any]]:
    """The metadata by id in speakers.json or conversations.json. Newer versions nest it under `meta`."""
    index = {}
    for _, record in json_records(source, Reading(source.label, reading.options)) if source else ():
        for key, value in record.items() if isinstance(record, dict) else ():
            if isinstance(value, dict):
                index[key] = flattened(value["meta"] if isinstance(value.get("meta"), dict) else value)
    return index


def read_convokit(source: Source, beside: Callable[[str], Source | None], reading: Reading) -> Iterator[Draft]:
    """A conversation that branches gives one conversation for each path from its root to a leaf."""
    reading.formats["a ConvoKit corpus"] = None
    speakers = _index(beside("speakers.json") or beside("users.json"), reading)
    conversations = _index(beside("conversations.json"), reading)
    with Groups() as groups:
        for line, record in json_records(source, reading):
            if isinstance(record, dict):
                key = _first(record, "conversation_id", "root")
                groups.add(key, (line, record), len(as_text(record.get("text"))) + 1000)
            else:
                reading.invalid(f"{shown(record)} is not an utterance", f"line {line}", "Dump the corpus again.")
        for identifier in groups:
            shared = dict(conversations.get(identifier, {}))
            system = as_text(shared.pop(find("system", list(shared), reading) or "", None))
            shared, once = shared_and_bulky(shared)
            paths = _paths(groups[identifier], reading)
            if len(paths) > 1:
                shared["tree_id"] = identifier
                reading.note("conversations that branch, read as one per branch with a shared tree_id", identifier)
            rated: set[int] = set()
            for path in paths:
                rows = [_row(utterance, speakers, shared, reading) for utterance in path]
                for row, utterance in zip(rows, path, strict=True):
                    # Branches share their start, but a rating was given once.
                    row.ratings = () if id(utterance) in rated else row.ratings
                    rated.add(id(utterance))
                leaf = f"/{_first(path[-1][1], 'id')}" if len(paths) > 1 else ""
                yield Draft(rows, "line", identifier + leaf, system, once)


def _row(utterance: Utterance, speakers: dict[str, dict[str, Any]], shared: dict[str, Any], reading: Reading) -> Row:
    line, record = utterance
    speaker = _first(record, "speaker", "user")
    meta = flattened(record["meta"]) if isinstance(record.get("meta"), dict) else {}
    meta.pop("parsed", None)
    feedback, strategy = (meta.pop(find(ours, list(meta), reading) or "", None) for ours in ("feedback", "strategy"))
    chosen = reading.options.columns.get("speaker")
    fields = (plain(chosen),) if chosen else _ROLE_FIELDS
    stated = [
        as_text(value)
        for field in fields
        for holder in (meta, speakers.get(speaker, {}))
        for name, value in holder.items()
        if plain(name) == field
    ]
    if chosen and stated:
        reading.mapped.add("speaker")
    labels = [speaker] if reading.roles.given(speaker) else [*stated, speaker]
    label = next(filter(reading.roles.of, labels), labels[0])
    metadata = {**shared, **meta, "speaker_id": speaker}
    return Row(line, label, record.get("text"), raw_ratings(feedback), strategy, metadata)


def _paths(utterances: list[Utterance], reading: Reading) -> list[list[Utterance]]:
    times = [record.get("timestamp") for _, record in utterances]
    if all(isinstance(time, int | float) for time in times):
        utterances = sorted(utterances, key=lambda utterance: utterance[1]["timestamp"])
    places: dict[str, int] = {}
    for place, (line, record) in enumerate(utterances):
        if places.setdefault(_first(record, "id"), place) != place:
            problem = f"the utterance id {shown(record.get('id'))} occurs twice"
            reading.invalid(problem, f"line {line}", "Give each utterance its own id.")
            return []
    places.pop("", None)
    parents = [places.get(_first(record, "reply-to", "reply_to")) for _, record in utterances]
    # Some corpora mark the root as a reply to itself.
    parents = [None if parent == place else parent for place, parent in enumerate(parents)]
    answered = {parent for parent in parents if parent is not None}
    paths: list[list[int]] = []
    size = 0
    for leaf in (place for place in range(len(parents)) if place not in answered):
        path = [leaf]
        while (parent := parents[path[-1]]) is not None and len(path) <= len(parents):
            path.append(parent)
        size += len(path)
        if size > limits.BRANCHING * len(parents):
            problem = f"the conversation's branches repeat its messages more than {limits.BRANCHING} times over"
            reading.invalid(problem, f"line {utterances[0][0]}", "Split it.")
            return []
        paths.append(path[::-1])
    if any(len(path) > len(parents) for path in paths) or len({p for path in paths for p in path}) < len(parents):
        reading.invalid("utterances reply to each other in a circle", f"line {utterances[0][0]}", "Mend reply-to.")
        return []
    # Without a fork, the pieces follow each other: some corpora never set reply-to.
    if size == len(parents):
        paths = [[place for path in sorted(paths) for place in path]]
    return [[utterances[place] for place in path] for path in paths]
