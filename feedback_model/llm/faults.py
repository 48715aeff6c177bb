"""Read a server's error: whom it strikes, whether it will pass, and what to change before sending again.

Providers agree neither on status codes nor on wording, so both are read. To teach it a new wording, extend a pattern
and add the provider's answer to the tests.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cached_property
from time import time
from typing import Any

from feedback_model.llm.completions import plain_text

SYSTEM_ROLE = "system_role"

# Some servers add a copy of the request. It is private, and its words could be taken for theirs.
_ECHOES = ("input", "flagged_input", "body", "messages", "prompt")
_FILTERED = re.compile(
    r"content.?(filter|policy|management|exists risk)|prohibited.content|inappropriate content|data.?inspection"
    r"|(input|prompt|content|message|request) (was|has been) flagged|invalid_prompt"
)
# In a server's own failure or a rate limit, these words may only name the service that is down.
_PERHAPS_FILTERED = re.compile(
    r"moderat|flagged|safety|unsafe|guardrail|(?<!case.)sensitive|high risk|harmful|self.harm|usage (polic|guideline)"
    r"|policy.?violation|violat\w+ (\w+ ){0,3}(polic|guideline|terms)|敏感"
)
_BAD_KEY = re.compile(
    r"(invalid|incorrect|expired|missing|revoked)\W+(\w+ )?(api.?key|access.token|credential)|invalid_api_key"
    r"|api.?key[\w ]{0,20}(not valid|invalid|expired|revoked)|authentication.(error|failed)"
)
_CLOSED = re.compile(r"(account|organi[sz]ation) (\w+ ){0,3}(suspended|deactivated|terminated|banned|flagged)")
_SPENT = re.compile(
    r"insufficient.(quota|credit|balance|funds)|credit.balance|(spend|usage|hard)_limit|key limit exceeded|arrearage"
    r"|exceeded.(your.)?current.quota|out of credits"
)
_LONG_PERIOD = re.compile(r"per.(day|month)|daily|monthly")
# Google gives a delay of seconds even when it is the day's quota that has run out, and names that quota so.
_SPENT_FOR_TODAY = "perday"
_PASSING = re.compile(
    r"per.?(min|sec)|/ ?(min|sec)|\b[rtq]p[ms]\b|throttl|concurren|resource.exhausted|allocated quota|#token-limit"
)
_RATE_LIMIT = re.compile(r"rate.?limit|too many requests")
_TOO_LONG = re.compile(
    r"context.(length|window|size|limit)|maximum context|(prompt|input)[\w ]{0,20} too long|too many tokens"
    r"|request too large|string_above_max_length|exceeds the maximum number of tokens|model token limit"
    r"|input length|maximum prompt length"
)
_UNSUPPORTED = re.compile(
    r"unsupported|not support|n't support|unrecognized|unknown|unexpected|not (permitted|allowed)|deprecated|only the"
)
_NO_SYSTEM_ROLE = re.compile(
    r"\b(system|developer)\W{0,2}(role|message|prompt|instruction)|\broles?\b[^.]{0,80}\b(system|alternate)\b"
    r"|only\W+user\W+and\W+assistant"
)
_UNITS = {"ms": 0.001, "mil": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "hou": 3600}
_SPAN = r"(\d+(?:\.\d+)?) ?(milliseconds?|ms|seconds?|secs?|s|minutes?|mins?|m|hours?|h)(?![a-z])"
_DELAY = re.compile(rf"(?:retry|again|wait|reset)[a-z ~:]{{0,24}}((?:{_SPAN} ?)+)")
_DELAY_FIELD = re.compile(r"retry_?(?:delay|after)(?:_?seconds)?\W{1,6}(\d+(?:\.\d+)?)")
_BY_CODE = {403: "forbidden", 404: "not_found", 405: "not_found", 408: "timeout", 409: "server_error"}


@dataclass(frozen=True)
class Fault:
    """An error. `code` is its HTTP status, or 200 if it came in the place of a completion and names none."""

    code: int
    body: Any
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def inside(cls, body: Any, headers: Mapping[str, str]) -> "Fault":
        """The error in an answer of status 200, which a gateway sends once the provider has begun."""
        match body:
            case [first]:
                return cls.inside(first, headers)
            case {"error": error} if error:
                body = error
            case {"choices": [{"error": error}, *_]} if error:
                body = error
        named = [str(body.get(name)) for name in ("code", "status", "status_code")] if isinstance(body, dict) else []
        return cls(next((int(code) for code in named if re.fullmatch(r"[45]\d\d", code)), 200), body, headers)

    @cached_property
    def _words(self) -> str:
        return _values(self.body).lower()

    @property
    def message(self) -> str:
        """The server's sentence, wherever it puts it."""
        body = self.body[0] if isinstance(self.body, list) and len(self.body) == 1 else self.body
        while isinstance(body, Mapping) and (inner := body.get("error") or body.get("message") or body.get("detail")):
            body = inner
        return " ".join(plain_text(_values(body)).split())

    @property
    def kind(self) -> str:
        """A status of `Answer`, or one that ends the run: `quota`, `unauthorized`, `not_found` or `redirected`.

        `forbidden` is a 403 that does not say whether the key or the conversation is at fault.
        """
        code, words = self.code, self._words
        if 300 <= code < 400:
            return "redirected"
        if code in (200, 400, 403) and _CLOSED.search(words):
            return "unauthorized"
        if code == 451 or (code != 401 and _FILTERED.search(words)):
            return "refused"
        if code == 413 or "request too large" in words:
            return "too_long"
        if limit := self._limit():
            return limit
        if code in (200, 400, 403, 422) and _PERHAPS_FILTERED.search(words):
            return "refused"
        if code == 401 or (code in (200, 400, 403) and _BAD_KEY.search(words)):
            return "unauthorized"
        if _TOO_LONG.search(words):
            return "too_long"
        if code == 200:
            return self._without_a_code()
        return "server_error" if code >= 500 else _BY_CODE.get(code, "rejected")

    def _limit(self) -> str | None:
        """`rate_limited` if waiting will help, `quota` if it will not, or None if this is not about a limit."""
        spent = (
            self.code == 402 or _SPENT.search(self._words) or (self.code == 429 and _LONG_PERIOD.search(self._words))
        )
        if not (spent or self.code == 429 or (self.code != 401 and _RATE_LIMIT.search(self._words))):
            return None
        passing = self.wait is not None or _PASSING.search(self._words)
        return "quota" if _SPENT_FOR_TODAY in self._words or (spent and not passing) else "rate_limited"

    def _without_a_code(self) -> str:
        if "invalid_request" in self._words:
            return "rejected"
        explained = isinstance(self.body, str) or (isinstance(self.body, Mapping) and self.body.get("message"))
        return "server_error" if explained else "malformed"

    @property
    def wait(self) -> float | None:
        """The seconds that the server asks us to wait, in a header, a field or a sentence."""
        if (seconds := retry_after(self.headers)) is not None:
            return seconds
        asked = [float(seconds) for seconds in _DELAY_FIELD.findall(str(self.body).lower())]
        if found := _DELAY.search(self._words):
            asked.append(sum(float(number) * _UNITS[unit[:3]] for number, unit in re.findall(_SPAN, found[1])))
        return max(asked, default=None)

    def complaint(self, sent: Iterable[str]) -> str | None:
        """Which of the things that were `sent`, a setting or `SYSTEM_ROLE`, the server seems not to take."""
        if self.kind not in ("rejected", "server_error"):
            return None
        found = {name: re.search(rf"(?<![a-z_]){name}(?![a-z_])", self._words) for name in sent}
        if SYSTEM_ROLE in found:
            found[SYSTEM_ROLE] = _NO_SYSTEM_ROLE.search(self._words)
        if not _UNSUPPORTED.search(self._words):
            # A token limit that is only too high is for the user to lower: without one, an answer may cost any amount.
            found = {name: match for name, match in found.items() if not name.endswith("tokens")}
        return min(((match.start(), name) for name, match in found.items() if match), default=(0, None))[1]


def _values(body: Any) -> str:
    if isinstance(body, Mapping):
        return " ".join(_values(value) for name, value in body.items() if name not in _ECHOES)
    return " ".join(map(_values, body)) if isinstance(body, list) else str(body or "")


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The standard header holds seconds or a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    try:
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time())
    except ValueError:
        return None
