"""A model's reasoning and control tokens, in the forms that chat templates give them."""

import re

_NAMES = "think, thinking, thought, thoughts, reasoning, reason, scratchpad, inner_monologue, antThinking, seed:think"
_TOOLS = "tool_call, tool_response, function_calls, function_results"
# What opens and what closes a block. To support another model, add its pair.
_BLOCKS = (
    *((f"<{name}>", f"</{name}>") for name in f"{_NAMES}, {_TOOLS}".split(", ")),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|>"),
    ("<|start|>assistant<|channel|>analysis<|message|>", "<|end|>"),
    ('<details type="reasoning"', "</details>"),
    ("Thinking...\n", "...done thinking."),
)
# Every form has one of these, which are quick to look for.
_SIGNS = ("<", "◁", "THINK]", "assistantfinal", "done thinking.")
_OPENING = re.compile("|".join(f"({re.escape(opening)})" for opening, _ in _BLOCKS), re.IGNORECASE)
_CLOSING = [re.compile(re.escape(closing), re.IGNORECASE) for _, closing in _BLOCKS]
# A chat template may have written the opening tag itself, and a server may have dropped Harmony's tokens.
_LONE_CLOSING = re.compile(r"</(?:seed:)?(?:think|thinking|thought)>|◁/think▷|\[/THINK\]|assistantfinal", re.IGNORECASE)
# What a chatbot's page shows in place of the reasoning, and a copy of the page brings along.
_TOOK = re.compile(r"Thought for (?:\d[\dms ]{0,10}|a (?:few|couple of) )(?:seconds?)?\s*\n\s*")
_ANSWER_START = re.compile(
    r"\A(?:(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>|<\|(?:begin_of_solution|START_RESPONSE)\|>)"
)
_ANSWER = re.compile(r"<(answer|response|output|final)>(.*)</\1>", re.DOTALL | re.IGNORECASE)
_END_TOKEN = re.compile(r"(?:<[|｜][\w▁]{2,30}[|｜]>|<end_of_turn>|<turn\|>|<eos>)\Z")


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
    if lone and not _is_quoted(text, lone):
        thoughts.append(text[: lone.start()])
        start = lone.end()
    while opening:
        closing = _CLOSING[(opening.lastindex or 1) - 1].search(text, opening.end())
        before = text[start : opening.start()]
        if not closing:
            if not before.strip() and not _is_quoted(text, opening) and opening[0][0] in "<[◁":
                thoughts.append(text[opening.end() :])
                start = len(text)
            break
        if not _is_quoted(text, opening) or (opening.start() == 0 and not _is_quoted(text, closing)):
            said.append(before)
            thoughts.append(text[opening.end() : closing.start()])
            start = closing.end()
        opening = _OPENING.search(text, closing.end())
    answer = "\n".join(filter(None, map(str.strip, (*said, text[start:]))))
    bare = _unwrapped(answer, reasoned=bool(thoughts))
    return bare if thoughts or bare != answer else text, "\n".join(map(str.strip, thoughts))


def _is_quoted(text: str, tag: re.Match[str]) -> bool:
    """Whether the tag is spoken of, in backticks or as a word of a sentence."""
    before, after = text[max(tag.start() - 2, 0) : tag.start()], text[tag.end() : tag.end() + 2]
    if before.endswith(("`", '"', "'")) and after[:1] == before[-1]:
        return True
    follows_a_word = not before or (before[0].isalnum() and before[-1] == " ")
    return follows_a_word and (after[:1] in tuple(".,?!") or (after[:1] == " " and after[1:].islower()))


def _unwrapped(answer: str, *, reasoned: bool) -> str:
    if end := _END_TOKEN.search(answer, max(len(answer) - 40, 0)):
        answer = answer[: end.start()]
    answer = _ANSWER_START.sub("", answer).strip()
    wrapped = _ANSWER.fullmatch(answer) if reasoned else None
    return wrapped[2].strip() if wrapped else answer
