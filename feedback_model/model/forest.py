"""A model's stored trees. XGBoost is imported, and a set of trees parsed, only when first needed."""

import gzip
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import threadpool_limits

from feedback_model.cues.features import FULL

if TYPE_CHECKING:
    from xgboost import Booster


def fold_name(fold: int) -> str:
    return "full" if fold == FULL else f"fold-{fold}"


def pack(booster: "Booster") -> bytes:
    """XGBoost's own JSON format, which its later releases promise to read, compressed."""
    return gzip.compress(booster.save_raw("json"), mtime=0)


class Forest:
    """Sets of trees by name: `full`, `fold-<n>` and `refit-<n>`. Each gives a score's distance from its own mean."""

    def __init__(self, packed: Mapping[str, bytes]) -> None:
        self.packed = packed
        self.refits = sorted(name for name in packed if name.startswith("refit-"))
        self._loaded: dict[str, tuple[Booster, float]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_loaded": {}}

    def booster(self, name: str) -> "Booster":
        return self._load(name)[0]

    def _load(self, name: str) -> tuple["Booster", float]:
        if name not in self._loaded:
            import xgboost

            # Parsing would start OpenMP's threads, and a process that the user forks later waits for them for ever.
            with threadpool_limits(1, "openmp"):
                booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(gzip.decompress(self.packed[name])))
            self._loaded[name] = booster, float(_contributions(booster, np.zeros((1, booster.num_features())))[0, -1])
        return self._loaded[name]

    def predict(self, name: str, inputs: np.ndarray) -> np.ndarray:
        booster, mean = self._load(name)
        return booster.inplace_predict(inputs, validate_features=False).astype(float) - mean

    def shap(self, name: str, inputs: np.ndarray) -> np.ndarray:
        """Exact TreeSHAP values, which add up to `predict`."""
        return _contributions(self.booster(name), inputs)[:, :-1]


def _contributions(booster: "Booster", inputs: np.ndarray) -> np.ndarray:
    import xgboost

    return booster.predict(xgboost.DMatrix(inputs, nthread=1), pred_contribs=True, validate_features=False)
