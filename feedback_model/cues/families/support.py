"""The language of support, and of its opposite."""

from functools import partial

from feedback_model.cues.cue import presence, rate

_has = partial(presence, family="support", input=True)

CUES = (
    _has(
        "validation",
        "Validation",
        "a phrase that accepts the seeker's feeling, such as 'that makes sense'",
        direction=1,
        more="Tell the seeker why their reaction makes sense.",
    ),
    _has(
        "affirmation",
        "Praising phrase",
        "praise for a strength or an effort, such as 'that took courage'",
        direction=1,
        more="Point to a real strength or effort of theirs.",
    ),
    _has(
        "advice",
        "Advising phrase",
        "a suggestion, such as 'you could' or 'have you tried'",
        more="Offer one concrete option that they are free to turn down.",
        less="Hold back advice.",
    ),
    _has(
        "directive",
        "Giving an order",
        "an order, such as 'you need to' or a clause that starts with 'stop'",
        direction=-1,
        less="Do not tell the seeker what they must do.",
    ),
    _has(
        "warning",
        "Warning",
        "a warning or a confrontation, such as 'if you keep' or 'don't you think'",
        direction=-1,
        less="Do not warn or argue.",
    ),
    _has(
        "minimizing",
        "Playing it down",
        "a phrase that plays the trouble down, such as 'it could be worse'",
        direction=-1,
        less="Do not play the trouble down.",
    ),
    rate(
        "hedge",
        "Tentative words",
        "Words for likelihood, seeming, conditions and approximation, such as maybe, if and a bit",
        family="support",
        input=True,
        more="Be tentative.",
    ),
    _has(
        "self_disclosure",
        "Phrase about oneself",
        "a phrase about the counselor's own life, such as 'happened to me'",
        less="Keep your own story out of it.",
    ),
    _has("politeness", "Politeness", "a courtesy such as 'please' or 'thank you'", more="Be courteous."),
    _has(
        "presence",
        "Offering company",
        "an offer of company, such as 'I am here' or 'take your time'",
        direction=1,
        more="Let them know that you are there and that there is no hurry.",
    ),
    _has("referral", "Mention of professional help", "a word for professional or emergency help"),
    _has("greeting", "Greeting", "a greeting", input=False),
    _has("farewell", "Farewell", "a farewell or a parting wish", input=False),
    _has("humour", "Humour", "laughter or a word for joking", input=False),
)
