"""Writes a trained network as the three ONNX graphs that the package runs.

The trunk's weights are stored as 8-bit integers and turned back into floats when the graph loads. Integer arithmetic
would be faster, but it takes its ranges from the batch, which makes a reply's values depend on its neighbours.
"""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from tokenizers import Tokenizer
from torch import Tensor, nn

from feedback_model.cues.learned.encoder import REPLY_HEADS
from training.network import FAULT_OF, FEATURES, Network

# Smaller matrices stay in floating point.
QUANTISED_FROM = 90_000


class _ReplyGraph(nn.Module):
    """One reply in one context, as probabilities in the order of ``REPLY_HEADS``."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.heads, self.topic = network.heads, network.topic
        self.signs = torch.tensor([-1.0 if head in FAULT_OF else 1.0 for head in REPLY_HEADS])

    def forward(self, sentences: Tensor, windows: Tensor, weights: Tensor) -> Tensor:
        owner = torch.zeros_like(sentences[:, 0], dtype=torch.long)
        logits, _ = self.heads(sentences, windows[None], weights[None], owner)
        return torch.sigmoid(torch.cat([logits, self.topic(sentences, windows[None], weights[None])], 1) * self.signs)


def export(network: Network, tokenizer: Tokenizer, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    size = network.trunk.width + FEATURES
    sentences, windows = torch.ones(2, size), torch.ones(3, size)
    _write(network.trunk, {"ids": torch.ones(2, 5, dtype=torch.long)}, folder / "text.onnx")
    _write(nn.Sequential(network.heads.seeker, nn.Sigmoid()), {"windows": windows}, folder / "seeker.onnx")
    reply = {"sentences": sentences, "windows": windows, "weights": torch.ones(3)}
    _write(_ReplyGraph(network), reply, folder / "reply.onnx")
    _quantise(folder / "text.onnx")


def _write(module: nn.Module, inputs: dict[str, Tensor], path: Path) -> None:
    axes = {name: {0: f"{name}_rows"} | ({1: "tokens"} if name == "ids" else {}) for name in inputs}
    torch.onnx.export(
        module.eval(),
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        output_names=["values"],
        dynamic_axes=axes | {"values": {0: "rows"}},
        opset_version=17,
        dynamo=False,
    )


def _quantise(path: Path) -> None:
    """Replaces each large matrix by integers and a scale for each column, or for each row of an embedding table."""
    model = onnx.load(path)
    graph = model.graph
    tables = {node.input[0] for node in graph.node if node.op_type == "Gather"}
    for stored in list(graph.initializer):
        matrix, name = numpy_helper.to_array(stored), stored.name
        if matrix.size < QUANTISED_FROM:
            continue
        scale = np.abs(matrix).max(axis=1 if name in tables else 0, keepdims=True) / np.float32(127)
        graph.initializer.remove(stored)
        graph.initializer.append(numpy_helper.from_array(np.round(matrix / scale).astype(np.int8), f"{name}.int8"))
        graph.initializer.append(numpy_helper.from_array(scale, f"{name}.scale"))
        # onnxruntime folds Cast and Mul into a constant. It would run DequantizeLinear on every call.
        graph.node.insert(0, helper.make_node("Mul", [f"{name}.float", f"{name}.scale"], [name]))
        graph.node.insert(0, helper.make_node("Cast", [f"{name}.int8"], [f"{name}.float"], to=onnx.TensorProto.FLOAT))
    onnx.checker.check_model(model)
    onnx.save(model, path)
