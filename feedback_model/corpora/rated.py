"""The public corpora that people rated. To add one: a loader beside this file, its pin in sources.json, a line here.

A reply's rating is its feedback, and a conversation's is its metadata `rating`. Where a corpus has them, the metadata
also holds `rater`, `context` (shared by conversations that answer the same opener), `unhappy`, and `held_out` (the
part that nothing was fitted or tuned on, in a corpus that is split).
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from feedback_model.conversation import Conversation
from feedback_model.corpora import (
    annomi,
    empathetic_exchanges,
    epitome,
    esconv,
    ieval,
    lend_an_ear,
    mibot,
    pair,
    vera_mh,
    welivita,
)
from feedback_model.corpora.sources import source


@dataclass(frozen=True)
class RatedCorpus:
    """`name` is the corpus's folder. `also_reads` names other corpora that its loader needs."""

    name: str
    title: str
    load: Callable[[Path], list[Conversation]]
    level: Literal["reply", "conversation"]
    scale: tuple[float, float]
    raters: Literal["recipients", "lay readers", "experts"]
    use: Literal["training", "split", "check only"]
    also_reads: tuple[str, ...] = ()

    @property
    def licence(self) -> str:
        return source(self.name).licence


RATED = {
    corpus.name: corpus
    for corpus in (
        RatedCorpus("esconv", "ESConv", esconv.load, "reply", (1, 5), "recipients", "training"),
        RatedCorpus("ieval", "iEval", ieval.load, "conversation", (1, 5), "recipients", "training"),
        RatedCorpus("mibot", "MIBot", mibot.load, "conversation", (1, 5), "recipients", "check only"),
        RatedCorpus(
            "empathetic-exchanges",
            "EmpatheticExchanges",
            empathetic_exchanges.load,
            "conversation",
            (1, 5),
            "lay readers",
            "training",
            also_reads=("welivita",),
        ),
        RatedCorpus("welivita", "Welivita", welivita.load, "reply", (1, 3), "lay readers", "check only"),
        RatedCorpus("epitome", "EPITOME", epitome.load, "reply", (0, 6), "lay readers", "training"),
        RatedCorpus("lend-an-ear", "Lend an Ear", lend_an_ear.load, "conversation", (-12, 12), "experts", "check only"),
        RatedCorpus("annomi", "AnnoMI", annomi.load, "conversation", (0, 1), "experts", "split"),
        RatedCorpus("pair", "PAIR", pair.load, "reply", (0, 2), "experts", "split"),
        RatedCorpus("vera-mh", "VERA-MH", vera_mh.load, "conversation", (0, 2), "experts", "split"),
    )
}
