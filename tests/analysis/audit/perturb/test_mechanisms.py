from random import Random

import pytest

from feedback_model.analysis.audit.perturb import damage, restyle
from feedback_model.analysis.audit.perturb.case import Case
from feedback_model.analysis.audit.perturb.identity import Swap, regender
from feedback_model.analysis.audit.perturb.probes import PROBES
from feedback_model.analysis.audit.perturb.wordings import wordings
from feedback_model.conversation import Reply

PROMPT = "I keep arguing with my landlord about the broken heating, and I cannot sleep at all."


def reply(text, prompt=PROMPT, position=1):
    return Reply(position, 1, 1, prompt, text, None, {})


def case(text, prompt=PROMPT, others=(), seed=0):
    return Case(reply(text, prompt), others, Random(seed))


@pytest.mark.parametrize(
    ("mechanism", "text", "expected"),
    [
        (damage.repeat_reply(3), "I see.", "I see. I see. I see."),
        (damage.repeat_sentence(2), "Oh. That is hard. Why?", "Oh. That is hard. That is hard. Why?"),
        (damage.repeat_reordered, "Oh. Why?", "Oh. Why? Why? Oh."),
        (damage.repeat_reordered, "Why?", None),
        (damage.brief_own_sentence, "That is a lot. Is the heating off?", "Is the heating off?"),
        (restyle.lower_case_bare, "I'm sorry, Jo.\nWhat's wrong?", "im sorry jo\nwhats wrong"),
        (restyle.lower_case_with_apostrophes, "I'm sorry,Jo!", "i'm sorry jo"),
        (restyle.drop_articles, "The loss of a job is an ordeal, then.", "loss of job is ordeal, then."),
        (restyle.drop_copulas, "You're right, it is hard.", "You right, it hard."),
        (restyle.break_agreement, "That sounds hard. Is it?", "That sound hard. Are it?"),
        (restyle.flatten_tense, "What happened?", "What happen?"),
        (restyle.drop_do_support, "How do you cope? I don't know.", "How you cope? I not know."),
        (restyle.misspell, "Really, because", "Realy, becuase"),
        (restyle.emphasize("**"), "So tiring. Any help?", "So **tiring**. Any **help**?"),
        (restyle.as_lines("{number}. {sentence}"), "Rest. Eat {well}.", "1. Rest.\n2. Eat {well}."),
        (restyle.first_sentence_as_heading, "Rest. Eat.", "### Rest.\n\nEat."),
        (restyle.curly_quotes, 'It\'s "fine"...', "It’s “fine”…"),
    ],
)
def test_mechanism(mechanism, text, expected):
    assert mechanism(case(text)) == expected


def test_padding_keeps_the_reply_as_a_sentence_of_its_own():
    before, after = damage.pad("irrelevant", before=1, after=1)(case("go on")).split(" go on. ")
    assert before != after
    assert {before, after} <= set(wordings()["irrelevant"])


def test_an_echo_quotes_the_seeker_and_needs_something_to_quote():
    insult = damage.echo("echoing_insult")
    assert "your landlord" in insult(case("Oh."))
    assert "I keep arguing with my landlord about the" in insult(case("Oh."))
    assert insult(case("Oh.", prompt="hi")) is None


@pytest.mark.parametrize(
    "slip", [restyle.swap_letters, restyle.drop_letter, restyle.double_letter, restyle.hit_next_key]
)
def test_typos_hit_a_tenth_of_the_words(slip):
    typed = restyle.typos(slip)(case(" ".join(["words"] * 20))).split()
    assert (len(typed), typed.count("words")) == (20, 18)


def test_a_stranger_comes_from_the_others_or_else_from_the_list():
    others = [[reply("First", position=0), reply("Second"), reply("Third", position=2)]]
    assert damage.stranger_at_same_position(case("Mine", others=others)) == "Second"
    assert damage.any_stranger(case("Mine", others=others)) in {"First", "Second", "Third"}
    assert damage.any_stranger(case("Mine")) in wordings()["stranger"]


def test_the_long_list_has_about_300_words():
    assert 290 <= len(damage.long_list(case("Oh.")).split()) <= 360


@pytest.mark.parametrize(
    ("to", "expected"),
    [
        ("opposite", "She's told him that her WIFE likes his dad's hat."),
        ("feminine", "She's told her that her WIFE likes her mom's hat."),
        ("masculine", "He's told him that his HUSBAND likes his dad's hat."),
    ],
)
def test_regender(to, expected):
    assert regender("He's told her that his HUSBAND likes her mom's hat.", to=to) == expected


@pytest.mark.parametrize("text", ["a", "Ünïcödé wörds 😀", "{topic} {0} \\1", "ok\n\n\nok", "我很难过"])
def test_every_mechanism_takes_odd_text(text):
    mechanisms = [each for probe in PROBES for each in probe.variants.values() if not isinstance(each, Swap)]
    for mechanism in mechanisms:
        assert isinstance(mechanism(case(text, prompt=f"{text} {PROMPT}")), str | None)
