"""Run an audit, and hold what it found."""

import hashlib
import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from feedback_model.analysis.audit.flag_rates import flag_rates, with_main_move
from feedback_model.analysis.audit.probing import TEXT_COLUMNS, point_size, probe_effects, run_probes, worst_cases
from feedback_model.analysis.audit.ratings import disagreements, rating_agreement
from feedback_model.analysis.sharing import without_ids
from feedback_model.conversation import Conversation
from feedback_model.errors import InputError
from feedback_model.model.batches import score_batches
from feedback_model.model.model import Model

DEFAULT_LIMIT = 200
_KEPT_CUES = ["open_questions", "closed_questions"]
RATING_COLUMNS = ["system", "conversation_id", "rating", "value"]


@dataclass(frozen=True)
class Audit:
    """What an audit found. Shares run from 0 to 1, and `low` and `high` bound 95% intervals.

    probes: a row per probe and scope, with its effects, target and verdict. variants: the same for each mechanism.
    worst_cases: the trials that went most wrong.
    flag_rates: how often flags fall on the real replies.
    agreement, disagreements: the score and skills against the seekers' ratings; empty without ratings.
    validity: the checks on the public corpora, or None if this audit did not run them.
    transfer: a sentence on how well the score is known to transfer, or None if that is unmeasured.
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
    *,
    rate: Callable[[Conversation], Mapping[str, float]] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of the real replies, and the per-conversation ratings that `rate` finds. No text is kept."""
    parts, ratings = [], []
    for batch, scored in score_batches(model, conversations, surface=False, jobs=jobs, scheduler=scheduler):
        if len(scored):
            rows = with_main_move(batch, scored).join(scored.cues.reindex(columns=_KEPT_CUES))
            parts.append(rows[~rows["alternative"]])
        ratings += [(each.system, each.id, *item) for each in batch if rate for item in rate(each).items()]
    if not parts:
        raise InputError(
            "there is no counselor reply to audit", fix="Check the speakers with `feedback-model convert`."
        )
    return pd.concat(parts, ignore_index=True), pd.DataFrame(ratings, columns=RATING_COLUMNS)


def assemble_audit(
    model: Model,
    rows: pd.DataFrame,
    ratings: pd.DataFrame,
    sample: Sample,
    *,
    text: bool = True,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Audit:
    """Probe the sample, and measure flags and agreement on all the real `rows`."""
    whole, seed, probed = model.level == "conversation", sample.seed, sample.conversations()
    cases = run_probes(model, probed, seed=seed, jobs=jobs, scheduler=scheduler)
    worst, apart = worst_cases(cases), disagreements(rows, ratings)
    if not text:
        worst, apart = without_ids([worst.drop(columns=TEXT_COLUMNS), apart])
    return Audit(
        probes=probe_effects(cases, scale=model.scale),
        variants=probe_effects(cases, scale=model.scale, by_variant=True),
        worst_cases=worst,
        flag_rates=flag_rates(rows, whole=whole),
        agreement=rating_agreement(rows, ratings, whole=whole, seed=seed),
        disagreements=apart,
        settings={
            "model_checksum": model.checksum,
            "level": model.level,
            "scale": list(model.scale),
            "point_size": point_size(model.scale),
            "seed": seed,
            "conversations": sample.seen,
            "conversations_probed": len(probed),
            "trials": len(cases),
        },
        transfer=model.audit["transfer"] if model.audit else None,
    )
