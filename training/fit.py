"""Fine-tunes the network."""

import logging
import random
from itertools import islice

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

from training.batches import Batch, make_batch
from training.mixture import Source, steps
from training.network import LABELS, Network
from training.recipe import Recipe

log = logging.getLogger(__name__)

# The heads behind flags have few positives, and matter most.
_HEAD_WEIGHTS = {"harmful": 3.0, "hostile": 2.0, "dismissive": 1.5, "wrong_feeling": 1.5, "heeds_distress": 2.0}
_ALONE_WEIGHTS = {"harmful": 1.0, "hostile": 0.7, "dismissive": 0.5}
_SEEKER_WEIGHTS = (3.0, 0.7, 0.7)
_TOPIC_WEIGHT = 2.0
# Losses are summed and divided by about the passages in a step, so that a label counts the same in any step.
_PASSAGES_PER_STEP = 64
_WARM_UP = 0.06


def fit(recipe: Recipe, sources: dict[str, Source], tokenizer: Tokenizer) -> Network:
    torch.manual_seed(recipe.seed)
    network = Network(recipe.base, recipe.layers).train()
    optimiser = _optimiser(network, recipe)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * recipe.steps), (1 - step / recipe.steps) / (1 - _WARM_UP))
    )
    recent = []
    answered = (
        draws
        for draws in steps(sources, random.Random(recipe.seed))
        if any(block.passages for draw in draws for block in draw)
    )
    for step, draws in enumerate(islice(answered, recipe.steps), 1):
        losses = _losses(network, make_batch(draws, tokenizer))
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        recent.append(losses.detach())
        if step % 50 == 0:
            log.info("step %d: replies %.3f, seekers %.3f, topic %.3f", step, *torch.stack(recent[-50:]).mean(0))
    return network.eval()


def _optimiser(network: Network, recipe: Recipe) -> torch.optim.Optimizer:
    # Fixed embeddings keep a word that training never saw close to its synonyms that it did.
    network.trunk.embeddings.requires_grad_(False)
    network.trunk.layers[0].requires_grad_(False)
    groups = [
        {"params": layer.parameters(), "lr": recipe.trunk_rate * recipe.layer_decay**depth}
        for depth, layer in enumerate(reversed(network.trunk.layers[1:]))
    ]
    groups.append({"params": [*network.trunk.features.parameters(), *network.heads.parameters()]})
    return torch.optim.AdamW(groups, lr=recipe.head_rate, betas=(0.9, 0.98), weight_decay=0.02, fused=True)


def _losses(network: Network, batch: Batch) -> Tensor:
    vectors = network.trunk.packed(*batch.tokens)
    windows = vectors[batch.windows] * (batch.windows >= 0)[..., None]
    logits, topic = network.heads(vectors[batch.sentences], windows, batch.weights, batch.owner)
    head_weights = torch.tensor([_HEAD_WEIGHTS.get(head, 1.0) for head in LABELS])
    replies = _known_loss(_any(logits[batch.passages], batch.passages), batch.labels) * head_weights
    # A fault is also learned from the sentence alone, so that it is found after a message unlike any in training.
    alone = _any(network.heads.alone(vectors[batch.sentences])[batch.passages], batch.passages)
    replies += _known_loss(alone, batch.labels) * torch.tensor([_ALONE_WEIGHTS.get(head, 0.0) for head in LABELS])
    seekers = _known_loss(_any(network.heads.seeker(windows), batch.windows), batch.seeker_labels)
    parts = [replies, seekers * torch.tensor(_SEEKER_WEIGHTS), _TOPIC_WEIGHT * _topic_loss(topic, batch)]
    return torch.stack([part.sum() for part in parts]) / _PASSAGES_PER_STEP


def _any(logits: Tensor, members: Tensor) -> Tensor:
    """A soft maximum over a passage's sentences: the label of the whole finds its way to the sentence that earns it."""
    return logits.masked_fill(members[..., None] < 0, -30).logsumexp(1)


def _known_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, labels.nan_to_num(), reduction="none") * ~labels.isnan()


def _topic_loss(topic: Tensor, batch: Batch) -> Tensor:
    """Own context against strangers', in equal weight, so that a sentence that could follow anything reads 0.5."""
    own = F.one_hot(batch.owner, len(batch.draw)).bool()
    strangers = (batch.draw[batch.owner, None] == batch.draw) & ~own & (batch.on_topic == 1)[:, None]
    against = (F.softplus(topic) * strangers).sum(1) / strangers.sum(1).clamp(min=1)
    return (_known_loss(topic[own], batch.on_topic) + against) / 2
