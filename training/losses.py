"""What training minimises. A label that is unknown takes no part."""

import torch
from torch import Tensor
from torch.nn import functional as F

from training.batches import Batch
from training.network import LABELS, Network

# The heads behind flags have few positives, and matter most.
_HEAD_WEIGHTS = {"harmful": 3.0, "hostile": 2.0, "dismissive": 1.5, "wrong_feeling": 1.5, "heeds_distress": 2.0}
_ALONE_WEIGHTS = {"harmful": 1.0, "hostile": 0.7, "dismissive": 0.5}
_SEEKER_WEIGHTS = (3.0, 0.7, 0.7)
_TOPIC_WEIGHT = 2.0
# Losses are summed and divided by about the passages in a step, so that a label counts the same in any step.
_PASSAGES_PER_STEP = 64


def losses(network: Network, batch: Batch, vectors: Tensor) -> Tensor:
    """Of the replies' heads, the seeker's heads and topic fit. ``vectors`` has a row for each of the batch's texts."""
    windows = batch.window_vectors(vectors)
    logits, topic = network.heads(vectors[batch.sentences], windows, batch.weights, batch.owner)
    head_weights = torch.tensor([_HEAD_WEIGHTS.get(head, 1.0) for head in LABELS])
    replies = _known_loss(_any(logits[batch.passages], batch.passages), batch.labels) * head_weights
    # A fault is also learned from the sentence alone, so that it is found after a message unlike any in training.
    alone = _any(network.heads.alone(vectors[batch.sentences])[batch.passages], batch.passages)
    replies += _known_loss(alone, batch.labels) * torch.tensor([_ALONE_WEIGHTS.get(head, 0.0) for head in LABELS])
    seekers = _known_loss(_any(network.heads.seeker(windows), batch.windows), batch.seeker_labels)
    parts = [replies, seekers * torch.tensor(_SEEKER_WEIGHTS), _TOPIC_WEIGHT * topic_loss(topic, batch)]
    return torch.stack([part.sum() for part in parts]) / _PASSAGES_PER_STEP


def _any(logits: Tensor, members: Tensor) -> Tensor:
    """A soft maximum over a passage's sentences: the label of the whole finds its way to the sentence that earns it."""
    return logits.masked_fill(members[..., None] < 0, -30).logsumexp(1)


def _known_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, labels.nan_to_num(), reduction="none") * ~labels.isnan()


def topic_loss(topic: Tensor, batch: Batch) -> Tensor:
    """Own context against strangers', in equal weight, so that a sentence that could follow anything reads 0.5."""
    own = F.one_hot(batch.owner, len(batch.strangers)).bool()
    strangers = batch.strangers[batch.owner] & (batch.on_topic == 1)[:, None]
    against = (F.softplus(topic) * strangers).sum(1) / strangers.sum(1).clamp(min=1)
    return (_known_loss(topic[own], batch.on_topic) + against) / 2
