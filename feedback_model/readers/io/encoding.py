"""The encoding of a text file: charset_normalizer's choice among those in which English is saved."""

import codecs
from collections.abc import Sequence
from functools import partial
from typing import IO

from feedback_model.errors import InputError

UTF_8 = "utf_8"
USUAL = (UTF_8, "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252")
CHUNK = 1 << 16  # decoding larger ones fragments the heap, so that memory grows with the file


def check_encoding(name: str | None) -> None:
    try:
        "a".encode(name or UTF_8)
    except (LookupError, ValueError):
        fix = "Give --encoding one of Python's names, such as utf-8, cp1251, mac-roman or shift-jis."
        raise InputError(f"there is no encoding {name!r}", fix=fix) from None


def detect(file: IO[bytes], among: Sequence[str]) -> str | None:
    """None if the file is in none of these."""
    from charset_normalizer import from_bytes

    # Chats are full of emoji and symbols, so no text is too messy to be taken. For the same reason the library now and
    # then ranks another reading above valid UTF-8, which is right only for UTF-16, with its zero bytes.
    matches = from_bytes(_sample(file), cp_isolation=list(among), threshold=100, preemptive_behaviour=False)
    best = min(matches, key=lambda match: match.encoding != UTF_8 or "\0" in str(match)[:4], default=None)
    return best.encoding if best else None


def _sample(file: IO[bytes]) -> bytes:
    """The first chunk that is not ASCII, or else the last, so that memory stays flat. It ends on a whole character."""
    sample = bytearray()
    for chunk in iter(partial(file.read, CHUNK), b""):
        sample = bytearray(chunk)
        if not chunk.isascii():
            break
    while not sample[-2:].isascii() and (more := file.read(4)):
        sample += more
    return bytes(sample)


def first_fault(file: IO[bytes], encoding: str) -> tuple[int, str] | None:
    """The line on which the file does not decode, and why."""
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    try:
        while chunk := file.read(CHUNK):
            line += decoder.decode(chunk).count("\n")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        name = codecs.lookup(encoding).name.upper()
        line += error.object.count(b"\n", 0, error.start)
        return line, f"the byte 0x{error.object[error.start]:02x} is not valid {name}"
    except UnicodeError as error:
        return line, str(error)
    return None
