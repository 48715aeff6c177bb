"""Zip archives, and the Office files that are zip archives, within the limit on unpacked size."""

import errno
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePosixPath

from feedback_model.errors import InputError
from feedback_model.readers.io import limits
from feedback_model.readers.io.source import Source, too_large, unpacked

# What zipfile raises for a damaged, encrypted or oddly compressed archive.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    OverflowError,
)


class Archive:
    """The files in a zip archive. All that is unpacked from it counts towards one limit."""

    def __init__(self, source: Source, file: zipfile.ZipFile) -> None:
        self.source, self._file = source, file
        self._entries = {entry.filename: entry for entry in file.infolist() if not entry.filename.endswith("/")}
        self._counted: set[str] = set()
        self._size = 0

    @property
    def names(self) -> list[str]:
        return list(self._entries)

    def count(self, name: str) -> None:
        """Refuse the archive if this file takes it past the limit. zipfile stops at the size that an entry states."""
        if name not in self._counted:
            self._counted.add(name)
            self._size += self._entries[name].file_size
        if self._size > (limit := limits.unpacked_limit(self.source.size)):
            raise too_large(self.source, limit)
        # zipfile unpacks the other methods without a bound on memory.
        if self._entries[name].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{name} is compressed in an unusual way", file=self.source.label, fix="Unpack it first.")

    def member(self, name: str) -> Source:
        self.count(name)
        with _refusing_damage(self.source), self._file.open(self._entries[name]) as stream:
            member = unpacked(stream, self.source, label=f"{self.source.label}/{name}", name=PurePosixPath(name).name)
        return replace(member, path=None, in_archive=True)


@contextmanager
def _refusing_damage(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise
        problem = f"this zip-based file is damaged or locked ({error})"
        raise InputError(problem, file=source.label, fix="Save it again, without a password.") from None


@contextmanager
def open_archive(source: Source) -> Iterator[Archive]:
    with source.open() as stream:
        with _refusing_damage(source):
            file = zipfile.ZipFile(stream)
        with file:
            yield Archive(source, file)
