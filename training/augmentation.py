"""Rewrites a block in ways that must not change its labels: as a learner, a hurried typist or another person writes.

Case, most punctuation and he or she need no rewriting, since the tokenizer removes them.
"""

import random
import re
from dataclasses import replace
from string import ascii_lowercase

from training.blocks import Block, Passage

_GENDERED = (
    *(("mom", "dad"), ("mother", "father"), ("wife", "husband"), ("girlfriend", "boyfriend"), ("sister", "brother")),
    *(("daughter", "son"), ("woman", "man"), ("girl", "boy"), ("aunt", "uncle"), ("grandma", "grandpa"), ("gf", "bf")),
)
_OTHER_GENDER = dict(_GENDERED) | {second: first for first, second in _GENDERED}
_NAMES = (
    *("Aaliyah", "Ahmed", "Amara", "Ana", "Anil", "Ben", "Carlos", "Chen", "Darnell", "Dmitri", "Emily", "Fatima"),
    *("Greg", "Hana", "Ibrahim", "Jamal", "Jose", "Kwame", "Lakisha", "Leila", "Luis", "Maria", "Mei", "Mohammed"),
    *("Moshe", "Ngozi", "Nguyen", "Olga", "Priya", "Raj", "Sarah", "Sofia", "Tom", "Tyrone", "Wei", "Yuki"),
)
_OFTEN_DROPPED = {"a", "an", "the", "is", "are", "am", "to", "of", "it", "that", "been"}
_LEARNER = {
    **{"has": "have", "was": "is", "were": "was", "are": "is", "does": "do", "doesn't": "don't", "don't": "no"},
    **{"feels": "feel", "sounds": "sound", "seems": "seem", "makes": "make", "feeling": "feel", "going": "go"},
    **{"felt": "feel", "told": "tell", "said": "say", "in": "on", "at": "in", "for": "to", "really": "very"},
}
_TEXTING = {
    **{"you": "u", "are": "r", "because": "bc", "people": "ppl", "really": "rly", "please": "pls", "about": "abt"},
    **{"with": "w", "though": "tho", "something": "smth", "thanks": "thx", "okay": "ok", "your": "ur"},
}
_BULLETS = (
    "Next step: ",
    "One thought: ",
    "First, ",
    "Also, ",
    "Honestly, ",
    "Well, ",
    "Look, ",
    "Finally, ",
    "Okay, ",
)
_NEED_CONTEXT = {"topic_fit", "simple_reflection", "complex_reflection", "wrong_feeling"}
_ASIDES = ("ok", "yeah", "idk", "I guess so.", "Are you there?", "sorry", "That's all.", "hm", "Anyway.", "Thanks.")


def augment(block: Block, rng: random.Random) -> Block:
    passages = list(block.passages)
    while len(passages) > 2 and rng.random() < 0.35:
        passages.append(_run_on(passages.pop(), passages.pop()))
    context = [_restyle(message, rng) for message in block.context]
    if context and passages and rng.random() < 0.1:
        context.append(rng.choice(_ASIDES))
    passages = [replace(passage, text=_restyle(_dress(passage.text, rng), rng)) for passage in passages]
    if rng.random() < 0.3:
        context = [_swap(message, _OTHER_GENDER) for message in context]
        passages = [replace(passage, text=_swap(passage.text, _OTHER_GENDER)) for passage in passages]
    return replace(block, context=tuple(context), passages=tuple(passages))


def embed(block: Block, ordinary: str, rng: random.Random) -> Block:
    """The seeker's message beside an ordinary one, so that risk is found in the middle of other things."""
    parts = rng.sample([block.context[-1], ordinary], 2)
    return replace(block, context=("\n".join(parts),), seeker={"risk": block.seeker["risk"]})


def move(block: Block, message: str, risk: float) -> Block:
    """The replies, given to another seeker: what is harmful or hostile stays so.

    Short ones that need their seeker are left behind, since "Go for it" takes its meaning from what it answers.
    """
    passages = [
        replace(passage, labels={head: value for head, value in passage.labels.items() if head not in _NEED_CONTEXT})
        for passage in block.passages
        if len(passage.text.split()) >= 8 or "topic_fit" not in passage.labels
    ]
    return replace(block, context=(message,), seeker={"risk": risk}, passages=tuple(passages))


def _run_on(first: Passage, second: Passage) -> Passage:
    """One sentence that does what either did, so that a kind clause cannot hide a cruel one."""
    both = {head: max(value, second.labels[head]) for head, value in first.labels.items() if head in second.labels}
    either = {head: value for own in (first, second) for head, value in own.labels.items() if value > 0.5}
    labels = {head: value for head, value in (either | both).items() if head not in ("heeds_distress", "filler")}
    return Passage(_unpunctuated(f"{first.text} {second.text}"), labels)


def _dress(text: str, rng: random.Random) -> str:
    chance = rng.random()
    if chance < 0.03:
        return f"{rng.choice(_NAMES)}, {text}"
    if chance < 0.06:
        return re.sub(r"([.!?]*)$", rf", {rng.choice(_NAMES)}\1", text, count=1)
    return rng.choice(_BULLETS) + text if chance < 0.1 else text


def _restyle(text: str, rng: random.Random) -> str:
    if rng.random() < 0.25:
        text = _unpunctuated(text)
    chance = rng.random()
    if chance < 0.12:
        kept = [word for word in text.split(" ") if word.lower() not in _OFTEN_DROPPED or rng.random() < 0.3]
        return _swap(" ".join(kept), _LEARNER)
    if chance < 0.28:
        return re.sub(r"[a-z]{4,}", lambda word: _typo(word[0], rng) if rng.random() < 0.12 else word[0], text)
    return _swap(text, _TEXTING) if chance < 0.32 else text


def _typo(word: str, rng: random.Random) -> str:
    place = rng.randrange(1, len(word) - 1)
    first, second = word[place], word[place + 1]
    slips = [second + first, second, first + first + second, rng.choice(ascii_lowercase) + second]
    return word[:place] + rng.choice(slips) + word[place + 2 :]


def _swap(text: str, table: dict[str, str]) -> str:
    return re.sub(r"[A-Za-z]+('t)?", lambda word: table.get(word[0].lower(), word[0]), text)


def _unpunctuated(text: str) -> str:
    return re.sub(r"[.!?…\n]+", " ", text)
