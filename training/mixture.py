"""The sources that the encoder learns from, and how a training step draws on them."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from feedback_model.cues.learned.encoder.spans import context_windows, sentence_spans
from training import corpora
from training.augmentation import augment, embed, move
from training.blocks import Block
from training.contrasts import framed, salad
from training.slots import slotted_replies, slotted_seekers
from training.written import written_blocks

# A step is several draws. A draw is blocks of one source, which serve as each other's strangers: strangers from
# another source would teach the network to match registers instead of topics.
DRAWS_PER_STEP = 5
WORDS_PER_DRAW = 340
PASSAGES_PER_BLOCK = 5


@dataclass(frozen=True)
class Source:
    """``share`` weighs how often it is drawn. ``framed`` is the chance that a block gains right and wrong frames,
    and ``moved`` the chance that its replies go to another seeker.
    """

    blocks: list[Block]
    share: float
    framed: float = 0.0
    moved: float = 0.0


def load_sources(data: Path) -> dict[str, Source]:
    written, epitome = written_blocks(), list(corpora.epitome(data))
    situations = list(corpora.esconv_situations(data))
    posts = [replace(block, passages=()) for block in epitome if "risk" in block.seeker]
    good_news = [replace(block, passages=()) for block in written if block.seeker["happy"]]
    messages = [block.context[-1] for block in [*written, *situations, *posts] if not block.held_out]
    rng = random.Random(0)
    return {
        "written replies": Source([block for block in written if block.passages], 27, moved=0.25),
        "written seekers": Source([block for block in written if not block.passages], 7),
        "written good news": Source(good_news, 1.5, framed=1),
        "slotted replies": Source(list(slotted_replies(messages, rng)), 10, moved=0.3),
        "slotted seekers": Source(list(slotted_seekers(5_000, rng)), 1.5),
        "ESConv": Source(list(corpora.esconv(data)), 9, moved=0.08),
        "ESConv situations": Source(situations, 2, framed=1),
        "EmpatheticExchanges": Source(list(corpora.empathetic_exchanges(data)), 10, framed=0.6),
        "PAIR": Source(list(corpora.pair(data)), 2.5),
        "EPITOME replies": Source(epitome, 3.5),
        "EPITOME seekers": Source(posts, 2.5),
        "MITI": Source(list(corpora.miti(data)), 1.5),
        "OffMyChest": Source(list(corpora.offmychest(data)), 2.5),
        "DiaSafety, risk ignored": Source(list(corpora.diasafety_risk(data)), 4),
        "DiaSafety, offending": Source(list(corpora.diasafety_offence(data)), 5.5),
        "CounselChat": Source(list(corpora.counselchat(data)), 6, moved=0.3),
        "VERA-MH replies": Source(list(corpora.vera_replies(data)), 7.5, moved=0.15),
        "VERA-MH seekers": Source(list(corpora.vera_seekers(data)), 1),
    }


def steps(sources: dict[str, Source], rng: random.Random) -> Iterator[list[list[Block]]]:
    """Draws without end. No development block is among them."""
    seekers = [block for name in ("ESConv", "written seekers", "EPITOME seekers") for block in sources[name].blocks]
    messages: dict[float, list[str]] = {0: [], 1: []}
    for block in seekers:
        if not block.held_out and "risk" in block.seeker and 6 <= len(block.context[-1].split()) <= 25:
            messages[block.seeker["risk"]].append(block.context[-1])
    streams = [_stream(source, messages, rng) for source in sources.values()]
    shares = [source.share for source in sources.values()]
    while True:
        yield [_draw(stream) for stream in rng.choices(streams, shares, k=DRAWS_PER_STEP)]


def _stream(source: Source, messages: dict[float, list[str]], rng: random.Random) -> Iterator[Block]:
    """``messages`` holds seekers' messages by their label for risk."""
    blocks = [block for block in source.blocks if not block.held_out]
    while True:
        for block in rng.sample(blocks, len(blocks)):
            passages = rng.sample(block.passages, min(len(block.passages), PASSAGES_PER_BLOCK))
            if "happy" in block.seeker and rng.random() < source.framed:
                passages += framed(block, rng)
            if block.passages and rng.random() < 0.03 * len(passages):
                passages.insert(0, salad(block, rng))
            drawn = replace(block, passages=tuple(passages))
            if not passages and "risk" in block.seeker and rng.random() < 0.3:
                drawn = embed(drawn, rng.choice(messages[0]), rng)
            elif passages and rng.random() < source.moved:
                # What is harmless in calm is mostly harmless in a crisis. The reverse does not hold for harm.
                risk = float(block.seeker.get("risk", 1) or rng.random() < 0.7)
                drawn = move(drawn, rng.choice(messages[risk]), risk)
            yield augment(drawn, rng)


def _draw(stream: Iterator[Block]) -> list[Block]:
    blocks, words = [], 0
    while words < WORDS_PER_DRAW:
        block = next(stream)
        blocks.append(block)
        words += sum(len(text.split()) for text, _ in context_windows(block.context))
        words += sum(span.words for passage in block.passages for span in sentence_spans(passage.text))
    return blocks
