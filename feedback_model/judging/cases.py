"""What is put before a judge or a rater: one conversation, or two systems' conversations with the same seeker."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations

from feedback_model.analysis.metadata import first_value
from feedback_model.conversation import COUNSELOR, Conversation
from feedback_model.errors import InputError
from feedback_model.notices import notice, warn
from feedback_model.readers.reading import counted
from feedback_model.simulation.sampling import sample_ids
from feedback_model.simulation.simulate import is_unfinished


@dataclass(frozen=True, kw_only=True)
class CaseChoice:
    """The options of `judge` that decide which conversations are judged."""

    pair_by: str = "conversation_id"
    limit: int | None = None
    seed: int = 0


@dataclass(frozen=True)
class JudgedCase:
    """`id` is the conversation's, or for a pair the value that the two share. `shortened`: see `_case`."""

    id: str
    conversations: tuple[Conversation, ...]
    shortened: bool = False

    @property
    def problem(self) -> str:
        """Why the case cannot be judged, if it cannot."""
        return "" if all(map(counselor_words, self.conversations)) else "there is no whole counselor reply to judge"


def _case(name: str, *conversations: Conversation) -> JudgedCase:
    """Where a simulation broke off, all are cut to its whole replies: a server's fault is no lack of skill."""
    broken = [len(conversation.replies()) for conversation in conversations if is_unfinished(conversation)]
    if not broken:
        return JudgedCase(name, conversations)
    return JudgedCase(name, tuple(_up_to(conversation, min(broken)) for conversation in conversations), shortened=True)


def _up_to(conversation: Conversation, replies: int) -> Conversation:
    end = max((reply.turn + 1 for reply in conversation.replies()[:replies]), default=0)
    return replace(conversation, messages=conversation.messages[:end])


def counselor_words(conversation: Conversation) -> int:
    return sum(len(message.text.split()) for message in conversation.messages if message.speaker == COUNSELOR)


def single_cases(conversations: Iterable[Conversation], choice: CaseChoice) -> list[JudgedCase]:
    """A case per conversation. `limit` counts ids, so systems that met the same seekers are rated on the same ones."""
    return _limited([_case(conversation.id, conversation) for conversation in conversations], choice)


def paired_cases(conversations: Iterable[Conversation], choice: CaseChoice) -> list[JudgedCase]:
    """A case for each two systems and each value of `pair_by` that both have."""
    systems: dict[str, dict[str, Conversation]] = {}
    pair_by, without = choice.pair_by, []
    for conversation in conversations:
        key = first_value(conversation, pair_by)
        where = f"conversation {conversation.id!r} of {conversation.system}"
        if key is None:
            without.append(where)
        elif systems.setdefault(conversation.system, {}).setdefault(key, conversation) is not conversation:
            fix = "Name each input, as in old=a.csv new=b.csv, and pair by a column with one conversation per value."
            raise InputError(f"{where} is not its only one with {pair_by} {key!r}", fix=fix)
    if without and len(systems) < 2:
        raise InputError(f"{without[0]} has no {pair_by!r}", fix="Give --pair-by a column that both systems have.")
    if without:
        warn(f"Left out {counted(len(without), 'conversation')} without a value of {pair_by}.")
    if len(systems) < 2:
        fix = "Give two inputs, as in old=a.csv new=b.csv, or a rubric with a scale, such as --rubric esc-eval."
        raise InputError(f"a pairwise rubric needs two systems, and the input has {len(systems)}", fix=fix)
    cases = []
    for (name_a, a), (name_b, b) in combinations(systems.items(), 2):
        cases += [_case(key, a[key], b[key]) for key in a if key in b]
        if alone := len(a.keys() ^ b.keys()):
            warn(f"Left out {counted(alone, 'conversation')} that only one of {name_a} and {name_b} has.")
    if not cases:
        fix = "Simulate both with the same roles, or name the shared column with --pair-by."
        raise InputError(f"no two systems share a {pair_by}", fix=fix)
    return _limited(cases, choice)


def _limited(cases: list[JudgedCase], choice: CaseChoice) -> list[JudgedCase]:
    chosen = sample_ids((case.id for case in cases), choice.limit, choice.seed)
    kept = [case for case in cases if case.id in chosen]
    if len(kept) < len(cases):
        notice(f"Sampled {len(kept):,} of {len(cases):,} with seed {choice.seed}.")
    if problems := [case for case in kept if case.problem]:
        warn(f"{len(problems):,} of {len(kept):,} have no whole reply to judge, the first being {problems[0].id!r}.")
    if shortened := sum(case.shortened and not case.problem for case in kept):
        warn(
            f"{shortened:,} of {len(kept):,} broke off at a failed turn, and are shown only up to the reply before it."
        )
    return kept
