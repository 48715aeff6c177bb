import numpy as np
import pandas as pd
import pytest
from scipy import stats

from feedback_model.analysis.comparison.compare import by_metadata, by_stage, compare
from feedback_model.analysis.comparison.matching import matched_difference
from feedback_model.analysis.comparison.overlap import overlap
from feedback_model.analysis.ratings.correction import corrected_difference, corrected_mean
from feedback_model.cues.catalogue import BUILT_IN
from tests.analysis.made_up import dataset, replies


def compared(data, a="a", b="b", **options):
    return compare(data, a, b, **{"margin": 0.1, **options})


def test_a_long_conversation_counts_once():
    row = compared(dataset(replies("a", [[1] * 20, 3, 2]), replies("b", [[4, 6], 3, 4])))
    assert (row["paired"], row["n"], row["mean_difference"], row["median_b"]) == (False, 6, 2, 4)
    assert row["p"] == pytest.approx(stats.ttest_ind([1, 3, 2], [5, 3, 4], equal_var=False).pvalue)
    assert (row["verdict"], row["rank_test"]) == ("unclear", "Mann-Whitney")


def test_one_conversation_a_side_has_no_test_however_many_replies():
    row = compared(dataset(replies("a", [[1, 2] * 30]), replies("b", [[4, 5] * 30])))
    assert (row["mean_difference"], row["verdict"], row["equivalent"]) == (3, "untested", None)
    assert np.isnan([row["low"], row["high"], row["p"], row["rank_p"]]).all()
    assert "at least two conversations" in row["note"]


def test_alternatives_are_compared_on_the_contexts_that_both_answered():
    data = dataset(
        replies("a", [[1, 2, 3], [2, 3, 4], [5]]),
        replies("b", [[2, 4, None], [None, 4, 6]], answers="a"),
        replies("c", [[None, 1, 9], [9, 2, None]], answers="a"),
    )
    assert data.pairs == [("a", "b"), ("a", "c"), ("b", "c")]
    row = compared(data)
    assert (row["design"], row["n"], row["replies_a"], row["mean_difference"]) == ("replies", 2, 4, 1.5)
    row = compared(data, "b", "c")
    assert (row["paired"], row["replies_a"], row["mean_difference"], row["rank_test"]) == (True, 2, -2.5, "Wilcoxon")


def test_a_flag_on_either_reply_removes_the_pair():
    other = replies("b", [[2, 9], [3, 3]], answers="a").assign(flags=["", "hostile", "", ""])
    data = dataset(replies("a", [[1, 5], [2, 2]]), other)
    row = compared(data, mask=~data.flagged)
    assert (row["mean_difference"], row["replies_a"]) == (1, 3)
    assert "no reply left" in compared(data, mask=np.zeros(8, dtype=bool))["note"]


def test_scenarios_pair_conversations_in_any_order():
    first = replies("a", [1, 2, 3, 9], role=["x", "y", "z", "only a"])
    second = replies("b", [3.4, 1.1, 2.1, 2.3], role=["z", "x", "y", "y"])
    row = compared(dataset(first, second, pair_by="role"))
    assert row["p"] == pytest.approx(stats.ttest_rel([1.1, 2.2, 3.4], [1, 2, 3]).pvalue)
    assert (row["design"], row["n"], row["note"]) == (
        "scenarios",
        3,
        "Conversations left out for want of a partner: 1.",
    )


def test_equal_ids_do_not_pair_unless_asked():
    frames = replies("a", [1, 2, 3]), replies("b", [1.1, 2.2, 3.1])
    assert not compared(dataset(*frames))["paired"]
    assert compared(dataset(*frames, pair_by="conversation_id"))["paired"]


def test_a_group_is_the_unit():
    first, second = replies("a", [1, 1, 2, 2], who=list("ppqq")), replies("b", [2, 2, 4, 4], who=list("rrss"))
    row = compared(dataset(first, second, group="who"))
    assert row["p"] == pytest.approx(stats.ttest_ind([1, 2], [2, 4], equal_var=False).pvalue)
    assert row["n"] == 8


def test_a_chatbot_that_is_one_counselor_is_compared_by_its_conversations():
    bot = replies("b", [2, 3, 4], who=["bot"] * 3)
    row = compared(dataset(replies("a", [1, 1, 2, 2], who=list("ppqq")), bot, group="who"))
    assert row["p"] < 1 and "b has a single who" in row["note"]
    row = compared(dataset(replies("a", [1, 2], who=list("pp")), bot, group="who"))
    assert np.isnan(row["p"]) and "at least two values of who" in row["note"]


