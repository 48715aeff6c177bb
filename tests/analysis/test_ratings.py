import numpy as np
import pandas as pd
import pytest

from feedback_model.analysis.ratings.gathering import RatingCollector, Ratings, ReplyKey
from feedback_model.analysis.ratings.results import analyse_ratings
from feedback_model.analysis.ratings.scales import on_model_scale, unlike_scales, without_outliers
from feedback_model.analysis.settings import Settings
from feedback_model.analysis.sharing import POOLED, without_ids, without_rare_answers
from feedback_model.conversation import Conversation, Message
from feedback_model.model.store import load_model
from tests.analysis.made_up import dataset, replies


@pytest.mark.parametrize(
    ("given", "expected"), [([3, 4, 5], True), ([1, 4.5], True), ([1, 3], False), ([1, 4], False), ([0, 5], False)]
)
def test_which_ratings_pass_for_1_to_5(given, expected):
    assert on_model_scale(np.array(given), (1, 5)) is expected


def test_systems_that_seem_rated_on_different_scales_get_a_caution():
    systems = pd.DataFrame({"system": ["a", "b"], "ratings": 50, "lowest": 1, "highest": [5, 100]})
    assert "a from 1 to 5 and for b from 1 to 100" in unlike_scales(systems)
    assert unlike_scales(systems.assign(highest=[4, 5])) == ""


@pytest.mark.parametrize(
    ("openers", "then", "expected"),
    [
        (["I lost my job last week.", "I  lost my JOB last week.", "I lost my dog last week."], "", [0, 0, 1]),
        (["Sister left", "sister  left", "Sister lied"], "", [0, 0, 1]),
        (["Hi", "Hi"], "Sister left", [0, 1]),
        (["", ""], "", [0, 1]),
    ],
)
def test_replies_share_a_prompt_when_the_same_words_came_before_but_not_for_a_greeting(openers, then, expected):
    collector = RatingCollector(Settings(), None, whole=False)
    for row, opener in enumerate(openers):
        messages = [Message("seeker", opener), Message("counselor", f"Reply {row}.", feedback=3)]
        messages += [Message("seeker", then), Message("counselor", "Go on.")] if then else []
        collector.add(Conversation("a", str(row), messages), {ReplyKey(None, 1): row})
    assert list(pd.factorize(collector.ratings().table["prompt"])[0]) == expected


def test_a_harsh_rater_who_saw_more_of_one_system_does_not_bias_the_gap_within_raters():
    rng, is_b = np.random.default_rng(0), np.arange(80) >= 40
    rater = np.where(rng.random(80) < np.where(is_b, 0.8, 0.2), 0, 1) + 2 * (np.arange(80) % 4)
    value = 5 - 2 * (rater % 2 == 0) + rng.normal(0, 0.1, 80)
    table = pd.DataFrame({"row": range(80), "value": value, "rater": rater, "prompt": range(80)})
    frames = (replies(system, [4] * 40) for system in "ab")
    data = dataset(*frames, cues={"words": rng.integers(5, 50, 80)}, ratings=Ratings("feedback", "reply", table))
    found = analyse_ratings(data, load_model("esconv-v1"), Settings(), data.pairs)
    assert found.comparisons["mean_difference"][0] < -0.8
    assert found.same_raters["low"][0] < 0 < found.same_raters["high"][0] < 0.1


def test_shared_tables_still_join_without_their_ids_or_a_seekers_own_words():
    rows = pd.DataFrame({"conversation_id": ["Poe", "Roe"]})
    judged = pd.DataFrame({"conversation_id": ["Roe"], "id_a": ["Poe"], "emotion": "fear", "own_emotion": "about Ann"})
    rows, judged = without_ids([rows, without_rare_answers(judged)])
    assert list(rows["conversation_id"]) == [judged["id_a"][0], judged["conversation_id"][0]]
    assert "oe" not in judged.to_csv() and judged["own_emotion"][0] == POOLED


def analysed(values, cues, prompts=None):
    rows = range(len(values))
    table = pd.DataFrame({"row": rows, "value": values, "rater": -1, "prompt": prompts or rows})
    data = dataset(replies("a", [4] * len(rows)), cues=cues, ratings=Ratings("feedback", "reply", table))
    return analyse_ratings(data, load_model("esconv-v1"), Settings(), data.pairs)


def test_replies_to_a_single_prompt_get_drivers_but_no_trees():
    words, noise = np.random.default_rng(0).uniform(5, 50, (2, 100))
    found = analysed(words + noise, {"words": words}, prompts=[7] * 100)
    assert list(found.strongest["cue"]) == ["words"] and not found.trees.tried


def test_a_cue_that_is_nearly_length_ranks_by_the_little_that_is_left_of_it():
    rng = np.random.default_rng(0)
    words, (questions, rest, noise) = rng.uniform(5, 50, 90), rng.normal(size=(3, 90))
    cues = {"words": words, "questions": questions, "sentences": words + rest / 2}
    found = analysed(questions + rest / 2 + noise / 4, cues)
    assert list(found.drivers.set_index("cue")["effect"].nlargest(2).index) == ["sentences", "questions"]
    assert list(found.strongest["cue"]) == ["questions", "sentences"]


def test_a_system_on_its_own_scale_is_no_outlier():
    table = pd.DataFrame({"system": list("aaaaaaabbb"), "value": [1, 2, 3, 4, 5, 6, 7, 80, 90, 100]})
    kept, said = without_outliers(table)
    assert len(kept) == 10 and said == ""


def test_a_code_for_no_answer_stays_out_of_a_conversations_mean():
    collector = RatingCollector(Settings(), None, whole=True)
    for row, values in enumerate([(1, 2), (3, 4), (5, -99), (-99, -99)]):
        messages = [it for n in values for it in (Message("seeker", "Hi"), Message("counselor", "Oh", feedback=n))]
        collector.add(Conversation("a", str(row), messages), {ReplyKey(None, 3): row})
    assert list(collector.ratings().table["value"]) == [1.5, 3.5, 5]
