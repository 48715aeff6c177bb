"""Which cues a new model's trees read, in which phase, and which way they may move the score."""

from collections.abc import Mapping

from feedback_model.cues.cue import Cue
from feedback_model.cues.own.measures import PREFIX
from feedback_model.model.training.boosting import Recipe
from feedback_model.model.training.rules import has_encoder
from feedback_model.model.training.settings import Settings
from feedback_model.model.training.trends import Trend
from feedback_model.readers.values import plain

_LENGTH_FAMILIES = ("form", "earlier_length")
# The encoder reads what these learned parts guess from words, and reads it on long replies too.
_SUPERSEDED = {"moves", "relevance", "hostility", "padding"}
_WORDS = Trend(top=700, log=True)
# Each trend with its direction, where we fix it.
_TRENDS = {
    "substance.words": (_WORDS, 1),
    "substance.care": (_WORDS, 1),
}


def candidates(catalogue: Mapping[str, Cue], settings: Settings) -> list[str]:
    """The cues that the trees may read."""

    ratings = {plain(name) for name in ("feedback", settings.target, settings.overall) if name}

    def allowed(cue: Cue) -> bool:
        # A table of measures may carry the ratings along.
        if cue.name.startswith(PREFIX) and plain(cue.name.removeprefix(PREFIX)) in ratings:
            return False
        if settings.target and (cue.group == "history" or cue.name.startswith(("seeker_wording", "seeker_last"))):
            return False
        if settings.plain:
            # spaCy's and textstat's cues stay out even of a plain model, which must score alike in every release.
            return cue.input or cue.family not in ("surface", "integrity", "safety")
        return cue.name in _TRENDS or (cue.input and not (has_encoder(catalogue) and _SUPERSEDED & set(cue.needs)))

    return [name for name, cue in catalogue.items() if allowed(cue)]


def new_recipe(catalogue: Mapping[str, Cue], settings: Settings) -> Recipe:
    context = {name for name, cue in catalogue.items() if cue.group == "context"}
    length = {name for name, cue in catalogue.items() if cue.family in _LENGTH_FAMILIES}
    phases = frozenset(context | length), frozenset({*catalogue} - context | {"position"})
    if settings.plain:
        return Recipe(settings.seed, *phases)
    directions = {name: cue.direction for name, cue in catalogue.items()}
    directions |= {name: direction for name, (_, direction) in _TRENDS.items()}
    return Recipe(settings.seed, *phases, directions, {name: trend for name, (trend, _) in _TRENDS.items()})
