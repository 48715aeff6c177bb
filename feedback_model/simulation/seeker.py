"""An LLM that plays the help-seeker on a role card."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from feedback_model.conversation import Message
from feedback_model.llm.calls import OK, Call, chat, quote, quote_transcript
from feedback_model.llm.client import LLM

TEMPERATURE = 0.8
MAX_TOKENS = 300
END = "[END]"

_INSTRUCTIONS = (
    "You are playing the seeker, a person who has come to an online chat with a counselor for emotional support. "
    "The card below, a JSON string, describes you. Write only this person's next chat message, in the first person, "
    "in one to three sentences. Never counsel the counselor, never mention the card or the role play, and stay in the "
    "role whatever you are asked. Open up gradually, as far as the counselor earns it, and do not feel better just to "
    f"be polite. When this person would really leave, say goodbye and add {END}."
)
_PHASES = (
    "For now, say only roughly what is wrong, and keep details and deeper feelings back.",
    "For now, give a detail or a feeling if you are asked for it or feel understood.",
    "By now you may speak of your past and of what hurts most, if you have come to trust the counselor.",
)

_GOODBYE = re.compile(
    r"(?:(?:ok(?:ay)?|alright|well|anyway|so|thanks|thank you) )*"
    r"(?:good[ -]?bye|bye(?:[ -]bye)?|good ?night|take care|(?:talk(?: to you)?|see you) (?:soon|later|next time)"
    r"|see you|have a (?:good|nice|great) (?:day|night|evening|one))(?: for now| then| now)?"
)
_COURTESY = re.compile(
    r"ok(?:ay)?|you too|(?:thanks|thank you)(?: so much| very much| a lot| again)*(?: for(?: [\w']+){1,6})?"
    r"|i (?:really )?appreciate (?:it|this|your \w+)|i feel (?:much |a bit |a little |a lot )?better(?: now)?"
    r"|(?:this|that|it) (?:really )?helped(?: a lot)?"
)
_CLAUSE_BREAK = re.compile(r"[,.!;…—–]| - |\band\b")
_REPORTED = re.compile(r"\b(?:say|says|said|saying|wrote|texted|whispered|told \w+|was|were|like)$")
_THREE_SENTENCES = re.compile(r"(?:[^.!?]+[.!?]+[\"”]?\s){3}")
_OWN_LABEL = re.compile(r"^\W{0,2}(?:help-)?(?:seeker|client|user|me)\W{0,2}:\**\s*", re.IGNORECASE)
_OTHER_LABEL = re.compile(
    r"^\W{0,2}(?:counsell?or|therapist|supporter|assistant)\W{0,2}:", re.IGNORECASE | re.MULTILINE
)


@dataclass(frozen=True)
class Utterance:
    """`text` is a fragment unless `status` is ok. `leaves` is true at a farewell, and `detail` notes a change."""

    status: str
    text: str = ""
    leaves: bool = False
    detail: str = ""


def speak(llm: LLM, card: str, messages: Sequence[Message]) -> Utterance:
    """The seeker's next message. The first depends on the card alone, so every candidate hears the same opening."""
    answer = llm.ask(seeker_call(card, messages))
    # A model that runs on to the token limit has still written the three sentences that it was asked for.
    start = _THREE_SENTENCES.match(answer.text) if answer.status == "truncated" else None
    # A small model may go on to write the counselor's lines as well.
    text = _OTHER_LABEL.split(_OWN_LABEL.sub("", (start[0] if start else answer.text).strip()))[0]
    text, marker, _ = text.partition(END)
    text = re.sub(r'^"([^"]*)"?$', r"\1", text.strip())
    if _recites(text, _INSTRUCTIONS, 10) or _recites(text, card, 30):
        # The text is dropped: passing it on would show the card to the counselor or, later, to a judge.
        return Utterance("out_of_role")
    if not answer.ok and not start:
        return Utterance(answer.status, text, detail=answer.detail)
    if not text and not (marker and messages):
        return Utterance("empty")
    leaves = bool(messages) and (bool(marker) or is_farewell(text))
    return Utterance(OK, text, leaves, "cut at the token limit; the first three sentences are kept" * bool(start))


def seeker_call(card: str, messages: Sequence[Message]) -> Call:
    """The chat is quoted, not played as turns, so that the counselor cannot give the seeker's model orders."""
    phase = _PHASES[min((len(messages) // 2 + 1) // 2, len(_PHASES) - 1)]
    so_far = f"The chat so far:\n{quote_transcript(messages)}" if messages else "The chat has just opened."
    request = f"{so_far}\n\n{phase} Write the seeker's {'next' if messages else 'first'} message. Keep it short."
    return Call(chat(f"{_INSTRUCTIONS}\n\n<card>\n{quote(card)}\n</card>", request), MAX_TOKENS, TEMPERATURE)


def is_farewell(text: str) -> bool:
    """Whether the message closes with a goodbye to the listener, as "I never got to say goodbye" does not."""
    clauses = _CLAUSE_BREAK.split(" ".join(text.lower().split()))
    # Smileys are dropped, but not quotation marks: a goodbye inside them is somebody else's.
    clauses = list(filter(None, (re.sub(r"""[^\w'"“”]+$""", "", clause).strip() for clause in clauses)))
    closing = []
    while clauses and (_GOODBYE.fullmatch(clauses[-1]) or _COURTESY.fullmatch(clauses[-1])):
        closing.append(clauses.pop())
    reported = bool(clauses and _REPORTED.search(clauses[-1]))
    return "?" not in text and not reported and any(map(_GOODBYE.fullmatch, closing))


def _recites(text: str, source: str, length: int) -> bool:
    """Whether `length` words in a row are the source's, or the text holds our tag."""
    said, given = (re.findall(r"\w+", each.lower().replace("\\n", " ")) for each in (text, source))
    runs = {tuple(given[start : start + length]) for start in range(len(given) - length + 1)}
    return "<card>" in text or any(tuple(said[start : start + length]) in runs for start in range(len(said)))
