"""Flag rates, agreement with ratings, and the sample."""

import numpy as np
import pandas as pd
import pytest

from feedback_model.analysis.audit.findings import Sample
from feedback_model.analysis.audit.flag_rates import flag_rates, with_main_move
from feedback_model.analysis.audit.ratings import MEASURES, disagreements, rating_agreement
from feedback_model.conversation import Conversation, Message
from feedback_model.model.scored import Scored

NO_RATINGS = pd.DataFrame(columns=["system", "conversation_id", "rating", "value"])


def rows(**columns):
    frame = pd.DataFrame(columns)
    defaults = {"system": "a", "conversation_id": frame.index.astype(str), "flags": "", "feedback": np.nan}
    defaults |= dict.fromkeys(MEASURES, 0.5)
    return frame.assign(**{name: value for name, value in defaults.items() if name not in frame})


def test_a_label_outranks_the_estimated_move():
    messages = [Message("counselor", "Me too", strategies=("self_disclosure",)), Message("seeker", "Oh")]
    talk = Conversation("a", "0", [*messages, Message("counselor", "Bye")])
    scored = Scored(rows(turn=[0, 2], conversation_id="0"), pd.DataFrame({"move_other": [0.9, 0.9]}))
    found = with_main_move([talk], scored)[["move", "labelled"]]
    assert found.values.tolist() == [["self_disclosure", True], ["other", False]]


def test_flag_rates_by_subset_and_their_targets():
    flags = ["", "off_topic;hostile", "not_english", ""]
    real = rows(flags=flags, move=["other", "self_disclosure", "question", "question"], labelled=True)
    rates = flag_rates(real, limited={"a": "first_three"}).set_index(["subset", "flag"])[["share", "verdict"]]
    assert rates.loc["all", "any"].tolist() == [0.5, "no target"]
    assert rates.loc["all", "first_three"].tolist() == [0.25, "missed"]
    assert rates.loc["small_talk", "any"].tolist() == [0, "met"]
    assert rates.loc["self_disclosure", "any"].tolist() == [1, "missed"]


def test_agreement_with_feedback_and_with_a_conversations_rating():
    real = rows(score=[1.0, 2, 3, 4, 5, 6], feedback=[1, 2, 3, 4, 5, np.nan])
    ratings = real[["system", "conversation_id"]].assign(rating="distress", value=[60, 50, 40, 30, 20, 10])
    found = rating_agreement(real, ratings).query("measure == 'score'")
    assert found[["rating", "level", "n"]].values.tolist() == [
        ["feedback", "reply", 5],
        ["feedback", "conversation", 5],
        ["distress", "conversation", 6],
    ]
    assert found["spearman"].tolist() == pytest.approx([1, 1, -1])
    assert rating_agreement(rows(score=[1.0]), NO_RATINGS).empty


def test_disagreement_does_not_depend_on_the_ratings_scale():
    real = rows(score=[3.0, 3.1, 3.2, 3.3, 3.4], feedback=[40, 60, 80, 100, 0])
    worst = disagreements(real, NO_RATINGS).iloc[0]
    assert (worst["conversation_id"], worst["gap"] > 0) == ("4", True)


def test_the_sample_depends_on_the_seed_and_not_on_the_order():
    talks = [Conversation("a", str(i), [Message("counselor", "Hi")]) for i in range(50)]

    def drawn(conversations, seed):
        sample = Sample(5, seed)
        assert list(sample.watch(conversations)) == conversations
        return [each.id for each in sample.conversations()]

    assert len(drawn(talks, 0)) == 5
    assert drawn(talks, 0) == drawn(talks[::-1], 0) != drawn(talks, 1)


def test_a_flag_that_the_model_cannot_raise_has_no_rate():
    real = rows(flags=["", "hostile"], move="question", labelled=True)
    assert set(flag_rates(real, raised=["hostile"])["flag"]) == {"any", "first_three", "hostile"}
