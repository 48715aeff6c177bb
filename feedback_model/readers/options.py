"""How to read an input when its content does not say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The reading flags of the command line, for Python callers.

    format: a format's name, instead of detecting it.
    seeker, counselor: speaker labels to read as each role.
    columns: our column name to the file's, as in `{"text": "Utterance"}`.
    metadata: a sheet with a row per conversation, joined on its id.
    skip_invalid: go on past invalid rows, and list them.
    keep: columns to keep as metadata although their names are usual for one of ours, such as a `rating` that judges
        the whole conversation.
    rater: the column that says who rated, or `"A,B,C"` with one for each column of ratings.
    ignore: labels of speakers who are neither seeker nor counselor, and whose messages are left out.
    not_a_speaker: words before a colon, in typed text or captions, that only look like a speaker's label.
    alternate: the role that speaks first, where the two simply take turns.
    separate_rows: each row of exchanges is a conversation, whatever its id or order says.
    raw_text: keep markup, reasoning and placeholders in the messages.
    encoding: that of text files, instead of detecting it.
    """

    format: str | None = None
    seeker: Sequence[str] = ()
    counselor: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    metadata: str | PathLike[str] | None = None
    skip_invalid: bool = False
    keep: Sequence[str] = ()
    rater: str | None = None
    ignore: Sequence[str] = ()
    not_a_speaker: Sequence[str] = ()
    alternate: str | None = None
    separate_rows: bool = False
    raw_text: bool = False
    encoding: str | None = None

    @property
    def rater_columns(self) -> list[str]:
        return split_columns(self.rater or "")


def split_columns(names: str) -> list[str]:
    """The names in `A,B` or `A1+A2,B1+B2`."""
    return [name.strip() for name in names.replace("+", ",").split(",") if name.strip()]
