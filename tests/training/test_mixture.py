import random
from itertools import islice

import pytest

from training.blocks import Block, Passage
from training.mixture import Source, steps, topic_steps


@pytest.mark.parametrize("stage", [steps, topic_steps])
def test_no_development_block_is_trained_on_even_as_a_context(stage):
    def block(group):
        word = "8888" if Block(group, ()).held_out else "1111"
        return Block(group, (f"I am {word} and I feel very low.",), {"risk": 1.0}, (Passage(f"So {word}.", {}),))

    blocks = [block(str(group)) for group in range(100)]
    bare = [Block(own.group, own.context, {"risk": 0.0}) for own in blocks]
    sources = {
        "ESConv": Source(blocks, 1, moved=0.5, topic=1),
        "written seekers": Source(bare, 1),
        "EPITOME seekers": Source(bare, 1),
    }
    drawn = str(list(islice(stage(sources, random.Random(0)), 5)))
    assert "8888" in str(blocks) and "1111" in drawn and "8888" not in drawn
