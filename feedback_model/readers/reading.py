"""What every format's reader hands over, and the record of one input's reading."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from feedback_model.errors import InputError
from feedback_model.notices import notice, warn
from feedback_model.readers.errors import Choice, ReadError
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.speakers import Roles
from feedback_model.readers.values import listing, shown

# Pairs of a rating as the file has it and its rater's name.
RawRatings: TypeAlias = Sequence[tuple[Any, str]]


@dataclass(slots=True)
class Offer:
    """Another system's reply in a row's place."""

    system: str
    text: str
    ratings: RawRatings = ()


@dataclass(slots=True)
class Row:
    """A message as the file has it, not yet checked."""

    number: int
    speaker: Any
    text: Any
    ratings: RawRatings = ()
    strategy: Any = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    alternatives: Sequence[Offer] = ()


@dataclass(slots=True)
class Draft:
    """A conversation as the file has it. `unit` and a row's number give its place, as in "line 7".

    `once` is metadata too bulky to repeat, which goes on the first message only. `is_typed` says that the labels
    were picked out of running text.
    """

    rows: list[Row]
    unit: str
    id: str = ""
    system: str = ""
    once: Mapping[str, Any] = field(default_factory=dict)
    is_typed: bool = False


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


class Reading:
    """One input being read: its options, the file in hand, and what the user will be told about it."""

    def __init__(self, label: str, options: ReadOptions | None = None) -> None:
        self.label = self.file = label
        # The file's name inside its folder or archive, or the sheet's in its workbook.
        self.part = ""
        self._is_quiet = False
        self.is_only_file = False
        # Those of our columns whose mapping by the user has been found.
        self.mapped: set[str] = set()
        self.systems: dict[str, None] = {}
        self.path: Path | None = None
        self.options = options or ReadOptions()
        self.roles = Roles(self.options)
        self.formats: dict[str, None] = {}
        self.labels: Counter[str] = Counter()
        # Another way out of an error about ids or order, where the layout in hand has one.
        self.other_fix = ""
        self.rating_top: int | None = None
        self.conversations = self.messages = self.ratings = self.alternatives = self.skipped = 0
        # What the fields of a JSON message mean, worked out once for each set of names.
        self.shapes: dict[tuple[str, ...], Any] = {}
        self._remarks: dict[str, None] = {}
        self._notes: dict[str, tuple[int, str]] = {}

    def quiet(self) -> "Reading":
        """A stand-in for looking ahead, which keeps to itself what the real reading will say."""
        ahead = Reading(self.file, self.options)
        ahead._is_quiet = True
        return ahead

    def error(self, problem: str, place: str | None = None, fix: str = "", choice: Choice | None = None) -> ReadError:
        return ReadError(problem, file=self.file, place=place, fix=fix, choice=choice)

    def invalid(self, problem: str, place: str | None, fix: str) -> None:
        """Refuse the input, or with `--skip-invalid` list what the caller is about to skip."""
        if not self.options.skip_invalid:
            raise self.error(problem, place, f"{fix} Or pass --skip-invalid to go on without it.")
        self.skip(self.error(problem, place))

    def skip(self, error: InputError) -> None:
        self.skipped += 1
        if not self._is_quiet:
            warn(f"Skipped {error}")

    def remark(self, text: str) -> None:
        """Something about how the input was understood, said once."""
        self._remarks[text] = None

    def note(self, what: str, place: str = "") -> None:
        """Count something that was left out or assumed, and remember where it first happened."""
        if what not in self._notes and len(self._notes) >= 50:
            what = "other things left out or assumed"
        first = ", ".join(part for part in (self.file if self.file != self.label else "", place) if part)
        count, first = self._notes.get(what, (0, first))
        self._notes[what] = count + 1, first

    def report(self) -> None:
        """Say what was read."""
        counts = [counted(self.conversations, "conversation"), counted(self.messages, "message")]
        counts.append(counted(self.ratings, "rating"))
        if self.alternatives:
            counts.append(counted(self.alternatives, "alternative"))
        speakers = [f"{shown(label)} = {self.roles.of(label)} ({n:,})" for label, n in self.labels.most_common(12)]
        systems = f"System{'s' * (len(self.systems) > 1)}: {listing(list(self.systems))}"
        notice(f"Read {self.label} as {'; '.join(self.formats)}: {', '.join(counts)}. {systems}.")
        notice(f"{self.label}: speakers: {', '.join(speakers)}.")
        self.report_notes()

    def report_notes(self) -> None:
        for remark in self._remarks:
            notice(f"{self.label}: {remark}.")
        for what, (count, first) in self._notes.items():
            where = f" ({'first at ' if count > 1 else ''}{first})" if first else ""
            warn(f"{self.label}: {what}: {count:,}{where}.")
        if self.skipped:
            warn(f"{self.label}: {self.skipped:,} skipped as invalid, listed above.")
