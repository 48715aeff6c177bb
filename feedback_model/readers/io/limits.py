"""Sizes far above real use, beyond which an input is refused before it can exhaust time or memory."""

MESSAGE = 1_000_000  # characters
LINE = 32_000_000  # characters in a line of text or a row of a CSV file
RECORD = 64_000_000  # characters in one JSON record: a line of JSON Lines, an item of a list, or a whole object
NESTING = 100  # levels of JSON or XML
COLUMNS = 16_384  # as in Excel
UNPACKED = 256_000_000  # bytes, or PACKING times the packed size if that is more
PACKING = 100
BRANCHING = 100  # times that the branches of a reply tree may repeat its messages


def unpacked_limit(packed: int) -> int:
    """The most that a compressed file of `packed` bytes may hold."""
    return max(UNPACKED, PACKING * packed)
