"""The bytes of one input, which can be read more than once: a file, a pipe, or something unpacked."""

import codecs
import gzip
import io
import os
import re
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path, PurePath
from typing import IO, Any

from feedback_model.errors import InputError
from feedback_model.notices import warn
from feedback_model.readers.errors import NotATranscript
from feedback_model.readers.io import limits
from feedback_model.readers.io.encoding import (
    CHUNK,
    USUAL,
    UTF_8,
    WINDOWS,
    detect,
    first_fault,
    is_damaged_utf_8,
    sample_of,
)

STANDARD_INPUT = "-"
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_NAME_THE_ENCODING = "Save the file as UTF-8, or name its encoding with --encoding."


@dataclass
class Source:
    """`label` names it in messages, and `name` is its file name. `path` is None unless it lies in a folder on disk.

    `encodings` are those that it may be in.
    """

    label: str
    name: str
    open: Callable[[], IO[bytes]]
    path: Path | None = None
    in_archive: bool = False
    encodings: tuple[str, ...] = USUAL

    @property
    def stem(self) -> str:
        return PurePath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @cached_property
    def size(self) -> int:
        with self.open() as file:
            return file.seek(0, os.SEEK_END)

    @cached_property
    def magic(self) -> bytes:
        """The first bytes."""
        with self.open() as file:
            return file.read(4096)

    @cached_property
    def head(self) -> str:
        """The first characters, enough to tell the format by."""
        with self.text() as file:
            return file.read(1 << 17)

    @cached_property
    def encoding(self) -> str:
        """The one in which the whole file is text."""
        with self.open() as file:
            sample = sample_of(file)
        if self.encodings == USUAL and is_damaged_utf_8(sample):
            self._refuse_faults(UTF_8)
        name = detect(sample, self.encodings) if len(self.encodings) > 1 else self.encodings[0]
        start = self.magic.decode(name, "ignore") if name else ""
        if not name or len(_CONTROL.findall(start)) > max(len(start) / 20, 8):
            problem = "this is not text, or is in an encoding that was not recognised"
            raise NotATranscript(problem, file=self.label, fix=f"Export it as CSV, JSON or text. {_NAME_THE_ENCODING}")
        self._refuse_faults(name)
        if name == WINDOWS and self.encodings == USUAL:
            warn(f"{self.label}: not UTF-8, so read as Windows-1252. If accents look wrong, pass --encoding.")
        return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name

    def _refuse_faults(self, encoding: str) -> None:
        with self.open() as file:
            if fault := first_fault(file, encoding):
                raise InputError(fault[1], file=self.label, place=f"line {fault[0]}", fix=_NAME_THE_ENCODING)

    def saved_as(self, *encodings: str) -> "Source":
        """This source in one of the encodings that the user named, unless its own is known."""
        return replace(self, encodings=encodings) if self.encodings == USUAL else self

    def text(self, newline: str | None = "") -> io.TextIOWrapper:
        encoding = self.encoding
        return io.TextIOWrapper(self.open(), encoding=encoding, newline=newline)

    def lines(self, newline: str | None = None) -> Iterator[str]:
        """Lines of bounded length. By default every kind of line end becomes a line feed."""
        with self.text(newline) as file:
            number = 0
            while line := file.readline(limits.LINE + 1):
                number += 1
                if len(line) > limits.LINE:
                    raise InputError(
                        f"the line is longer than the limit of {limits.LINE:,} characters",
                        file=self.label,
                        place=f"line {number}",
                        fix="Shorten or remove it.",
                    )
                yield line


class _View(io.RawIOBase):
    """A reader with a position of its own in a shared temporary file."""

    def __init__(self, copy: "_Copy") -> None:
        self._copy, self._position = copy, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._copy.file.seek(self._position)
        self._position = self._copy.file.seek(offset, whence)
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._copy.file.seek(self._position)
        count = self._copy.file.readinto(buffer)
        self._position += count
        return count


class _Copy:
    """A private file without a name, which the system removes however the process ends."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115 (closed with this object)
        weakref.finalize(self, self.file.close)

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_View(self), 1 << 16)


def unpacked(stream: IO[bytes] | gzip.GzipFile, outer: Source, *, label: str, name: str) -> Source:
    """A source for what `stream` unpacks from `outer`, refused once it passes the limit."""
    copy, limit = _Copy(), limits.unpacked_limit(outer.size)
    while chunk := stream.read(CHUNK):
        if copy.file.tell() + len(chunk) > limit:
            raise too_large(outer, limit)
        copy.file.write(chunk)
    return Source(label, name, copy.open, outer.path, outer.in_archive)


def too_large(source: Source, limit: int) -> InputError:
    problem = f"it unpacks to more than the limit of {limit // 1_000_000:,} MB"
    return InputError(problem, file=source.label, fix="If it is sound, unpack it or save it as CSV first.")


def without_gzip(source: Source) -> Source:
    """The content of a gzip file, and any other source as it is."""
    name = source.name[:-3] if source.suffix == ".gz" else source.name
    if not source.magic.startswith(b"\x1f\x8b"):
        return source if name == source.name else replace(source, name=name)
    try:
        with source.open() as packed, gzip.GzipFile(fileobj=packed) as stream:
            return unpacked(stream, source, label=source.label, name=name)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"the gzip file is damaged ({error})", file=source.label, fix="Copy it again.") from None


# A pipe can be read only once, but a command may both checksum and read it.
@lru_cache(maxsize=1)
def _standard_input(stream: Any) -> _Copy:
    copy = _Copy()
    if hasattr(stream, "buffer"):
        shutil.copyfileobj(stream.buffer, copy.file)
    elif stream is not None:
        copy.file.write(stream.read().encode())
    return copy


@lru_cache(maxsize=16)
def _pipe(path: Path, inode: int) -> _Copy:
    copy = _Copy()
    with path.open("rb") as stream:
        shutil.copyfileobj(stream, copy.file)
    return copy


def in_memory(name: str, data: bytes) -> Source:
    """The source for bytes that lie in no file, such as an upload."""
    return Source(name, name, lambda: io.BytesIO(data))


def from_string(name: str, text: str) -> Source:
    return in_memory(name, text.encode()).saved_as(UTF_8)


def open_source(path: str | os.PathLike[str] | Source) -> Source:
    """The source for a file, a pipe, or `-` for standard input, still packed if it is."""
    if isinstance(path, Source):
        return path
    label, file = os.fspath(path), Path(path)
    if label == STANDARD_INPUT:
        return Source("standard input", "stdin", _standard_input(sys.stdin).open)
    try:
        if file.is_fifo():
            return Source(label, file.name, _pipe(file, file.stat().st_ino).open)
        if file.exists() and not file.is_file():
            raise InputError("this is not a file", file=label, fix="Give the path of a file.")
        file.open("rb").close()
    except FileNotFoundError:
        raise InputError("there is no such file or folder", file=label, fix="Check the path.") from None
    except OSError as error:
        raise InputError(f"cannot read this ({error.strerror})", file=label, fix="Check the path.") from None
    return Source(label, file.name, lambda: file.open("rb"), file)
