"""Which cues a new model's trees read, and which way they may move the score."""

from collections.abc import Mapping

from feedback_model.cues.cue import Cue
from feedback_model.cues.own.measures import PREFIX
from feedback_model.model.training.boosting import Recipe
from feedback_model.model.training.rules import LONGEST, has_encoder
from feedback_model.model.training.settings import Settings
from feedback_model.model.training.trends import Trend
from feedback_model.readers.values import plain

# The encoder reads what these learned parts guess from words, and reads it on long replies too.
_SUPERSEDED = {"moves", "relevance", "hostility", "padding"}
_WORDS = Trend(top=LONGEST, log=True)
# Each trend with its direction, where we fix it.
_TRENDS = {
    "substance.words": (_WORDS, 1),
    "substance.warmth": (Trend(), 0),
    "has.affirmation": (Trend(), 0),
    "has.confrontation": (Trend(), 0),
}
# Beside the catalogue's own inputs, each with its direction.
_ALSO = {
    "has.reflection": 1,
    "has.open_question": 0,
    "has.closed_question": 0,
    "has.advice": 0,
    "has.information": 0,
    "has.self_disclosure": 0,
    "has.heed": 0,
    "share.open_question": 0,
    "share.closed_question": 0,
    "share.advice": 0,
    "tone": 0,
    "emotional_matching": 0,
    "repeated_earlier": -1,
    "repeats.sentences": -1,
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
        if cue.name in _TRENDS or cue.name in _ALSO:
            return True
        superseded = has_encoder(catalogue) and (_SUPERSEDED & set(cue.needs) or cue.name == "substance")
        return cue.input and not superseded and (cue.family not in settings.leave_out or cue.direction != 0)

    return [name for name, cue in catalogue.items() if allowed(cue)]


def new_recipe(catalogue: Mapping[str, Cue], settings: Settings) -> Recipe:
    read = {name for name, cue in catalogue.items() if "encoder" in cue.needs and cue.unit in ("probability", "share")}
    if settings.plain:
        return Recipe(settings.seed, probabilities=read)
    trends = {name: trend for name, (trend, _) in _TRENDS.items() if name in catalogue}
    directions = {name: cue.direction for name, cue in catalogue.items()} | _ALSO
    return Recipe(settings.seed, directions | {name: sign for name, (_, sign) in _TRENDS.items()}, trends, read)
