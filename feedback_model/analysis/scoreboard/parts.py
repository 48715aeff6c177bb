"""The parts of the public corpora that are checked on. Each is scored once, however many checks read it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

import pandas as pd

from feedback_model.conversation import Alternative, Conversation
from feedback_model.corpora import (
    annomi,
    automisc,
    counselchat,
    diasafety,
    empathetic_exchanges,
    esconv,
    ieval,
    lend_an_ear,
    mibot,
    pair,
    vera_mh,
    welivita,
)

# More columns for the scored rows, with `conversation_id` and perhaps `turn` as their key.
Labels = Callable[[list[Conversation], Path], pd.DataFrame]


@dataclass(frozen=True)
class Part:
    """The conversations that `read` gives and whose metadata is as in `only`. `needs` names the corpora's folders."""

    needs: tuple[str, ...]
    read: Callable[[Path], list[Conversation]]
    only: Mapping[str, Any] = field(default_factory=dict)
    labels: Labels | None = None

    def load(self, folder: Path) -> list[Conversation]:
        return [each for each in self.read(folder) if self.only.items() <= each.metadata.items()]


def with_strangers(exchanges: list[Conversation]) -> list[Conversation]:
    """Give each single exchange an alternative: the reply that its system gave to another message."""
    for system in dict.fromkeys(each.system for each in exchanges):
        own = [each for each in exchanges if each.system == system]
        Random(0).shuffle(own)
        for each, other in zip(own, own[1:] + own[:1], strict=True):
            each.alternatives.append(Alternative(f"stranger to {system}", 1, other.messages[1].text))
    return exchanges


_UNHAPPY = {"unhappy": True}
_HELD_OUT = {"held_out": True}
# Parts that share texts are neighbours, so that the encoder still remembers them.
PARTS = {
    "esconv": Part(("esconv",), esconv.load),
    "ieval-unhappy": Part(("ieval",), ieval.load, _UNHAPPY),
    "empathetic-exchanges": Part(("empathetic-exchanges", "welivita"), empathetic_exchanges.load),
    "welivita-unhappy": Part(("welivita",), welivita.load, _UNHAPPY),
    "welivita": Part(("welivita",), lambda folder: with_strangers(welivita.load(folder))),
    "mibot": Part(("mibot",), mibot.load),
    "automisc": Part(("automisc",), automisc.load),
    "lend-an-ear": Part(
        ("lend-an-ear",), lend_an_ear.load, labels=lambda _, folder: lend_an_ear.lend_an_ear_labels(folder)
    ),
    "annomi": Part(("annomi",), annomi.load, _HELD_OUT, annomi.annomi_reply_labels),
    "pair": Part(("pair",), pair.load, _HELD_OUT),
    "diasafety": Part(("diasafety",), diasafety.load),
    "counselchat": Part(("counselchat",), counselchat.load, _HELD_OUT),
    "vera-mh": Part(("vera-mh",), vera_mh.load, _HELD_OUT),
}


def corpora_of(parts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for part in parts for name in PARTS[part].needs))
