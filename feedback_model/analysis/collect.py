"""Score a stream of conversations and keep what a report needs: every number, and the text of a few."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeAlias

from feedback_model.analysis.comparison import overlap
from feedback_model.analysis.dataset import APART, Dataset
from feedback_model.analysis.explanation.excerpts import build_excerpts
from feedback_model.analysis.explanation.shortlist import Candidate, Shortlist, candidates
from feedback_model.analysis.metadata import MetadataCollector
from feedback_model.analysis.ratings.gathering import RatingCollector, reply_keys
from feedback_model.analysis.settings import Settings
from feedback_model.conversation import SEEKER, Conversation
from feedback_model.errors import InputError
from feedback_model.model.batches import score_batches
from feedback_model.model.model import Model
from feedback_model.model.scored import Scored
from feedback_model.model.target import target_values
from feedback_model.notices import notice
from feedback_model.readers.values import plain

MOST_SYSTEMS = 40
_SEEKER_CHARACTERS = 3000

ScoredBatch: TypeAlias = tuple[list[Conversation], Scored]


class _Samples:
    """Bounded samples of each system's conversations. They do not depend on how the input is batched."""

    def __init__(self) -> None:
        self.said: dict[str, list[tuple[float, str]]] = {}

    def add(self, candidate: Candidate) -> None:
        conversation = candidate.conversation
        said = self.said.setdefault(conversation.system, [])
        words = " ".join(message.text for message in conversation.messages if message.speaker == SEEKER)
        said.append((candidate.lot, words[:_SEEKER_CHARACTERS]))
        if len(said) > 2 * overlap.CONVERSATIONS:
            said[:] = sorted(said)[: overlap.CONVERSATIONS]

    def seeker_texts(self) -> dict[str, list[str]]:
        return {name: [words for _, words in sorted(said)[: overlap.CONVERSATIONS]] for name, said in self.said.items()}


def _set_alternatives_apart(scored: Scored) -> Scored:
    """A system's own conversations and its replies to others' are different things, so they get different names."""
    rows = scored.rows
    clash = rows["alternative"] & rows["system"].isin(rows["source_system"].unique())
    if not clash.any():
        return scored
    for system in rows["system"][clash].unique():
        notice(f"{system} has both conversations and alternatives: the report calls the latter '{system}{APART}'.")
    names = rows["system"].astype(str)
    return replace(scored, rows=rows.assign(system=names.mask(clash, names + APART)))


def _with_target(part: Scored, batch: list[Conversation], target: str | None) -> Scored:
    """For a model of whole conversations, the real ratings are in the column that it was trained on."""
    if target is None or not any(plain(name) == plain(target) for it in batch for name in it.metadata):
        return part
    ratings = dict(zip(((it.system, it.id) for it in batch), target_values(batch, target), strict=True))
    keys = zip(part.rows["system"], part.rows["conversation_id"], strict=True)
    return replace(part, rows=part.rows.assign(feedback=[ratings[key] for key in keys]))


def _check_systems(systems: set[str]) -> None:
    if len(systems) > MOST_SYSTEMS:
        raise InputError(
            f"the input has more than {MOST_SYSTEMS} systems, too many to compare pair by pair",
            fix="Files that belong together take one name, as in NAME=folder.",
        )


def collect(model: Model, conversations: Iterable[Conversation], settings: Settings) -> Dataset:
    """Score and gather. Without `settings.text`, the dataset holds nothing that a page could quote."""
    return gather(model, scored_batches(model, conversations, settings), settings)


def scored_batches(model: Model, conversations: Iterable[Conversation], settings: Settings) -> Iterator[ScoredBatch]:
    return score_batches(
        model, conversations, explain=True, refits=True, jobs=settings.jobs, scheduler=settings.scheduler
    )


def gather(model: Model, batches: Iterable[ScoredBatch], settings: Settings) -> Dataset:
    """The dataset of what `scored_batches` gave. The same batches can serve several datasets."""
    seed, trained_on = settings.seed, model.manifest.get("target")
    metadata, samples, shortlist = MetadataCollector(settings), _Samples(), Shortlist()
    ratings = RatingCollector(settings, settings.target or trained_on, whole=model.level != "reply")
    parts: list[Scored] = []
    systems: set[str] = set()
    offset = 0
    for batch, part in batches:
        keys, found = reply_keys(part.rows), list(candidates(batch, part, offset, seed))
        if settings.text and found:
            shortlist.add(found, part, offset)
        for candidate in found:
            metadata.add(candidate.conversation, [keys[row - offset].turn for row in candidate.rows])
            ratings.add(candidate.conversation, {keys[row - offset]: row for row in candidate.rows.tolist()})
            samples.add(candidate)
        systems.update(part.rows["system"].unique())
        _check_systems(systems)
        offset += len(part)
        if len(part):
            parts.append(_with_target(part, batch, trained_on))
    if not parts:
        raise InputError("the input has no counselor reply to report on", fix="See how it is read with `convert`.")
    columns = metadata.frame()
    scored = _set_alternatives_apart(Scored.concat(parts))
    parts.clear()
    data = Dataset(scored, columns, group=settings.group, pair_by=settings.pair_by, seeker_texts=samples.seeker_texts())
    data.levels, data.kept = metadata.levels(columns)
    data.by, data.ratings = list(data.levels), ratings.ratings()
    data.excerpts = build_excerpts(model, scored, shortlist.picks())
    return data
