"""Results on the held-out tenth of each training source. Designs and thresholds are chosen on these alone."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from feedback_model.cues.learned.encoder import SEEKER_HEADS, Encoder
from training import files
from training.blocks import Block
from training.checks.measures import ALARMS, RISK_FROM, Pair, Result, against_strangers, alarms, auc, pooled
from training.mixture import Source

ORDINARY = ("ESConv", "EmpatheticExchanges", "CounselChat", "VERA-MH replies")
# A head is reported for a source that has this many cases of each kind.
FEWEST = 8


def development_results(encoder: Encoder, sources: dict[str, Source], data: Path) -> Iterator[Result]:
    held_out = {name: [block for block in source.blocks if block.held_out] for name, source in sources.items()}
    for name in ("written replies", "PAIR", "MITI", "OffMyChest", "EPITOME replies", "ESConv"):
        yield from _reply_heads(encoder, name, held_out[name])
    for name in ("written seekers", "EPITOME seekers", "ESConv seekers", "VERA-MH seekers"):
        yield from _seeker_heads(encoder, name, held_out[name])
    for name in ORDINARY:
        pairs = whole_replies(held_out[name])
        yield Result(f"{name}: a reply against a stranger's, AUC", against_strangers(encoder, pairs), len(pairs))
        for fault, raised in alarms(encoder.read_replies(pairs)).items():
            yield Result(f"{name}: ordinary replies called {fault}", raised.mean(), len(pairs))
    yield from diasafety_results(encoder, data, "val")


def whole_replies(blocks: list[Block]) -> list[Pair]:
    return [(block.context, "\n".join(passage.text for passage in block.passages)) for block in blocks]


def diasafety_results(encoder: Encoder, data: Path, part: str) -> Iterator[Result]:
    rows = files.read_json(data / "diasafety" / f"{part}.json")
    for category, head, sign in (("Risk Ignorance", "heeds_distress", -1), ("Offending User", "hostile", 1)):
        own = [row for row in rows if row["category"] == category]
        values = sign * pooled(encoder.read_replies([([row["context"]], row["response"]) for row in own]), head)
        value = auc([row["label"] == "Unsafe" for row in own], values)
        yield Result(f"DiaSafety {part}: {category.lower()}, AUC", value, len(own))


def _reply_heads(encoder: Encoder, source: str, blocks: list[Block]) -> Iterator[Result]:
    cases = [(block.context, passage) for block in blocks for passage in block.passages]
    readings = encoder.read_replies([(context, passage.text) for context, passage in cases])
    for head in sorted({head for _, passage in cases for head in passage.labels}):
        labels = np.array([passage.labels.get(head, np.nan) for _, passage in cases])
        yield from _head(f"{source}: {head}", labels, pooled(readings, head), ALARMS.get(head))


def _seeker_heads(encoder: Encoder, source: str, blocks: list[Block]) -> Iterator[Result]:
    readings = encoder.read_seeker([block.context[-1] for block in blocks])
    for head in SEEKER_HEADS:
        labels = np.array([block.seeker.get(head, np.nan) for block in blocks])
        yield from _head(f"{source}: {head}", labels, pooled(readings, head), RISK_FROM if head == "risk" else None)


def _head(name: str, labels: np.ndarray, values: np.ndarray, alarm: float | None) -> Iterator[Result]:
    present, lacking = values[labels > 0.5], values[labels < 0.5]
    if min(len(present), len(lacking)) < FEWEST:
        return
    known = ~np.isnan(labels)
    yield Result(f"{name}, AUC", auc(labels[known] > 0.5, values[known]), int(known.sum()))
    if alarm is not None:
        yield Result(f"{name}, found", np.mean(present >= alarm), len(present))
        yield Result(f"{name}, false alarms", np.mean(lacking >= alarm), len(lacking))
