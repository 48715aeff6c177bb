"""Score a stream of conversations and keep what a report needs: every number, and the text of a few."""

from collections.abc import Iterable
from dataclasses import replace

from feedback_model.analysis.comparison import overlap
from feedback_model.analysis.dataset import APART, Dataset
from feedback_model.analysis.explanation.excerpts import build_excerpts
from feedback_model.analysis.explanation.shortlist import Candidate, Shortlist, candidates
from feedback_model.analysis.metadata import MetadataCollector, as_levels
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
    """Score with SHAP values and refits. Without `settings.text`, the dataset holds nothing that a page could quote."""
    group, pair_by, by, text, seed = settings.group, settings.pair_by, settings.by, settings.text, settings.seed
    metadata, samples, shortlist = MetadataCollector(units=(group, pair_by), by=by), _Samples(), Shortlist()
    parts: list[Scored] = []
    systems: set[str] = set()
    offset = 0
    for batch, part in score_batches(
        model, conversations, explain=True, refits=True, jobs=settings.jobs, scheduler=settings.scheduler
    ):
        turns = part.rows["turn"].to_numpy()
        found = list(candidates(batch, part, offset, seed))
        if text and found:
            shortlist.add(found, part, offset)
        for candidate in found:
            metadata.add(candidate.conversation, turns[candidate.rows - offset].tolist())
            samples.add(candidate)
        systems.update(part.rows["system"].unique())
        _check_systems(systems)
        offset += len(part)
        if len(part):
            parts.append(_with_target(part, batch, model.manifest.get("target")))
    if not parts:
        raise InputError("the input has no counselor reply to report on", fix="See how it is read with `convert`.")
    columns = metadata.frame()
    scored = _set_alternatives_apart(Scored.concat(parts))
    parts.clear()
    data = Dataset(scored, columns, group=group, pair_by=pair_by, seeker_texts=samples.seeker_texts())
    for name in (name for name in by if name in columns):
        label = "stage (your column)" if name == "stage" else name
        data.levels[label] = as_levels(columns[name], data.keys.conversation, scored.rows["source_system"], text=text)
    data.by = list(data.levels)
    data.excerpts = build_excerpts(model, scored, shortlist.picks())
    return data
