"""From ratings as a file has them to checked ones, each with its rater."""

from dataclasses import replace
from typing import Any

from feedback_model.conversation import Conversation, Message, Rating, mean_rating, ratings_of
from feedback_model.readers.reading import RawRatings, Reading
from feedback_model.readers.values import as_text, is_missing, plain, rating_and_top, shown


def rater_name(value: Any) -> str:
    return "" if is_missing(value) else as_text(value).strip()


def raw_ratings(value: Any, rater: str = "") -> RawRatings:
    """What one cell or field holds: no rating, one, or a list of them."""
    if value is None or value == "":
        return ()
    return [(each, rater) for each in value] if isinstance(value, list) else [(value, rater)]


def checked_ratings(raw: RawRatings, place: str, reading: Reading) -> tuple[float | None, tuple[Rating, ...]] | None:
    """A message's `feedback` and `ratings`, or None if they were skipped as invalid."""
    ratings = []
    for given, rater in raw:
        try:
            value, top = rating_and_top(given)
        except ValueError as error:
            fix = "Write it as 4, 4.5 or '4 - Good'. If this column holds no ratings, pass --column metadata=NAME."
            reading.invalid(f"the rating {shown(given)} {error}", place, fix)
            return None
        if top:
            reading.rating_top = reading.rating_top or top
            if top != reading.rating_top:
                problem = f"the rating {shown(given)} is out of {top}, but an earlier one of {reading.rating_top}"
                reading.invalid(problem, place, "Put all ratings on one scale.")
                return None
        if value is not None:
            ratings.append(Rating(value, rater))
    if len(ratings) == 1 and not ratings[0].rater:
        return ratings[0].value, ()
    return mean_rating(ratings), tuple(ratings)


def with_raters(conversation: Conversation, reading: Reading) -> Conversation:
    """Name the raters who are still unknown from `--rater`'s column, which a sheet or a record may have brought."""
    wanted = plain(reading.options.rater or "")
    column = next((name for name in conversation.metadata if plain(name) == wanted), None) if wanted else None
    if column is None:
        return conversation
    reading.mapped.add("rater")
    default = conversation.metadata.get(column)

    def named(message: Message) -> Message:
        ratings, rater = ratings_of(message), rater_name(message.metadata.get(column, default))
        if not ratings or not rater or any(rating.rater for rating in ratings):
            return message
        return replace(message, ratings=tuple(Rating(rating.value, rater) for rating in ratings))

    return replace(conversation, messages=list(map(named, conversation.messages)))
