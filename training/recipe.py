"""The settings of a training run. The defaults built the current encoder."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    base: str = "sentence-transformers/all-MiniLM-L6-v2"
    layers: int = 6
    steps: int = 1450
    trunk_rate: float = 2e-4
    # Each layer learns at this fraction of the rate of the one above it.
    layer_decay: float = 0.8
    head_rate: float = 1.5e-3
    seed: int = 0
