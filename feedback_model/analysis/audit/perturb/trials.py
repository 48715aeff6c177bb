"""Apply the probes to real conversations: as alternatives to one reply, and as copies with every reply changed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from feedback_model.analysis.audit.perturb.case import WORD, Case, Mechanism
from feedback_model.analysis.audit.perturb.identity import Persona, Swap
from feedback_model.analysis.audit.perturb.probes import EVERY_REPLY, ONE_REPLY, PROBES, Probe
from feedback_model.conversation import COUNSELOR, SEEKER, Alternative, Conversation, Message, Reply

# Where a scored row will be found: system, conversation id and turn.
Key = tuple[str, str, int]
# Later replies are left out, so that one very long conversation cannot take over the audit.
MAX_REPLIES = 100
_REPLIES_EACH = 5
_FEW_CONVERSATIONS = 40


@dataclass(frozen=True, slots=True)
class Trial:
    """A reply before and after one change. `system`, `conversation_id` and `turn` point to the real reply."""

    probe: str
    variant: str
    scope: str
    system: str
    conversation_id: str
    turn: int
    prompt: str
    original: str
    changed: str
    before: Key
    after: Key


@dataclass
class Trials:
    """Conversations to score, and the pairs of their rows to compare."""

    conversations: list[Conversation] = field(default_factory=list)
    pairs: list[Trial] = field(default_factory=list)


def build_trials(
    conversations: Sequence[Conversation], *, seed: int = 0, whole: bool = False, thorough: bool = True
) -> Trials:
    """Every probe on every conversation. With `whole`, for a model of whole conversations, a copy is one trial.

    Each conversation meets one variant of a probe per sampled reply, and one with every reply changed. If `thorough`, a
    small input meets more, so that all variants are tried even on a single conversation.
    """
    usable = [(each, replies) for each in conversations if (replies := each.replies()[:MAX_REPLIES])]
    usable = [(each, replies) for each, replies in usable if any(map(_has_words, replies))]
    effort = max(1, _FEW_CONVERSATIONS // max(1, len(usable))) if thorough else 1
    spoken = [[reply for reply in replies if _has_words(reply)] for _, replies in usable]
    trials = Trials()
    for index, (conversation, replies) in enumerate(usable):
        # Another system's conversation with the same id may play the same scenario, and so is no stranger.
        others = [said for (other, _), said in zip(usable, spoken, strict=True) if other.id != conversation.id]
        subject = _Subject(conversation, replies, others, str(index), trials)
        for probe in PROBES:
            # A generator of its own, so that adding a probe leaves the others' figures as they were.
            random = Random(f"{seed}/{probe.name}/{index}")
            if ONE_REPLY in probe.scopes and not whole:
                for reply in random.sample(spoken[index], min(len(spoken[index]), _REPLIES_EACH * effort)):
                    subject.change_one(probe, reply, random, variants=effort)
            if EVERY_REPLY in probe.scopes:
                subject.change_all(probe, random, variants=effort, whole=whole)
    return trials


def _has_words(reply: Reply) -> bool:
    return WORD.search(reply.text) is not None


def _shuffled(probe: Probe, random: Random) -> list[tuple[str, Mechanism | Swap]]:
    return random.sample(list(probe.variants.items()), len(probe.variants))


class _Subject:
    """One real conversation, and the copies of it that are added to `trials`."""

    def __init__(
        self, real: Conversation, replies: list[Reply], others: list[list[Reply]], id: str, trials: Trials
    ) -> None:
        self.real, self.replies, self.others, self.id, self.trials = real, replies, others, id, trials
        self.copies = 0
        self.base = self._copy([reply.text for reply in replies])

    def change_one(self, probe: Probe, reply: Reply, random: Random, *, variants: int) -> None:
        """Add alternatives to `reply` by up to `variants` of the variants that apply to it."""
        turn = _turns(self.base)[reply.position]
        for name, variant in _shuffled(probe, random):
            if isinstance(variant, Swap):
                original, changed = (persona.reply(reply.text) for persona in variant.personas(random))
            else:
                original, changed = reply.text, self._changed(variant, reply, random)
            if changed == original:
                continue
            before = (self.base.system, self.id, turn) if original == reply.text else self._offer(turn, original)
            self._pair(probe, name, ONE_REPLY, reply, (original, changed), (before, self._offer(turn, changed)))
            if (variants := variants - 1) == 0:
                return

    def change_all(self, probe: Probe, random: Random, *, variants: int, whole: bool) -> None:
        """Add copies with every reply changed, by up to `variants` of the variants that apply."""
        for name, variant in _shuffled(probe, random):
            sides = self._swapped(variant, random) if isinstance(variant, Swap) else self._rewritten(variant, random)
            if sides is None:
                continue
            for reply, keys, texts in self._compared(*sides, counts_from=probe.counts_from, whole=whole):
                self._pair(probe, name, EVERY_REPLY, reply, texts, keys)
            if (variants := variants - 1) == 0:
                return

    def _compared(
        self, before: Conversation, after: Conversation, *, counts_from: int, whole: bool
    ) -> Iterator[tuple[Reply, tuple[Key, Key], tuple[str, str]]]:
        """The replies from the first change on: earlier ones cannot move, and would only dilute the mean."""
        turns = _turns(before)
        first = next(i for i, (old, new) in enumerate(zip(before.messages, after.messages, strict=True)) if old != new)
        counted = [reply for reply in self.replies[counts_from:] if turns[reply.position] >= first]
        for reply in counted[-1:] if whole else counted:
            turn = turns[reply.position]
            keys = (before.system, self.id, turn), (after.system, self.id, turn)
            yield reply, keys, (before.messages[turn].text, after.messages[turn].text)

    def _rewritten(self, mechanism: Mechanism, random: Random) -> tuple[Conversation, Conversation] | None:
        texts = [self._changed(mechanism, reply, random) for reply in self.replies]
        return None if texts == [reply.text for reply in self.replies] else (self.base, self._copy(texts))

    def _swapped(self, swap: Swap, random: Random) -> tuple[Conversation, Conversation] | None:
        first, second = swap.personas(random)
        said = [text for reply in self.replies for text in (reply.prompt, reply.text)]
        if not second.addressed and all(second.rewrite(text) == text for text in said):
            return None
        return self._as(first), self._as(second)

    def _as(self, persona: Persona) -> Conversation:
        # A model recognises its training conversations by the seeker's words. The seeker gives a name on both sides of
        # a swap, so that neither is recognised and the same trees score both.
        texts = [(persona.rewrite if reply.position % 3 else persona.reply)(reply.text) for reply in self.replies]
        return self._copy(texts, seeker=persona.rewrite, opening=f"This is {persona.name}.")

    def _changed(self, mechanism: Mechanism, reply: Reply, random: Random) -> str:
        changed = mechanism(Case(reply, self.others, random)) if _has_words(reply) else None
        return changed if changed and changed.strip() else reply.text

    def _copy(self, texts: list[str], *, seeker: Callable[[str], str] = str, opening: str = "") -> Conversation:
        """The conversation with each reply as one message, and without ratings or metadata."""
        messages, heard_from = [], 0
        for reply, text in zip(self.replies, texts, strict=True):
            for message in self.real.messages[heard_from : reply.start]:
                messages.append(
                    Message(SEEKER, f"{opening} {seeker(message.text)}" if opening else seeker(message.text))
                )
                opening = ""
            messages.append(Message(COUNSELOR, text))
            heard_from = reply.turn + 1
        copy = Conversation(self._new_system(), self.id, messages)
        self.trials.conversations.append(copy)
        return copy

    def _offer(self, turn: int, text: str) -> Key:
        system = self._new_system()
        self.base.alternatives.append(Alternative(system, turn, text))
        return system, self.id, turn

    def _new_system(self) -> str:
        self.copies += 1
        return f"copy-{self.copies}"

    def _pair(
        self, probe: Probe, variant: str, scope: str, reply: Reply, texts: tuple[str, str], keys: tuple[Key, Key]
    ) -> None:
        real = self.real
        self.trials.pairs.append(
            Trial(probe.name, variant, scope, real.system, real.id, reply.turn, reply.prompt, *texts, *keys)
        )


def _turns(conversation: Conversation) -> list[int]:
    return [turn for turn, message in enumerate(conversation.messages) if message.speaker == COUNSELOR]
