"""Where the conversation stands, and what the seeker has said so far. No reply can change these."""

from functools import partial

import numpy as np

from feedback_model.conversation import COUNSELOR
from feedback_model.cues.cue import OWN_LIST, Cue
from feedback_model.cues.exchanges import ratio
from feedback_model.cues.families.psychological import tone_of

_cue = partial(Cue, family="context", group="context", input=True)
_SILENT = "the seeker has said nothing yet"


def _so_far(name: str, label: str, wordlist: str) -> Cue:
    return _cue(
        f"seeker_{name}",
        f"Seeker so far: {label}",
        f"The seeker's {label} per 100 words so far.",
        lambda batch: 100 * ratio(batch.seeker_so_far(batch.seeker.count(wordlist)), batch["seeker_words"]),
        unit="per 100 words",
        source=OWN_LIST,
        undefined=_SILENT,
    )


def _just_now(name: str, label: str, wordlist: str, *, input: bool = True) -> Cue:
    return _cue(
        f"seeker_last_{name}",
        f"Seeker's last message: {label}",
        f"1 if the message being answered has {label}, else 0.",
        lambda batch: batch.seeker_last(batch.seeker.count(wordlist) > 0).astype(float),
        unit="0 or 1",
        source=OWN_LIST,
        input=input,
    )


CUES = (
    _cue(
        "position", "Position", "The number of replies before this one.", lambda batch: batch.position, unit="replies"
    ),
    _cue(
        "counselor_opened",
        "Counselor spoke first",
        "1 if the conversation starts with a counselor's message, else 0.",
        lambda batch: np.array(
            [batch.conversations[n].messages[0].speaker == COUNSELOR for n in batch.conversation], float
        ),
        unit="0 or 1",
    ),
    _cue(
        "seeker_words",
        "Seeker so far: words",
        "The words that the seeker has said so far.",
        lambda batch: batch.seeker_so_far(batch.seeker.words),
        unit="words",
    ),
    _cue(
        "seeker_message_length",
        "Seeker so far: words per turn",
        "The seeker's words so far, divided by their turns with words.",
        lambda batch: ratio(batch["seeker_words"], batch.seeker_so_far(batch.seeker.words > 0)),
        unit="words",
        undefined=_SILENT,
    ),
    _cue(
        "seeker_tone",
        "Seeker so far: tone",
        "The mean tone of the seeker's turns so far.",
        lambda batch: ratio(
            batch.seeker_so_far(np.nan_to_num(tone_of(batch.seeker))), batch.seeker_so_far(batch.seeker.words > 0)
        ),
        unit="-1 to 1",
        undefined=_SILENT,
    ),
    _cue(
        "seeker_wording",
        "Seeker so far: wording",
        "The rating that a ridge regression expects from the seeker's words and word pairs so far, recent ones first.",
        lambda batch: batch.measured("seeker_wording"),
        needs=("seeker_wording",),
        unit="standard deviations",
        source="the model's training ratings",
        direction=1,
    ),
    _so_far("gratitude", "thanks", "gratitude"),
    _so_far("agreement", "agreement", "agreement"),
    _so_far("pushback", "objections", "pushback"),
    _so_far("negation", "negations", "negation"),
    _so_far("distress", "painful feelings", "negative_feeling"),
    _so_far("self_focus", "first-person pronouns", "pronoun_i"),
    _cue(
        "seeker_last_words",
        "Seeker's last message: words",
        "The words of the message being answered.",
        lambda batch: batch.seeker_last(batch.seeker.words),
        unit="words",
    ),
    _cue(
        "seeker_last_tone",
        "Seeker's last message: tone",
        "The tone of the message being answered.",
        lambda batch: batch.seeker_last(tone_of(batch.seeker)),
        unit="-1 to 1",
        undefined="that message has no words",
    ),
    _cue(
        "seeker_last_question",
        "Seeker's last message: a question",
        "1 if the message being answered has a question, else 0.",
        lambda batch: batch.seeker_last(batch.seeker.total(batch.seeker_questions.any) > 0).astype(float),
        unit="0 or 1",
    ),
    _just_now("gratitude", "thanks", "gratitude"),
    _just_now("pushback", "an objection", "pushback"),
    _just_now("self_harm", "words for self-harm", "self_harm", input=False),
)
