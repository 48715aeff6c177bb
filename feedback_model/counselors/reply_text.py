"""Tell a counselor's reply from the reasoning around it. When in doubt there is no reply, and nothing is scored."""

import json
import re

_REPLY = r"(?:(?:my|the|your|final|next|counsell?or(?:['’]s)?) ){0,3}(?:reply|response|message)(?: to the seeker)?"
_REASONING = (
    r"(?:(?:my|your) )?(?:stage|skill|thinking|thoughts?|reasoning|rationale|explanation|analysis|request|task|format)"
)
_SPEAKER = r"(?:counsell?or|assistant)"


def _label(names: str) -> str:
    """`Name:` at the start of a line, in any Markdown dress; a heading or a bold line needs no colon."""
    marks = r"[ \t*_`]{0,8}"
    return (
        rf"^[ \t>#*_`•-]{{0,12}}(?:(?:step |line )?\d[.):]{marks})?{names}{marks}"
        rf"(?:[:：](?:[*_`]{{1,3}}(?=\s|$))?|[–—-](?=\s)|$)"
    )


_FLAGS = re.IGNORECASE | re.MULTILINE
_REPLY_LINE = re.compile(_label(_REPLY), _FLAGS)
_REPLY_INLINE = re.compile(r"(?<=[\s|;,.])[*_]{0,2}(?:Final reply|Reply)[*_]{0,2}:[*_]{0,2}")
_SPEAKER_LINE = re.compile(_label(_SPEAKER), _FLAGS)
_SCRIPT_LINE = re.compile(_label(f"(?:{_SPEAKER}|seeker|user)"), _FLAGS)
_REASONING_LINE = re.compile(_label(_REASONING), _FLAGS)
_REASONING_INLINE = re.compile(r"\b(?:Stage|Skill|Thinking|Reasoning)[*_]{0,2}:")
_COMMENT = r"^[ \t*_(]{0,8}(?:note\W{1,4})?(?:in )?(?:this|the above) (?:reply|response|message) "
_NOT_THE_REPLY = re.compile(f"{_label('(?:seeker|user)')}|{_COMMENT}", _FLAGS)
_PREAMBLE = re.compile(r"(?:\w+[,!.] )?here(?:['’]s| is) [^\n:]{0,60}\b(?:reply|response|message)\b[^\n:]{0,40}:", re.I)
_PLACEHOLDER = re.compile(r"\W*(?:your|the|my) (?:next )?message(?: to the seeker)?\W*", re.IGNORECASE)
_SIGN_OF_REASONING = re.compile(
    r"[\n:{<]|\b(?:seeker|user|client|counsell?or|person|stage|skill|strategy|exploration|comforting|reply|response"
    r"|let me think|I(?: should| need to| will| must|['’]ll)|(?:they|he|she) (?:is|are|seems?|feels?|needs?))\b",
    re.IGNORECASE,
)
_FENCE = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)
_TAGGED = re.compile(r"<reply>(.*?)</reply>", re.DOTALL | re.IGNORECASE)


def split_reply(answer: str, *, reasons: bool) -> tuple[str, str] | None:
    """The reasoning and the reply, or None if they cannot be told apart. `reasons`: the prompt asked for reasoning.

    >>> split_reply('**Stage:** action\\n**Reply:** "Shall we make a plan?"', reasons=True)
    ('**Stage:** action', 'Shall we make a plan?')
    """
    answer = answer.replace("\r\n", "\n").strip()
    if fenced := _FENCE.fullmatch(answer):
        answer = fenced[1].strip()
    reasons = reasons or bool(_REASONING_LINE.match(answer))
    parts = _from_json(answer) or _from_tags(answer) or (_after_label if reasons else _after_preamble)(answer)
    if parts is None:
        return None
    before, rest = parts[0], _without_labels(parts[1])
    if not reasons and _SCRIPT_LINE.search(rest):
        # The model wrote out a dialogue, often the one that it was shown, and no label says which line is its reply.
        return None
    ends = [_NOT_THE_REPLY.search(rest), _REASONING_LINE.search(rest) if reasons else None]
    end = min((found.start() for found in ends if found), default=len(rest))
    reply = _unquoted(rest[:end].strip().removesuffix("---").strip())
    if not reply.strip("*_`-. \n") or _PLACEHOLDER.fullmatch(reply) or (reasons and _still_mixed(reply)):
        return None
    return f"{before.strip()}\n{rest[end:].strip()}".strip(), reply


def _from_json(answer: str) -> tuple[str, str] | None:
    try:
        fields = json.loads(answer) if answer.startswith("{") else {}
    except (ValueError, RecursionError):
        return None
    names = [name for name in fields if re.fullmatch(_REPLY, name.replace("_", " "), re.IGNORECASE)]
    if len(names) != 1 or not isinstance(fields[names[0]], str):
        return None
    reply = fields.pop(names[0])
    return "\n".join(f"{name}: {value}" for name, value in fields.items()), reply


def _from_tags(answer: str) -> tuple[str, str] | None:
    pieces = _TAGGED.split(answer)
    return (pieces[0] + pieces[2], pieces[1]) if len(pieces) == 3 else None


def _after_label(answer: str) -> tuple[str, str] | None:
    labels = list(_REPLY_LINE.finditer(answer))
    final = [label for label in labels if "final" in label[0].lower()]
    found = next(iter(final or labels), None) or _REPLY_INLINE.search(answer) or _SPEAKER_LINE.search(answer)
    if found:
        return answer[: found.start()], answer[found.end() :]
    # A model may skip the reasoning and simply answer: one paragraph that talks to the seeker, not about them.
    return None if _SIGN_OF_REASONING.search(answer) else ("", answer)


def _after_preamble(answer: str) -> tuple[str, str]:
    found = _PREAMBLE.match(answer)
    return (found[0], answer[found.end() :]) if found else ("", answer)


def _without_labels(text: str) -> str:
    text = text.strip()
    while found := _REPLY_LINE.match(text) or _SPEAKER_LINE.match(text):
        text = text[found.end() :].strip()
    return text


def _unquoted(reply: str) -> str:
    """Models quote their reply as the conversation was quoted to them, or set it off in Markdown."""
    if all(line.startswith(">") for line in reply.splitlines()):
        reply = re.sub(r"^> ?", "", reply, flags=re.MULTILINE)
    if reply.count("**") == 1:
        # The other half went with a label that was set in bold together with the reply.
        reply = reply.removesuffix("**")
    for opening, closing in (("**", "**"), ("*", "*"), ("“", "”"), ('"', '"')):
        inner = reply[len(opening) : -len(closing)]
        if reply.startswith(opening) and reply.endswith(closing) and closing not in inner.replace('\\"', ""):
            reply = inner.replace('\\"', '"').replace("\\n", "\n").strip()
    return reply


def _still_mixed(reply: str) -> bool:
    """A second reply, more reasoning on the same line, or a quoted reply with remarks after it."""
    return bool(
        _REPLY_LINE.search(reply)
        or _SPEAKER_LINE.search(reply)
        or _REASONING_INLINE.search(reply)
        or re.match(r'["“][^"“”]+["”][ \t]*[\n(]', reply)
    )
