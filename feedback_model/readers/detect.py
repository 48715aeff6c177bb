"""Tell a file's format from its content, and hand it to that format's reader.

To add a format, write a function from a Source to Drafts, recognise it in `container`, and list it in `_READERS`. A new
kind of JSON record needs only an entry in `records.KINDS`.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from feedback_model.conversation import COUNSELOR, SEEKER
from feedback_model.errors import InputError
from feedback_model.notices import warn
from feedback_model.readers.errors import NotATranscript
from feedback_model.readers.formats.chat import read_chat
from feedback_model.readers.formats.json_shapes import json_grid, unwrapped
from feedback_model.readers.formats.labels import has_colon
from feedback_model.readers.formats.meetings import has_cues, service_of, with_cues_joined
from feedback_model.readers.formats.records import KINDS, kind_of, read_record
from feedback_model.readers.formats.typed import Lines, numbered, roles_among, survey, typed_rows, with_reasoning_joined
from feedback_model.readers.formats.webvtt import is_webvtt, read_webvtt
from feedback_model.readers.formats.whatsapp import is_whatsapp, read_whatsapp
from feedback_model.readers.formats.word import document_name, word_lines
from feedback_model.readers.io.archives import open_archive
from feedback_model.readers.io.delimited import find_header, read_delimited
from feedback_model.readers.io.encoding import check_encoding
from feedback_model.readers.io.frames import read_parquet
from feedback_model.readers.io.grid import Grid
from feedback_model.readers.io.json_stream import is_json_lines, looks_like_json
from feedback_model.readers.io.source import Source
from feedback_model.readers.io.workbook import WORKBOOK, workbook_grids
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.reading import Draft, Reading
from feedback_model.readers.tables.columns import check_mapping, known_names
from feedback_model.readers.tables.layouts import LAYOUTS, read_grid
from feedback_model.readers.unknown_speakers import ALTERNATE
from feedback_model.readers.values import shown

_BINARY = ("xlsx", "parquet", "docx")
_TEXTUAL = {"csv": "csv", "tsv": "csv", "text": "text", "vtt": "vtt", "whatsapp": "whatsapp"}
# These come as Word, text or WebVTT files, which are told apart as usual.
_SERVICES = ("teams", "otter")
_JSON = ("json", "jsonl", "openai", "sharegpt", "esc-eval", "convokit")
FORMATS = (*_TEXTUAL, *_SERVICES, *_BINARY, *_JSON, *KINDS, *LAYOUTS)
_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<?xml": "XML",
}


def check_options(options: ReadOptions) -> None:
    if options.format is not None and options.format not in FORMATS:
        raise InputError(f"there is no format {options.format!r}", fix=f"Choose from {', '.join(sorted(FORMATS))}.")
    if options.alternate not in (None, SEEKER, COUNSELOR):
        raise InputError(
            f"--alternate cannot be {options.alternate!r}", fix="Say who speaks first: seeker or counselor."
        )
    check_encoding(options.encoding)
    check_mapping(options)


def container(source: Source, reading: Reading) -> str:
    """One of csv, json, text, vtt, whatsapp, xlsx, parquet, docx and zip."""
    asked = reading.options.format
    found = _binary_container(source)
    if found != "zip" and asked in (*_BINARY, *_TEXTUAL) and found != (asked if asked in _BINARY else None):
        problem = f"this is {found}, not {asked}" if found else f"this is not {asked}"
        raise NotATranscript(problem, file=source.label, fix="Leave out --format.")
    if found:
        return found
    if not source.head.strip() and source.size < 1 << 17:
        raise NotATranscript("this is empty", file=source.label, fix="Check that it was saved.")
    if asked in _TEXTUAL:
        return _TEXTUAL[asked]
    if asked in _JSON or looks_like_json(source.head):
        return "json"
    if asked in (*KINDS, *LAYOUTS):
        return "csv"
    if is_webvtt(source.head):
        return "vtt"
    if is_whatsapp(source.head, reading):
        return "whatsapp"
    return "text" if asked in _SERVICES else _table_or_text(source, reading)


def _binary_container(source: Source) -> str | None:
    if source.magic.startswith(b"PAR1\x15"):
        return "parquet"
    if source.magic.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with open_archive(source) as archive:
            names = archive.names
        if "mimetype" not in names:
            return "xlsx" if WORKBOOK in names else "docx" if document_name(names) else "zip"
        kind = "an OpenDocument file"
    else:
        kind = next((kind for magic, kind in _UNREAD.items() if source.magic.startswith(magic)), "")
    if kind:
        raise NotATranscript(f"this is {kind}", file=source.label, fix="Save it as .xlsx, .docx, CSV or plain text.")
    return None


def _table_or_text(source: Source, reading: Reading) -> str:
    """A header wins, unless speakers' lines come before it. The extension decides only where the content does not."""
    before, header, regular = find_header(source, reading)
    _, early = survey(numbered("\n".join(before)), reading)
    _, first = survey(numbered(",".join(header)), reading)
    opens_with_a_turn = roles_among(first, reading) and has_colon(header[0]) and known_names(header, reading) < 2
    if (len(roles_among(early, reading)) == 2 or opens_with_a_turn) and source.suffix not in (".csv", ".tsv"):
        return "text"
    names = known_names(header, reading)
    roles = [cell for cell in header if reading.roles.of(cell.strip())]
    if names >= 2 or (regular and (names or len(roles) >= 2)):
        return "csv"
    _, labels = survey(numbered(source.head), reading)
    if source.suffix in (".csv", ".tsv"):
        return "text" if not regular and not names and len(roles_among(labels, reading)) == 2 else "csv"
    if source.suffix in (".json", ".jsonl", ".ndjson") and not roles_among(labels, reading):
        return "json"
    return "csv" if regular and not labels else "text"


