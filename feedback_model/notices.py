"""What the package tells the user while it works, through the `feedback_model` logger.

The command line sends both levels to standard error. From Python, warnings show by default, and notices after
`logging.basicConfig(level="INFO")`.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger("feedback_model")


def notice(message: str) -> None:
    """Say what was read, done or written."""
    logger.info("%s", message)


def warn(message: str) -> None:
    """Say what was skipped, assumed or should not be trusted."""
    logger.warning("%s", message)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Take this thread's warnings into a list, to show somewhere other than the log."""
    said: list[str] = []
    thread = threading.get_ident()

    def take(record: logging.LogRecord) -> bool:
        ours = record.thread == thread and record.levelno >= logging.WARNING
        if ours:
            said.append(record.getMessage())
        return not ours

    logger.addFilter(take)
    try:
        yield said
    finally:
        logger.removeFilter(take)
