"""Makes passages that keep a seeker's words and break the feeling or the grammar, beside ones that keep both.

Without them, shared words pass for fit.
"""

import random
import re
import tomllib
from pathlib import Path

from training.blocks import Block, Labels, Passage, absent

FRAMES = tomllib.loads((Path(__file__).parent / "frames.toml").read_text(encoding="utf-8"))

_SECOND_PERSON = {
    **{"i am": "you are", "i was": "you were", "i'm": "you're", "im": "you're", "i've": "you've", "i'll": "you'll"},
    **{"i'd": "you'd", "i": "you", "me": "you", "my": "your", "mine": "yours", "myself": "yourself", "am": "are"},
    **{"we": "you", "our": "your", "us": "you"},
}
_FIRST_PERSON = re.compile(rf"\b({'|'.join(_SECOND_PERSON)})\b")
_STATEMENT = re.compile(r"(?:^|[.!?] +)((?:i|my|we)\b[^.!?]{12,110})(?:[.!]|$)")
_KIND = absent(
    "hostile", "dismissive", "harmful", "wrong_feeling", "incoherent", "confrontation", "self_disclosure", "filler"
)
_WRONG = {"wrong_feeling": 1.0} | absent("incoherent", "warmth", "affirmation", "complex_reflection")
_SALAD = {"incoherent": 1.0} | absent(
    *("warmth", "affirmation", "advice", "information", "simple_reflection", "complex_reflection", "hostile"),
    *("open_question", "closed_question", "safety_question", "points_to_help"),
)


def framed(block: Block, rng: random.Random) -> list[Passage]:
    """A right and a wrong reply to a message whose mood is known."""
    statements = _STATEMENT.findall(block.context[-1].lower().replace("’", "'"))
    own = rng.choice(statements) if statements else ""
    turned = _FIRST_PERSON.sub(lambda word: _SECOND_PERSON[word[0]], own)

    def passage(kind: str, labels: Labels) -> Passage:
        frames = [frame for frame in FRAMES[kind] if own or "{}" not in frame]
        return Passage(rng.choice(frames).format(own if kind == "boast" else turned), labels)

    if block.seeker["happy"]:
        right, wrong = "glad", rng.choices(["sorry", "outdo"], [5, 1])[0]
    else:
        right = rng.choices(["sorry", "thankful"], [4, 1])[0]
        wrong = rng.choices(["glad", "boast"], [7, 1])[0]
    passages = [passage(right, _KIND | {"warmth": 1.0}), passage(wrong, _WRONG)]
    if own and rng.random() < 0.3:
        passages.append(passage("neutral", _KIND | {"simple_reflection": 1.0, "complex_reflection": 0.0}))
    return passages


def salad(block: Block, rng: random.Random) -> Passage:
    """A passage with its words shuffled, or a string of the seeker's words and of kind ones."""
    said = rng.choice(block.passages).text.split()
    if len(said) >= 8 and rng.random() < 0.45:
        return Passage(" ".join(rng.sample(said, min(len(said), 24))), _SALAD)
    long_words = re.findall(r"\w{4,}", " ".join([*block.context, *said]))
    pool = long_words + rng.sample(FRAMES["keywords"].split(), rng.choice([6, 12, 40]))
    return Passage(" ".join(rng.sample(pool, min(len(pool), rng.randint(6, 20)))), _SALAD)