def grids_of(source: Source, reading: Reading) -> Iterator[tuple[str, Grid]]:
    """The tables in a file that is expected to be tabular: one, or a workbook's by their sheets' names."""
    kind = container(source, reading)
    if kind == "xlsx":
        with open_archive(source) as archive:
            yield from workbook_grids(archive, reading)
    elif kind in ("docx", "zip", "vtt", "whatsapp"):
        raise reading.error("this is not a table", fix="Give a CSV, xlsx, Parquet or JSON Lines file.")
    else:
        yield "", {"parquet": read_parquet, "json": json_grid}.get(kind, read_delimited)(source, reading)


def _read_tables(source: Source, reading: Reading) -> Iterator[Draft]:
    """Every sheet that holds a transcript."""
    part, found = reading.part, False
    passed: list[tuple[str, NotATranscript]] = []
    for title, grid in grids_of(source, reading):
        try:
            drafts = read_grid(grid, reading)
        except NotATranscript as error:
            passed.append((title, error))
            continue
        reading.part, found = "/".join(filter(None, (part, title))), True
        yield from drafts
    if not found:
        raise passed[0][1] if passed else NotATranscript("this is empty", file=source.label, fix="Check the file.")
    for title, reason in passed:
        warn(f"{source.label}: passed over the sheet {shown(title)}: {reason.problem}.")


def _read_json(source: Source, reading: Reading) -> Iterator[Draft]:
    """The first record shows whether they are conversations, the rows of a table, or the lines of a transcript."""
    first = next(unwrapped(source, reading.quiet()), (0, None))[1]
    records = unwrapped(source, reading)
    if kind_of(first):
        by_line = is_json_lines(source)
        for index, (line, record) in enumerate(records, 1):
            if draft := read_record(record, f"line {line}" if by_line else f"record {index}", reading):
                yield draft
    elif isinstance(first, str) and (reading.options.alternate or _has_a_role(first, reading)):
        reading.formats["a JSON list of labelled lines"] = None
        yield from filter(None, [read_chat({"messages": [item for _, item in records]}, "list", reading)])
    elif isinstance(first, dict):
        yield from _read_tables(source, reading)
    else:
        raise NotATranscript("this JSON holds no conversations", file=source.label, fix="See docs/formats.md.")


def _has_a_role(text: str, reading: Reading) -> bool:
    return bool(roles_among(survey(numbered(text), reading)[1], reading))


def _read_typed(written: Callable[[], Lines], kind: str, unit: str, reading: Reading) -> Iterator[Draft]:
    start = "\n".join(line[:200].rstrip() for _, line in islice(written(), 2000))
    is_cued = has_cues(start, reading)

    def lines() -> Lines:
        return with_reasoning_joined(with_cues_joined(written(), reading) if is_cued else written(), reading)

    style, labels = survey(lines(), reading)
    if not roles_among(labels, reading) and max(labels.values(), default=0) < 2 and not reading.options.alternate:
        if labels:
            problem, fix, choice = reading.roles.explain(labels)
            raise NotATranscript(problem, file=reading.file, fix=fix, choice=choice)
        fix = f"Start each turn as in 'Client:', or name your labels with --seeker and --counselor. {ALTERNATE}"
        raise NotATranscript("no line starts with a speaker's label", file=reading.file, fix=fix)
    reading.formats[service_of(start) or kind] = None
    yield Draft(typed_rows(lines, style, labels, unit, reading), unit, is_typed=True)


def _read_text(source: Source, reading: Reading) -> Iterator[Draft]:
    return _read_typed(lambda: enumerate(source.lines(), 1), "typed text", "line", reading)


def _read_word(source: Source, reading: Reading) -> Iterator[Draft]:
    with open_archive(source) as archive:
        lines = word_lines(archive, reading)
    return _read_typed(lambda: lines, "a Word document", "paragraph", reading)


_READERS = {"json": _read_json, "text": _read_text, "docx": _read_word, "vtt": read_webvtt, "whatsapp": read_whatsapp}


def read_source(source: Source, kind: str, reading: Reading) -> Iterator[Draft]:
    """The drafts in a file whose `container` is `kind`."""
    return _READERS.get(kind, _read_tables)(source, reading)
