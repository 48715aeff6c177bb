"""The language of a format 1 model folder, which keeps every learned part in one file."""

import json
from pathlib import Path

import numpy as np

from feedback_model.cues.language import FILES, PARTS, Language
from feedback_model.cues.learned.part import ESCONV
from feedback_model.cues.vocabulary import Vocabulary

_ARRAYS = {
    "moves": ("moves",),
    "relevance": ("association", "relevance"),
    "hostility": ("hostility",),
    "padding": ("padding",),
    "seeker_wording": ("seeker_wording",),
}


def load_language(folder: Path) -> Language:
    """Every such folder has ESConv's vocabulary, so ESConv's terms apply to all of it."""
    with np.load(folder / FILES[1], allow_pickle=False) as stored:
        parts = {
            name: PARTS[name]({key: stored[f"weights_{key}"] for key in keys}, ESCONV) for name, keys in _ARRAYS.items()
        }
        return Language(
            text_version=1,
            lists=json.loads((folder / FILES[0]).read_text(encoding="utf-8")),
            common_words=stored["common_words"].tolist(),
            real_words=[],
            vocabulary=Vocabulary(stored["keys"], stored["rarity"], int(stored["words"])),
            origin=ESCONV,
            parts=parts,
            fingerprints=stored["fingerprints"],
            folds=stored["folds"],
        )


def weight_bytes(language: Language) -> bytes:
    """The learned weights as format 1's checksum takes them."""
    weights = {key: array for part in language.parts.values() for key, array in part.arrays.items()}
    return b"".join(weights[key].tobytes() for key in sorted(weights))
