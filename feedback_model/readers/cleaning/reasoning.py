"""A model's reasoning and control tokens, in the forms that chat templates give them."""

import re

from feedback_model.readers.cleaning.mentions import is_mentioned

_NAMES = (
    "think thinking thought thoughts thought_process chain_of_thought reasoning reasoning_content reason analysis "
    "scratchpad inner_monologue internal_monologue antThinking seed:think mm:think "
    "tool_call tool_calls tool_use tool_code tool_result tool_response function_calls function_results"
)
# What opens and what closes a block. To support another model, add its pair.
_BLOCKS = (
    *((f"<{name}>", f"</{name}>") for name in _NAMES.split()),
    *((f"<|{name}|>", f"<|/{name}|>") for name in ("think", "thinking")),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|>"),
    ("<|start|>assistant<|channel|>analysis<|message|>", "<|end|>"),
    ('<details type="reasoning"', "</details>"),
    ("<details>\n<summary>Think", "</details>"),
    ("<details><summary>Think", "</details>"),
    ("Thinking...\n", "...done thinking."),
)
# Every form has one of these, which are quick to look for.
_SIGNS = ("<", "◁", "THINK]", "assistantfinal", "done thinking.")
_OPENING = re.compile("|".join(f"({re.escape(opening)})" for opening, _ in _BLOCKS), re.IGNORECASE)
_CLOSING = [re.compile(re.escape(closing), re.IGNORECASE) for _, closing in _BLOCKS]
# A chat template may have written the opening tag itself, and a server may have dropped Harmony's tokens.
_LONE_CLOSING = re.compile(
    r"</(?:\w+:)?(?:think|thinking|thought|reasoning) ?>|◁/think▷|\[/THINK]|assistantfinal", re.I
)
# What a chatbot's page shows in place of the reasoning, and a copy of the page brings along.
_TOOK = re.compile(r"(?:Thought|Reasoned) for (?:\d[\dms ]{0,10}|a (?:few|couple of) )(?:seconds?)?\s*\n\s*")
# Where a model wraps its answer, the blocks before it are its own, whatever they are called.
_ANSWER = re.compile(r"<(answer|final_answer|response|reply|output|final)>", re.IGNORECASE)
_TOKEN = r"(?:<[|｜][\w▁]{2,30}[|｜]>|<(?:start|end)_of_turn>|<turn\|>|<eos>)"
_FIRST_TOKENS = re.compile(rf"\A(?:{_TOKEN}(?:(?:assistant|model|final)(?=[<\n]))?\s*+)+")
_LAST_TOKENS = re.compile(rf"(?:\s*+{_TOKEN})++\Z")


def split_reasoning(text: str) -> tuple[str, str]:
    """A model's answer and its reasoning. An answer that is cut off inside its reasoning is empty.

    >>> split_reasoning("<think>They are tired.</think>\\nThat sounds draining.")
    ('That sounds draining.', 'They are tired.')
    >>> split_reasoning("Some models write <think> and </think> around it.")[1]
    ''
    """
    if took := _TOOK.match(text):
        return text[took.end() :], ""
    if not any(map(text.__contains__, _SIGNS)):
        return text, ""
    said: list[str] = []
    thoughts: list[str] = []
    start, opening = 0, _OPENING.search(text)
    lone = _LONE_CLOSING.search(text, 0, opening.start() if opening else len(text))
    if lone and not is_mentioned(lone):
        thoughts.append(text[: lone.start()])
        start = lone.end()
    while opening:
        closing = _CLOSING[(opening.lastindex or 1) - 1].search(text, opening.end())
        before = text[start : opening.start()]
        if not closing:
            if not before.strip() and not is_mentioned(opening) and opening[0][0] in "<[◁":
                thoughts.append(text[opening.end() :])
                start = len(text)
            break
        if not is_mentioned(opening) or (opening.start() == 0 and not is_mentioned(closing)):
            said.append(before)
            thoughts.append(text[opening.end() : closing.start()])
            start = closing.end()
        opening = _OPENING.search(text, closing.end())
    answer = "\n".join(filter(None, map(str.strip, (*said, text[start:]))))
    bare = _unwrapped(answer)
    return bare if thoughts or bare != answer else text, "\n".join(map(str.strip, thoughts))


def open_block(line: str) -> tuple[re.Match[str], re.Pattern[str]] | None:
    """The tag of a block that is still open at the end of this line, and what would close it."""
    if not any(map(line.__contains__, (*_SIGNS, "Thinking..."))):
        return None
    opening = _OPENING.search(line := line.rstrip() + "\n")
    while opening:
        closing = _CLOSING[(opening.lastindex or 1) - 1]
        if not (closed := closing.search(line, opening.end())):
            return opening, closing
        opening = _OPENING.search(line, closed.end())
    return None


def _unwrapped(answer: str) -> str:
    """The answer without the chat template's tokens, and without a tag around it."""
    answer = _FIRST_TOKENS.sub("", answer)
    if end := _LAST_TOKENS.search(answer, max(len(answer) - 200, 0)):
        answer = answer[: end.start()]
    # With a space before it, this is a person's mark of sarcasm.
    if "<s>" not in answer and not answer.endswith(" </s>"):
        answer = answer.removesuffix("</s>")
    opening = _ANSWER.search(answer) if answer.startswith("<") else None
    if opening and answer.lower().endswith(closing := f"</{opening[1].lower()}>"):
        return answer[opening.end() : -len(closing)].strip()
    return answer
