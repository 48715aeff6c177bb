"""Messages, replies and conversations: what every reader produces and everything else works on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

SEEKER = "seeker"
COUNSELOR = "counselor"
MOVES = (
    "question",
    "restatement",
    "reflection",
    "self_disclosure",
    "affirmation",
    "suggestion",
    "information",
    "other",
)
STAGES = ("exploration", "comforting", "action")


@dataclass(frozen=True, slots=True)
class Rating:
    """One person's rating. `rater` is empty where the input does not say who gave it."""

    value: float
    rater: str = ""


@dataclass(slots=True)
class Message:
    """One row of a transcript.

    `strategies` are names from `MOVES`. `metadata` holds the row's other columns, without empty ones; messages may
    share one mapping, so never change it in place. Where several people rated, or the rater is known, `ratings` has
    each of them and `feedback` is their mean.
    """

    speaker: str
    text: str
    feedback: float | None = None
    strategies: tuple[str, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    ratings: tuple[Rating, ...] = ()

    def __reduce__(self) -> tuple[type, tuple]:
        # Every message is pickled on its way to a worker, and the default for slots takes twice as long.
        return type(self), (self.speaker, self.text, self.feedback, self.strategies, self.metadata, self.ratings)


@dataclass(frozen=True, slots=True)
class Alternative:
    """Another system's reply in place of the whole reply that ends at `turn`. It is rated as a Message is."""

    system: str
    turn: int
    text: str
    feedback: float | None = None
    ratings: tuple[Rating, ...] = ()


@dataclass(frozen=True, slots=True)
class Reply:
    """An unbroken run of counselor messages, from index `start` to index `turn`: the unit that is scored.

    `position` counts the replies before it. `prompt` is what the seeker said since the previous reply. `moves` gives
    each labelled strategy's share, and is empty when there is no label. `ratings` are all that fall on the reply.
    """

    position: int
    start: int
    turn: int
    prompt: str
    text: str
    feedback: float | None
    moves: Mapping[str, float]
    ratings: tuple[Rating, ...] = ()


@dataclass(slots=True)
class Conversation:
    """A transcript, identified by `(system, id)`. `source` names the input that it was read from."""

    system: str
    id: str
    messages: list[Message]
    source: str = ""
    alternatives: list[Alternative] = field(default_factory=list)

    @property
    def metadata(self) -> dict[str, Any]:
        """The first value of each metadata column."""
        merged: dict[str, Any] = {}
        previous = None
        for message in self.messages:
            if message.metadata is not previous:
                previous = message.metadata
                merged = {**previous, **merged}
        return merged

    def replies(self) -> list[Reply]:
        """The replies in order. A rating on a seeker's message falls on the reply before it; several are averaged."""
        messages = self.messages
        spoken = [message.speaker == COUNSELOR for message in messages]
        starts = [i for i, own in enumerate(spoken) if own and (i == 0 or not spoken[i - 1])]
        replies: list[Reply] = []
        for start, stop in zip(starts, [*starts[1:], len(messages)], strict=False):
            own = [message for message in messages[start:stop] if message.speaker == COUNSELOR]
            rated = [message for message in messages[start:stop] if message.feedback is not None]
            ratings = tuple(rating for message in rated for rating in ratings_of(message))
            heard = messages[replies[-1].turn + 1 if replies else 0 : start]
            replies.append(
                Reply(
                    position=len(replies),
                    start=start,
                    turn=start + len(own) - 1,
                    prompt=_joined(heard),
                    text=_joined(own),
                    feedback=mean_rating(ratings),
                    moves=_move_shares(own),
                    ratings=ratings,
                )
            )
        return replies

    def ratings(self) -> Iterator[tuple[str, int, Rating]]:
        """Every single rating of the replies and then of the alternatives, with its system and turn."""
        for reply in self.replies():
            yield from ((self.system, reply.turn, rating) for rating in reply.ratings)
        for other in self.alternatives:
            yield from ((other.system, other.turn, rating) for rating in ratings_of(other))


def ratings_of(rated: Message | Alternative) -> tuple[Rating, ...]:
    """The ratings behind `feedback`, which may stand alone."""
    return () if rated.feedback is None else rated.ratings or (Rating(rated.feedback),)


def mean_rating(ratings: Sequence[Rating]) -> float | None:
    return fmean([rating.value for rating in ratings]) if ratings else None


def _joined(messages: list[Message]) -> str:
    return "\n".join(message.text for message in messages)


def _move_shares(messages: list[Message]) -> dict[str, float]:
    labelled = [message.strategies for message in messages if message.strategies]
    shares: dict[str, float] = {}
    for strategies in labelled:
        for move in strategies:
            shares[move] = shares.get(move, 0.0) + 1 / (len(strategies) * len(labelled))
    return shares


def in_batches(conversations: Iterable[Conversation], messages: int = 4000) -> Iterator[list[Conversation]]:
    """Group whole conversations into batches of about `messages` messages and alternatives."""
    batch: list[Conversation] = []
    size = 0
    for conversation in conversations:
        batch.append(conversation)
        size += len(conversation.messages) + len(conversation.alternatives)
        if size >= messages:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
