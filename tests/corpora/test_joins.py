import json

import pytest

from feedback_model.conversation import Alternative, Conversation, Message
from feedback_model.corpora.annomi import annomi_reply_labels
from feedback_model.corpora.joins import KANG, NEXT_QUESTION, join_kang, join_next_question
from feedback_model.corpora.lend_an_ear import lend_an_ear_labels
from feedback_model.corpora.loaders import load_corpus
from feedback_model.errors import InputError

LINES = [
    ("seeker", "My bike was stolen."),
    ("counselor", "Oh no!"),
    ("seeker", "Twice."),
    ("counselor", "Oh no!"),
    ("seeker", "Yes."),
    ("counselor", "That is bad luck."),
    ("counselor", "Was it locked?"),
]


def talk():
    return Conversation("human", "1", [Message(*line, metadata={"situation": "No bike."}) for line in LINES])


def write(path, records):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(records))


def test_kang_rows_join_only_where_they_stand_for_a_whole_reply(tmp_path):
    rows = [
        ("seeker\n- Utterance: Twice.", "oh  NO!", "Twice?"),
        ("seeker\n- Utterance: Twice.", "Oh no!", "A second answer"),
        ("something else", "Oh no!", "Matches neither"),
        ("seeker\n- Utterance: Yes.", "That is bad luck.", "Half of a reply"),
        ("seeker\n- Utterance: Yes.", "Never said", "Nowhere"),
    ]
    records = [{"situation": "no bike", "context": c, "res_gold": gold, "res_pred": text} for c, gold, text in rows]
    write(tmp_path / "kang2024" / "results.json", records)
    conversation = talk()
    counts = join_kang([conversation], tmp_path)
    assert conversation.alternatives == [Alternative(KANG, 3, "Twice?")]
    assert counts == {"system": KANG, "rows": 5, "joined": 1, "failed": 0, "unmatched": 2, "ambiguous": 0} | {
        "part_of_a_reply": 1,
        "context_repeated": 1,
    }


def test_next_questions_join_on_the_whole_context_and_failed_calls_are_dropped(tmp_path):
    opening = "seeker: My bike was stolen."
    rows = [(opening, True), (f"{opening} | supporter: Oh no! | seeker: Twice.", False), ("seeker: My bike", True)]
    for name in NEXT_QUESTION.values():
        records = [
            {"input": {"situation": "No bike.", "context": c}, "generated_question": name, "metadata": {"success": ok}}
            for c, ok in rows
        ]
        write(tmp_path / "next-question" / f"llm_generated_questions_{name}_without_explanation.json", records)
    conversation = talk()
    counts = join_next_question([conversation], tmp_path)
    assert conversation.alternatives == [Alternative(system, 1, name) for system, name in NEXT_QUESTION.items()]
    assert [(each["joined"], each["failed"], each["unmatched"]) for each in counts] == [(1, 1, 1)] * 4


def test_another_file_under_the_published_name_is_refused(tmp_path):
    write(tmp_path / "kang2024" / "results.json", [{"text": "other"}])
    with pytest.raises(InputError, match=r"results\.json: this is not the published file"):
        join_kang([talk()], tmp_path)


def test_every_published_row_finds_its_place_in_esconv(corpora):
    humans = load_corpus("esconv", corpora, system="human")
    counts = [join_kang(humans, corpora), *join_next_question(humans, corpora)]
    assert [(each["rows"], each["unmatched"]) for each in counts] == [(1611, 0), *[(500, 0)] * 4]
    assert sum(each["joined"] for each in counts) == sum(len(each.alternatives) for each in humans)
    assert all({other.turn for other in each.alternatives} <= {r.turn for r in each.replies()} for each in humans)


def test_a_question_takes_the_majority_of_annomi_annotators(tmp_path):
    votes = {"0": ["open", "open", "closed"], "2": ["closed"], "4": ["open", "n/a", "n/a"], "6": ["open", "closed"]}
    lines = [f"7,{utterance},{vote}" for utterance, cast in votes.items() for vote in cast]
    (tmp_path / "annomi").mkdir()
    (tmp_path / "annomi" / "AnnoMI-full.csv").write_text(
        "\n".join(["transcript_id,utterance_id,question_subtype", *lines])
    )
    said = [{"utterance_id": str(i), "main_therapist_behaviour": "reflection" if i == 4 else "other"} for i in range(8)]
    messages = [Message("seeker" if i % 2 else "counselor", "Words", metadata=said[i]) for i in range(8)]
    labels = annomi_reply_labels([Conversation("a", "7", messages)], tmp_path)
    assert labels["reflection"].tolist() == [False, False, True, False]
    assert labels["open_question"].fillna(-1).tolist() == [1, 0, -1, -1]


def test_every_lend_an_ear_conversation_has_its_experts_ratings(corpora):
    ids = [each.id for each in load_corpus("lend-an-ear", corpora, system="people")]
    assert sorted(lend_an_ear_labels(corpora)["conversation_id"]) == sorted(ids)
