"""The two formats in which a conversation is a tree: ChatGPT's export and ConvoKit."""

import pytest

from feedback_model.errors import InputError
from tests.readers.helpers import PAIR, keys, lines, read, texts, turns, write, zipped


def node(parent, role, *parts, kind="text", recipient="all", **metadata):
    content = {"content_type": kind, "parts": list(parts)}
    message = {"author": {"role": role}, "content": content, "recipient": recipient, "metadata": metadata}
    return {"parent": parent, "message": message}


EXPORT = {
    "conversation_id": "c1",
    "title": "Sleep",
    "current_node": "kept",
    "mapping": {
        "kept": node("thought", "assistant", "What keeps you up?", model_slug="gpt-4o"),
        "root": {"parent": None, "message": None},
        "hidden": node("root", "user", "About me", is_visually_hidden_from_conversation=True),
        "asked": node("hidden", "user", {"content_type": "image_asset_pointer"}, PAIR[0][1], kind="multimodal_text"),
        "abandoned": node("asked", "assistant", "Try tea.", model_slug="gpt-4"),
        "memory": node("asked", "assistant", "Sleeps badly", recipient="bio"),
        "tool": node("memory", "tool", "Saved"),
        "thought": node("tool", "assistant", kind="thoughts"),
    },
}


@pytest.mark.parametrize("packing", ["file", "folder", "zip"])
def test_chatgpt_export_follows_the_kept_branch(tmp_path, packing):
    members = {"conversations.json": [EXPORT], "user.json": {"id": 1}, "files/upload.txt": "User: a\nBot: b"}
    for name, content in members.items():
        write(tmp_path / "export", name, content)
    paths = {"file": "export/conversations.json", "folder": "export", "zip": zipped(tmp_path / "e.zip", members)}
    (conversation,) = read(tmp_path / paths[packing])
    assert (conversation.system, conversation.id, turns(conversation)) == ("gpt-4o", "c1", PAIR)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"current_node": "gone"}, "the node 'gone' is missing"),
        ({"current_node": None}, "there is no current_node"),
        ({"mapping": {"kept": node("kept", "user", "x")}}, "the node 'kept' is its own ancestor"),
    ],
)
def test_a_broken_chatgpt_tree_is_refused(load, change, message):
    with pytest.raises(InputError, match=f"conversation 'c1': {message}"):
        load("conversations.json", [{**EXPORT, **change}])


def corpus(*utterances):
    records = [
        {"id": key, "conversation_id": "u1", "speaker": who, "reply-to": parent, "text": key, "meta": meta}
        for key, who, parent, meta in utterances
    ]
    return {
        "utterances.jsonl": lines(*records),
        "speakers.json": {"ann": {"meta": {"role": "Client"}, "vectors": []}, "bo": {"role": "therapist"}},
        "conversations.json": {"u1": {"meta": {"topic": "sleep"}}},
        "index.json": {"version": 1},
    }


@pytest.mark.parametrize("packing", ["file", "folder", "zip"])
def test_convokit_follows_replies_and_takes_roles_from_speakers(tmp_path, packing):
    members = corpus(("u2", "bo", "u1", {"rating": 4}), ("u1", "ann", None, {}))
    for name, content in members.items():
        write(tmp_path / "c", name, content)
    archive = zipped(tmp_path / "c.zip", {f"c/{name}": content for name, content in members.items()})
    (conversation,) = read(tmp_path / {"file": "c/utterances.jsonl", "folder": "c", "zip": archive}[packing])
    assert turns(conversation) == [("seeker", "u1"), ("counselor", "u2")]
    assert (conversation.id, conversation.metadata["topic"], conversation.replies()[0].feedback) == ("u1", "sleep", 4)


def test_each_convokit_branch_is_a_conversation_and_a_rating_counts_once(tmp_path):
    start = ("u1", "ann", None, {}), ("u2", "bo", "u1", {"rating": 4})
    both = read(zipped(tmp_path / "c.zip", corpus(*start, ("u3", "ann", "u2", {}), ("u4", "ann", "u2", {}))))
    assert keys(both) == [("c", "u1/u3"), ("c", "u1/u4")]
    assert [texts(conversation) for conversation in both] == [["u1", "u2", "u3"], ["u1", "u2", "u4"]]
    assert [(c.replies()[0].feedback, c.metadata["tree_id"]) for c in both] == [(4, "u1"), (None, "u1")]


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ([("u2", "bo", "u3", {}), ("u3", "ann", "u2", {})], "in a circle"),
        ([("u2", "cy", "u1", {})], "unknown speaker label 'cy'"),
    ],
)
def test_a_broken_convokit_corpus_is_refused(tmp_path, rest, message):
    with pytest.raises(InputError, match=message):
        read(zipped(tmp_path / "c.zip", corpus(("u1", "ann", None, {}), *rest)))


def claude(*messages, **fields):
    listed = [
        {
            "uuid": text,
            "sender": sender,
            "text": text,
            "content": [],
            **({"parent_message_uuid": parent} if parent else {}),
        }
        for sender, text, parent in messages
    ]
    return [{"uuid": "c", "chat_messages": listed, **fields}]


def test_claude_keeps_the_last_branch_or_the_one_that_it_names(load):
    edited = ("human", "a", "root"), ("assistant", "b", "a"), ("human", "c", "root"), ("assistant", "d", "c")
    assert texts(load("a.json", claude(*edited))[0]) == ["c", "d"]
    assert texts(load("a.json", claude(*edited, current_leaf_message_uuid="b"))[0]) == ["a", "b"]
    older = claude(("human", "a", None), ("assistant", "b", None), ("assistant", "c", None))
    assert texts(load("a.json", older)[0]) == ["a", "c"]


def test_claudes_zip_without_thinking_tools_and_account_files(tmp_path):
    export = claude(("human", "a", None), ("assistant", "Hm. b", None))
    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "tool_use", "name": "x"}, {"type": "text", "text": "b"}]
    export[0]["chat_messages"][1]["content"] = blocks
    members = {"conversations.json": export, "users.json": [{"uuid": "u", "full_name": "Ann"}]}
    assert [texts(each) for each in read(zipped(tmp_path / "a.zip", members))] == [["a", "b"]]


def test_a_branch_with_a_missing_link_is_refused(load):
    broken = ("human", "a", "root"), ("assistant", "b", "a"), ("assistant", "c", "a"), ("human", "d", "lost")
    with pytest.raises(InputError, match="the message 'lost' is missing"):
        load("a.json", claude(*broken))
