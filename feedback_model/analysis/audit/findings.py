"""Run an audit, and hold what it found."""

import hashlib
import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from feedback_model.analysis.audit.flag_rates import flag_rates, with_main_move
from feedback_model.analysis.audit.pairs import pair_effects, score_pairs
from feedback_model.analysis.audit.probing import TEXT_COLUMNS, point_size, probe_effects, run_probes, worst_cases
from feedback_model.analysis.audit.ratings import disagreements, rating_agreement
from feedback_model.analysis.audit.settings import AuditSettings
from feedback_model.analysis.sharing import without_ids
from feedback_model.conversation import Conversation
from feedback_model.errors import InputError
from feedback_model.model.batches import score_batches
from feedback_model.model.model import Model

DEFAULT_LIMIT = 200
RATING_COLUMNS = ["system", "conversation_id", "rating", "value"]


@dataclass(frozen=True)
class Audit:
    """What an audit found. Shares run from 0 to 1, and `low` and `high` bound 95% intervals.

    probes: a row per probe and scope, with its effects, target and verdict. variants: the same for each mechanism.
    worst_cases: the trials that went most wrong.
    flag_rates: how often flags fall on the real replies.
    agreement, disagreements: the score, skills and technique against the seekers' ratings; empty without ratings.
    validity: the scoreboard's checks against ratings, or None if this audit did not run them.
    transfer: a sentence on how well the score is known to transfer, or None if that is unmeasured.
    pairs: how often a good written reply scores above a bad one to the same message.
    long_probes: `probes` on each public `corpus` of long replies, or None if this audit did not run them.
    settings: the model, the seed and the numbers of conversations.
    """

    probes: pd.DataFrame
    variants: pd.DataFrame
    worst_cases: pd.DataFrame
    flag_rates: pd.DataFrame
    agreement: pd.DataFrame
    disagreements: pd.DataFrame
    settings: dict[str, Any]
    validity: pd.DataFrame | None = None
    transfer: str | None = None
    pairs: pd.DataFrame = field(default_factory=pd.DataFrame)
    long_probes: pd.DataFrame | None = None


@dataclass
class Sample:
    """A seeded sample of at most `size` conversations from a stream. It does not depend on their order."""

    size: int
    seed: int
    seen: int = field(default=0, init=False)
    _kept: list[tuple[bytes, int, Conversation]] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        if self.size < 1:
            raise InputError(f"a sample of {self.size} conversations is empty", fix="Ask for 1 or more.")

    def of(self, conversations: Iterable[Conversation]) -> Self:
        for conversation in conversations:
            self.offer(conversation)
        return self

    def watch(self, conversations: Iterable[Conversation]) -> Iterator[Conversation]:
        for conversation in conversations:
            self.offer(conversation)
            yield conversation

    def offer(self, conversation: Conversation) -> None:
        if not conversation.replies():
            return
        self.seen += 1
        # By id alone, so that the same file under another system's name gives the same sample.
        entry = hashlib.sha256(f"{self.seed}/{conversation.id}".encode()).digest(), self.seen, conversation
        (heapq.heappush if len(self._kept) < self.size else heapq.heappushpop)(self._kept, entry)

    def conversations(self) -> list[Conversation]:
        return [conversation for *_, conversation in sorted(self._kept, reverse=True)]


def score_real(
    model: Model,
    conversations: Iterable[Conversation],
    settings: AuditSettings,
    rate: Callable[[Conversation], Mapping[str, float]],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of the real replies, and the per-conversation ratings that `rate` finds. No text is kept."""
    parts, ratings = [], []
    batches = score_batches(model, conversations, surface=False, jobs=settings.jobs, scheduler=settings.scheduler)
    for batch, scored in batches:
        if len(scored):
            rows = with_main_move(batch, scored)
            parts.append(rows[~rows["alternative"]])
        ratings += [(each.system, each.id, *item) for each in batch for item in rate(each).items()]
    if not parts:
        raise InputError(
            "there is no counselor reply to audit", fix="Check the speakers with `feedback-model convert`."
        )
    return pd.concat(parts, ignore_index=True), pd.DataFrame(ratings, columns=RATING_COLUMNS)


def assemble_audit(
    model: Model, rows: pd.DataFrame, sample: Sample, settings: AuditSettings, ratings: pd.DataFrame | None = None
) -> Audit:
    """Probe the sample, and measure flags and agreement on all the real `rows`."""
    whole, probed = model.level == "conversation", sample.conversations()
    ratings = pd.DataFrame(columns=RATING_COLUMNS) if ratings is None else ratings
    cases = run_probes(model, probed, settings)
    worst, apart = worst_cases(cases), disagreements(rows, ratings)
    if not settings.text:
        worst, apart = without_ids([worst.drop(columns=TEXT_COLUMNS), apart])
    return Audit(
        probes=probe_effects(cases, scale=model.scale),
        variants=probe_effects(cases, scale=model.scale, by_variant=True),
        worst_cases=worst,
        flag_rates=flag_rates(rows, raised=model.flags, whole=whole),
        agreement=rating_agreement(rows, ratings, whole=whole, seed=settings.seed),
        disagreements=apart,
        settings={
            "model": model.name,
            "model_checksum": model.checksum,
            "level": model.level,
            "scale": list(model.scale),
            "point_size": point_size(model.scale),
            "seed": settings.seed,
            "conversations": sample.seen,
            "conversations_probed": len(probed),
            "trials": len(cases),
        },
        transfer=model.audit["transfer"] if model.audit else None,
        pairs=pair_effects(score_pairs(model)),
    )


def probe_corpus(model: Model, title: str, sample: Sample, settings: AuditSettings) -> pd.DataFrame:
    """The table of probes on one more corpus, named in `corpus`."""
    cases = run_probes(model, sample.conversations(), settings, thorough=False)
    return probe_effects(cases, scale=model.scale).assign(corpus=title)
