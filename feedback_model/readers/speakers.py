"""Which speaker labels mean the seeker and which the counselor. An unknown label is never guessed."""

import re
import shlex
from collections.abc import Iterable, Sequence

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
# "Therapist (Dr Lee)" and "Ann (client)" both state their role.
_ASIDE = re.compile(r"([^()\[\]]*)[(\[]([^()\[\]]*)[)\]]\s*")


def listed(value: Sequence[str]) -> Sequence[str]:
    """From Python, one label is easily given without a list around it."""
    return [value] if isinstance(value, str) else value


def _key(label: str) -> str:
    return plain(label) or label.strip()


class Roles:
    """The usual role names, overridden by the user's `--seeker` and `--counselor`."""

    def __init__(self, options: ReadOptions) -> None:
        self.given = {_key(str(label)): SEEKER for label in listed(options.seeker)}
        for label in listed(options.counselor):
            if self.given.setdefault(_key(str(label)), COUNSELOR) == SEEKER:
                raise InputError(f"{shown(label)} is given as both --seeker and --counselor", fix="Remove one.")
        self._found: dict[str, str | None] = {}

    def of(self, label: str) -> str | None:
        """`SEEKER`, `COUNSELOR`, `NOT_A_TURN`, or None if the label is unknown."""
        if label not in self._found:
            if len(label) > 200:
                return None
            if len(self._found) > 10_000:
                self._found.clear()
            self._found[label] = self._look_up(label)
        return self._found[label]

    def _look_up(self, label: str) -> str | None:
        key = _key(label)
        if role := self.given.get(key) or _KNOWN.get(key):
            return role
        if aside := _ASIDE.fullmatch(label):
            roles = {self._look_up(part) for part in aside.groups()} - {None}
            return roles.pop() if len(roles) == 1 else None
        # "Client 2" is a client, but "Speaker 2" and "User 2" may be anyone.
        unnumbered = key.rstrip("0123456789")
        return None if unnumbered in ("speaker", "user", "usr", "human", "agent") else _KNOWN.get(unnumbered)

    def explain(self, labels: Iterable[str]) -> tuple[str, str, Choice]:
        """The problem, the fix and the choice for an input with these labels, some of them unknown."""
        found = {label: self.of(label) for label in labels}
        unknown = [label for label, role in found.items() if role is None]
        known = [f"{shown(label)} ({role})" for label, role in found.items() if role]
        problem = f"unknown speaker label{'s' * (len(unknown) > 1)} {listing(unknown)}"
        if known:
            problem += f", beside {', '.join(known[:20])}"
        flags = (COUNSELOR,) if len(unknown) == 1 and SEEKER in found.values() else (SEEKER, COUNSELOR)
        example = " ".join(f"--{flag} {shlex.quote(label[:60])}" for flag, label in zip(flags, unknown, strict=False))
        fix = f"Say who is who with --seeker and --counselor, such as {example} (or the other way round)."
        return problem, fix, Choice("speakers", list(found), unknown, {k: role for k, role in found.items() if role})
