"""The encoding of a text file: charset_normalizer's choice among those in which English is saved."""

import codecs
from collections.abc import Sequence
from typing import IO

from feedback_model.errors import InputError

UTF_8, WINDOWS = "utf_8", "cp1252"
USUAL = (UTF_8, "utf_16", "utf_16_le", "utf_16_be", "utf_32", WINDOWS)
CHUNK = 1 << 16  # decoding larger ones fragments the heap, so that memory grows with the file
_BLOCK = 2048


def check_encoding(name: str | None) -> None:
    try:
        "a".encode(name or UTF_8)
    except (LookupError, ValueError):
        fix = "Give --encoding one of Python's names, such as utf-8, cp1251, mac-roman or shift-jis."
        raise InputError(f"there is no encoding {name!r}", fix=fix) from None


def detect(sample: bytes, among: Sequence[str]) -> str | None:
    """The first of these that charset_normalizer finds possible, or None. A byte-order mark leaves it only one."""
    from charset_normalizer import from_bytes

    # The threshold passes a chat full of emoji, but not the zero bytes of UTF-16 read a byte at a time. The library's
    # own ranking takes some short, valid UTF-8 for Chinese in UTF-16, and so decides only the order of bytes.
    matches = from_bytes(sample, steps=1, threshold=3.8, cp_isolation=list(among), preemptive_behaviour=False)
    names = [match.encoding for match in matches]
    return min(names, key=lambda name: (name != UTF_8, name != WINDOWS), default=None)


def sample_of(file: IO[bytes]) -> bytes:
    """The file's start and its first blocks that are not ASCII, in whole characters, so that memory stays flat."""
    sample = bytearray()
    while len(sample) < CHUNK and (block := file.read(_BLOCK)):
        if not sample or not block.isascii():
            sample += block
            while not sample[-2:].isascii() and (more := file.read(4)):
                sample += more
    return bytes(sample)


def is_damaged_utf_8(sample: bytes) -> bool:
    """Whether stray bytes stand among real UTF-8, which any other reading would garble."""
    whole = sum(not character.isascii() for character in sample.decode(errors="ignore"))
    stray = sample.decode(errors="replace").count("\ufffd")
    is_wide = b"\0" in sample or sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return 0 < stray < 10 * whole and not is_wide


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
