import pytest

from feedback_model.counselors.retrieval import ReplyIndex, RetrievalCounselor
from feedback_model.errors import InputError
from tests.llm.talk import talk

JOB = "S: I lost my job last week and I cannot pay the rent any more."
CORPUS = [
    talk("job", JOB, "C: Money worries are heavy."),
    talk("rent", "S: The rent is due and I have no job.", "C: When is it due?", "C: Can it wait?"),
    talk("dog", "S: My dog died this morning.", "C: What was your dog like?"),
]


def respond(context, corpus=CORPUS, rank=0):
    return RetrievalCounselor(ReplyIndex(corpus), rank).respond([context])[0]


def test_the_reply_comes_from_the_most_similar_moment():
    response = respond(talk("new", "S: Our old dog died."))
    assert response.text == "What was your dog like?"
    assert (response.record["retrieved_id"], response.record["retrieved_turn"]) == ("dog", 1)


@pytest.mark.parametrize(
    "context", [talk("job", "S: I lost my job and cannot pay the rent."), talk("renamed", JOB.upper())]
)
def test_a_conversation_never_answers_itself(context):
    assert respond(context).text == "When is it due?\nCan it wait?"
    assert respond(context, CORPUS[:1]).status == "empty"


def test_a_greeting_that_every_conversation_shares_excludes_none():
    assert respond(talk("new", "S: Hi"), [talk("a", "S: Hi", "C: Welcome.")]).text == "Welcome."
    assert respond(talk("new")).ok


def test_no_reply_is_said_twice():
    context = talk("new", "S: My dog died.", "C: What was your dog like?", "S: My dog died, I said.")
    texts = [respond(context, rank=rank).text for rank in range(3)]
    assert sorted(texts) == ["", "Money worries are heavy.", "When is it due?\nCan it wait?"]


def test_a_corpus_without_replies_is_refused():
    with pytest.raises(InputError, match="no counselor reply"):
        ReplyIndex([talk("a", "S: Hello?")])
