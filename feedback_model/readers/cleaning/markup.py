"""HTML, as web forms, forums and help desks store a message, and the colours of a terminal."""

import html
import re
from html.entities import html5
from html.parser import HTMLParser

from feedback_model.readers.cleaning.mentions import is_about_markup, is_mentioned

_BLOCK_TAGS = (
    "address article aside blockquote body br caption dd details div dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 "
    "header hr html li main nav ol p pre section summary table tbody tfoot thead tr ul"
)
_INLINE_TAGS = (
    "a abbr b big button center cite code col colgroup del em font i iframe img ins kbd label link mark meta o:p q s "
    "small span strike strong sub sup svg td th time tt u wbr"
)
_HIDDEN = frozenset({"head", "script", "style", "title"})
_BLOCKS = frozenset(_BLOCK_TAGS.split())
_KNOWN = _BLOCKS | _HIDDEN | frozenset(_INLINE_TAGS.split())
# These mean markup even without a closing tag.
_ALONE = frozenset({"br", "div", "em", "hr", "li", "p", "span", "strong"})
_ATTRIBUTE = r"""\s++[\w:-]++(?: ?= ?(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))?"""
_TAG = re.compile(
    rf"<(?P<end>/?)(?P<name>[a-z][\w:]*+)(?P<attributes>(?:{_ATTRIBUTE})*+)\s*+/?>"
    r"|<!--(?:(?!<!--|-->).)*+-->|<(?:!doctype html|\?xml)[^<>]*+>",
    re.IGNORECASE | re.DOTALL,
)
# Some exports escape a page once more.
_ESCAPED_PAGE = re.compile(r"\A&lt;[a-z]|&lt;br ?/?&gt;")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
_CODE = re.compile(r"(```[^`]*+```|`[^`\n]*+`)")
# Forums often escape twice. An entity needs its semicolon here, so that "?a=1&copy=2" stays.
_ENTITY = re.compile(r"&(?:amp;){0,3}(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z][a-zA-Z0-9]{1,30};)")


def without_colours(text: str) -> str:
    """A log copied from a terminal often has its labels in colour."""
    return _COLOUR.sub("", text) if "\x1b" in text else text


def without_html(text: str) -> str:
    """The text that a browser would show, with a line for each paragraph. A message that speaks of a tag stays.

    >>> without_html("<p>You aren&#39;t <b>alone</b>.</p>"), without_html("I <3 you, and a < b. What is <b>?")
    ("You aren't alone.", 'I <3 you, and a < b. What is <b>?')
    """
    if is_about_markup(text):
        return text
    if "<" not in text and _ESCAPED_PAGE.search(text):
        text = _unescaped(text)
    # Code is quoted as it is, so only the pieces between it can hold markup.
    pieces = _CODE.split(text)
    tags = [tag for piece in pieces[::2] for tag in _TAG.finditer(piece) if tag["name"]]
    closed = {tag["name"].lower() for tag in tags if tag["end"]}
    if not _is_html(tags, closed):
        shown = "".join(piece if index % 2 else _unescaped(piece) for index, piece in enumerate(pieces))
        return shown if shown == text else shown.strip()
    names = _KNOWN | {tag["name"].lower() for tag in tags if "=" in tag["attributes"]}
    page = _Page()
    for index, piece in enumerate(pieces):
        page.feed(html.escape(piece) if index % 2 else _tidied(piece, names, closed))
    page.close()
    lines = (" ".join(line.split()) for line in "".join(page.shown).split("\n"))
    return "\n".join(filter(None, lines))


def _is_html(tags: list[re.Match[str]], closed: set[str]) -> bool:
    """Whether some tag is at work: it is closed, has an attribute or breaks a line, and is no word of a sentence."""
    for tag in tags:
        name = tag["name"].lower()
        signs = (name in _KNOWN) + (name in closed) + ("=" in tag["attributes"])
        if signs >= 2 and not tag["end"] and not is_mentioned(tag):
            return True
    bare = [tag for tag in tags if tag["name"].lower() in _KNOWN and not tag["attributes"]]
    return any(tag["name"].lower() in _ALONE for tag in bare) and not any(map(is_mentioned, bare))


def _unescaped(text: str) -> str:
    return _ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    if not entity[1].startswith("#") and entity[1] not in html5:
        return entity[0].replace("&amp;", "&")
    return html.unescape(f"&{entity[1]}").replace("\xa0", " ").replace("\u200b", "")


def _tidied(text: str, names: frozenset[str], closed: set[str]) -> str:
    """The text with all but its markup escaped, so that the parser takes neither "<3" nor "<sigh>" for a tag."""
    parts, start = [], 0
    for tag in _TAG.finditer(text):
        if not tag["name"] or (tag["name"].lower() in names and not _is_a_word(tag, closed)):
            parts += [html.escape(_unescaped(text[start : tag.start()])), tag[0]]
            start = tag.end()
    return "".join(parts) + html.escape(_unescaped(text[start:]))


def _is_a_word(tag: re.Match[str], closed: set[str]) -> bool:
    """As in "<a lot>", or "I live at <address> now", where something private was blanked out."""
    name = tag["name"].lower()
    if name in closed or "=" in tag["attributes"]:
        return False
    return bool(tag["attributes"]) or name in _HIDDEN or (name not in _ALONE and is_mentioned(tag))


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.shown: list[str] = []
        self._hidden: str | None = None

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _HIDDEN:
            self._hidden = self._hidden or tag
        self._separate(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag == self._hidden:
            self._hidden = None
        self._separate(tag)

    def _separate(self, tag: str) -> None:
        self.shown.append("\n" if tag in _BLOCKS else " " if tag in ("td", "th") else "")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.shown.append(data)
