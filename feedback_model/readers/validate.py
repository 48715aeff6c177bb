"""The one step that every format goes through: from drafts to checked conversations."""

from collections import Counter
from collections.abc import Iterable, Iterator

from feedback_model.conversation import COUNSELOR, SEEKER, Alternative, Conversation, Message
from feedback_model.readers.cleaning.spoken import VERBATIM, may_need_cleaning, spoken, would_change
from feedback_model.readers.io import limits
from feedback_model.readers.ratings import checked_ratings
from feedback_model.readers.reading import Draft, Reading, Row
from feedback_model.readers.speakers import NOT_A_TURN
from feedback_model.readers.tables.order import in_order
from feedback_model.readers.unknown_speakers import ALTERNATE, UnknownSpeakers, take_turns
from feedback_model.readers.values import as_text, is_blank, listing, parse_strategies, shown


def validated(drafts: Iterable[Draft], reading: Reading, *, stem: str, system: str) -> Iterator[Conversation]:
    """Conversations from one file's drafts. One without an id gets `<stem>-<index>`."""
    unknown = UnknownSpeakers(reading)
    any_read = False
    for index, draft in enumerate(drafts):
        for row in draft.rows:
            row.speaker = as_text(row.speaker).strip()
        draft.rows = in_order(draft, reading)
        if reading.options.alternate:
            take_turns(draft, reading)
        present = Counter(row.speaker for row in draft.rows if row.speaker)
        unknown.add(draft, present)
        # The rest is only searched for labels, so that one error lists them all.
        if unknown.place and not reading.options.skip_invalid:
            continue
        if len(draft.rows) > 1 and not present:
            fix = f"{ALTERNATE} Otherwise name the speaker's field with --column speaker=NAME."
            reading.invalid("no message has a speaker", f"{draft.unit} {draft.rows[0].number}", fix)
            continue
        conversation = Conversation(draft.system or system, draft.id or f"{stem}-{index}", [])
        _fill(conversation, draft, reading)
        if conversation.messages:
            any_read = True
            reading.labels.update({label: n for label, n in present.items() if reading.roles.of(label)})
            yield conversation
    if unknown.place and not (reading.options.skip_invalid and any_read):
        raise unknown.error()


def _fill(conversation: Conversation, draft: Draft, reading: Reading) -> None:
    messages = conversation.messages
    offered = []
    for row in draft.rows:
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
            text = spoken(offer.text, COUNSELOR, place, reading)
            conversation.alternatives.append(Alternative(offer.system, turn, text, *rated))
    if draft.once and messages:
        reading.note(f"conversations with {listing(list(draft.once)[:3])} kept on the first message only, for its size")
        messages[0].metadata = {**messages[0].metadata, **draft.once}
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
    metadata = row.metadata
    if may_need_cleaning(text) and VERBATIM not in metadata:
        raw, text = text, spoken(text, role, place, reading)
        if (text != raw or reading.options.raw_text) and would_change(text, role):
            metadata = {**metadata, VERBATIM: "yes"}
    if not text or text.isspace():
        reading.note("messages without text, kept as empty turns", place)
    strategies, unknown = parse_strategies(as_text(row.strategy)[:1000]) if row.strategy is not None else ((), ())
    for name in unknown:
        reading.note(f"unknown strategy {shown(name)}, counted as unlabelled", place)
    return Message(role, text, rated[0], strategies, metadata, rated[1])
