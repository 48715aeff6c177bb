"""The markers that chatbots put in an answer for their page to show as links, cards and footnotes."""

import json
import re

# ChatGPT brackets a marker with characters of private use: U+E200, its kind, U+E202 before each value, and U+E201.
_CHATGPT = re.compile(r"( ?)\ue200([^\ue200-\ue202]*+)((?:\ue202[^\ue200-\ue202]*+)*+)\ue201")
_MARKERS = (
    r"【[^【】†\n]{1,40}†[^【】\n]{0,200}】",  # OpenAI's assistants and browsing
    r"(?:&#8203;|\u200b)?:contentReference\[oaicite:\d+\]\{index=\d+\}",
    r"(?:file)?cite(?:turn\d+[a-z]+\d+)++",  # ChatGPT's, once copied
    r"\(\[[^\[\]\n]{1,100}\]\([^\s()]{1,500}utm_source=(?:chatgpt\.com|openai)\)\)",
    r"\[(?:oaicite|cite|citation|web|source): ?\d[\d, –-]{0,60}\]|\[cite_end\]|\[doc\d+\]",  # Gemini, DeepSeek, Azure
    r"\[\^\d{1,3}\^\](?:\[\d{1,3}\])?",  # Copilot
    r"<grok:render [^<>]{0,300}>(?:\s*<argument[^<>]{0,100}>[^<>]{0,100}</argument>){0,9}\s*</grok:render>",
)
_MARKER = re.compile(rf" ?(?:{'|'.join(_MARKERS)})|\[cite_start\]|[\ue203\ue204\ue206]")
# Every marker has one of these, which are quick to look for.
_SIGNS = re.compile(r"[【\ue200-\ue206]|\[[\d^]|\[(?:oai|cit|web|source|doc)|citeturn|utm_source=|<grok:")
# Perplexity's numbers cling to the end of a sentence, which the items of a list do not.
_NUMBERS = re.compile(r"(?:(?<=[a-z]{3})|(?<=[a-z][.,;!?]))(?:\[\^?\d{1,2}\]){1,20}(?=[\s.,;:!?]|$)")


def without_citations(text: str) -> str:
    """An entity or a link keeps its name.

    >>> without_citations("Rest helps.【4:0†source】")
    'Rest helps.'
    """
    if not _SIGNS.search(text):
        return text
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
