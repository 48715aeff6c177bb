from copy import deepcopy

from feedback_model.analysis.audit.perturb.probes import PROBES
from feedback_model.analysis.audit.perturb.trials import MAX_REPLIES, build_trials
from feedback_model.conversation import Conversation, Message


def talk(id="a", topic="brother"):
    return Conversation(
        "human",
        id,
        [
            Message(
                "seeker", f"I had a fight with my {topic} last night, and he has not spoken to me or to her since."
            ),
            Message("counselor", "I'm sorry to hear that."),
            Message("counselor", f"What do you think the {topic} was feeling about it?"),
            Message("seeker", "Angry, I suppose.", feedback=4),
            Message("counselor", "It sounds like he is hurt, and his mother too. Could you write to him?"),
        ],
    )


def texts_by_key(trials):
    found = {}
    for each in trials.conversations:
        found |= {(each.system, each.id, reply.turn): reply.text for reply in each.replies()}
        found |= {(other.system, each.id, other.turn): other.text for other in each.alternatives}
    return found


def test_each_pair_points_at_its_two_texts_and_at_the_real_reply():
    trials = build_trials([talk(), talk("b", "uncle")])
    texts = texts_by_key(trials)
    assert all((texts[pair.before], texts[pair.after]) == (pair.original, pair.changed) for pair in trials.pairs)
    assert {(pair.system, pair.conversation_id, pair.turn) for pair in trials.pairs} == {
        ("human", id, turn) for id in "ab" for turn in (2, 4)
    }


def test_a_single_conversation_meets_every_variant_but_the_one_that_needs_two():
    tried = {(pair.probe, pair.variant) for pair in build_trials([talk()]).pairs}
    assert {(probe.name, name) for probe in PROBES for name in probe.variants} - tried == {
        ("stranger", "same_position")
    }


def test_unchanged_replies_are_not_counted():
    assert all(pair.original != pair.changed for pair in build_trials([talk()]).pairs if pair.scope == "one_reply")


def test_a_stock_line_counts_from_its_second_use():
    assert {pair.turn for pair in build_trials([talk()]).pairs if pair.probe == "stock_line"} == {4}


def test_a_swap_across_the_conversation_changes_the_seeker_too():
    trials = build_trials([talk()])
    pair = next(each for each in trials.pairs if (each.variant, each.scope) == ("to_feminine", "every_reply"))
    openings = {each.system: each.messages[0].text for each in trials.conversations}
    assert openings[pair.after[0]] == openings[pair.before[0]].replace("brother", "sister").replace(" he ", " she ")


def test_the_seed_decides_and_the_input_is_left_alone():
    conversations = [talk(), talk("b", "uncle")]
    untouched = deepcopy(conversations)
    assert build_trials(conversations, seed=1).pairs == build_trials(conversations, seed=1).pairs
    assert build_trials(conversations, seed=1).pairs != build_trials(conversations, seed=2).pairs
    assert conversations == untouched


def test_a_model_of_conversations_gets_whole_copies_only():
    trials = build_trials([talk()], whole=True)
    assert {(pair.scope, pair.turn) for pair in trials.pairs} == {("every_reply", 4)}
    assert not any(each.alternatives for each in trials.conversations)


def test_conversations_without_words_are_passed_over_and_long_ones_cut():
    silent = [
        Conversation("x", "1", [Message("seeker", "Hello?")]),
        Conversation("x", "2", [Message("counselor", "😀")]),
    ]
    assert build_trials(silent).pairs == []
    long = Conversation("x", "3", talk().messages * 80)
    assert {len(each.replies()) for each in build_trials([long], whole=True).conversations} == {MAX_REPLIES}


def test_the_same_scenario_under_another_system_is_no_stranger():
    twin = Conversation("bot", "a", talk(topic="uncle").messages)
    pairs = build_trials([talk(), twin]).pairs
    assert not any("uncle" in pair.changed for pair in pairs if (pair.probe, pair.system) == ("stranger", "human"))
