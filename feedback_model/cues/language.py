"""All that measuring needs besides code: word lists, vocabulary and learned parts. A model folder carries one."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from feedback_model.cues.learned.behaviours import Behaviours
from feedback_model.cues.learned.detectors import Hostility, Padding
from feedback_model.cues.learned.move_classifier import Moves
from feedback_model.cues.learned.part import Origin, Part
from feedback_model.cues.learned.relevance import Relevance
from feedback_model.cues.learned.seeker_wording import SeekerWording
from feedback_model.cues.text.spelling import CautiousSpeller, Speller
from feedback_model.cues.text.tokens import Tokenizer
from feedback_model.cues.text.wordlists import WordLists, lists_version
from feedback_model.cues.vocabulary import Vocabulary
from feedback_model.errors import InputError

TEXT_VERSION = 2
FILES = ("wordlists.json", "language.npz")
PARTS: Mapping[str, type[Part]] = {
    part.name: part for part in (Moves, Relevance, Hostility, Padding, SeekerWording, Behaviours)
}


@dataclass(frozen=True)
class LanguageListing:
    """What a manifest says of a language. `origin` is the vocabulary's, and `encoder` the encoder's checksum."""

    text_version: int
    wordlist_version: str
    origin: Origin
    parts: dict[str, Origin]
    encoder: str | None

    @classmethod
    def parse(cls, stored: Mapping[str, Any]) -> Self:
        parts = {name: Origin.parse(origin) for name, origin in stored["parts"].items()}
        origin = Origin.parse(stored["origin"])
        return cls(stored["text_version"], stored["wordlist_version"], origin, parts, stored["encoder"])


@dataclass(frozen=True, eq=False)
class Language:
    """text_version: 1 is release 1's preparation of text. 2 respells no real word or name, and has spaCy split the
        sentences and textstat give the readability.
    common_words, real_words: what the speller may write, and what else it must leave alone.
    origin: where those words and the vocabulary come from.
    fingerprints, folds: the sorted keys of what training seekers had said at each reply, and the fold of each.
    """

    text_version: int
    lists: Mapping[str, list[str]]
    common_words: list[str]
    real_words: list[str]
    vocabulary: Vocabulary
    origin: Origin
    parts: Mapping[str, Part] = field(default_factory=dict)
    fingerprints: np.ndarray = field(default_factory=partial(np.empty, 0, np.uint64))
    folds: np.ndarray = field(default_factory=partial(np.empty, 0, np.int8))

    @cached_property
    def tokenizer(self) -> Tokenizer:
        if self.text_version == 1:
            return Tokenizer(WordLists(self.lists), Speller(self.common_words))
        return Tokenizer(WordLists(self.lists), CautiousSpeller(self.common_words, self.real_words))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "tokenizer"}

    def refitted(self, **learned: Any) -> Self:
        """A copy with other parts or fingerprints. It shares this one's tokenizer, and so all that it remembers."""
        copy = replace(self, **learned)
        vars(copy)["tokenizer"] = self.tokenizer
        return copy

    def with_parts(self, *parts: Part) -> Self:
        return self.refitted(parts={**self.parts, **{part.name: part for part in parts}})

    def without(self, *names: str) -> Self:
        return self.refitted(parts={name: part for name, part in self.parts.items() if name not in names})

    @property
    def listing(self) -> LanguageListing:
        origins = {name: part.origin for name, part in self.parts.items()}
        encoder = self.parts.get(Behaviours.name)
        checksum = encoder.checksum if isinstance(encoder, Behaviours) else None
        return LanguageListing(self.text_version, lists_version(self.lists), self.origin, origins, checksum)

    def _arrays(self) -> dict[str, Any]:
        words = {name: np.array(getattr(self, name), dtype=str) for name in ("common_words", "real_words")}
        return {**vars(self.vocabulary), **words, "fingerprints": self.fingerprints, "folds": self.folds}

    @cached_property
    def checksum(self) -> str:
        """A SHA-256 of all that decides a cue's value."""
        learned = {f"{name}/{key}": array for name, part in self.parts.items() for key, array in part.arrays.items()}
        digest = hashlib.sha256(json.dumps([self.text_version, self.lists], sort_keys=True).encode())
        for name, array in sorted({**self._arrays(), **learned}.items()):
            digest.update(name.encode() + np.asarray(array).tobytes())
        return digest.hexdigest()

    def save(self, folder: Path) -> None:
        (folder / FILES[0]).write_text(json.dumps(self.lists, indent=0) + "\n", encoding="utf-8")
        np.savez_compressed(folder / FILES[1], **self._arrays())
        for name, part in self.parts.items():
            (folder / "learned").mkdir(exist_ok=True)
            part.save(folder / "learned" / f"{name}.npz")

    @classmethod
    def load(cls, folder: Path, listing: LanguageListing) -> Self:
        if listing.text_version > TEXT_VERSION or not set(listing.parts) <= set(PARTS):
            raise InputError("a newer release wrote this model", file=folder, fix="Upgrade feedback-model.")
        parts = {
            name: PARTS[name].load(folder / "learned" / f"{name}.npz", origin) for name, origin in listing.parts.items()
        }
        with np.load(folder / FILES[1], allow_pickle=False) as stored:
            return cls(
                listing.text_version,
                json.loads((folder / FILES[0]).read_text(encoding="utf-8")),
                stored["common_words"].tolist(),
                stored["real_words"].tolist(),
                Vocabulary(stored["keys"], stored["rarity"], int(stored["words"])),
                listing.origin,
                parts,
                stored["fingerprints"],
                stored["folds"],
            )
