"""What was said in a message, whichever format it came in."""

import re
from collections.abc import Callable

from feedback_model.conversation import COUNSELOR
from feedback_model.readers.cleaning.citations import without_citations
from feedback_model.readers.cleaning.markup import without_colours, without_html
from feedback_model.readers.cleaning.reasoning import split_reasoning
from feedback_model.readers.reading import Reading

# A column of metadata that marks a message as it should stay, so that a table of ours reads back unchanged.
VERBATIM = "text_is_verbatim"

_RARE_SIGNS = re.compile(r"[【◁\ue200-\ue206]")


def _answer(text: str) -> str:
    return split_reasoning(text)[0]


def _answer_if_any(text: str) -> str:
    """A simulated seeker reasons before it speaks, but a person may quote a tag anywhere."""
    return (_answer(text) if text.lstrip().startswith(("<", "[", "◁")) else text) or text


def _with_commas(text: str) -> str:
    """EmpatheticDialogues, and the corpora made from it, spell their commas out."""
    return text.replace("_comma_", ",")


def _steps(role: str) -> dict[str, Callable[[str], str]]:
    return {
        "a model's reasoning or control tokens, left out": _answer if role == COUNSELOR else _answer_if_any,
        "a terminal's colour codes, left out": without_colours,
        "citation markers, left out": without_citations if role == COUNSELOR else str,
        "HTML tags or entities, read as the text that they show": without_html,
        "_comma_, read as a comma": _with_commas,
    }


def may_need_cleaning(text: str) -> bool:
    """Nearly all messages have none of these signs, and are spared the rest."""
    if "<" in text or "&" in text or "[" in text or "_comma_" in text or "```" in text:
        return True
    if "citeturn" in text or "assistantfinal" in text or "done thinking." in text:
        return True
    return text.startswith(("Thought for", "Reasoned for")) or (not text.isascii() and bool(_RARE_SIGNS.search(text)))


def spoken(text: str, role: str, place: str, reading: Reading) -> str:
    """The message without the text that nobody said, each kind of which is counted."""
    if reading.options.raw_text or not may_need_cleaning(text):
        return text
    for what, step in _steps(role).items():
        before, text = text, step(text)
        if text != before:
            reading.note(f"messages with {what} (--raw-text keeps them as they are)", place)
    return text


def would_change(text: str, role: str) -> bool:
    return may_need_cleaning(text) and any(step(text) != text for step in _steps(role).values())
