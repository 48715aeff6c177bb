"""Write a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from feedback_model.outputs.places import Place, check_file


@contextmanager
def atomic_file(path: Place) -> Iterator[Path]:
    """Yield a scratch path that replaces `path`, with its permissions, when the block ends without an error."""
    check_file(path)
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        # What replaces a private file is private while it is being written, too.
        scratch.touch(0o600 if target.exists() else 0o666)
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        os.replace(scratch, target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(text: str, path: Place) -> None:
    with atomic_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
