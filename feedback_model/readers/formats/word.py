"""The lines of a .docx file, which are then read as typed text."""

import re
from xml.sax import ContentHandler, SAXException
from xml.sax.handler import feature_namespaces

from feedback_model.errors import InputError
from feedback_model.readers.formats.labels import only_a_time
from feedback_model.readers.io import limits
from feedback_model.readers.io.archives import Archive
from feedback_model.readers.reading import Reading
from feedback_model.readers.tables.columns import known_names

# Word stores a text box twice, and keeps moved text at its old place while changes are tracked.
_IGNORED = ("Fallback", "moveFrom", "del", "pPr")
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def document_name(names: list[str]) -> str | None:
    return next((name for name in names if re.fullmatch(r"word/document\d*\.xml", name)), None)


class _Document(ContentHandler):
    """Gathers paragraphs. A table row of a speaker and a text becomes `Speaker: text`."""

    def __init__(self, reading: Reading) -> None:
        super().__init__()
        self.paragraphs: list[str] = []
        self._reading = reading
        self._open: list[str] = []
        self._ignored = self._size = 0
        self._pieces: list[str] = []
        self._cells: list[str] = []

    def _place(self) -> str:
        return f"paragraph {len(self.paragraphs) + 1}"

    def startElementNS(self, name: tuple[str | None, str], qname: object, attrs: object) -> None:
        self._open.append(name[1])
        if len(self._open) > limits.NESTING:
            problem = f"the document is nested deeper than the limit of {limits.NESTING} levels"
            raise self._reading.error(problem, self._place(), "Save it as plain text.")
        self._ignored += name[1] in _IGNORED
        if name[1] in _CHARACTERS:
            self._add(_CHARACTERS[name[1]])

    def characters(self, content: str) -> None:
        if self._open[-1] == "t":
            self._add(content)

    def _add(self, text: str) -> None:
        if not self._ignored:
            self._pieces.append(text)
            self._size += len(text)
        if self._size > limits.LINE:
            problem = f"the paragraph is longer than the limit of {limits.LINE:,} characters"
            raise self._reading.error(problem, self._place(), "Shorten or remove it.")

    def _take(self) -> str:
        text, self._pieces, self._size = "".join(self._pieces), [], 0
        return text

    def endElementNS(self, name: tuple[str | None, str], qname: object) -> None:
        tag = self._open.pop()
        self._ignored -= tag in _IGNORED
        if self._ignored:
            return
        if tag == "p" and "tc" in self._open:
            self._add("\n")
        elif tag == "p":
            self.paragraphs.append(self._take())
        elif tag == "tc":
            self._cells.append(self._take().strip())
        elif tag == "tr":
            self._end_row([cell for cell in self._cells if cell])
            self._cells = []

    def _end_row(self, cells: list[str]) -> None:
        if known_names(cells, self._reading) >= 2:
            self._reading.note("table headers, left out", self._place())
            return
        time = ""
        while len(cells) > 2 and (cells[0].isdecimal() or only_a_time(cells[0])):
            first = cells.pop(0)
            time = time if first.isdecimal() else f"{first} "
        if len(cells) > 2 and only_a_time(cells[1]):
            time = f"{cells.pop(1)} "
        if len(cells) > 2:
            self._reading.note("table rows with further cells, read as part of the message", self._place())
        label = f"{time}{cells.pop(0).rstrip(':：')}: " if len(cells) > 1 else ""
        self.paragraphs.append(label + "\n".join(cells))


def word_lines(archive: Archive, reading: Reading) -> list[tuple[int, str]]:
    """Each line with its paragraph's number. Tracked changes count as accepted; comments and footnotes are not read."""
    from defusedxml.sax import make_parser

    document, parser = _Document(reading), make_parser()
    parser.setFeature(feature_namespaces, True)
    parser.setContentHandler(document)
    with archive.member(document_name(archive.names) or "").open() as stream:
        try:
            parser.parse(stream)
        except InputError:
            raise
        except (SAXException, ValueError, LookupError) as error:
            raise reading.error(f"the document is damaged ({error})", fix="Save it again from Word.") from None
    return [(number, line) for number, text in enumerate(document.paragraphs, 1) for line in text.split("\n")]
