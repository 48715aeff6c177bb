"""Fills the slotted sentences of ``slots.toml``, and pairs the replies with real and written messages."""

import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from training.blocks import Block, Passage
from training.written import passage_labels

GRAMMAR = tomllib.loads((Path(__file__).parent / "slots.toml").read_text(encoding="utf-8"))
# These replies are not made to fit their message, and they are too formulaic to define most behaviours.
_TAUGHT = {"harmful", "hostile", "dismissive", "points_to_help", "safety_question", "incoherent"}


def slotted_replies(messages: list[str], rng: random.Random) -> Iterator[Block]:
    """Five replies to each message. A sentence pattern is as likely as any other."""
    patterns = [(names, pattern) for names, own in GRAMMAR["replies"].items() for pattern in own]
    for message in messages:
        passages = []
        for names, pattern in rng.sample(patterns, 5):
            labels = passage_labels(set(names.split()), risk=False)
            taught = {head: value for head, value in labels.items() if head in _TAUGHT or head in names.split()}
            if names != "-":
                taught["filler"] = labels["filler"]
            if names == "filler":
                taught |= {"warmth": 0.2, "affirmation": 0.1, "information": 0.0, "advice": 0.0}
            passages.append(Passage(_fill(pattern, rng), taught))
        yield Block(message, (message,), passages=tuple(passages))


def slotted_seekers(count: int, rng: random.Random) -> Iterator[Block]:
    for _ in range(count):
        label = rng.choice(list(GRAMMAR["seekers"]))
        message = _fill(rng.choice(GRAMMAR["seekers"][label]), rng)
        yield Block(message, (message,), {"risk": float(label == "risk")})


def _fill(pattern: str, rng: random.Random) -> str:
    return re.sub(r"\{(\w+)\}", lambda slot: rng.choice(GRAMMAR["slots"][slot[1]]), pattern)
