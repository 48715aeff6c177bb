"""The transcript viewer."""

from feedback_model.analysis.explanation.excerpts import Excerpt
from feedback_model.analysis.findings import Findings
from feedback_model.cues.catalogue import GROUP_LABELS
from feedback_model.model.profile import by_conversation
from feedback_model.model.scored import FLAGS
from feedback_model.report.render.cells import count
from feedback_model.report.render.page import Paragraph, Section, Table, Widget
from feedback_model.report.standard.wording import flag_label, group_label


def _entry(excerpt: Excerpt, systems: list[str]) -> dict[str, object]:
    replies = [reply for exchange in excerpt.exchanges for reply in exchange.replies]
    return {
        "excerpt": excerpt,
        "systems": sorted({systems.index(reply.system) for reply in replies}),
        "flags": [flag for flag in FLAGS if any(flag in reply.flags for reply in replies)],
    }


def viewer_section(findings: Findings) -> Section:
    """Empty when the dataset was collected without text."""
    data = findings.data
    if not data.excerpts:
        return Section("Transcripts", [])
    total = int(data.keys.conversation.max()) + 1
    selection = (
        f"This shows {len(data.excerpts)} of {count(total, 'conversation')}: for each system the lowest and highest "
        "scored, the most flagged and a seeded random sample, each labelled. They are not typical as a set."
        if len(data.excerpts) < total
        else "This shows every conversation."
    )
    viewer = {
        "entries": [_entry(excerpt, data.systems) for excerpt in data.excerpts],
        "systems": data.systems,
        "flags": {flag: flag_label(flag) for flag in FLAGS},
        "groups": {group: group_label(group, findings) for group in GROUP_LABELS},
        "by_reply": findings.model.level == "reply",
    }
    table = Table(
        "conversations", by_conversation(data.scored), "Every conversation’s score, flags and skills.", rows=0
    )
    return Section("Transcripts", [Paragraph(selection), Widget("viewer.html", viewer), table])
