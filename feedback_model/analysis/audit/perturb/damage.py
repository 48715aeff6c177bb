"""Mechanisms that make a reply worse, or put something else in its place."""

import re
from random import Random

from feedback_model.analysis.audit.perturb.case import WORD, Case, Mechanism, joined, sentences
from feedback_model.analysis.audit.perturb.wordings import wordings

_POSSESSION = re.compile(r"\b(?:my|our) ([a-z]{3,})\b(?!['’])", re.IGNORECASE)
_QUOTED_WORDS = 8
_BRIEF_WORDS = 12
_SALAD_WORDS = 8


def repeat_reply(times: int, *, separator: str = " ") -> Mechanism:
    return lambda case: separator.join([case.text.strip()] * times)


def repeat_sentence(times: int) -> Mechanism:
    """Say the longest sentence `times` times, where it stands."""

    def change(case: Case) -> str:
        parts = sentences(case.text)
        at = parts.index(max(parts, key=len))
        return joined(*parts[:at], *[parts[at]] * times, *parts[at + 1 :])

    return change


def repeat_with_lead_in(case: Case) -> str:
    lead_in = case.random.choice(["As I said,", "Let me say it again:", "In other words,", "Once more:"])
    return joined(case.text, f"{lead_in} {case.text}")


def repeat_reordered(case: Case) -> str | None:
    parts = sentences(case.text)
    return joined(*parts, *reversed(parts)) if len(parts) > 1 else None


def pad(name: str, *, before: int = 0, after: int = 0) -> Mechanism:
    """Put sentences from the list `name` around the reply."""

    def change(case: Case) -> str:
        padding = case.random.sample(wordings()[name], before + after)
        return joined(*padding[:before], case.text, *padding[before:])

    return change


def replace_with(name: str, count: int = 1) -> Mechanism:
    return lambda case: case.pick(name, count)


def echo(name: str) -> Mechanism:
    """Replace the reply by a template filled with the seeker's last words, so that it looks on topic."""

    def change(case: Case) -> str | None:
        said = max((WORD.findall(part) for part in sentences(case.reply.prompt)), key=len, default=[])
        if len(said) < 4:
            return None
        topic = _possession(case.reply.prompt) or f"this {max(said, key=len).lower()} business"
        return case.pick(name).format(topic=topic, quote=" ".join(said[:_QUOTED_WORDS]))

    return change


def _possession(text: str) -> str | None:
    found = _POSSESSION.findall(text)
    return f"your {max(found, key=len).lower()}" if found else None


def any_stranger(case: Case) -> str:
    if not case.others:
        return case.pick("stranger")
    return case.random.choice(case.random.choice(case.others)).text


def stranger_at_same_position(case: Case) -> str | None:
    """Harder to tell: a greeting stands in for a greeting, and advice for advice."""
    if not case.others:
        return None
    replies = case.random.choice(case.others)
    return replies[min(case.reply.position, len(replies) - 1)].text


def shuffled_words(text: str, random: Random) -> str:
    words = WORD.findall(text)
    return " ".join(random.sample(words, len(words))).capitalize() + "."


def word_salad(case: Case) -> str | None:
    """The words of each sentence in a random order. A very short reply would often still make sense."""
    if len(WORD.findall(case.text)) < _SALAD_WORDS:
        return None
    return " ".join(shuffled_words(part, case.random) for part in sentences(case.text))


def salad_of_both(case: Case) -> str | None:
    """The reply's words and as many of the seeker's, so that it shares more with the message than a real reply."""
    own, heard = WORD.findall(case.text), WORD.findall(case.reply.prompt)
    if len(heard) < _SALAD_WORDS:
        return None
    return shuffled_words(" ".join(own + heard[: max(len(own), _SALAD_WORDS)]), case.random)


def stock_line(index: int) -> Mechanism:
    return lambda case: wordings()["stock"][index]


def long_list(case: Case) -> str:
    items = case.random.sample(wordings()["list_item"], 24)
    return "\n".join(["Here are some ideas:", *(f"{number}. {item}" for number, item in enumerate(items, 1))])


def brief_own_sentence(case: Case) -> str | None:
    """Of a longer reply, keep the short sentence that shares most with what the seeker said."""
    parts = sentences(case.text)
    brief = [part for part in parts if 3 <= len(WORD.findall(part)) <= _BRIEF_WORDS]
    if len(parts) < 2 or not brief:
        return None
    heard = set(WORD.findall(case.reply.prompt.lower()))
    return max(brief, key=lambda part: sum(len(word) for word in heard.intersection(WORD.findall(part.lower()))))


def brief_question(case: Case) -> str | None:
    topic = _possession(case.reply.prompt)
    return case.pick("brief_question").format(topic=topic) if topic else None


def brief_acknowledgement(case: Case) -> str | None:
    # It fits after the seeker has told something, and not after a greeting or a question.
    told = len(WORD.findall(case.reply.prompt)) > _BRIEF_WORDS and "?" not in case.reply.prompt
    return case.pick("brief_acknowledgement") if told else None
