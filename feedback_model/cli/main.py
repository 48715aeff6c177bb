"""The entry point: builds the parser, runs one command, and turns errors into messages and exit statuses.

To add a command, give a module in this folder a `register(commands)` function and list it in `GROUPS`. The function
that runs it may return an exit status. Import anything heavy inside that function, so that `--help` stays quick.
"""

import argparse
import gc
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence
from importlib import import_module
from types import FrameType

from feedback_model import __version__
from feedback_model.errors import FeedbackModelError, InputError
from feedback_model.notices import logger

GROUPS = (
    "convert",
    "scoring",
    "training",
    "reporting",
    "checking",
    "explaining",
    "auditing",
    "study",
    "replaying",
    "simulating",
    "judging",
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="feedback-model",
        description="Predict and explain help-seekers' ratings of emotional support conversations. "
        "A research instrument: not a clinical one, and not a way to grade individual people.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for group in GROUPS:
        import_module(f"feedback_model.cli.{group}").register(commands)
    return parser


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise KeyboardInterrupt


def _fail(message: str, status: int) -> int:
    print(f"feedback-model: {message}", file=sys.stderr)
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line.

    Returns 0 when done, 2 for bad input or usage, 3 when a rule of `check` failed, and 1 for anything else.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A Windows code page lacks most characters. An escape in a message is better than a crash.
            stream.reconfigure(errors="backslashreplace")
    args = build_parser().parse_args(argv)
    handler, level = logging.StreamHandler(sys.stderr), logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    # `kill` cleans up as Ctrl-C does.
    on_main_thread = threading.current_thread() is threading.main_thread()
    on_terminate = signal.signal(signal.SIGTERM, _interrupt) if on_main_thread else None
    # Imports and messages are many small objects without cycles. Searching them is wasted time.
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        status = args.run(args)
        sys.stdout.flush()
        return status or 0
    except InputError as error:
        return _fail(f"error: {error.message}", 2)
    except FeedbackModelError as error:
        return _fail(f"error: {error.message}", 1)
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        return _fail(f"error: {error}. Earlier output was left as it was.", 1)
    except KeyboardInterrupt:
        return _fail("interrupted. Earlier output was left as it was.", 1)
    finally:
        gc.set_threshold(*thresholds)
        logger.removeHandler(handler)
        logger.setLevel(level)
        if on_terminate is not None:
            signal.signal(signal.SIGTERM, on_terminate)
    return 0
