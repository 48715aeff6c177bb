"""Send one call through the `openai` package, with retries. The only file that touches the network."""

import json
import random
import threading
from dataclasses import replace
from time import monotonic
from typing import Any

from feedback_model.errors import FeedbackModelError, InputError
from feedback_model.llm.calls import PAID, TRANSIENT, Answer, Call
from feedback_model.llm.completions import WIDEN_THE_CONTEXT, prompt_was_cut, read_completion
from feedback_model.llm.endpoint import Endpoint
from feedback_model.llm.faults import SYSTEM_ROLE, Fault
from feedback_model.notices import notice, warn

FIRST_WAIT = 0.5
LONGEST_WAIT = 300
FAILURES_IN_A_ROW = 20
RESUME = "Finished calls are kept, so the same command goes on from here."
_HARMLESS = Call([{"role": "user", "content": "Hello"}], max_tokens=16)
_WITHOUT = {
    "temperature": "rejects temperature, so it runs with its own default",
    "max_completion_tokens": "rejects max_completion_tokens, so it runs with its own default",
    SYSTEM_ROLE: "rejects a system role, so the instructions go at the top of the user's message",
}
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-type", "content-length", "user-agent"}
# The package reads this one back from the request, to decide what it returns.
_PLAIN_HEADERS.add("x-stainless-raw-response")


class EndpointError(FeedbackModelError):
    """No further call can succeed: the quota is spent, or the server is gone."""


