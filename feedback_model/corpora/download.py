"""Fetch public corpora from their pinned commits. Nothing is fetched unless the user asks.

pooch is not used: it cannot check ESConv, of which only Git's blob checksum is known, nor cap a download's size.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import urlopen

from feedback_model.corpora.sources import DataDir, Source, SourceFile, data_folder, require_corpora, source, sources
from feedback_model.errors import FeedbackModelError, InputError
from feedback_model.notices import notice
from feedback_model.outputs.files import atomic_file
from feedback_model.progress import progress_bar

GITHUB = "https://raw.githubusercontent.com"
_TIMEOUT = 60
_ATTEMPTS = 3
# The largest file has 9 MB.
_MOST_BYTES = 64 * 2**20


def download_corpora(
    names: str | Iterable[str] | None = None, *, data_dir: DataDir = None, mirror: str | None = None
) -> Path:
    """Fetch the files of the named corpora (default: all) that are not there yet, and return the corpora's folder.

    A file is written only once its checksum matches, so an interrupted run can simply be repeated. `mirror` is a
    server to use in GitHub's place, with the same paths: OWNER/REPOSITORY/COMMIT/FILE.
    """
    if mirror is not None and not mirror.startswith(("http://", "https://")):
        raise InputError(f"the mirror {mirror!r} is not a web address", fix="Start it with https:// or http://.")
    folder, host = data_folder(data_dir), (mirror or GITHUB).rstrip("/")
    chosen = sources() if names is None else [names] if isinstance(names, str) else names
    for corpus in [source(name) for name in chosen]:
        if missing := corpus.missing(folder):
            notice(
                f"Downloading {corpus.name} ({corpus.credit}) from {urlsplit(host).netloc}: {corpus.repository} at "
                f"{corpus.commit[:12]}, into {folder / corpus.name}. Licence: {corpus.licence}."
            )
            _download(corpus, missing, folder, host)
    return folder


def ensure_corpora(
    names: Sequence[str], *, data_dir: DataDir = None, download: bool = False, mirror: str | None = None
) -> Path:
    """The folder that holds the named corpora. Missing ones are fetched with `download`, and an error without."""
    if download:
        download_corpora(names, data_dir=data_dir, mirror=mirror)
    return require_corpora(names, data_dir)


def _download(corpus: Source, missing: list[SourceFile], folder: Path, host: str) -> None:
    with progress_bar(corpus.name, unit="kB") as bar:
        for number, file in enumerate(missing, 1):
            bar.set_description(f"{corpus.name}, file {number} of {len(missing)}", refresh=False)
            url = f"{host}/{corpus.repository}/{corpus.commit}/{quote(file.upstream or file.name)}"
            content = _fetch(url, lambda size: bar.update(size // 1000))
            if not _matches(content, file):
                raise FeedbackModelError(
                    f"{url} does not match its pinned checksum, and was not kept. Try again; if it stays so, a proxy "
                    "or the mirror is changing the file."
                )
            with atomic_file(folder / corpus.name / file.name) as scratch:
                scratch.write_bytes(content)


def _fetch(url: str, advance: Callable[[int], object]) -> bytes:
    for _ in range(_ATTEMPTS):
        try:
            return _read(url, advance)
        except (OSError, HTTPException, ValueError) as error:
            problem = error
            if isinstance(error, HTTPError) and error.code < 500:
                break
    raise FeedbackModelError(
        f"could not download {url} ({problem}). Finished files were kept: run the command again to go on."
    )


def _read(url: str, advance: Callable[[int], object]) -> bytes:
    content = bytearray()
    with urlopen(url, timeout=_TIMEOUT) as response:
        while chunk := response.read(2**16):
            content += chunk
            advance(len(chunk))
            if len(content) > _MOST_BYTES:
                raise FeedbackModelError(f"{url} is far larger than the pinned file, and was not kept.")
        # Reading in chunks does not raise when the connection closes early.
        if response.length:
            raise ConnectionError("the connection closed early")
    return bytes(content)


def _matches(content: bytes, file: SourceFile) -> bool:
    if file.sha256:
        return hashlib.sha256(content).hexdigest() == file.sha256
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == file.git_blob_sha1
