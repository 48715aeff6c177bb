"""ChatGPT's data export: conversations.json, where a conversation is a tree of edits and regenerated answers."""

from collections import Counter
from typing import Any

from feedback_model.readers.formats.chat import content_text
from feedback_model.readers.reading import Draft, Reading, Row
from feedback_model.readers.values import as_text, flattened, shown

_SPOKEN = ("text", "multimodal_text")


def is_chatgpt(record: dict[str, Any]) -> bool:
    return isinstance(record.get("mapping"), dict)


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _branch(record: dict[str, Any]) -> list[dict[str, Any]]:
    """The nodes from the root to `current_node`. `children` is never used: newer exports leave it out."""
    mapping, key = record["mapping"], as_text(record.get("current_node"))
    if not key and mapping:
        leaves = mapping.keys() - {as_text(_object(node).get("parent")) for node in mapping.values()}
        if len(leaves) != 1:
            raise ValueError("there is no current_node to say which branch was kept")
        key = leaves.pop()
    nodes: dict[str, dict[str, Any]] = {}
    while key:
        if key in nodes:
            raise ValueError(f"the node {shown(key)} is its own ancestor")
        if key not in mapping:
            raise ValueError(f"the node {shown(key)} is missing")
        nodes[key] = _object(mapping[key])
        key = as_text(nodes[key].get("parent"))
    return list(nodes.values())[::-1]


def read_chatgpt(record: dict[str, Any], place: str, reading: Reading) -> Draft | None:
    """The branch that the user kept. The system is the model that wrote most of its answers."""
    identifier = as_text(record.get("conversation_id") or record.get("id"))
    place = f"conversation {shown(identifier)}" if identifier else place
    try:
        nodes = _branch(record)
    except ValueError as error:
        reading.invalid(str(error), place, "Export the data again.")
        return None
    if len(nodes) < len(record["mapping"]):
        reading.note("conversations whose abandoned branches were left out", place)
    shared = flattened({"title": record.get("title")})
    rows, models = [], Counter[str]()
    for number, message in enumerate(filter(None, (_object(node.get("message")) for node in nodes)), 1):
        text = _said(message, f"{place}, message {number}", reading)
        if text is not None:
            role = _object(message.get("author")).get("role")
            rows.append(Row(number, role, text, metadata=shared))
            if role == "assistant" and (model := as_text(_object(message.get("metadata")).get("model_slug"))):
                models[model] += 1
    if len(models) > 1:
        reading.note("conversations with several models, named after the one that answered most", place)
    system = models.most_common(1)[0][0] if models else as_text(record.get("default_model_slug"))
    return Draft(rows, f"{place}, message", identifier, system)


def _said(message: dict[str, Any], place: str, reading: Reading) -> Any:
    """The text that the user saw in this node, or None."""
    content, details = _object(message.get("content")), _object(message.get("metadata"))
    hidden = details.get("is_visually_hidden_from_conversation") or details.get("is_user_system_message")
    to_a_tool = message.get("recipient") not in (None, "all") or message.get("channel") not in (None, "final")
    if not hidden and not to_a_tool and content.get("content_type", "text") in _SPOKEN:
        text = content_text(content.get("parts") or [], place, reading)
        if text:
            return text
    reading.note("hidden and non-text nodes, left out", place)
    return None
