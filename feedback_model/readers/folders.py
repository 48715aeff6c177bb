"""A path: one file, or a folder or zip archive of them."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath

from feedback_model.conversation import Conversation
from feedback_model.errors import InputError
from feedback_model.notices import notice, warn
from feedback_model.readers.detect import container, read_source
from feedback_model.readers.errors import NotATranscript
from feedback_model.readers.formats.convokit import UTTERANCES, is_convokit, read_convokit
from feedback_model.readers.formats.mibot import is_survey_sheet
from feedback_model.readers.io.archives import open_archive
from feedback_model.readers.io.source import Source, open_source, without_gzip
from feedback_model.readers.reading import Reading
from feedback_model.readers.validate import validated
from feedback_model.readers.values import listing, well_formed

# A folder's or an archive's files by their names inside it, each opened on demand.
Files = dict[PurePosixPath, Callable[[], Source]]

_PAPERWORK = re.compile(
    r"(readme|licen[cs]e|copying|notice|changelog|citation)(\.\w+)?|thumbs\.db|desktop\.ini|.*\.vcf", re.I
)
_CONVOKIT_PARTS = ("speakers.json", "users.json", "conversations.json", "corpus.json", "index.json")
_EXPORT = re.compile(r"conversations(-\d+)?\.json")
_EXPORTED = re.compile(rb'"mapping"|"chat_messages"')


def _is_hidden(name: str) -> bool:
    # "~$" starts the lock file of an open Office document.
    return name.startswith((".", "~$")) or name in ("__MACOSX", "__pycache__")


def _natural(name: str) -> tuple[list[str], str]:
    """session2 before session10."""
    return [part.zfill(30) if part.isdecimal() else part for part in re.split(r"(\d+)", name.casefold())], name


def files_in(folder: Path, hidden: list[Path] | None = None) -> Iterator[Path]:
    """The files under a folder, in the same order on every system. Hidden ones and links to folders go in `hidden`."""
    try:
        entries = sorted(folder.iterdir(), key=lambda path: _natural(path.name))
    except OSError as error:
        raise InputError(f"cannot read this ({error.strerror})", file=folder, fix="Check its permissions.") from None
    for path in entries:
        if not _is_hidden(path.name) and path.is_file():
            yield path
        elif not _is_hidden(path.name) and path.is_dir() and not path.is_symlink():
            yield from files_in(path, hidden)
        elif hidden is not None:
            hidden.append(path)


def read_path(path: str, reading: Reading, *, system: str) -> Iterator[Conversation]:
    """`system` is that of conversations which name none."""
    if not os.path.isdir(path):
        return _read_file(open_source(path), partial(_on_disk, Path(path).parent), reading, system)
    hidden: list[Path] = []
    sheet = reading.options.metadata
    is_sheet = Path(sheet).samefile if isinstance(sheet, str | os.PathLike) and os.path.exists(sheet) else None
    files: Files = {
        PurePosixPath(file.relative_to(path)): partial(open_source, file)
        for file in files_in(Path(path), hidden)
        if not is_survey_sheet(file) and not (is_sheet and is_sheet(file))
    }
    return _read_files(files, [file.relative_to(path).as_posix() for file in hidden], reading, system)


def read_file(source: Source, reading: Reading, *, system: str) -> Iterator[Conversation]:
    """A file that has no others beside it."""
    return _read_file(source, lambda name: None, reading, system)


def _on_disk(folder: Path, name: str) -> Source | None:
    return open_source(folder / name) if (folder / name).is_file() else None


def _among(files: Files, folder: PurePosixPath, name: str) -> Source | None:
    return files[folder / name]() if folder / name in files else None


def _read_file(
    source: Source, beside: Callable[[str], Source | None], reading: Reading, system: str
) -> Iterator[Conversation]:
    reading.file, reading.path = source.label, source.path
    source = without_gzip(source)
    if reading.options.encoding:
        source = source.saved_as(reading.options.encoding)
    kind = container(source, reading)
    if kind == "zip":
        return _read_archive(source, reading, system)
    if kind == "json" and (reading.options.format == "convokit" or is_convokit(source)):
        drafts = read_convokit(source, beside, reading)
    else:
        drafts = read_source(source, kind, reading)
    return validated(drafts, reading, stem=well_formed(source.stem), system=system)


def _read_archive(source: Source, reading: Reading, system: str) -> Iterator[Conversation]:
    if source.in_archive:
        raise NotATranscript("this is an archive inside an archive", file=source.label, fix="Unpack it first.")
    with open_archive(source) as archive:
        names = sorted(archive.names, key=_natural)
        files: Files = {PurePosixPath(name): partial(archive.member, name) for name in names}
        hidden = [name for name in files if any(map(_is_hidden, name.parts))]
        for name in hidden:
            del files[name]
        yield from _read_files(files, list(map(str, hidden)), reading, system)


def _bundles(files: Files, reading: Reading) -> dict[PurePosixPath, list[PurePosixPath]]:
    """Folders that are one ConvoKit corpus or chatbot's export, each with the only files in it that are transcripts."""
    bundles: dict[PurePosixPath, list[PurePosixPath]] = {}
    for name, source in files.items():
        if name.name in UTTERANCES and (reading.options.format == "convokit" or is_convokit(source())):
            bundles[name.parent] = [name]
        elif _EXPORT.fullmatch(name.name) and _EXPORTED.search(_start(source())):
            bundles.setdefault(name.parent, []).append(name)
    return bundles


def _start(source: Source) -> bytes:
    with source.open() as file:
        return file.read(1 << 17)


def _read_files(files: Files, passed: list[str], reading: Reading, system: str) -> Iterator[Conversation]:
    bundles, outer, label = _bundles(files, reading), reading.part, reading.file
    refusals: list[NotATranscript] = []
    any_read = False
    for name, source in files.items():
        # An export also holds the user's uploads, in folders of their own.
        bundle = next((bundles[folder] for folder in name.parents if folder in bundles), None)
        if _PAPERWORK.fullmatch(name.name) or (bundle and name not in bundle):
            if not (bundle and bundle[0].name in UTTERANCES and name.name in _CONVOKIT_PARTS):
                passed.append(str(name))
            continue
        reading.part = well_formed(str(PurePosixPath(outer, name)))
        try:
            yield from _read_file(source(), partial(_among, files, name.parent), reading, system)
            any_read = True
        except NotATranscript as error:
            refusals += [error] if error.choice and not refusals else []
            warn(f"Passed over {error.file}: {error.problem}.")
        except InputError as error:
            if not reading.options.skip_invalid:
                raise
            reading.skip(error)
    if passed:
        notice(f"{label}: passed over {listing(passed)}.")
    if refusals and not any_read:
        raise refusals[0]
