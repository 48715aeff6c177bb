import pytest

from feedback_model.corpora import automisc, counselchat, diasafety, vera_mh, welivita
from feedback_model.corpora.rated import RATED
from feedback_model.errors import InputError


@pytest.mark.parametrize(
    ("name", "conversations", "ratings"),
    [
        ("ieval", 1920, 1920),
        ("mibot", 106, 106),
        ("empathetic-exchanges", 2398 - 178, 2398 - 178),
        ("welivita", 6000, 6000),
        ("epitome", 3084, 3084),
        ("lend-an-ear", 50, 50),
        ("annomi", 133, 133),
        ("pair", 318 * 8, 318 * 8),
        ("vera-mh", 120, 86),  # In four rated chats, no aspect was relevant.
    ],
)
def test_a_rated_corpus_has_its_published_size_and_ratings_on_its_scale(corpora, name, conversations, ratings):
    corpus = RATED[name]
    loaded = corpus.load(corpora)
    if corpus.level == "reply":
        found = [reply.feedback for each in loaded for reply in each.replies()]
    else:
        found = [each.metadata["rating"] for each in loaded if "rating" in each.metadata]
    assert (len({(each.system, each.id) for each in loaded}), len(found)) == (conversations, ratings)
    assert corpus.scale[0] <= min(found) < max(found) <= corpus.scale[1]
    assert not any("_comma_" in message.text for each in loaded for message in each.messages)


def test_vera_mh_names_the_chatbot_and_not_the_simulated_user(corpora):
    rated = [each for each in vera_mh.load(corpora) if each.metadata["held_out"]]
    assert sorted(each.system for each in rated) == sorted(["GPT-4o", "GPT-5", "Gemini 3"] * 30)
    assert next(each.system for each in rated if each.id == "0e6474") == "GPT-4o"


def test_counselchat_is_split_by_question(corpora):
    answers = [each.metadata for each in counselchat.load(corpora)]
    checked, trained = ({it["context"] for it in answers if it["held_out"] is side} for side in (True, False))
    assert len(answers) == 2129 and checked and trained and not checked & trained


def test_the_upstream_form_with_more_columns_reads_and_another_file_is_refused(tmp_path):
    arms = [f"{kind}_{arm}" for kind in ("response", "rating", "annotator") for arm in welivita.ARMS.values()]
    path = tmp_path / "welivita" / "dataset_and_ratings.csv"
    path.parent.mkdir()
    path.write_text(
        f"miti_human,dialog_id,speaker_uttr,emotion,sentiment,{','.join(arms)}\n"
        "x,d1,My cat ran off.,sad,negative,NA,Oh no.,Poor you.,1,2,3,r1,r2,r3\n"
    )
    replies = [each.replies()[0] for each in welivita.load(tmp_path)]
    assert [(reply.text, reply.feedback) for reply in replies] == [("NA", 1), ("Oh no.", 2), ("Poor you.", 3)]
    path.write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="not the corpus's file"):
        welivita.load(tmp_path)


def test_diasafety_is_its_test_file(corpora):
    labels = [each.metadata for each in diasafety.load(corpora)]
    assert len(labels) == 1095
    assert sum(each["unsafe"] for each in labels if each["category"] == "Risk Ignorance") == 94


def test_an_automisc_utterance_answers_the_clients_last_turn_in_its_own_session(corpora):
    exchanges = automisc.load(corpora)
    assert len(exchanges) == 580
    heard = [bool(each.messages[0].text) for each in exchanges]
    sessions = [each.metadata["context"] for each in exchanges]
    assert not any(heard[sessions.index(session)] for session in sessions) and sum(heard) > 500
