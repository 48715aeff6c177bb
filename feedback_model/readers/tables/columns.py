"""The usual names of columns and JSON fields, and which of a file's names is which of ours."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache

from feedback_model.errors import InputError
from feedback_model.readers.errors import Choice
from feedback_model.readers.options import ReadOptions, split_columns
from feedback_model.readers.reading import Reading
from feedback_model.readers.speakers import listed
from feedback_model.readers.values import listing, names, plain, shown

_UNITS = ("conversation", "conv", "convo", "dialog", "dialogue", "transcript", "session", "chat", "thread", "call")
# Where a file has several of a column's names, the earliest here wins.
USUAL = {
    "conversation_id": (
        *(unit + suffix for unit in _UNITS for suffix in ("id", "number", "no", "nr", "idx", "index", "uuid")),
        *_UNITS,
        *names("case id, case, ticket id"),
    ),
    "speaker": names(
        "speaker, role, interlocutor, speaker role, author role, sender role, speaker type, sender type, author type,"
        "actor type, speaker label, sender, author, from, who, actor, party, participant, speaker name, speaker id,"
        "speaker idx, speaker index"
    ),
    "text": names(
        "text, utterance text, message text, utterance, message, content, message content, message body, body, msg,"
        "value, sentence, said, speech, transcript, dialogue, dialog, parts"
    ),
    "feedback": names("feedback, rating, seeker rating, user rating, client rating, feedback rating, feedback score"),
    "strategy": names("strategy, strategies, support strategy, strategy label"),
    "system": names("system, system name"),
    "transcript": names(
        "transcript, full conversation, conversation, full transcript, conversation text, transcript text, dialogue,"
        "dialog, chat, chat log, text, content, messages"
    ),
    "seeker": names(
        "seeker, seeker post, prompt, question, query, input, post, question text, context, instruction, message, text"
    ),
    "reply": names("reply, response, response post, answer, answer text, output, completion"),
}
# Names for an id that may as well hold the conversation itself.
VAGUE_IDS = frozenset((*_UNITS, "case"))
MAPPABLE = (*USUAL, "order", "metadata")
_ANY = frozenset(name for usual in USUAL.values() for name in usual) | {"id", "turn", "participantid"}
# "Rating (1-5)" is a rating.
_ASIDE = re.compile(r"(?<=\S)\s?[(\[][^()\[\]]*[)\]]\s*$")


def check_mapping(options: ReadOptions) -> None:
    for ours in options.columns:
        if ours not in MAPPABLE:
            close = get_close_matches(ours.lower(), MAPPABLE, n=1)
            raise InputError(
                f"--column {ours}={options.columns[ours]} names none of our columns",
                fix=f"{f'Did you mean {close[0]}? ' if close else ''}Ours goes first: one of {', '.join(MAPPABLE)}.",
            )


@lru_cache(maxsize=4096)
def _bare(name: str) -> str:
    return plain(_ASIDE.sub("", name[:200]))


def known_names(cells: Iterable[str], reading: Reading) -> int:
    """How many different cells are names that a header would have."""
    mapped = {plain(name) for name in reading.options.columns.values()}
    short = {cell.strip() for cell in cells if len(cell) < 100 and not cell.rstrip().endswith((":", ".", "?", "!"))}
    return sum(_bare(cell) in _ANY or plain(cell) in mapped for cell in short if cell)


def chosen(ours: str, header: Sequence[str], reading: Reading) -> list[str]:
    """The names in `header` that the user mapped to our column."""
    theirs = reading.options.columns.get(ours)
    if theirs is None:
        return []
    found = named(theirs, header) or [name for one in _listed_in(ours, theirs) for name in named(one, header)]
    if found:
        reading.mapped.add(ours)
    return found


def _listed_in(ours: str, theirs: str) -> list[str]:
    if ours == "feedback":
        return split_columns(theirs)
    return theirs.split(",") if ours in ("reply", "metadata") else [theirs]


def set_aside(reading: Reading) -> set[str]:
    """The plain names of columns that the user has a use for, and that are therefore not taken for their usual one."""
    mapping = reading.options.columns
    several = [name for ours, theirs in mapping.items() for name in _listed_in(ours, theirs)]
    return set(map(plain, (*mapping.values(), *several, *listed(reading.options.keep))))


def candidates(ours: str, header: Sequence[str], reading: Reading) -> list[str]:
    """The names in `header` that may be our column, the likeliest first.

    Where the user's mapping does not apply the usual names do, since one option serves inputs of several formats.
    """
    chosen("metadata", header, reading)
    if found := chosen(ours, header, reading):
        return found
    taken, usual = set_aside(reading), USUAL.get(ours, (plain(ours),))
    found = [name for name in header if _bare(name) in usual and plain(name) not in taken]
    return sorted(found, key=lambda name: (name != ours, usual.index(_bare(name))))


def check_mapped(header: Sequence[str], reading: Reading) -> None:
    """Refuse a table that lacks a column which the user named."""
    for ours, theirs in reading.options.columns.items():
        elsewhere = ours == "feedback" and ours in reading.mapped
        absent = [name for name in _listed_in(ours, theirs) if not named(name, header)]
        if not elsewhere and (not chosen(ours, header, reading) or (absent and not named(theirs, header))):
            problem = f"there is no column {shown(absent[0] if absent else theirs)} among {listing(header)}"
            choice = Choice("columns", list(header), [ours], {})
            raise reading.error(problem, "header", f"Correct --column {ours}={theirs}.", choice)


def named(wanted: str, header: Sequence[str]) -> list[str]:
    """The names in `header` that are `wanted`, in any case and spacing."""
    return [wanted] if wanted in header else [name for name in header if plain(name) == plain(wanted)]


def find(ours: str, header: Sequence[str], reading: Reading) -> str | None:
    return next(iter(candidates(ours, header, reading)), None)


def find_id(header: Sequence[str], reading: Reading) -> str | None:
    """The id of a sheet or record that stands for whole conversations, where a plain `id` can mean nothing else."""
    others = (name for wanted in ("id", "responseid") for name in header if plain(name) == wanted)
    return find("conversation_id", header, reading) or next(others, None)
