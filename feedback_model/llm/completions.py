"""Read a chat completion. Only a whole, normally ended answer to the whole prompt is `ok`."""

import re
from typing import Any

from feedback_model.llm.calls import OK, Answer, Call
from feedback_model.readers.cleaning.reasoning import split_reasoning

# Servers word `finish_reason` in their own ways. One that is none of these is `unfinished`.
_NORMAL = ("stop", "stop_sequence", "eos", "eos_token", "end_turn", "complete", "completed")
_USUAL = ("length", "content_filter", "error")
_ABNORMAL = {
    "refused": re.compile(r"filter|safety|refus|sensitive|guardrail|prohibited|block|recitation|spii|moderat|toxic"),
    "truncated": re.compile(r"length|max.*tokens|context_window"),
    "server_error": re.compile(r"error|abort|cancel|time_?out|resource"),
}
_DETAILS = {
    "refused": "stopped by the provider's content filter",
    "truncated": "cut at the token limit; raise --max-tokens",
    "server_error": "the server gave up part of the way through",
    "unfinished": "the answer did not end normally",
    "empty": "the model returned no text",
}
_MID_SENTENCE = re.compile(r"(?:\w [\w'’]*[a-z]|,)\Z")
# No context window is smaller. A count below this is more likely a stand-in, or leaves out what the server had cached.
SMALLEST_WINDOW = 250
WIDEN_THE_CONTEXT = "Raise the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx)"


def read_completion(body: Any) -> Answer | None:
    """The first choice of a completion, or None if `body` is not one, or reports an error."""
    try:
        choice = body["choices"][0]
        # Gemini leaves the message out of a choice that it has filtered.
        message = (choice.get("message") or {}) if choice.get("finish_reason") else choice["message"]
        text, thought = split_reasoning(plain_text(message.get("content")))
        usage = body.get("usage") or {}
        prompt_tokens, completion_tokens = _prompt_tokens(usage), int(usage.get("completion_tokens") or 0)
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
        return None
    if body.get("error") or choice.get("error"):
        return None
    status, detail = _ending(choice, text)
    if message.get("refusal"):
        status, detail = "refused", plain_text(message["refusal"]) or _DETAILS["refused"]
    return Answer(
        status=status,
        text=text,
        reasoning=thought or plain_text(message.get("reasoning_content") or message.get("reasoning")),
        detail=detail,
        model=plain_text(body.get("model")),
        prompt_tokens=prompt_tokens,
        completion_tokens=completion_tokens,
    )


def _ending(choice: dict[str, Any], text: str) -> tuple[str, str]:
    """The status and its detail. A gateway may call it a stop, and pass the provider's own reason beside that."""
    reason, native = (str(choice.get(name) or "").strip() for name in ("finish_reason", "native_finish_reason"))
    for given in (reason, native):
        for status, pattern in _ABNORMAL.items():
            if pattern.search(given.lower()):
                return status, _DETAILS[status] + f" ({given[:80]})" * (given not in _USUAL)
    if reason and reason.lower() not in _NORMAL:
        return "unfinished", f"{_DETAILS['unfinished']} ({reason[:80]})"
    if not reason and stops_mid_sentence(text):
        return "unfinished", "the answer stops in mid-sentence, and the server gave no reason"
    return (OK, "") if text else ("empty", _DETAILS["empty"])


def _prompt_tokens(usage: dict[str, Any]) -> int:
    """Most servers count cached tokens in `prompt_tokens`. Where the cached are the more, this one does not."""
    counted = int(usage.get("prompt_tokens") or 0)
    cached = int((usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0) or sum(
        int(usage.get(name) or 0) for name in ("cache_read_input_tokens", "cache_creation_input_tokens")
    )
    return counted + cached if cached > counted else counted


def plain_text(content: Any) -> str:
    if isinstance(content, list):
        parts = [part for part in content if isinstance(part, dict) and part.get("type") == "text"]
        content = "".join(str(part.get("text") or "") for part in parts)
    # JSON can spell half of a surrogate pair, which no file can hold.
    return content.encode(errors="replace").decode().strip() if isinstance(content, str) else ""


def stops_mid_sentence(text: str) -> bool:
    """All that can be told where the reason for an answer's end is not known.

    >>> stops_mid_sentence("I hear that you"), stops_mid_sentence("I hear you."), stops_mid_sentence("Verdict: tie")
    (True, False, False)
    """
    return bool(_MID_SENTENCE.search(text[-100:]))


def counted_too_few(call: Call, answer: Answer) -> bool:
    """Whether the server's count is too low for the whole prompt. Ollama drops what does not fit, and says nothing.

    A word is at least one token. A count that is exactly a window's size, a power of two, needs less of a shortfall.
    """
    words = sum(len(re.findall(r"\w\S*", message["content"])) for message in call.messages)
    counted = answer.prompt_tokens
    fills_a_window = counted >= 1024 and counted.bit_count() == 1
    return 0 < counted < 0.9 * (call.estimated_tokens if fills_a_window else words)


def prompt_was_cut(call: Call, answer: Answer) -> bool:
    return answer.prompt_tokens >= SMALLEST_WINDOW and counted_too_few(call, answer)
