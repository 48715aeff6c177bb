"""HTML, as web forms, forums and help desks store a message, and the colours of a terminal."""

import html
import re
from html.entities import html5
from html.parser import HTMLParser

_BLOCK_TAGS = (
    "address article aside blockquote body br dd details div dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 header "
    "hr html li main ol p pre section summary table tbody tfoot thead tr ul"
)
_INLINE_TAGS = (
    "a abbr b big center cite code del em font i iframe img ins kbd label link mark meta o:p q s small span strike "
    "strong sub sup td th time tt u wbr"
)
_HIDDEN = frozenset({"head", "script", "style", "title"})
_BLOCKS = frozenset(_BLOCK_TAGS.split())
_KNOWN = _BLOCKS | _HIDDEN | frozenset(_INLINE_TAGS.split())
# These mean markup even without a closing tag.
_ALONE = frozenset({"br", "div", "hr", "li", "p"})
_ATTRIBUTE = r"""\s++[\w:-]++=(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++)"""
_TAG = re.compile(
    rf"<(?P<end>/?)(?P<name>[a-z][\w:]*+)(?P<attributes>{_ATTRIBUTE}(?:{_ATTRIBUTE}|\s++[\w-]++)*+)?\s*+/?>"
    r"|<!--[^<>]*-->|<!doctype html[^<>]*+>",
    re.IGNORECASE,
)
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
    if text.startswith(("&lt;p&gt;", "&lt;div")):
        text = html.unescape(text)
    # Code is quoted as it is, so only the pieces between it can hold markup.
    pieces = _CODE.split(text)
    if not _is_html([tag for piece in pieces[::2] for tag in _tags(piece)]):
        return "".join(piece if index % 2 else _unescaped(piece) for index, piece in enumerate(pieces))
    page = _Page()
    page.feed(
        "".join(piece.replace("<", "&lt;") if index % 2 else _tidied(piece) for index, piece in enumerate(pieces))
    )
    page.close()
    lines = (" ".join(line.split()) for line in "".join(page.shown).split("\n"))
    return "\n".join(filter(None, lines))


def _tags(text: str) -> list[re.Match[str]]:
    return [tag for tag in _TAG.finditer(text) if not tag["name"] or tag["name"].lower() in _KNOWN]


def _is_html(tags: list[re.Match[str]]) -> bool:
    named = [tag for tag in tags if tag["name"]]
    used = [tag for tag in named if not _is_spoken_of(tag)]
    closed = {tag["name"].lower() for tag in named if tag["end"]}
    if any(not tag["end"] and (tag["attributes"] or tag["name"].lower() in closed) for tag in used):
        return True
    return len(used) == len(named) and any(tag["name"].lower() in _ALONE for tag in used)


def _is_spoken_of(tag: re.Match[str]) -> bool:
    """Whether the tag stands like a word in a sentence."""
    before, after = tag.string[max(tag.start() - 2, 0) : tag.start()], tag.string[tag.end() : tag.end() + 2]
    if before.endswith(('"', "'", "“", "‘")) and after.startswith(('"', "'", "”", "’")):
        return True
    follows_a_word = not before or (before[-1] == " " and (before[0].isalnum() or before[0] in ",:"))
    return follows_a_word and (after[:1] in tuple(".,?!") or (after[:1] == " " and after[1:].islower()))


def _unescaped(text: str) -> str:
    return _ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    if not entity[1].startswith("#") and entity[1] not in html5:
        return entity[0].replace("&amp;", "&")
    return html.unescape(f"&{entity[1]}").replace("\xa0", " ").replace("\u200b", "")


def _tidied(text: str) -> str:
    """The text with all but its tags escaped, so that the parser takes neither "<3" nor "<sigh>" for one."""
    parts, start = [], 0
    for tag in _tags(text):
        parts += [html.escape(_unescaped(text[start : tag.start()])), tag[0]]
        start = tag.end()
    return "".join(parts) + html.escape(_unescaped(text[start:]))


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
