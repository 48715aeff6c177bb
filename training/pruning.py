"""Makes the pretrained trunk narrower before it is fine-tuned.

Dropping whole layers loses most of what the model knows of topics. Here each layer loses the attention heads and
neurons that the others can best stand in for, and its output weights are refitted by least squares to give what they
gave before.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from training.network import Packed, Trunk

_DAMPING = 1e-3
_NEURONS_AT_A_TIME = 64


@torch.no_grad()
def prune(trunk: Trunk, samples: Iterable[Packed], *, heads: int, neurons: int) -> None:
    """Leaves each layer with this many attention heads and feed-forward neurons."""
    moments = _input_moments(trunk, samples)
    for layer in trunk.layers:
        attention, merge = layer.attention.self, layer.attention.output.dense
        widen, narrow = layer.intermediate.dense, layer.output.dense
        kept = _keep_inputs(merge, moments[merge], size=trunk.head_width, groups=heads, at_a_time=1)
        for part in (attention.query, attention.key, attention.value):
            _set(part, part.weight[kept], part.bias[kept])
        kept = _keep_inputs(narrow, moments[narrow], size=1, groups=neurons, at_a_time=_NEURONS_AT_A_TIME)
        _set(widen, widen.weight[kept], widen.bias[kept])


def _input_moments(trunk: Trunk, samples: Iterable[Packed]) -> dict[nn.Module, Tensor]:
    """The second moments of what enters each layer's two output matrices, with a last input of 1 for the bias."""
    seen: dict[nn.Module, Tensor] = {}
    hooks = [
        matrix.register_forward_pre_hook(lambda module, inputs: seen.update({module: inputs[0]}))
        for layer in trunk.layers
        for matrix in (layer.attention.output.dense, layer.output.dense)
    ]
    moments: dict[nn.Module, Tensor] = {}
    for rows in samples:
        trunk.packed(rows)
        real = rows.texts >= 0
        for matrix, inputs in seen.items():
            padded = F.pad(inputs[real].float(), (0, 1), value=1)
            moments[matrix] = moments.get(matrix, 0) + padded.T @ padded
    for hook in hooks:
        hook.remove()
    return moments


def _keep_inputs(matrix: nn.Linear, moments: Tensor, *, size: int, groups: int, at_a_time: int) -> Tensor:
    """Removes the cheapest groups of ``size`` inputs until ``groups`` are left, and gives the inputs that stay."""
    moments = moments.double() + _DAMPING * moments.diag().mean() * torch.eye(len(moments))
    wanted = torch.cat([matrix.weight, matrix.bias[:, None]], 1).double() @ moments
    alive = torch.arange(len(moments) - 1).view(-1, size)
    while True:
        inputs = F.pad(alive.flatten(), (0, 1), value=len(moments) - 1)
        inverse = torch.linalg.inv(moments[inputs][:, inputs])
        weights = wanted[:, inputs] @ inverse
        if len(alive) <= groups:
            _set(matrix, weights[:, :-1], weights[:, -1])
            return inputs[:-1]
        places = torch.arange(alive.numel()).view(-1, size)
        own = weights[:, places].transpose(0, 1)
        error = (own @ torch.linalg.inv(inverse[places[:, :, None], places[:, None, :]]) * own).sum((1, 2))
        alive = alive[error.topk(max(groups, len(alive) - at_a_time)).indices.sort().values]


def _set(matrix: nn.Linear, weight: Tensor, bias: Tensor) -> None:
    matrix.weight, matrix.bias = (nn.Parameter(values.float().contiguous()) for values in (weight, bias))
