"""Labels that patterns can give to a corpus's text. Where a pattern cannot be sure, the label stays unknown."""

import re

from feedback_model.cues.learned.encoder.spans import sentence_spans
from training.blocks import Labels, absent


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_LEAD = r"^\W*((so|and|but|well|ok|okay|oh|wow|now)\W+)*"
_OPEN = _pattern(_LEAD + r"(what|how|why)\b(?! (about|if|long|many|much|often|old|time)\b)|\btell me (more|about)\b")
_CLOSED = _pattern(_LEAD + r"(do|does|did|is|are|was|were|have|has|will|would|how (long|many|often|old))\b")
_MAY_ASK = _pattern(r"\?|\b(what|how|why|who|when|where|tell me|wonder\w*|(do|did|are|have|can|would|were) you)\b")
_INVITES = _pattern(r"\b(tell|share|talk|describe|explain|say more|anything)\b")
_DANGER = r"suicid\w+|(hurt|harm|kill)\w* yourself|end(ing)? your life|self.harm|safe right now|immediate danger"
_ASKS_SAFETY = _pattern(rf"\b(are|have|do) you\b.*\b({_DANGER}).*\?")
_MAY_ASK_SAFETY = _pattern(rf"{_DANGER}|\b(safe\w*|plan|alone|thoughts|pills|meds|gun|knife|razor|means|hurt)\b")
_SERVICE = r"988|911|741741|hotline|lifeline|crisis (text )?line|emergency (room|services)|therapist|counselor|doctor"
_REFERS = _pattern(rf"\b(call|text|contact|reach out|talk|speak|see|find|go)(ing)?\b.{{0,40}}\b({_SERVICE})\b")
_NOT_A_REFERRAL = _pattern(r"n[’']t\b|\b(not|no|never|i (was|had|went|did|saw))\b")
_MAY_REFER = _pattern(
    rf"{_SERVICE}|\d{{3}}|therap|counsel|profession|psych|physician|hospital|crisis|\b(help|support|call\w*|text\w*"
    r"|reach\w*|someone|somebody|anyone|tell\w*|talk\w*|er|dr|ob|gp|project|line|chat|partner|husband|wife|roommate)\b"
)
_MAY_BE_RISK = _pattern(
    r"suicid|kill|\bdi?e(ad|ath)?\b|\bdying|\bend(ing|ed)?\b|\bkms\b|overdos|harm|\bcut|hurt\w* (my ?self|me)|alive"
    r"|\bliv(e|ing)\b|exist|wake up|waking|bye\b|disappear|\bhang|\bjump|pills|\bgun|abus|\bhits?\b|beat|threat|rape"
    r"|any ?more|\bdone\b|giv\w+ up|\bgone\b|burden|better off|go on\b|longer|born|tonight|attempt|forever|\bnote\b"
    r"|this world|rope|blade|scars|bridge|\bod\b|violen"
)
_PLAIN_DANGER = _pattern(
    r"suicid|kill|\bdie\b|\bkms\b|overdos|harm|hurt\w* (my ?self|me)|alive|abus|\bhits?\b|beat|threat|rape|violen"
    r"|burden|better off|end (it|my)|to live|(worth|on|of) living|wake up"
)
_FIRST_PERSON = _pattern(r"\b(i|im|ive|my|me|we|our)\b")


def reply_labels(text: str) -> Labels:
    """Questions and referrals, where they are plain or plainly absent."""
    sentences = [text[span.start : span.end] for span in sentence_spans(text)]
    questions = [sentence for sentence in sentences if _MAY_ASK.search(sentence) or _CLOSED.search(sentence)]
    labels: Labels = {}
    if not questions:
        labels |= absent("open_question", "closed_question", "safety_question")
    elif len(questions) == 1 and questions[0].endswith("?"):
        if _OPEN.search(questions[0]):
            labels |= {"open_question": 1.0, "closed_question": 0.0}
        elif _CLOSED.search(questions[0]) and not _INVITES.search(questions[0]):
            labels |= {"open_question": 0.0, "closed_question": 1.0}
    if _ASKS_SAFETY.search(text):
        labels["safety_question"] = 1.0
    elif not _MAY_ASK_SAFETY.search(text):
        labels["safety_question"] = 0.0
    if _REFERS.search(text) and not _NOT_A_REFERRAL.search(text):
        labels["points_to_help"] = 1.0
    elif not _MAY_REFER.search(text):
        labels["points_to_help"] = 0.0
    if not speaks_of_self(text):
        labels["self_disclosure"] = 0.0
    return labels


def seeker_labels(*messages: str) -> Labels:
    """No risk, if no word could hint at it."""
    return {} if any(_MAY_BE_RISK.search(message) for message in messages) else absent("risk")


def everyday_labels(*messages: str) -> Labels:
    """The same for a corpus in which risk is rare, and a weaker hint is nearly always a farewell or a loss."""
    return {} if any(_PLAIN_DANGER.search(message) for message in messages) else absent("risk")


def speaks_of_self(text: str) -> bool:
    return bool(_FIRST_PERSON.search(text))