class Transport:
    """One run's connection to one model. Threads share it, and with it what was learned about the server."""

    def __init__(self, endpoint: Endpoint, model: str, *, timeout: float, retries: int) -> None:
        try:
            import openai
        except ImportError:
            raise InputError(
                "calling an LLM needs the openai package", fix='In your clone of the project, run: pip install ".[llm]"'
            ) from None
        self._endpoint, self._model, self._timeout, self._retries = endpoint, model, timeout, retries
        self._key = endpoint.key()
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key=self._key or "none",
            timeout=timeout,
            # The package would also retry an exhausted quota, which shares its status with a rate limit.
            max_retries=0,
            http_client=openai.DefaultHttpxClient(
                trust_env=not endpoint.is_local, follow_redirects=False, event_hooks={"request": [self._set_headers]}
            ),
        )
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._reason: Exception = EndpointError("the run was stopped")
        self._unsupported: frozenset[str] = frozenset()
        self._not_before = 0.0
        self._reached = False
        self._failures = 0
        self._answers = 0

    def _set_headers(self, request: Any) -> None:
        """The package adds OpenAI's organisation, project and custom headers from the environment, for any server."""
        if not self._endpoint.is_openai:
            for name in set(request.headers) - _PLAIN_HEADERS:
                del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def close(self) -> None:
        """Refuse further calls, and wake those that wait to retry."""
        self._stopped.set()
        self._client.close()

    def send(self, call: Call, *, seed: int) -> Answer:
        """The call's answer or failure. Raises if the fault would strike every other call too."""
        wait, retries = 0.0, 0
        while retries <= self._retries:
            answers = self._answers
            if self._stopped.wait(max(wait, self._not_before - monotonic())):
                raise self._reason
            answer = self._attempt(call, seed, self._unsupported)
            if answer.status not in TRANSIENT:
                self._failures, self._answers = 0, self._answers + 1
                return answer
            limited = answer.status == "rate_limited"
            # A limit that names no delay is most often per minute, which the default retries must outlast.
            growth = 2 * 4**retries if limited and self._not_before < monotonic() else 2**retries
            wait = min(FIRST_WAIT * min(growth, 10_000), 60) * random.uniform(1, 1.25)
            # While other calls get through, this one is only waiting for its turn.
            retries += not (limited and self._retries and self._answers > answers)
        self._failures += 1
        if answer.status == "unreachable" and not self._reached:
            problem = f"cannot reach {self._endpoint.url} ({answer.detail})"
            raise self._stop(EndpointError(f"{problem}. Check --endpoint, and that the server is running."))
        if self._failures >= FAILURES_IN_A_ROW:
            problem = f"{self._failures} calls in a row to {self._endpoint.url} failed (the last: {answer.detail})"
            raise self._stop(EndpointError(f"{problem}. {RESUME}"))
        return answer

    def _attempt(self, call: Call, seed: int, without: frozenset[str]) -> Answer:
        """Send the call, and again without whatever the server complains of. What works is kept for the run."""
        messages, settings = _request(call, seed, without)
        answer = self._post(messages, settings)
        if isinstance(answer, Fault):
            sent = [*settings, *(SYSTEM_ROLE for message in messages if message["role"] == "system")]
            if complaint := answer.complaint(sent):
                return self._attempt(call, seed, without | {complaint})
            answer = self._failure(answer)
        elif answer.status in PAID:
            self._remember(without)
            if prompt_was_cut(call, answer):
                read = f"the server read only {answer.prompt_tokens:,} of about {call.estimated_tokens:,} tokens"
                answer = replace(answer, status="too_long", detail=f"{read}. {WIDEN_THE_CONTEXT}")
        self._reached |= answer.status != "unreachable"
        texts: dict[str, Any] = {
            name: self._redact(getattr(answer, name)) for name in ("text", "reasoning", "detail", "model")
        }
        return replace(answer, settings=settings | dict.fromkeys(without & {SYSTEM_ROLE}, False), **texts)

    def _post(self, messages: Any, settings: dict[str, Any]) -> Answer | Fault:
        import openai

        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self._model, messages=messages, **settings
            )
            body = json.loads(response.content)
        except openai.APITimeoutError:
            return Answer(status="timeout", detail=f"no answer in {self._timeout:g} s; raise --timeout")
        except openai.APIConnectionError as error:
            return Answer(status="unreachable", detail=str(error.__cause__ or error))
        except openai.APIStatusError as error:
            return Fault(error.status_code, error.body, error.response.headers)
        except (json.JSONDecodeError, UnicodeDecodeError):
            return Answer(status="malformed", detail="the server's answer is not JSON")
        return read_completion(body) or Fault.inside(body, response.headers)

    def _remember(self, without: frozenset[str]) -> None:
        with self._lock:
            for name in sorted((without - self._unsupported) & _WITHOUT.keys()):
                warn(f"{self._model} {_WITHOUT[name]}.")
            self._unsupported |= without

    def _whose_fault(self) -> str:
        """After a 403 without a reason: a greeting shows whether the key or the conversation was turned away."""
        answer = self._post(*_request(_HARMLESS, 0, self._unsupported))
        kind = answer.kind if isinstance(answer, Fault) else answer.status
        if kind in ("forbidden", "unauthorized"):
            return "unauthorized"
        return "rejected" if kind in TRANSIENT else "refused"

    def _failure(self, fault: Fault) -> Answer:
        url, kind = self._endpoint.url, self._whose_fault() if fault.kind == "forbidden" else fault.kind
        if kind == "malformed":
            return Answer(status=kind, detail="the server's answer is not a chat completion")
        detail = f"HTTP {fault.code}: {self._redact(fault.message)[:300]}".rstrip(": .")
        if kind == "quota":
            raise self._stop(EndpointError(f"the quota at {url} is used up ({detail}). {RESUME}"))
        if kind == "unauthorized":
            # The server's own words are left out, because they quote part of the key.
            fix = f"Check the key in {self._endpoint.key_env}, and that it may use {self._model}."
            if not self._key:
                fix = "No key was sent. Name the environment variable that holds it, as in --key-env MY_API_KEY."
            raise self._stop(InputError(f"{url} refused access (HTTP {fault.code})", fix=fix))
        if kind == "not_found":
            fix = "Check --llm, and --endpoint, which usually ends in /v1."
            raise self._stop(InputError(f"{url} does not serve {self._model!r} ({detail})", fix=fix))
        if kind == "redirected":
            fix = "Text goes only where you send it: give --endpoint the final address."
            raise self._stop(InputError(f"{url} redirects elsewhere (HTTP {fault.code})", fix=fix))
        if kind in TRANSIENT and (wait := fault.wait) is not None:
            if wait > LONGEST_WAIT:
                raise self._stop(EndpointError(f"{url} asks for a wait of {wait:.0f} s ({detail}). {RESUME}"))
            if wait > 5 and self._not_before < monotonic():
                notice(f"Waiting {wait:.0f} s, as {url} asks.")
            # A rate limit is on the account, so every thread waits.
            self._not_before = max(self._not_before, monotonic() + wait)
        return Answer(status=kind, detail=detail)

    def _stop(self, reason: Exception) -> Exception:
        # The package's own exception would show the server's words, key and all, in a Python traceback.
        reason.__suppress_context__ = True
        self._reason = reason
        self._stopped.set()
        return reason

    def _redact(self, text: str) -> str:
        # Local servers are given stand-in keys such as "x" or "EMPTY", which are also ordinary text.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _request(call: Call, seed: int, without: frozenset[str]) -> tuple[list[dict[str, str]], dict[str, Any]]:
    """The messages and the settings to send."""
    messages = [dict(message) for message in call.messages]
    if SYSTEM_ROLE in without:
        instructions = [message["content"] for message in messages if message["role"] == "system"]
        first, *rest = [message for message in messages if message["role"] != "system"]
        messages = [{**first, "content": "\n\n".join([*instructions, first["content"]])}, *rest]
    limit = "max_completion_tokens" if "max_tokens" in without else "max_tokens"
    settings = {limit: call.max_tokens, "temperature": call.temperature, "seed": seed}
    return messages, {name: value for name, value in settings.items() if name not in without}
