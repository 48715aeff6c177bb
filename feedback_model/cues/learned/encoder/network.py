"""Runs an encoder's files with onnxruntime, and remembers the vectors of the texts that it read last."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

# About 140 MB when full, and enough for every sentence of a corpus the size of ESConv.
CACHED_TEXTS = 60_000
# Larger batches are no faster, and leave the processor's cache.
BATCH_TOKENS = 512


class Network:
    """The three graphs of one encoder: text to vector, seeker's vectors to heads, reply's vectors to heads."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._text, self._seeker, self._reply = (
            _session(folder / f"{graph}.onnx") for graph in ("text", "seeker", "reply")
        )
        self._cache: OrderedDict[str, np.ndarray] = OrderedDict()
        self._lock = threading.Lock()

    def vectors(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        """A vector for each distinct text."""
        distinct = dict.fromkeys(texts)
        with self._lock:
            found = {text: self._cache.pop(text) for text in distinct if text in self._cache}
            found |= self._encode([text for text in distinct if text not in found])
            self._cache.update(found)
            while len(self._cache) > CACHED_TEXTS:
                self._cache.popitem(last=False)
        return found

    def seeker_values(self, windows: list[np.ndarray]) -> np.ndarray:
        """The heads of one message's windows."""
        return self._seeker.run(None, {"windows": np.stack(windows)})[0]

    def reply_values(self, sentences: list[np.ndarray], windows: list[np.ndarray], weights: list[float]) -> np.ndarray:
        """The heads of one reply's sentences. The network was trained to take a zero vector for no context."""
        inputs = {
            "sentences": np.stack(sentences),
            "windows": np.stack(windows or [np.zeros_like(sentences[0])]),
            "weights": np.array(weights or [1], dtype=np.float32),
        }
        return self._reply.run(None, inputs)[0]

    def _encode(self, texts: list[str]) -> dict[str, np.ndarray]:
        # Only texts of one length share a batch. With no padding, a text's vector cannot depend on its neighbours.
        # `encode_batch` would start threads, which a forked worker cannot use.
        by_length: dict[int, dict[str, list[int]]] = defaultdict(dict)
        for text in texts:
            # A file cut in the middle of an emoji leaves a lone surrogate, which the tokenizer refuses.
            ids = self._tokenizer.encode(text.encode(errors="ignore").decode()).ids
            by_length[len(ids)][text] = ids
        vectors = {}
        for length, group in by_length.items():
            members, size = list(group), max(1, BATCH_TOKENS // length)
            for first in range(0, len(members), size):
                batch = members[first : first + size]
                (rows,) = self._text.run(None, {"ids": np.array([group[text] for text in batch], dtype=np.int64)})
                # A copy, so that one cached row does not keep its whole batch in memory.
                vectors.update({text: row.copy() for text, row in zip(batch, rows, strict=True)})
        return vectors


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # With one thread there is no pool, so a session survives a fork. `--jobs` supplies the parallelism.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
