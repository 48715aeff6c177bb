"""Lays a step's blocks out as tensors."""

from dataclasses import dataclass

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from feedback_model.cues.learned.encoder import SEEKER_HEADS
from feedback_model.cues.learned.encoder.spans import context_windows, sentence_spans
from training.blocks import Block, Labels
from training.network import LABELS, Packed
from training.tokenizer import MAX_TOKENS


@dataclass(frozen=True)
class Batch:
    """Indices are padded with -1, and an unknown label is NaN."""

    texts: list[str]
    windows: Tensor  # (blocks, windows): texts
    weights: Tensor  # (blocks, windows)
    strangers: Tensor  # (blocks, blocks): of one draw, and not of one group
    seeker_labels: Tensor  # (blocks, SEEKER_HEADS)
    sentences: Tensor  # (sentences,): texts
    owner: Tensor  # (sentences,): blocks
    on_topic: Tensor  # (sentences,)
    passages: Tensor  # (passages, sentences of one): sentences
    labels: Tensor  # (passages, LABELS)

    def window_vectors(self, vectors: Tensor) -> Tensor:
        return vectors[self.windows] * (self.windows >= 0)[..., None]


def make_batch(draws: list[list[Block]]) -> Batch:
    blocks = [block for draw in draws for block in draw]
    texts: dict[str, int] = {}
    sentences: list[int] = []
    windows, weights, owner, on_topic, passages, labels = [], [], [], [], [], []
    for number, block in enumerate(blocks):
        context = context_windows(block.context)
        windows.append([texts.setdefault(text, len(texts)) for text, _ in context] or [-1])
        weights.append([float(weight) for _, weight in context] or [1.0])
        for passage in block.passages:
            own = [passage.text[span.start : span.end] for span in sentence_spans(passage.text)]
            if not own:
                continue
            passages.append(list(range(len(sentences), len(sentences) + len(own))))
            labels.append(_row(passage.labels, LABELS))
            sentences += [texts.setdefault(text, len(texts)) for text in own]
            owner += [number] * len(own)
            on_topic += [passage.labels.get("topic_fit", torch.nan) if context else torch.nan] * len(own)
    draw = np.repeat(np.arange(len(draws)), [len(own) for own in draws])
    group = np.array([block.group for block in blocks])
    return Batch(
        texts=list(texts),
        windows=_padded(windows, -1),
        weights=_padded(weights, 0),
        strangers=torch.from_numpy((draw[:, None] == draw) & (group[:, None] != group)),
        seeker_labels=torch.tensor([_row(block.seeker, SEEKER_HEADS) for block in blocks]),
        sentences=torch.tensor(sentences),
        owner=torch.tensor(owner),
        on_topic=torch.tensor(on_topic),
        passages=_padded(passages, -1),
        labels=torch.tensor(labels),
    )


def pack(strings: list[str], tokenizer: Tokenizer) -> Packed:
    """Fits the texts into few rows, longest first."""
    texts = [tokenizer.encode(text).ids for text in strings]
    used: list[int] = []
    starts = {}
    for number in sorted(range(len(texts)), key=lambda number: -len(texts[number])):
        size = len(texts[number])
        row = next((row for row, taken in enumerate(used) if taken + size <= MAX_TOKENS), len(used))
        if row == len(used):
            used.append(0)
        starts[number] = row * MAX_TOKENS + used[row]
        used[row] += size
    total = len(used) * MAX_TOKENS
    ids, positions, owners, members = [0] * total, [0] * total, [-1] * total, []
    for number, text in enumerate(texts):
        first, end = starts[number], starts[number] + len(text)
        ids[first:end], positions[first:end], owners[first:end] = text, range(len(text)), [number] * len(text)
        members.append(list(range(first, end)))
    rows = torch.tensor([ids, positions, owners]).view(3, -1, MAX_TOKENS)
    return Packed(rows[0], rows[1], rows[2], _padded(members, -1))


def _row(labels: Labels, heads: tuple[str, ...]) -> list[float]:
    return [labels.get(head, torch.nan) for head in heads]


def _padded(rows: list[list[int]] | list[list[float]], value: int) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=value)
