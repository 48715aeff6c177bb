"""The one step that every format goes through: from drafts to checked conversations."""

from collections import Counter
from collections.abc import Iterable, Iterator

from feedback_model.conversation import COUNSELOR, SEEKER, Alternative, Conversation, Message
from feedback_model.readers.io import limits
from feedback_model.readers.ratings import checked_ratings
from feedback_model.readers.reading import Draft, Reading, Row
from feedback_model.readers.speakers import NOT_A_TURN
from feedback_model.readers.tables.order import in_order
from feedback_model.readers.values import as_text, is_blank, parse_strategies, shown


def validated(drafts: Iterable[Draft], reading: Reading, *, stem: str, system: str) -> Iterator[Conversation]:
    """Conversations from one file's drafts. One without an id gets `<stem>-<index>`."""
    labels: Counter[str] = Counter()
    unknown_at = None
    any_read = False
    for index, draft in enumerate(drafts):
        for row in draft.rows:
            row.speaker = as_text(row.speaker).strip()
        present = Counter(row.speaker for row in draft.rows if row.speaker)
        if len(labels) < 1000:
            labels.update(present)
        if unknown_at is None and not all(map(reading.roles.of, present)):
            first = next(row for row in draft.rows if row.speaker and not reading.roles.of(row.speaker))
            labels[first.speaker] += 0
            unknown_at = f"{draft.unit} {first.number}"
        # The rest is only searched for labels, so that one error lists them all.
        if unknown_at and not reading.options.skip_invalid:
            continue
        conversation = Conversation(draft.system or system, draft.id or f"{stem}-{index}", [])
        _fill(conversation, draft, reading)
        if conversation.messages:
            any_read = True
            reading.labels.update({label: n for label, n in present.items() if reading.roles.of(label)})
            yield conversation
    if unknown_at and not (reading.options.skip_invalid and any_read):
        problem, fix, choice = reading.roles.explain(label for label, _ in labels.most_common())
        raise reading.error(problem, unknown_at, fix, choice)


def _fill(conversation: Conversation, draft: Draft, reading: Reading) -> None:
    messages = conversation.messages
    offered = []
    for row in in_order(draft, reading):
        message = _message(row, draft.unit, reading)
        if message is not None:
            offered += [(len(messages), offer, row.number) for offer in row.alternatives]
            messages.append(message)
    for turn, offer, number in offered:
        place = f"{draft.unit} {number}"
        if turn + 1 < len(messages) and messages[turn + 1].speaker == COUNSELOR:
            problem = f"the reply of {shown(offer.system)} stands for only part of a reply"
            reading.invalid(problem, place, "Join the rows.")
        elif fits(offer.text, place, reading) and (rated := checked_ratings(offer.ratings, place, reading)):
            conversation.alternatives.append(Alternative(offer.system, turn, offer.text, *rated))
    _note_oddities(conversation, reading)


def _note_oddities(conversation: Conversation, reading: Reading) -> None:
    place = f"conversation {shown(conversation.id)}"
    speakers = {message.speaker for message in conversation.messages}
    if not speakers:
        reading.note("conversations without messages, left out", place)
    elif COUNSELOR not in speakers:
        reading.note("conversations in which only the seeker speaks, so that there is no reply to score", place)
    elif SEEKER not in speakers:
        reading.note("conversations in which only the counselor speaks, which count as one reply", place)
    ratings = {message.feedback for message in conversation.messages}
    if len(ratings) == 1 and None not in ratings and len(conversation.messages) > 3:
        what = "conversations with one rating on every row (if it judges the whole, learn from it with train --target)"
        reading.note(what, place)
    for message in conversation.messages:
        if message.speaker == COUNSELOR:
            break
        if message.feedback is not None:
            reading.note("ratings before the first reply, which fall on no reply", place)


def fits(text: str, place: str, reading: Reading) -> bool:
    """Whether a message is within the limit. If not, it is reported as invalid."""
    if len(text) > limits.MESSAGE:
        problem = f"the message {shown(text)} is longer than the limit of {limits.MESSAGE:,} characters"
        reading.invalid(problem, place, "Shorten or remove it.")
    return len(text) <= limits.MESSAGE


def _message(row: Row, unit: str, reading: Reading) -> Message | None:
    """The row as a message, or None if it is not a turn or was skipped as invalid."""
    role, place = reading.roles.of(row.speaker), f"{unit} {row.number}"
    if role == NOT_A_TURN:
        reading.note(f"{shown(row.speaker)} messages, which are not turns, left out", place)
        return None
    if not row.speaker:
        what = "the row" if is_blank(row.text) else f"the message {shown(row.text)}"
        reading.invalid(f"{what} has no speaker", place, "Fill in the speaker, or remove a row that is no message.")
        return None
    if role is None:
        reading.invalid(f"unknown speaker label {shown(row.speaker)}", place, "Pass --seeker or --counselor.")
        return None
    if row.text is None or isinstance(row.text, list | dict):
        problem = "the message has no text field" if row.text is None else f"{shown(row.text)} is not text"
        reading.invalid(problem, place, "Give it text, or name the field with --column text=NAME.")
        return None
    text = as_text(row.text)
    if not fits(text, place, reading):
        return None
    rated = checked_ratings(row.ratings, place, reading) if row.ratings else (None, ())
    if rated is None:
        return None
    if not text or text.isspace():
        reading.note("messages without text, kept as empty turns", place)
    strategies, unknown = parse_strategies(as_text(row.strategy)[:1000]) if row.strategy is not None else ((), ())
    for name in unknown:
        reading.note(f"unknown strategy {shown(name)}, counted as unlabelled", place)
    return Message(role, text, rated[0], strategies, row.metadata, rated[1])
