import random

from training import contrasts
from training.blocks import Block


def test_a_right_and_a_wrong_reply_share_the_seekers_words(monkeypatch):
    frames = {"glad": ["Great that {}!"], "sorry": ["Sorry that {}."], "neutral": ["So {}."]}
    frames["outdo"] = frames["sorry"]
    monkeypatch.setattr(contrasts, "FRAMES", frames)
    right, wrong, *_ = contrasts.framed(Block("a", ("I was given my dream job.",), {"happy": 1.0}), random.Random(0))
    assert (right.text, right.labels["wrong_feeling"]) == ("Great that you were given your dream job!", 0)
    assert (wrong.text, wrong.labels["wrong_feeling"]) == ("Sorry that you were given your dream job.", 1)
