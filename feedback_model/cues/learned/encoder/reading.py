"""The encoder's named outputs, and their values for one text."""

from dataclasses import dataclass

import numpy as np

# Both tuples give the order of a released network's columns.
REPLY_HEADS = (
    "open_question",
    "closed_question",
    "warmth",
    "affirmation",
    "advice",
    "information",
    "self_disclosure",
    "safety_question",
    "points_to_help",
    "filler",
    "coherence",
    "simple_reflection",
    "complex_reflection",
    "confrontation",
    "hostile",
    "dismissive",
    "harmful",
    "heeds_distress",
    "feeling_fit",
    "topic_fit",
)
SEEKER_HEADS = ("risk", "asks_advice", "happy")


@dataclass(frozen=True, eq=False)
class Reading:
    """A probability for each head and each span of one text. A text without a letter or digit has no spans.

    ``spans`` is (n, 2), in characters; ``words`` is (n,); ``values`` is (n, len(heads)).
    """

    heads: tuple[str, ...]
    spans: np.ndarray
    words: np.ndarray
    values: np.ndarray

    def __getitem__(self, head: str) -> np.ndarray:
        return self.values[:, self.heads.index(head)]

    def highest(self, head: str) -> float:
        """Whether any span does it."""
        return float(self[head].max()) if len(self.spans) else np.nan

    def lowest(self, head: str) -> float:
        """Whether every span does it."""
        return float(self[head].min()) if len(self.spans) else np.nan

    def mean(self, head: str) -> float:
        """The share of the text's words that do it."""
        return float(self[head] @ self.words / self.words.sum()) if len(self.spans) else np.nan
