"""Chat apps that keep edits and retries in one list, where each message names its parent."""

from typing import Any

from feedback_model.readers.reading import Reading
from feedback_model.readers.values import as_text, shown

# Claude, LibreChat, Open WebUI and Dify. A forum's `parent_id` is not here: its branches are all really said.
_PARENTS = ("parent_message_uuid", "parentMessageId", "parentId", "parent_message_id")
_IDS = ("uuid", "messageId", "message_id", "id")
_LEAVES = ("current_leaf_message_uuid", "currentId")


def kept_branch(messages: list[Any], record: dict[str, Any], place: str, reading: Reading) -> list[Any]:
    """The branch that the record names, or else the one written last. A list without a fork stays as it is."""
    last = messages[-1] if messages and isinstance(messages[-1], dict) else {}
    parent, own = (next((name for name in names if name in last), None) for names in (_PARENTS, _IDS))
    if not parent or not own or not all(isinstance(message, dict) for message in messages):
        return messages
    by_id = {as_text(message.get(own)): message for message in messages}
    parents = [as_text(message.get(parent)) for message in messages]
    if len(set(parents)) == len(parents) or len(by_id) < len(messages) or by_id.keys().isdisjoint(parents):
        return messages
    named = next((as_text(record[name]) for name in _LEAVES if as_text(record.get(name)) in by_id), None)
    # In a messenger a parent is the message that was quoted, and most have none.
    if parents.count("") > 1 and not named and parent != "parent_message_uuid":
        return messages
    answered = set(parents)
    leaves = [key for key in reversed(by_id) if key not in answered]
    key = named or max(leaves, key=lambda key: as_text(by_id[key].get("created_at")), default="")
    branch = []
    while key in by_id:
        branch.append(by_id.pop(key))
        key = as_text(branch[-1].get(parent))
    if key and key != parents[0]:
        reading.invalid(f"the message {shown(key)} is missing", place, "Export the data again.")
        return []
    reading.note("conversations whose abandoned branches were left out", place)
    return branch[::-1]
