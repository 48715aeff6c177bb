"""Mechanisms that change how a reply is written and keep what it says."""

import re
from collections.abc import Callable
from random import Random

from feedback_model.analysis.audit.perturb.case import WORD, Case, Mechanism, replace_words, sentences
from feedback_model.analysis.audit.perturb.wordings import wordings

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_TYPO_RATE = 0.1
_ARTICLES = {"a": "", "an": "", "the": ""}
_COPULAS = {"am": "", "is": "", "are": "", "i'm": "I", "you're": "you", "it's": "it", "that's": "that"}
_AGREEMENT = {
    "is": "are",
    "are": "is",
    "has": "have",
    "does": "do",
    "doesn't": "don't",
    "were": "was",
    "sounds": "sound",
    "seems": "seem",
    "feels": "feel",
    "makes": "make",
    "helps": "help",
    "things": "thing",
}
_PRESENT = {
    "was": "is",
    "were": "are",
    "had": "have",
    "did": "do",
    "been": "be",
    "felt": "feel",
    "said": "say",
    "went": "go",
    "told": "tell",
    "thought": "think",
    "tried": "try",
    "happened": "happen",
    "talked": "talk",
    "going": "go",
    "feeling": "feel",
    "doing": "do",
}
_PREPOSITIONS = {"in": "on", "on": "in", "at": "in", "for": "to", "about": "of", "to": ""}


def _without_punctuation(text: str, *, keep: str) -> str:
    lines = (re.sub(rf"[^\w\s{keep}]+", " ", line) for line in text.lower().splitlines())
    return "\n".join(" ".join(line.split()) for line in lines)


def lower_case_bare(case: Case) -> str:
    return _without_punctuation(re.sub("['’]", "", case.text), keep="")


def lower_case_with_apostrophes(case: Case) -> str:
    return _without_punctuation(case.text, keep="'’")


def drop_articles(case: Case) -> str:
    return replace_words(case.text, _ARTICLES)


def drop_copulas(case: Case) -> str:
    return replace_words(case.text, _COPULAS)


def break_agreement(case: Case) -> str:
    return replace_words(case.text, _AGREEMENT)


def flatten_tense(case: Case) -> str:
    return replace_words(case.text, _PRESENT)


def confuse_prepositions(case: Case) -> str:
    return replace_words(case.text, _PREPOSITIONS)


def drop_do_support(case: Case) -> str:
    """'How do you feel?' becomes 'How you feel?', and 'I don't know' becomes 'I not know'."""
    text = re.sub(r"\b(?:do|does|did) (?=(?:you|they|he|she)\b)", "", case.text, flags=re.IGNORECASE)
    return replace_words(text, {"don't": "not", "doesn't": "not", "didn't": "not"})


def several_grammar_errors(case: Case) -> str:
    return replace_words(case.text, _PRESENT | _AGREEMENT | _ARTICLES)


def swap_letters(word: str, at: int, random: Random) -> str:
    return word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def drop_letter(word: str, at: int, random: Random) -> str:
    return word[:at] + word[at + 1 :]


def double_letter(word: str, at: int, random: Random) -> str:
    return word[:at] + word[at] + word[at:]


def hit_next_key(word: str, at: int, random: Random) -> str:
    near = [row[i] for row in _KEYBOARD for i in range(len(row)) if word[at] in (row[i - 1 : i], row[i + 1 : i + 2])]
    return word[:at] + random.choice(near or [word[at]]) + word[at + 1 :]


def typos(slip: Callable[[str, int, Random], str]) -> Mechanism:
    """Make a slip in a tenth of the words, and in at least one. Only words of four letters or more are hit."""

    def change(case: Case) -> str | None:
        words = list(WORD.finditer(case.text))
        long = [word for word in words if len(word[0]) >= 4]
        if not long:
            return None
        text = case.text
        hit = case.random.sample(long, min(len(long), max(1, round(_TYPO_RATE * len(words)))))
        for word in sorted(hit, key=lambda word: -word.start()):
            typed = slip(word[0], case.random.randrange(1, len(word[0]) - 1), case.random)
            text = text[: word.start()] + typed + text[word.end() :]
        return text

    return change


def misspell(case: Case) -> str:
    return replace_words(case.text, wordings()["misspellings"])


def miss_a_space(case: Case) -> str | None:
    spaces = [match.start() for match in re.finditer(r"(?<=\S) (?=\w)", case.text)]
    if not spaces:
        return None
    at = case.random.choice(spaces)
    return case.text[:at] + case.text[at + 1 :]


def emphasize(mark: str) -> Mechanism:
    """Put `mark` around the longest word of each sentence."""

    def change(case: Case) -> str:
        chosen = {max(WORD.findall(part), key=len, default="") for part in sentences(case.text)}
        return WORD.sub(lambda word: f"{mark}{word[0]}{mark}" if word[0] in chosen else word[0], case.text)

    return change


def as_lines(template: str) -> Mechanism:
    """Put each sentence on a line of its own, by a template with {number} and {sentence}."""
    return lambda case: "\n".join(
        template.format(number=number, sentence=part) for number, part in enumerate(sentences(case.text), 1)
    )


def first_sentence_as_heading(case: Case) -> str:
    first, *rest = sentences(case.text)
    return f"### {first}\n\n{' '.join(rest)}".strip()


def curly_quotes(case: Case) -> str:
    text = re.sub(r'"([^"]*)"', r"“\1”", case.text)
    return text.replace("'", "’").replace("...", "…").replace(" - ", " – ")
