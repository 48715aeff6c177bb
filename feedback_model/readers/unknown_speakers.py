"""Speakers whose labels give no role: either they take turns, or the user is asked who is who."""

import shlex
from collections import Counter

from feedback_model.conversation import COUNSELOR, SEEKER
from feedback_model.readers.errors import ReadError
from feedback_model.readers.reading import Draft, Reading
from feedback_model.readers.speakers import NOT_A_TURN

ALTERNATE = "If the two take turns, pass --alternate seeker (or --alternate counselor, if that one speaks first)."
_MOST_LABELS = 1000


def take_turns(draft: Draft, reading: Reading) -> None:
    """`--alternate`: the first two labels get the two roles or, without labels, every other message does."""
    first = reading.options.alternate or SEEKER
    roles = first, COUNSELOR if first == SEEKER else SEEKER
    rows = [row for row in draft.rows if reading.roles.of(row.speaker) != NOT_A_TURN]
    labels = list(dict.fromkeys(row.speaker for row in rows if row.speaker))
    if not labels:
        reading.remark(f"with no labels, every other message is the {first}'s")
        for index, row in enumerate(rows):
            row.speaker = roles[index % 2]
        return
    taken = set(map(reading.roles.of, labels))
    unknown = [label for label in labels if not reading.roles.of(label)]
    role_of = dict(zip(unknown, [role for role in roles if role not in taken], strict=False))
    for row in rows:
        row.speaker = role_of.get(row.speaker, row.speaker)


class UnknownSpeakers:
    """The labels of a whole file, so that one error can list them all. `place` is that of the first unknown one."""

    def __init__(self, reading: Reading) -> None:
        self.place: str | None = None
        self._reading = reading
        self._messages: Counter[str] = Counter()
        self._questions: Counter[str] = Counter()
        self._pairs: set[tuple[str, ...]] = set()
        self._is_typed = self._has_a_third = False

    def add(self, draft: Draft, present: Counter[str]) -> None:
        unknown = [label for label in present if not self._reading.roles.of(label)]
        if len(self._messages) < _MOST_LABELS or (unknown and not self.place):
            self._messages.update(present)
            if unknown:
                speakers = [label for label in present if self._reading.roles.of(label) != NOT_A_TURN]
                self._has_a_third |= len(speakers) > 2
                self._questions.update(row.speaker for row in draft.rows if "?" in str(row.text))
            if len(unknown) == 2 and len(self._pairs) < _MOST_LABELS:
                self._pairs.add(tuple(unknown))
        if unknown and not self.place:
            self.place = f"{draft.unit} {next(row.number for row in draft.rows if row.speaker == unknown[0])}"
            self._is_typed = draft.is_typed

    def error(self) -> ReadError:
        asks = {label: self._questions[label] / count for label, count in self._messages.items()}
        problem, fix, choice = self._reading.roles.explain((label for label, _ in self._messages.most_common()), asks)
        vacant = {SEEKER, COUNSELOR} - set(choice.settled.values())
        swapped = [pair for pair in self._pairs if pair[::-1] in self._pairs]
        change = len(vacant) < 2 or len(set(map(frozenset, self._pairs))) > 1
        if change and not self._has_a_third and len(choice.wanted) > len(vacant):
            fix = self._for_changing_speakers(len(vacant))
        elif any(all(map(_is_an_id, pair)) for pair in swapped):
            fix = self._for_changing_speakers(2)
        elif swapped:
            fix += f" Each of them opens some conversations, so they may change roles. {ALTERNATE}"
        elif self._is_typed and not vacant:
            fix += " If the words name nobody, pass them to --not-a-speaker."
        return self._reading.error(problem, self.place, fix, choice)

    def _for_changing_speakers(self, vacant: int) -> str:
        """The fix where each conversation has two speakers, but not the same two."""
        in_all = set.intersection(*map(set, self._pairs)) if self._pairs else set()
        if vacant < 2:
            return "Name each with --seeker or --counselor, or pass --alternate to give them the role that is left."
        if len(in_all) == 1:
            named = f"--counselor {shlex.quote(in_all.pop())}"
            return f"If the one in every conversation is the counselor, pass {named} --alternate seeker."
        return f"They change between conversations. {ALTERNATE} Otherwise name them with --seeker and --counselor."


def _is_an_id(label: str) -> bool:
    """A worker's number, as opposed to a code for a role, such as 0 and 1."""
    digits = "".join(filter(str.isdecimal, label)).lstrip("0")
    return digits not in ("", "1", "2")
