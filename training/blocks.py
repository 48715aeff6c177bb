"""The one shape that all training data takes: what a seeker said, and passages that answer it."""

import zlib
from dataclasses import dataclass, field

# A head that is missing from a dict of labels is unknown, and takes no part in the loss.
Labels = dict[str, float]

DEVELOPMENT_ONE_IN = 10


@dataclass(frozen=True)
class Passage:
    """One or more sentences. A label of 1 says that at least one of them does it, and 0 that none does."""

    text: str
    labels: Labels


@dataclass(frozen=True)
class Block:
    """``group`` is what must not lie on both sides of the split, such as a conversation."""

    group: str
    context: tuple[str, ...]
    seeker: Labels = field(default_factory=dict)
    passages: tuple[Passage, ...] = ()

    @property
    def held_out(self) -> bool:
        """Whether this is development data. A checksum decides, so that new examples move no old ones across."""
        return zlib.crc32(self.group.encode()) % DEVELOPMENT_ONE_IN == 0


def absent(*heads: str) -> Labels:
    return dict.fromkeys(heads, 0.0)
