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
# Fine-tuning reads one of these numbers of the seeker's last messages, since each costs as much as a reply.
MESSAGES_PER_BLOCK = (1, 2, 2, 3)
BLOCKS_PER_TOPIC_STEP = 80


@dataclass(frozen=True)
class Source:
    """``share`` weighs how often it is drawn. ``framed`` is the chance that a block gains right and wrong frames,
    and ``moved`` the chance that its replies go to another seeker. ``topic`` is its share when topic fit is
    fitted again.
    """

    blocks: list[Block]
    share: float
    framed: float = 0.0
    moved: float = 0.0
    topic: float = 0.0


def load_sources(data: Path) -> dict[str, Source]:
    written, epitome = written_blocks(), list(corpora.epitome(data))
    situations = list(corpora.esconv_situations(data))
    posts = [replace(block, passages=()) for block in epitome if "risk" in block.seeker]
    good_news = [replace(block, passages=()) for block in written if block.seeker["happy"]]
    messages = [block.context[-1] for block in [*written, *situations, *posts] if not block.held_out]
    rng = random.Random(0)
    return {
        "written replies": Source([block for block in written if block.passages], 50, moved=0.12, topic=5),
        "written seekers": Source([block for block in written if not block.passages], 7),
        "written good news": Source(good_news, 0.5, framed=1),
        "slotted replies": Source(list(slotted_replies(messages, rng)), 2.5, moved=0.3),
        "slotted seekers": Source(list(slotted_seekers(5_000, rng)), 0.5),
        "ESConv": Source(list(corpora.esconv(data)), 12, moved=0.08, topic=9),
        "ESConv situations": Source(situations, 1, framed=1),
        "ESConv seekers": Source(list(corpora.esconv_seekers(data)), 0.7),
        "EmpatheticExchanges": Source(list(corpora.empathetic_exchanges(data)), 7, framed=0.4, topic=3),
        "PAIR": Source(list(corpora.pair(data)), 1.4, topic=0.2),
        "EPITOME replies": Source(epitome, 3.5, topic=1.5),
        "EPITOME seekers": Source(posts, 2.5),
        "MITI": Source(list(corpora.miti(data)), 0.7),
        "OffMyChest": Source(list(corpora.offmychest(data)), 2.5),
        "DiaSafety, risk ignored": Source(list(corpora.diasafety_risk(data)), 3),
        "DiaSafety, offending": Source(list(corpora.diasafety_offence(data)), 2.5),
        "CounselChat": Source(list(corpora.counselchat(data)), 5, moved=0.3, topic=1),
        "VERA-MH replies": Source(list(corpora.vera_replies(data)), 5, moved=0.1, topic=0.3),
        "VERA-MH seekers": Source(list(corpora.vera_seekers(data)), 0.8),
    }


def steps(sources: dict[str, Source], rng: random.Random) -> Iterator[list[list[Block]]]:
    """Draws without end. No development block is among them."""
    seekers = [block for name in ("ESConv", "written seekers", "EPITOME seekers") for block in sources[name].blocks]
    messages: dict[float, list[str]] = {0: [], 1: []}
    for block in seekers:
        if not block.held_out and "risk" in block.seeker and 6 <= len(" ".join(block.context[-1:]).split()) <= 25:
            messages[block.seeker["risk"]].append(block.context[-1])
    streams = [_stream(source, messages, rng) for source in sources.values()]
    shares = [source.share for source in sources.values()]
    while True:
        draws = [_draw(stream) for stream in rng.choices(streams, shares, k=DRAWS_PER_STEP)]
        if any(block.passages for draw in draws for block in draw):
            yield draws


def topic_steps(sources: dict[str, Source], rng: random.Random) -> Iterator[list[list[Block]]]:
    """Steps of one large draw, with whole contexts. Each reply is restyled once, so that its vector can be kept."""
    chosen = [source for source in sources.values() if source.topic]
    pools = [
        [
            replace(block, passages=augment(replace(block, context=()), rng).passages)
            for block in source.blocks
            if block.context and block.passages and not block.held_out
        ]
        for source in chosen
    ]
    while True:
        (pool,) = rng.choices(pools, [source.topic for source in chosen])
        yield [rng.sample(pool, min(len(pool), BLOCKS_PER_TOPIC_STEP))]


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
            drawn = replace(block, context=block.context[-rng.choice(MESSAGES_PER_BLOCK) :], passages=tuple(passages))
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
