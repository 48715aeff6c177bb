"""A person in the seeker's place: chat in the terminal, and rate each reply.

Everything is printed to standard error, so that standard output can carry the table.
"""

import re
import sys
from collections.abc import Callable, Iterable

from feedback_model.conversation import SEEKER, Message
from feedback_model.counselors.counselor import Counselor
from feedback_model.simulation.simulate import LEFT, LIMIT, Session

RATINGS = ("1", "2", "3", "4", "5")
_HELP = (
    "Type a message and press Enter. After each reply, rate how much it helped, from 1 (not at all) to 5 (very much).\n"
    "/end closes this conversation; /quit, Ctrl-D or Ctrl-C stops. What you typed is kept.\n"
    "This is a research tool, not a counseling or crisis service."
)
# A reply could otherwise move the cursor or retitle the window.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class _Ended(Exception):
    """The person closed the conversation."""


def chat_in_terminal(
    sessions: Iterable[Session], counselor: Counselor, *, exchanges: int, save: Callable[[], None]
) -> None:
    """Hold each session in turn, until the person stops. `save` is called after every change."""
    _show(_HELP)
    for session in sessions:
        _show(
            f"\n--- {session.id} ---"
            + (f"\nPlay this role. The counselor cannot see it.\n{session.card}" * bool(session.card))
        )
        session.ending = LEFT
        try:
            _converse(session, counselor, exchanges, save)
        except _Ended:
            continue
        except (EOFError, KeyboardInterrupt):
            _show("")
            return
        finally:
            save()


def _converse(session: Session, counselor: Counselor, exchanges: int, save: Callable[[], None]) -> None:
    typed = ""
    for _ in range(exchanges):
        while not typed:
            typed = _read("You: ")
        session.messages.append(Message(SEEKER, typed))
        save()
        (response,) = counselor.respond([session.context(counselor.name)])
        session.hear(response)
        save()
        if not response.ok:
            _show(f"The counselor's reply failed ({response.status}), so this conversation ends here.")
            return
        _show(f"Counselor: {response.text}")
        session.messages[-1].feedback, typed = _rating()
        save()
    session.ending = LIMIT
    if typed:
        session.messages.append(Message(SEEKER, typed))


def _rating() -> tuple[float | None, str]:
    """The rating, or the next message if the person went straight on to it."""
    while True:
        typed = _read("Rating (1-5, Enter to skip): ")
        if typed in RATINGS:
            return float(typed), ""
        if not re.fullmatch(r"[\d\s.,/+-]+", typed):
            return None, typed
        _show(f"{typed} is not a whole number from 1 to 5.")


def _read(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not line or line.strip() == "/quit":
        raise EOFError
    if line.strip() == "/end":
        raise _Ended
    return line.strip().encode(errors="replace").decode()


def _show(text: str) -> None:
    print(_CONTROL.sub("", text), file=sys.stderr, flush=True)
