"""The network: one pretrained trunk turns any stretch of text into a vector, and small heads read the vectors.

A reply's sentence and the seeker's words meet only in the heads. So each text is encoded once, however many replies
it is the context of, and every other context in a batch serves as a stranger's at no cost.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoModel

from feedback_model.cues.learned.encoder import REPLY_HEADS, SEEKER_HEADS

# The heads up to `coherence` read the sentence alone. The rest see the context too.
ALONE = REPLY_HEADS.index("coherence") + 1
# Trained as the fault, which any one sentence can commit, and exported as its opposite.
FAULT_OF = {"coherence": "incoherent", "feeling_fit": "wrong_feeling"}
LABELS = tuple(FAULT_OF.get(head, head) for head in REPLY_HEADS if head != "topic_fit")
FEATURES = 128
HIDDEN = 256
# Without these instructions, bfloat16 is many times slower than float32.
_HAS_BFLOAT16 = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


class Packed(NamedTuple):
    """Several texts to a row, so that training spends little on padding."""

    ids: Tensor
    positions: Tensor
    texts: Tensor  # the number of each token's text, or -1
    members: Tensor  # each text's tokens in the flattened rows, padded with -1


class Trunk(nn.Module):
    """Token ids to a vector: the tokens' mean, which holds the topic, then learned features of mean and maximum."""

    def __init__(self, base: str) -> None:
        super().__init__()
        pretrained = AutoModel.from_pretrained(base)
        self.width: int = pretrained.config.hidden_size
        self.head_width: int = self.width // pretrained.config.num_attention_heads
        self.embeddings = pretrained.embeddings
        self.layers = pretrained.encoder.layer
        self.features = nn.Linear(2 * self.width, FEATURES)

    def forward(self, ids: Tensor) -> Tensor:
        """Rows of one length, as the runtime sends them."""
        states = self._states(ids, torch.arange(ids.shape[1]), None)
        # onnxruntime's own mean adds in another order when the batch has one row, which changes the last digit.
        return self._vector(states.cumsum(1)[:, -1] / ids.shape[1], states.amax(1))

    def packed(self, rows: Packed) -> Tensor:
        """The same for training."""
        ids, positions, texts, members = rows
        mask = torch.where(texts[:, :, None] == texts[:, None, :], 0.0, -1e4)[:, None].bfloat16()
        with torch.autocast("cpu", torch.bfloat16, enabled=_HAS_BFLOAT16):
            states = self._states(ids, positions, mask)
        states = states.float().flatten(0, 1)
        real = members >= 0
        mean = F.embedding_bag(members.clamp(min=0), states, mode="sum", per_sample_weights=real / real.sum(1, True))
        highest = F.embedding_bag(torch.where(real, members, members[:, :1]), states, mode="max")
        return self._vector(mean, highest)

    def _states(self, ids: Tensor, positions: Tensor, mask: Tensor | None) -> Tensor:
        tables = self.embeddings
        fixed = tables.position_embeddings(positions) + tables.token_type_embeddings.weight[0]
        states = tables.dropout(tables.LayerNorm(tables.word_embeddings(ids) + fixed))
        for layer in self.layers:
            own, merge = layer.attention.self, layer.attention.output
            shape = (ids.shape[0], ids.shape[1], -1, self.head_width)
            query, key, value = (part(states).view(shape).transpose(1, 2) for part in (own.query, own.key, own.value))
            # Written out, since PyTorch's fused attention trains three times as slowly in bfloat16 on a processor.
            scores = (query * shape[3] ** -0.5) @ key.transpose(2, 3)
            attended = ((scores if mask is None else scores + mask).softmax(-1) @ value).transpose(1, 2).flatten(2)
            states = merge.LayerNorm(merge.dense(attended) + states)
            states = layer.output.LayerNorm(layer.output.dense(F.gelu(layer.intermediate.dense(states))) + states)
        return states

    def _vector(self, mean: Tensor, highest: Tensor) -> Tensor:
        return torch.cat([mean, F.gelu(self.features(torch.cat([mean, highest], 1)))], 1)


