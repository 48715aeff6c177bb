"""What the page is shown: itself, explained replies, and how a file was read."""

from collections import Counter
from collections.abc import Iterable
from importlib.resources import files
from itertools import groupby
from typing import Any

from markupsafe import Markup

from feedback_model.api.explaining import Explanation
from feedback_model.app.guard import MOST_UPLOAD_BYTES
from feedback_model.conversation import SEEKER, Conversation
from feedback_model.model.model import Model
from feedback_model.notices import collected_warnings
from feedback_model.report.explained.sentences import describe_change
from feedback_model.report.render.cells import count
from feedback_model.report.render.components import Asset, asset, environment, glossary_html
from feedback_model.report.render.explanation import explanation_html
from feedback_model.report.render.glossary import Glossary, cue_terms

_PREVIEWED = 6


def _own(*names: str) -> str:
    return "\n".join((files("feedback_model.app") / "page" / name).read_text(encoding="utf-8") for name in names)


class Views:
    """The page and the explanations that are later put into it share one glossary."""

    def __init__(self, model: Model) -> None:
        self._glossary = Glossary(cue_terms(model.catalogue))
        template = environment().from_string(_own("workbench.html"))
        self.page = template.render(
            style=Asset(asset("page.css").text + _own("workbench.css")),
            script=Asset(asset("terms.js").text + _own("shared.js", "editor.js", "files.js")),
            glossary=self._glossary,
            definitions=glossary_html(self._glossary),
            model=model,
            most_bytes=MOST_UPLOAD_BYTES,
        )

    def cards(self, found: Explanation) -> list[str]:
        """HTML for the reply, and for each rewording with what it changes."""
        said = [[], *map(describe_change, found.changes)]
        return [
            explanation_html(reply, self._glossary, folded=True)
            + Markup().join(Markup('<p class="change">{}</p>').format(self._glossary.prose(it)) for it in sentences)
            for reply, sentences in zip(found.replies, said, strict=True)
        ]


def as_messages(conversation: Conversation) -> list[dict[str, str]]:
    """OpenAI-style messages, with an unbroken run of one speaker's as one."""
    return [
        {"role": "user" if speaker == SEEKER else "assistant", "content": "\n".join(each.text for each in run)}
        for speaker, run in groupby(conversation.messages, lambda message: message.speaker)
    ]


def preview(conversations: Iterable[Conversation]) -> dict[str, Any]:
    """A sentence on what was read, the metadata's columns, and the start of the first conversation."""
    totals: Counter[str] = Counter()
    systems: dict[str, None] = {}
    columns: dict[str, None] = {}
    start: list[dict[str, str]] = []
    with collected_warnings() as warnings:
        for each in conversations:
            totals.update(conversation=1, message=len(each.messages), rating=len(list(each.ratings())))
            systems |= dict.fromkeys([each.system, *(other.system for other in each.alternatives)])
            columns |= dict.fromkeys(each.metadata)
            start = start or as_messages(each)[:_PREVIEWED]
    amounts = ", ".join(count(totals[noun], noun) for noun in ("conversation", "message", "rating"))
    return {
        "summary": f"Read {amounts}. Counselors: {', '.join(systems)}.",
        "conversations": totals["conversation"],
        "columns": list(columns),
        "start": start,
        "warnings": warnings,
    }
