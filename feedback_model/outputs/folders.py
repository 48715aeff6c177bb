"""Write a report's or a model's folder, replacing only the files that an earlier run wrote.

Each run lists its files, with their checksums, in `LISTING`. A file that is not listed is the user's, and so is a
listed one that has been changed. Neither is ever touched: if one is in the way, the run is refused.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, TypeAlias

from feedback_model.errors import InputError
from feedback_model.outputs.places import Place, check_place, paths_in
from feedback_model.outputs.unlisted import RECOGNISERS

Kind: TypeAlias = Literal["report", "model"]
LISTING = ".feedback-model.json"
_SCRATCH = ".feedback-model-part-"
_MAKE_ROOM = "Move it away, or give --out a new or empty folder."


def check_folder(out: Place, kind: Kind, inputs: object = ()) -> None:
    """Refuse, before any long work, a folder that `atomic_folder` would refuse, or where an input would be lost."""
    check_place(out, inputs)
    ours = _earlier_files(Path(out), kind)
    for path in paths_in(inputs):
        if any((Path(out) / name).resolve().is_relative_to(path.resolve()) for name in ours):
            raise InputError(f"writing here would replace the input {path}", file=out, fix="Choose another --out.")


@contextmanager
def atomic_folder(out: Place, kind: Kind) -> Iterator[Path]:
    """Yield a scratch folder. When the block ends without an error, its files take the place of the earlier run's.

    The folder `out` itself stays, and with it its permissions and the user's own files.
    """
    check_folder(out, kind)
    target = Path(out).resolve()
    fresh = not target.exists()
    target.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=target) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            yield new
            written = {name: _checksum(new / name) for name in _files(new)}
            listing = {"format_version": 1, "kind": kind, "files": written}
            (new / LISTING).write_text(json.dumps(listing, indent=1) + "\n", encoding="utf-8")
            earlier = _earlier_files(Path(out), kind)
            _check_room(Path(out), [name for name in written if name not in earlier])
            _swap(target, earlier, [LISTING, *written], new=new, old=old)
    finally:
        if fresh and not any(target.iterdir()):
            target.rmdir()


def _files(folder: Path) -> list[str]:
    """Links are left out and not followed, since no run writes any."""
    found = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return sorted(path.relative_to(folder).as_posix() for path in found)


def _checksum(path: Path) -> str:
    # Git on Windows may change the line ends of text files.
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def _earlier_files(folder: Path, kind: Kind) -> list[str]:
    """The files that an earlier run left in `folder`, the listing last. Raises if the folder is not ours to use."""
    if not folder.exists():
        return []
    if not folder.is_dir():
        raise InputError("this is a file", file=folder, fix="Give --out a folder name.")
    if all(entry.name.startswith(_SCRATCH) for entry in folder.iterdir()):
        return []
    try:
        listed = _listed(folder, kind)
    except (OSError, ValueError, KeyError, TypeError):
        listed = {}
    if not listed:
        problem = f"this folder holds other files, and no {kind} that feedback-model wrote"
        raise InputError(problem, file=folder, fix="Give --out a new or empty folder.")
    present = [name for name in _files(folder) if name in listed]
    for name in present:
        if listed[name] not in (None, _checksum(folder / name)):
            raise InputError("this file was changed after it was written", file=folder / name, fix=_MAKE_ROOM)
    return present + [LISTING] * (folder / LISTING).exists()


def _listed(folder: Path, kind: Kind) -> dict[str, str | None]:
    if not (folder / LISTING).exists():
        return dict.fromkeys(RECOGNISERS[kind](folder))
    listing = json.loads((folder / LISTING).read_bytes())
    return dict(listing["files"]) if listing["kind"] == kind else {}


def _check_room(folder: Path, names: list[str]) -> None:
    for name in names:
        parents = [folder / parent for parent in Path(name).parents[:-1]]
        blocked = [parent for parent in parents if parent.is_symlink() or parent.is_file()]
        if blocked or os.path.lexists(folder / name):
            problem = "this is in the way, and feedback-model did not write it"
            raise InputError(problem, file=blocked[0] if blocked else folder / name, fix=_MAKE_ROOM)


def _swap(target: Path, earlier: list[str], written: list[str], *, new: Path, old: Path) -> None:
    """Move the earlier files out and the new ones in, and all of them back if that is cut short."""
    for name in set(earlier) & set(written):
        shutil.copymode(target / name, new / name)
    moves = [(target / name, old / name) for name in earlier] + [(new / name, target / name) for name in written]
    done = []
    try:
        for source, destination in moves:
            destination.parent.mkdir(parents=True, exist_ok=True)
            done.append((source, destination))
            os.replace(source, destination)
    except BaseException:
        for source, destination in reversed(done):
            with suppress(FileNotFoundError):
                os.replace(destination, source)
        raise
