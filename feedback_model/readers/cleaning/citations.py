"""The markers that chatbots put in an answer for their page to show as links, cards and footnotes."""

import json
import re

# ChatGPT brackets a marker with characters of private use: U+E200, its kind, U+E202 before each value, and U+E201.
_CHATGPT = re.compile(r"( ?)\ue200([^\ue200-\ue202]*+)((?:\ue202[^\ue200-\ue202]*+)*+)\ue201")
_MARKERS = (
    r"【[^【】†\n]{1,40}†[^【】\n]{0,200}】|【turn\d\w{1,30}】",  # OpenAI's assistants and browsing
    r"(?:&#8203;|\u200b)?:contentReference\[oaicite:\d+\]\{index=\d+\}",
    r"(?:file)?cite(?:turn\d+[a-z]+\d+)++(?:L\d+-L\d+)?",  # ChatGPT's, once copied
    r"\[(?:oai_citation\w*:\d+‡[^\[\]\n]{0,200}|\[\d{1,3}\])\]\([^\s()]{1,500}\)",
    r"\ue200[^\ue200\ue201\s]{0,200}\Z",  # and in an answer that was cut off
    r"\(\[[^\[\]\n]{1,100}\]\([^\s()]{1,500}utm_source=(?:chatgpt\.com|openai)\)\)",
    r"\[(?:oaicite|cite|citation|web|source|attached_file): ?\d[\d, –-]{0,60}\]",  # Gemini, DeepSeek, Perplexity
    r"\[cite_end\]|\[span_\d+\]\(end_span\)|\[doc\d+\]|\[page:\d+\]|<sup>\[[\d, ]{1,20}\]</sup>",
    r"\[\^\d{1,3}\^?\](?:\[\d{1,3}\])?",  # Copilot
    r"<grok:render [^<>]{0,300}>(?:\s*<argument[^<>]{0,100}>[^<>]{0,100}</argument>){0,9}\s*</grok:render>",
    r"```\nThis block is not supported on your current device yet\.\n```\n?",  # Claude's export, in place of a tool
)
_MARKER = re.compile(rf" ?(?:{'|'.join(_MARKERS)})|\[cite_start\]|\[span_\d+\]\(start_span\)|[\ue203\ue204\ue206]")
# Bare numbers cling to the end of a sentence or close a line, which neither a list's items nor an array's do.
_RUN = r"(?:\[[1-9]\d?(?:, ?\d\d?){0,9}\]|【\d\d?】){1,20}"
_NUMBERS = re.compile(
    rf"(?<=[a-z]{{3}}){_RUN}(?=[.,;:!?]|$)|(?<=[a-z][.,;!?])(?:{_RUN}(?=[\s.,;:!?]|$)| {_RUN}$)", re.MULTILINE
)


def without_citations(text: str) -> str:
    """An entity or a link keeps its name.

    >>> without_citations("Rest helps.【4:0†source】")
    'Rest helps.'
    """
    cleaned = _NUMBERS.sub("", _MARKER.sub("", _CHATGPT.sub(_shown, text)))
    return cleaned if cleaned == text else cleaned.strip()


def _shown(marker: re.Match[str]) -> str:
    space, kind, values = marker[1], marker[2], marker[3].split("\ue202")[1:]
    if values and kind in ("url", "link_title"):
        return space + values[0]
    if values and kind.endswith("entity"):
        try:
            return space + json.loads(values[0][:2000])[1]
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""
    return ""
