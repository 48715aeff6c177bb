"""The settings of a training run. The defaults built the current encoder."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    base: str = "sentence-transformers/all-MiniLM-L6-v2"
    # What each of its six layers keeps, of 12 attention heads and 1,536 feed-forward neurons.
    heads: int = 8
    neurons: int = 896
    steps: int = 7000
    trunk_rate: float = 4e-4
    # Each layer learns at this fraction of the rate of the one above it.
    layer_decay: float = 0.85
    head_rate: float = 1.5e-3
    topic_steps: int = 1500
    topic_rate: float = 1e-3
    seed: int = 0
