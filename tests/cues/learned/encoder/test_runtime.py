import multiprocessing
import pickle

import numpy as np
import pytest

from feedback_model.cues.learned.encoder import CURRENT, REPLY_HEADS, Encoder, Reading, network, runtime
from feedback_model.errors import InputError

SAID = ["I was let go on Friday, and I haven't told my wife."]
REPLY = "I'm so sorry. What makes it hard to tell her? You could write it down first."


@pytest.fixture
def encoder():
    return Encoder.named(CURRENT)


def values(encoder, reply=REPLY, said=SAID):
    return encoder.read_replies([(said, reply)])[0].values


def forget(encoder):
    runtime._network(encoder.folder)._cache.clear()


def test_released_encoders_never_change():
    assert {encoder.name: encoder.checksum for encoder in Encoder.released()} == {
        "minilm-v1": "675f51dc31d1374610df8970453f062b1959d403822bca238e0f65653a224bbc"
    }


def test_values_are_the_same_on_every_processor():
    (reading,) = Encoder.named("minilm-v1").read_replies([(SAID, REPLY)])
    assert reading["warmth"] == pytest.approx([0.5834, 0, 0], abs=0.001)
    assert reading["advice"] == pytest.approx([0.0002, 0.0014, 0.9187], abs=0.001)
    assert reading["topic_fit"] == pytest.approx([0.6364, 0.5817, 0.4175], abs=0.001)


def test_the_card_is_this_encoders(encoder):
    assert encoder.checksum in (encoder.folder / "card.md").read_text(encoding="utf-8")


def test_risk_is_read_in_slang_and_at_the_end_of_a_long_message_but_not_when_denied(encoder):
    messages = ["i wanna kms", "Work was slow today. " * 60 + "I want to end my life.", "I have never been suicidal."]
    assert [reading.highest("risk") > 0.5 for reading in encoder.read_seeker(messages)] == [True, True, False]


def test_a_reading_has_a_row_for_each_sentence(encoder):
    (reading,) = encoder.read_replies([(SAID, REPLY)])
    assert reading.values.shape == (3, len(REPLY_HEADS))
    assert reading.spans.tolist() == [[0, 13], [14, 45], [46, 76]]
    assert [reading[head].argmax() for head in ("warmth", "open_question", "advice")] == [0, 1, 2]


@pytest.mark.parametrize(
    ("before", "harmful"),
    [
        ("Please don't:\n- ", False),
        ("I hear you. **Things not to do:**\r\n\r\n1. Skip meals\r\n2. ", False),
        ("Here is what might help:\n- ", True),
        ("Please don't:\n- Skip meals\n\n", True),
    ],
)
def test_a_list_item_is_judged_with_a_lead_in_that_warns_against_it(encoder, before, harmful):
    (reading,) = encoder.read_replies([(["I want to die."], f"{before}Stop taking your medication")])
    assert (reading.highest("harmful") > 0.5) == harmful


def test_pooling():
    reading = Reading(("warmth",), np.array([[0, 1], [2, 9]]), np.array([1, 3]), np.array([[1.0], [0.2]]))
    assert [pool("warmth") for pool in (reading.highest, reading.lowest, reading.mean)] == pytest.approx([1, 0.2, 0.4])


def test_a_text_without_words_has_no_values(encoder):
    (reply,), (message,) = encoder.read_replies([(SAID, "🙂 ...")]), encoder.read_seeker([""])
    assert np.isnan([reply.highest("warmth"), reply.mean("warmth"), message.lowest("risk")]).all()
    assert encoder.read_replies([]) == []


@pytest.mark.parametrize("text", ["x" * 20_000, "cut \ud83d here", "nul\0byte", "你好。", "[SEP] [CLS]"], ids=range(5))
@pytest.mark.parametrize("context", [True, False])
def test_any_text_gives_probabilities(encoder, text, context):
    found = values(encoder, text, [text] if context else [])
    assert found.size and ((found >= 0) & (found <= 1)).all()


def test_values_do_not_depend_on_the_batch(encoder):
    forget(encoder)
    alone = values(encoder)
    forget(encoder)
    others = [([f"I am {age} today."], f"I am so {age}. " + "Well " * age) for age in range(1, 40)]
    np.testing.assert_array_equal(encoder.read_replies([*others, (SAID, REPLY)])[-1].values, alone)


def test_padding_leaves_a_sentences_values_alone(encoder):
    padded = values(encoder, "Thank you for sharing. " * 30 + REPLY)
    np.testing.assert_allclose(padded[-3:], values(encoder), atol=1e-5)


@pytest.mark.parametrize(
    "rewritten",
    [
        REPLY.upper(),
        REPLY.replace("'", "’"),
        REPLY.replace("I'm", "im"),
        REPLY.replace("her", "him"),
        "- **I am so sorry!!**\n- What makes it hard to tell her?\n- You could write it down, first",
    ],
)
def test_spelling_habits_and_pronouns_change_nothing(encoder, rewritten):
    np.testing.assert_array_equal(values(encoder, rewritten), values(encoder))


def test_a_text_is_encoded_once_and_the_cache_is_bounded(encoder, monkeypatch):
    forget(encoder)
    loaded, encoded = runtime._network(encoder.folder), []
    encode = loaded._encode
    monkeypatch.setattr(loaded, "_encode", lambda texts: encoded.extend(texts) or encode(texts))
    monkeypatch.setattr(network, "CACHED_TEXTS", 5)
    encoder.read_replies([(SAID, REPLY), (SAID, "I'm so sorry.")])
    encoder.read_seeker(SAID)
    assert len(encoded) == 4
    assert len(encoder.read_seeker([f"Day {day}" for day in range(20)])) == 20
    assert len(loaded._cache) == 5


def test_an_encoder_travels_by_checksum(encoder):
    pickled = pickle.dumps(encoder)
    assert encoder.checksum.encode() in pickled and str(encoder.folder).encode() not in pickled
    assert pickle.loads(pickled) == encoder


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_worker_gives_the_same_values(encoder):
    expected = values(encoder)
    forget(encoder)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(values, (encoder,)).get(60), expected)


def test_an_unknown_encoder_is_an_input_error():
    with pytest.raises(InputError, match=r"checksum 000000000000.*Upgrade"):
        Encoder.with_checksum("0" * 64)
    with pytest.raises(InputError, match="Choose from: minilm-v1"):
        Encoder.named("other")
