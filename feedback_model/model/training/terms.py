"""The licence terms that apply to a model, from where each of its parts comes."""

from feedback_model.cues.language import LanguageListing
from feedback_model.cues.learned.part import Origin

_PARTS = {
    "moves": "move classifier",
    "relevance": "relevance cue",
    "hostility": "hostility detector",
    "padding": "padding detector",
    "seeker_wording": "cue for the seeker's wording",
}


def describe_terms(listing: LanguageListing, data: Origin) -> str:
    """A paragraph for the card. `data` is the origin of the ratings."""
    by_origin: dict[Origin, list[str]] = {}
    parts = {_PARTS.get(name, name): origin for name, origin in listing.parts.items()}
    for name, origin in {"trees": data, "vocabulary": listing.origin, **parts}.items():
        by_origin.setdefault(origin, []).append(name)
    sentences = []
    for origin, names in by_origin.items():
        corpora = ", ".join(f"`{name}`" for name in origin.corpora) or "your own data"
        sentences.append(f"From {corpora}: its {', '.join(names)}. Terms: {origin.terms}.")
    if all(origin.commercial for origin in by_origin):
        return " ".join(
            [
                "Nothing in this model derives from non-commercial data that the package brings.",
                *sentences,
                "The word lists and the written examples are under the package's MIT licence. The folder holds the "
                "words that are common in your data.",
            ]
        )
    advice = [] if data.corpora else ["`train --commercial` leaves out all that derives from non-commercial data."]
    return " ".join(["This model is for non-commercial use only.", *sentences, *advice])
