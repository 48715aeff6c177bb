"""The public corpora: where each comes from, and where it is kept on this machine."""

import json
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from feedback_model.errors import InputError

DataDir = str | os.PathLike[str] | None


@dataclass(frozen=True, slots=True)
class SourceFile:
    """A file's `name` here, its `upstream` path if that differs, and one of two checksums."""

    name: str
    upstream: str = ""
    sha256: str = ""
    git_blob_sha1: str = ""


@dataclass(frozen=True, slots=True)
class Source:
    """A corpus at a pinned `commit` of a GitHub `repository`. `name` is also its folder."""

    name: str
    credit: str
    licence: str
    repository: str
    commit: str
    files: tuple[SourceFile, ...]

    def missing(self, folder: Path) -> list[SourceFile]:
        return [file for file in self.files if not (folder / self.name / file.name).is_file()]


@cache
def sources() -> dict[str, Source]:
    listed = json.loads(files("feedback_model.corpora").joinpath("sources.json").read_text(encoding="utf-8"))
    return {
        name: Source(name, **(entry | {"files": tuple(SourceFile(**file) for file in entry["files"])}))
        for name, entry in listed.items()
    }


def source(name: str) -> Source:
    if name not in sources():
        raise InputError(f"there is no corpus called {name!r}", fix=f"Choose from {', '.join(sources())}.")
    return sources()[name]


def data_folder(data_dir: DataDir = None) -> Path:
    """The folder of corpora: `data_dir`, else FEEDBACK_MODEL_DATA, else the user's cache."""
    chosen = data_dir or os.environ.get("FEEDBACK_MODEL_DATA")
    folder = Path(chosen).expanduser() if chosen else _user_cache() / "feedback-model" / "corpora"
    if folder.exists() and not folder.is_dir():
        raise InputError("this is a file", file=folder, fix="Give --data-dir the folder that holds the corpora.")
    return folder


def _user_cache() -> Path:
    if configured := os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA"):
        return Path(configured)
    return Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")


def absent_corpora(names: Iterable[str], folder: Path) -> dict[str, list[str]]:
    """The named corpora that lack data files, with the names of those files."""
    absent = {name: [file.name for file in source(name).missing(folder) if file.name != "LICENSE"] for name in names}
    return {name: found for name, found in absent.items() if found}


def require_corpora(names: Iterable[str], data_dir: DataDir = None) -> Path:
    """The folder of corpora, once it is known to hold every data file of `names`."""
    folder = data_folder(data_dir)
    lacking = [
        f"{name} (no {found[0]}{f' and {len(found) - 1} more' if len(found) > 1 else ''})"
        for name, found in absent_corpora(names, folder).items()
    ]
    if lacking:
        raise InputError(
            f"public corpora are missing: {', '.join(lacking)}",
            file=folder,
            fix="Fetch them with `feedback-model download` or --download, or name their folder with --data-dir.",
        )
    return folder
