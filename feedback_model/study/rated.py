"""The rated corpora of the study: which are at hand, and scoring each of them once."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from feedback_model.analysis.collect import ScoredBatch, gather
from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.settings import Settings
from feedback_model.conversation import Conversation
from feedback_model.corpora.rated import RATED, RatedCorpus
from feedback_model.corpora.sources import require_corpora
from feedback_model.errors import InputError
from feedback_model.model.batches import score_batches
from feedback_model.model.model import Model
from feedback_model.notices import warn
from feedback_model.study.arms import HUMANS, sampled


def rated_at_hand(folder: Path) -> list[RatedCorpus]:
    """The study goes on without a rated corpus that is missing, and says so."""
    found, missing = [], []
    for corpus in RATED.values():
        try:
            require_corpora([corpus.name, *corpus.also_reads], folder)
            found.append(corpus)
        except InputError:
            missing.append(corpus.name)
    if missing:
        warn(f"The atlas leaves out corpora that are missing: {', '.join(missing)}. Fetch them with --download.")
    return found


def _outside_the_arms(corpus: RatedCorpus, folder: Path, scored: Mapping[str, list[ScoredBatch]]) -> list[Conversation]:
    """ESConv's failed conversations are no arm, but they hold most of its low ratings."""
    if corpus.name == "esconv":
        return [replace(each, system=HUMANS) for each in corpus.load(folder) if each.metadata["failed"]]
    if corpus.name in scored:
        return []
    return [each for each in corpus.load(folder) if corpus.level == "reply" or "rating" in each.metadata]


def rated_dataset(
    corpus: RatedCorpus,
    folder: Path,
    model: Model,
    scored: Mapping[str, list[ScoredBatch]],
    settings: Settings,
    sample: int | None,
) -> Dataset:
    """A corpus with its ratings and no text. `scored` holds the batches of the corpora that are arms too."""
    batches = list(scored.get(corpus.name, []))
    if rest := sampled(_outside_the_arms(corpus, folder, scored), sample, settings.seed):
        batches += score_batches(model, rest, jobs=settings.jobs, scheduler=settings.scheduler)
    columns = {name for batch, _ in batches for each in batch for name in each.metadata}
    design = Settings(
        target="rating" if corpus.level == "conversation" else None,
        raters=["rater"] if "rater" in columns else [],
        pair_by="context" if "context" in columns else None,
        text=False,
    )
    return gather(model, [(batch, replace(part, shap=None, refits=None)) for batch, part in batches], design)