def test_refits_that_disagree_take_away_a_verdict():
    frames = replies("a", [3.0, 3.01, 2.99, 3.0]), replies("b", [3.2, 3.21, 3.19, 3.2])
    scores = pd.concat(frames)["score"].to_numpy()[:, None]
    shifted_together = scores + np.array([-1, 0, 1])
    shifted_apart = scores + np.repeat([0, 1], 4)[:, None] * np.array([-0.3, 0, 0.3])
    assert compared(dataset(*frames, refits=shifted_together))["verdict"] == "higher"
    assert compared(dataset(*frames, refits=shifted_apart))["verdict"] == "unclear"


def test_no_clear_difference_is_not_equivalence():
    data = dataset(replies("a", [3, 4, 5]), replies("b", [3.1, 4, 4.9]))
    assert (compared(data)["verdict"], compared(data)["equivalent"]) == ("unclear", False)
    assert compared(data, margin=3)["equivalent"]


def test_spread_is_the_distance_from_a_systems_own_median():
    row = compared(dataset(replies("a", [[1, 5], [2, 4]]), replies("b", [[8.5, 9.5], [9, 9]])))
    assert row["spread_difference"] == pytest.approx(0.25 - 1.5)


def test_stages_never_come_from_the_compared_reply():
    own = {"stage": ["action"] * 2, "prior_stage": ["comforting"] * 2}
    data = dataset(replies("a", [1, 2], **own), replies("b", [2, 4], **own), replies("c", [3, 3], answers="a", **own))
    assert list(by_stage(data, "a", "b")["level"]) == ["comforting"]
    assert list(by_stage(data, "a", "c")["level"]) == ["action"]


def test_subgroups_are_corrected_and_small_ones_marked():
    topics = ["big"] * 12 + ["few"] * 3
    scores = np.linspace(3, 4, 15)
    data = dataset(replies("a", scores, topic=topics), replies("b", [*(scores + 0.3), 5], topic=[*topics, "only b"]))
    rows = by_metadata(data, "a", "b", "topic").set_index("level")
    assert list(rows["small"]) == [False, True, True]
    assert rows["p_holm"].min() == pytest.approx(2 * rows["p"].min())
    assert np.isnan(rows.loc["only b", "mean_difference"])


def test_matching_removes_a_gap_that_is_only_length_and_position():
    rng = np.random.default_rng(0)
    frames = [replies("a", [[0] * 6] * 30), replies("b", [[0] * 10] * 30)]
    for frame, longest, own in zip(frames, (30, 60), (0, 0.1), strict=True):
        frame["words"] = rng.integers(3, longest, len(frame))
        frame["score"] = 0.5 * np.log1p(frame["words"]) + 0.2 * np.log1p(frame["position"]) + own
    data = dataset(*frames)
    assert compared(data)["mean_difference"] > 0.4
    assert matched_difference(data, "a", "b")["mean_difference"] == pytest.approx(0.1)


def test_lengths_that_never_meet_cannot_be_matched():
    row = matched_difference(dataset(replies("a", [1, 2, 3]), replies("b", [4, 5, 6], words=[200] * 3)), "a", "b")
    assert np.isnan(row["mean_difference"]) and row["matched_share_b"] == 0


def test_a_rating_corrects_the_score_of_its_own_reply():
    rated = replies("a", [[2, 4], [3, 5], [1, 3]]).assign(feedback=[np.nan, 3, np.nan, 4.5, np.nan, np.nan])
    data = dataset(rated, replies("b", [3, 4]))
    row = corrected_mean(data, "a", (1, 5))
    assert (row["predicted"], row["observed"], row["corrected"]) == (3, 3.75, 2.25)
    assert corrected_mean(data, "b", (1, 5)) is None
    assert np.isnan(corrected_difference(data, "a", "b")["mean_difference"])
    assert np.isnan(corrected_mean(data, "a", (0, 1))["corrected"])


def test_with_everything_rated_the_correction_is_the_ratings_own_interval():
    row = corrected_mean(dataset(replies("a", [3, 3.5, 4, 2], feedback=[2, 5, 4, 3])), "a", (1, 5))
    assert (row["low"], row["high"]) == pytest.approx(tuple(stats.ttest_1samp([2, 5, 4, 3], 0).confidence_interval()))


def test_overlap_tells_like_seekers_from_unlike():
    rng = np.random.default_rng(0)

    def said(words):
        return [" ".join(rng.choice(words.split(), 12)) for _ in range(60)]

    texts = {"a": said("job boss fired rent"), "b": said("job boss fired rent"), "c": said("smoke quit pack lungs")}
    frames = (replies(system, [3] * 60) for system in texts)
    data = dataset(*frames, cues={"position": rng.normal(size=180)}, seeker_texts=texts)
    assert overlap(data, "a", "b", BUILT_IN)["overlap"] > 0.7
    assert overlap(data, "a", "c", BUILT_IN)["overlap"] == 0
