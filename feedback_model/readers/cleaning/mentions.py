"""Markup that somebody speaks of, and that therefore stays."""

import re

_TOPIC = re.compile(
    r"\b(?:html5?|css|markup)\b|(?:>|&gt;) (?:tag|element)s?\b|\b(?:typed|wrote) <\w+>"
    r"|\bmak(?:e|es|ing) (?:\w+ ){1,2}(?:bold|italic)\b",
    re.IGNORECASE,
)
_NOT_WORDS = re.compile(r"<[^<>=]*+=[^<>]*+>|[./]html\b")
# Nobody types these by hand: a page has been at the message, whatever it is about.
_STORED_AS_HTML = re.compile(r"\A\s*<(?:p|div|span|html|h\d|[uo]l|!)|\w&(?:#\w+|apos|rsquo);\w|&lt;/?\w|\S<br", re.I)


def is_about_markup(text: str) -> bool:
    """Whether a message that was stored as plain text has markup for its subject.

    >>> is_about_markup("In HTML, is <b>this</b> bold?"), is_about_markup("<p>I failed my HTML exam.</p>")
    (True, False)
    """
    return bool(_TOPIC.search(_NOT_WORDS.sub("<>", text))) and not _STORED_AS_HTML.search(text)


def is_mentioned(tag: re.Match[str]) -> bool:
    """Whether a tag stands in quotation marks, or like a word in a sentence."""
    before, after = tag.string[max(tag.start() - 2, 0) : tag.start()], tag.string[tag.end() : tag.end() + 2]
    if before.endswith(tuple("`\"'“‘")) and after.startswith(tuple("`\"'”’")):
        return True
    follows_a_word = not before or (before[-1] == " " and (before[0].isalnum() or before[0] in ",:"))
    return follows_a_word and (after[:1] in tuple(".,?!") or (after[:1] == " " and after[1:].islower()))