class TopicFit(nn.Module):
    """The log odds that a sentence answers a context, and not a stranger's: similarity, from the pretrained start."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.of_sentence, self.of_window = (nn.Linear(width + FEATURES, width, bias=False) for _ in range(2))
        nn.init.zeros_(self.of_sentence.weight)
        nn.init.zeros_(self.of_window.weight)
        self.slopes = nn.Parameter(torch.tensor([6.0, 4.0]))
        self.offset = nn.Linear(width + FEATURES, 1)
        nn.init.constant_(self.offset.bias, -2.0)

    def forward(self, sentences: Tensor, windows: Tensor, weights: Tensor) -> Tensor:
        """(sentences, size), (contexts, windows, size) and (contexts, windows) give (sentences, contexts)."""
        said = F.normalize(sentences[:, : self.width] + 0.2 * self.of_sentence(sentences), dim=-1)
        heard = F.normalize(windows[..., : self.width] + 0.2 * self.of_window(windows), dim=-1)
        whole = said @ F.normalize((heard * weights[..., None]).sum(1), dim=-1).T
        closest = (heard @ said.T).masked_fill(weights[..., None] == 0, -1).amax(1).T
        return self.slopes[0] * whole + self.slopes[1] * closest + self.offset(sentences)


class Heads(nn.Module):
    """Vectors to logits."""

    def __init__(self, width: int) -> None:
        super().__init__()
        size = width + FEATURES
        self.seeker = nn.Linear(size, len(SEEKER_HEADS))
        self.alone = nn.Linear(size, len(LABELS))
        self.topic = TopicFit(width)
        self.salience = nn.Linear(size, 1)
        self.said, self.heard = nn.Linear(size, HIDDEN), nn.Linear(size + len(SEEKER_HEADS), HIDDEN)
        self.together = nn.Sequential(
            nn.Linear(3 * HIDDEN + 2, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, len(LABELS) - ALONE)
        )
        self.dropout = nn.Dropout(0.1)
        # There are few written contexts, and the heads would learn them by heart.
        self.context_dropout = nn.Dropout(0.35)
        nn.init.constant_(self.alone.bias, -2.5)

    def forward(self, sentences: Tensor, windows: Tensor, weights: Tensor, owner: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of ``LABELS`` for each sentence in its ``owner`` context, and of topic fit with every context."""
        topic = self.topic(sentences, windows, weights)
        own_topic = topic.gather(1, owner[:, None]).detach()
        attention = torch.softmax(self.salience(windows)[..., 0] + weights.clamp(min=1e-9).log(), 1)
        context = (windows * attention[..., None]).sum(1)
        # Risk holds from any of the messages. A mood or a request fades with them.
        shown = torch.sigmoid(self.seeker(windows)).masked_fill(weights[..., None] == 0, 0).detach()
        lately = (shown * F.normalize(weights, p=1)[..., None]).sum(1)
        state = torch.cat([shown[..., :1].amax(1), lately[:, 1:]], 1)
        width = self.topic.width
        overlap = (F.normalize(sentences[:, :width]) * F.normalize(context[:, :width])[owner]).sum(1, True).detach()

        sentences = self.dropout(sentences)
        said = self.said(sentences)
        heard = self.heard(torch.cat([self.context_dropout(context), 4 * state], 1))[owner]
        together = self.together(torch.cat([said, heard, said * heard, own_topic, 8 * overlap], 1))
        alone = self.alone(sentences)
        return torch.cat([alone[:, :ALONE], alone[:, ALONE:] + together], 1), topic


class Network(nn.Module):
    def __init__(self, base: str) -> None:
        super().__init__()
        self.trunk = Trunk(base)
        self.heads = Heads(self.trunk.width)
        # The topic fit that is exported. The other heads have learned to read their own, which must stay as it is.
        self.topic = TopicFit(self.trunk.width)
