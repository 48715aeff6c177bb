"""Gather rows by conversation in flat memory, however they are interleaved."""

import marshal
import tempfile
from collections.abc import Hashable, Iterator
from typing import IO, Any, Self

# About 20 MB of rows wait in memory.
_BUDGET = 20_000_000
_ROW_COST = 600


class Groups:
    """Lists of rows by key, in order of first appearance. Rows are made of plain Python values.

    Past the budget they move to a private file without a name, which the system removes however the process ends.
    Each piece there points to the key's previous piece, so memory holds one offset per key.
    """

    def __init__(self) -> None:
        self._offsets: dict[Hashable, int] = {}
        self._waiting: dict[Hashable, list[Any]] = {}
        self._size = 0
        self._file: IO[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._file is not None:
            self._file.close()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._offsets

    def __iter__(self) -> Iterator[Any]:
        return iter(self._offsets)

    def add(self, key: Hashable, row: Any, characters: int) -> None:
        rows = self._waiting.get(key)
        if rows is None:
            rows = self._waiting[key] = []
            self._offsets.setdefault(key, -1)
        rows.append(row)
        self._size += _ROW_COST + characters
        if self._size > _BUDGET:
            self._spill()

    def _spill(self) -> None:
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed by __exit__)
        offset = self._file.seek(0, 2)
        for key, rows in self._waiting.items():
            piece = marshal.dumps((self._offsets[key], rows))
            self._offsets[key] = offset
            offset += self._file.write(len(piece).to_bytes(8, "little") + piece)
        self._waiting, self._size = {}, 0

    def __getitem__(self, key: Hashable) -> list[Any]:
        pieces, offset = [self._waiting.get(key, [])], self._offsets[key]
        while offset >= 0 and self._file is not None:
            self._file.seek(offset)
            offset, rows = marshal.loads(self._file.read(int.from_bytes(self._file.read(8), "little")))
            pieces.append(rows)
        return [row for rows in reversed(pieces) for row in rows]
