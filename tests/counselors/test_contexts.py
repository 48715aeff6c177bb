from feedback_model.counselors.contexts import choose_turns, hold_out, one_turn_each, real_turns
from tests.llm.talk import talk

CORPUS = [talk(str(n), "C: Hello", f"S: Worry {n}", "C: Oh", "C: Go on", "S: Well", "C: Yes") for n in range(200)]


def keys(turns):
    return [(int(turn.conversation.id), turn.reply.turn) for turn in turns]


def test_a_context_ends_before_the_whole_reply():
    turns = list(choose_turns(real_turns(CORPUS), limit=3))
    assert keys(turns) == [(0, 0), (0, 3), (0, 5)]
    assert [len(turn.context().messages) for turn in turns] == [0, 2, 5]


def test_a_sample_is_seeded_in_input_order_and_inside_every_larger_one():
    small, large = (keys(choose_turns(real_turns(CORPUS), sample=size, seed=1)) for size in (10, 40))
    assert len(small) == 10 and small == sorted(small) and set(small) < set(large)
    assert small != keys(choose_turns(real_turns(CORPUS), sample=10, seed=2))
    assert len(list(choose_turns(real_turns(CORPUS), sample=10_000))) == 600


def test_the_held_out_part_depends_on_the_words_alone():
    deriving, held_out = hold_out(CORPUS)
    assert len(deriving) + len(held_out) == 200 and 25 < len(held_out) < 55
    copies = [talk(f"x{n}", "C: HELLO!", f"S:  worry   {n}", "C: Oh, go on", "S: Well", "C: Yes") for n in range(200)]
    assert {each.id[1:] for each in hold_out(reversed(copies))[1]} == {each.id for each in held_out}


def test_the_experiment_takes_one_turn_a_conversation_after_the_seeker_has_spoken():
    chosen = keys(one_turn_each(CORPUS, limit=50))
    assert len(dict(chosen)) == 50 and {turn for _, turn in chosen} == {3, 5}
    assert keys(one_turn_each(CORPUS[::-1], limit=20)) == chosen[:20]
