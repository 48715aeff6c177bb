"""Which speaker labels mean the seeker and which the counselor. An unknown label is never guessed."""

import re
import shlex
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from feedback_model.conversation import COUNSELOR, SEEKER
from feedback_model.errors import InputError
from feedback_model.readers.errors import Choice
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.values import listing, names, plain, shown

NOT_A_TURN = "not a turn"

_LABELS = {
    SEEKER: "seeker, help seeker, support seeker, client, patient, user, usr, human, caller, texter, visitor, customer,"
    "counselee, counsellee, helpee, coachee, service user, speaker, prompter, ESC-Role, you said",
    COUNSELOR: "counselor, counsellor, therapist, psychotherapist, psychologist, clinician, helper, supporter,"
    "peer supporter, crisis counselor, crisis counsellor, listener, volunteer, responder, coach, doctor, agent,"
    "assistant, AI assistant, AI, bot, chatbot, model, sys, gpt, chatgpt, chatgpt said, bard, bing",
    NOT_A_TURN: "system, developer, tool, function, function call, function response, tool call, observation, ipython",
}
_KNOWN = {name: role for role, listing in _LABELS.items() for name in names(listing)}
_FLAGS = {SEEKER: "seeker", COUNSELOR: "counselor", NOT_A_TURN: "ignore"}
_INVISIBLE = re.compile(r"[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
# "Therapist (Dr Lee)" and "Ann (client)" both state their role.
_ASIDE = re.compile(r"([^()\[\]]*)[(\[]([^()\[\]]*)[)\]]\s*")


def listed(value: Sequence[str]) -> Sequence[str]:
    """From Python, one label is easily given without a list around it."""
    return [value] if isinstance(value, str) else value


def _exact(label: str) -> str:
    """A label as it looks: phones put marks of direction around a number, and odd spaces and hyphens inside it."""
    visible = _INVISIBLE.sub("", unicodedata.normalize("NFKC", label)).replace("\u2010", "-")
    return " ".join(visible.split())


def _key(label: str) -> str:
    return plain(label) or _exact(label)


def _quoted(flag: str, label: str) -> str:
    return f"--{flag}{'=' if label.startswith('-') else ' '}{shlex.quote(label[:200])}"


class Roles:
    """The usual role names, overridden by the user's `--seeker`, `--counselor` and `--ignore`.

    `labels` are the user's, `named` gives their roles, and `matched` are those that were met.
    """

    def __init__(self, options: ReadOptions) -> None:
        self.named: dict[str, str] = {}
        for role, labels in ((SEEKER, options.seeker), (COUNSELOR, options.counselor), (NOT_A_TURN, options.ignore)):
            for label in map(_exact, map(str, listed(labels))):
                if (first := self.named.setdefault(label, role)) != role:
                    problem = f"{shown(label)} is given as both --{_FLAGS[first]} and --{_FLAGS[role]}"
                    raise InputError(problem, fix="Remove one.")
        self.labels = tuple(self.named)
        self._alike: dict[str, list[str]] = {}
        for label in self.named:
            self._alike.setdefault(_key(label), []).append(label)
        self._not_speakers = {_key(str(label)) for label in listed(options.not_a_speaker)}
        self.matched: set[str] = set()
        self._found: dict[str, str | None] = {}

    def given(self, label: str) -> str | None:
        """The role that the user gave this label. Case and punctuation count only where they tell two labels apart."""
        alike = [_exact(label)] if _exact(label) in self.named else self._alike.get(_key(label), [])
        if len({self.named[name] for name in alike}) != 1:
            return None
        self.matched.update(alike)
        return self.named[alike[0]]

    def is_ruled_out(self, label: str) -> bool:
        """Whether the user said that these words, though a colon follows them, name nobody."""
        return bool(self._not_speakers) and _key(label) in self._not_speakers

    def unmatched(self) -> list[str]:
        """The flags whose labels were not met."""
        return [_quoted(_FLAGS[role], label) for label, role in self.named.items() if label not in self.matched]

    def of(self, label: str) -> str | None:
        """`SEEKER`, `COUNSELOR`, `NOT_A_TURN`, or None if the label is unknown."""
        if label not in self._found:
            if len(label) > 200:
                return self.named.get(label)
            if len(self._found) > 10_000:
                self._found.clear()
            self._found[label] = self._look_up(label)
        return self._found[label]

    def _look_up(self, label: str) -> str | None:
        key = _key(label)
        if role := self.given(label) or _KNOWN.get(key):
            return role
        if aside := _ASIDE.fullmatch(label):
            roles = {self._look_up(part) for part in aside.groups()} - {None}
            return roles.pop() if len(roles) == 1 else None
        # "Client 2" is a client, but "Speaker 2" and "User 2" may be anyone.
        unnumbered = key.rstrip("0123456789")
        return None if unnumbered in ("speaker", "user", "usr", "human", "agent") else _KNOWN.get(unnumbered)

    def explain(self, labels: Iterable[str], asks: Mapping[str, float] | None = None) -> tuple[str, str, Choice]:
        """The problem, the fix and the choice for an input with these labels, some of them unknown.

        `asks` is the share of each one's messages that are questions. The example makes a counselor of who asks more.
        """
        found = {label: self.of(label) for label in labels}
        unknown = [label for label, role in found.items() if role is None]
        settled = {label: role for label, role in found.items() if role}
        problem = f"unknown speaker label{'s' * (len(unknown) > 1)} {listing(unknown)}"
        if settled:
            problem += f", beside {', '.join([f'{shown(label)} ({role})' for label, role in settled.items()][:20])}"
        if unmatched := self.unmatched():
            problem += f"; {', '.join(unmatched)} matches nobody"
        vacant = [role for role in (SEEKER, COUNSELOR) if role not in settled.values()]
        if vacant:
            likely = sorted(unknown[: len(vacant)], key=lambda label: (asks or {}).get(label, 0))
            example = " ".join(_quoted(flag, label) for flag, label in zip(vacant, likely, strict=False))
            reverse = " (or the other way round)" * (len(vacant) > 1)
            fix = f"Say who is who with --seeker and --counselor, such as {example}{reverse}."
        else:
            example = " ".join(_quoted("ignore", label) for label in unknown[:5])
            fix = f"Leave a third speaker out with {example}, or give them a role with --seeker or --counselor."
        return problem, fix, Choice("speakers", list(found), unknown, settled)
