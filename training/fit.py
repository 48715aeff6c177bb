"""Prunes the pretrained network, fine-tunes it, and then fits topic fit again on its finished vectors."""

import logging
import random
from itertools import islice

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

from training.batches import make_batch, pack
from training.losses import losses, topic_loss
from training.mixture import Source, steps, topic_steps
from training.network import Network
from training.pruning import prune
from training.recipe import Recipe

log = logging.getLogger(__name__)

_WARM_UP = 0.06
_STEPS_FOR_PRUNING = 30


def fit(recipe: Recipe, sources: dict[str, Source], tokenizer: Tokenizer) -> Network:
    torch.manual_seed(recipe.seed)
    rng, network = random.Random(recipe.seed), Network(recipe.base).eval()
    samples = (pack(make_batch(draws).texts, tokenizer) for draws in islice(steps(sources, rng), _STEPS_FOR_PRUNING))
    prune(network.trunk, samples, heads=recipe.heads, neurons=recipe.neurons)
    _fine_tune(network.train(), recipe, sources, tokenizer, rng)
    _fit_topic(network.eval(), recipe, sources, tokenizer, rng)
    return network


def _fine_tune(
    network: Network, recipe: Recipe, sources: dict[str, Source], tokenizer: Tokenizer, rng: random.Random
) -> None:
    optimiser = _optimiser(network, recipe)
    schedule, recent = _schedule(optimiser, recipe.steps), []
    for step, batch in enumerate(map(make_batch, islice(steps(sources, rng), recipe.steps)), 1):
        parts = losses(network, batch, network.trunk.packed(pack(batch.texts, tokenizer)))
        parts.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        recent.append(parts.detach())
        if step % 100 == 0:
            log.info("step %d: replies %.3f, seekers %.3f, topic %.3f", step, *torch.stack(recent[-100:]).mean(0))


def _fit_topic(
    network: Network, recipe: Recipe, sources: dict[str, Source], tokenizer: Tokenizer, rng: random.Random
) -> None:
    """With the trunk fixed, a text is encoded once. So a step can afford whole contexts and many more strangers."""
    network.topic.load_state_dict(network.heads.topic.state_dict())
    optimiser = torch.optim.AdamW(network.topic.parameters(), lr=recipe.topic_rate, weight_decay=0.1)
    schedule = _schedule(optimiser, recipe.topic_steps)
    known: dict[str, Tensor] = {}
    for batch in map(make_batch, islice(topic_steps(sources, rng), recipe.topic_steps)):
        if new := [text for text in batch.texts if text not in known]:
            with torch.no_grad():
                known.update(zip(new, network.trunk.packed(pack(new, tokenizer)), strict=True))
        vectors = F.dropout(torch.stack([known[text] for text in batch.texts]), 0.1)
        topic = network.topic(vectors[batch.sentences], batch.window_vectors(vectors), batch.weights)
        topic_loss(topic, batch).mean().backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()


def _schedule(optimiser: torch.optim.Optimizer, total: int) -> torch.optim.lr_scheduler.LRScheduler:
    return torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * total), (1 - step / total) / (1 - _WARM_UP))
    )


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
