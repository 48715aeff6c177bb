"""A model at an OpenAI-compatible endpoint, asked so that nothing is paid for twice."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from feedback_model.errors import InputError
from feedback_model.llm.cache import MAY_BE_CUT, Store, call_key
from feedback_model.llm.calls import DRY_RUN, PAID, Answer, Call, Usage
from feedback_model.llm.completions import SMALLEST_WINDOW, WIDEN_THE_CONTEXT, counted_too_few, prompt_was_cut
from feedback_model.llm.endpoint import parse_endpoint
from feedback_model.llm.threads import map_threads
from feedback_model.llm.transport import Transport
from feedback_model.notices import notice, warn
from feedback_model.readers.reading import counted


class LLM:
    """The model `name` at `endpoint`: `"openai"`, or the base URL of any OpenAI-compatible server.

    key_env: the environment variable that holds the key. OpenAI and servers on this machine default to
        `OPENAI_API_KEY`; any other is sent no key unless it is named here.
    temperature, max_tokens: instead of each task's own defaults.
    concurrency: the most calls under way at once.
    timeout, retries: the seconds to wait for an answer, and further attempts after a fault that may pass.
    store: the folder for finished calls (default: `FEEDBACK_MODEL_STORE`, then the user's cache).
    dry_run: send nothing. Calls that are not in the store get the status `dry_run`, and are listed in `planned`.

    `usage` totals the latest run. Threads may share one instance.

    >>> llm = LLM("my-model", endpoint="http://127.0.0.1:8000/v1", dry_run=True)
    >>> llm.ask(Call([{"role": "user", "content": "Hello"}])).status
    'dry_run'
    """

    def __init__(
        self,
        name: str,
        *,
        endpoint: str,
        key_env: str | None = None,
        temperature: float | None = None,
        max_tokens: int | None = None,
        concurrency: int = 4,
        timeout: float = 300,
        retries: int = 4,
        store: str | os.PathLike[str] | None = None,
        dry_run: bool = False,
    ) -> None:
        _check(bool(name.strip()), "--llm", name, "a model's name")
        _check(temperature is None or 0 <= temperature <= 2, "--temperature", temperature, "from 0 to 2")
        _check(max_tokens is None or max_tokens >= 1, "--max-tokens", max_tokens, "1 or more")
        _check(concurrency >= 1, "--concurrency", concurrency, "1 or more")
        _check(0 < timeout <= 86_400, "--timeout", timeout, "a number of seconds above 0, and at most a day")
        _check(retries >= 0, "--retries", retries, "0 or more")
        self.name, self.endpoint, self.store = name, parse_endpoint(endpoint, key_env), Store(store)
        self.temperature, self.max_tokens, self.dry_run = temperature, max_tokens, dry_run
        self.concurrency, self.timeout, self.retries = concurrency, timeout, retries
        self.usage = Usage()
        self.planned: dict[str, Call] = {}
        self._transport: Transport | None = None
        self._runs = 0
        self._warnings: set[str] = set()
        self._lock = threading.Lock()
        self._slots = threading.BoundedSemaphore(concurrency)
        self._call_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def __repr__(self) -> str:
        return f"LLM({self.name!r}, endpoint={self.endpoint.url!r})"

    def ask(self, call: Call) -> Answer:
        """One answer. A call that fails gives an answer that is not `ok`; a fault that would fail them all raises."""
        key, call = self._resolve(call)
        with self._lock:
            call_lock = self._call_locks[key]
        # An equal call that is under way will have stored its answer by the time this one gets the lock.
        with call_lock:
            answer = self._stored(key, call)
            stored = answer is not None
            if answer is None and self.dry_run:
                self.planned[key] = call
                return Answer(status=DRY_RUN)
            if answer is None:
                answer = self._send(key, call)
        with self._lock:
            self.usage.add(answer, stored=stored)
            self._warn_of_doubts(call, answer)
        return answer

    def ask_all(self, calls: Iterable[Call], *, description: str = "Asking") -> list[Answer]:
        """The answers in order, `concurrency` at a time, with a progress bar."""
        return map_threads(
            self.ask, list(calls), workers=1 if self.dry_run else self.concurrency, description=description
        )

    def forecast(self, calls: Iterable[Call]) -> str:
        """A sentence on what asking for these would cost. Nothing is sent."""
        distinct = dict(map(self._resolve, calls))
        new = [call for key, call in distinct.items() if self._stored(key, call) is None]
        return self._cost(new, stored=len(distinct) - len(new))

    @contextmanager
    def run(self) -> Iterator["LLM"]:
        """Wrap a command's calls: totals start from zero, and are announced at the end, also after an error."""
        if not self._runs:
            self.usage, self.planned = Usage(), {}
        self._runs += 1
        try:
            yield self
        finally:
            self._runs -= 1
            if not self._runs:
                self._finish()

    def _finish(self) -> None:
        if self._transport is not None:
            self._transport.close()
        self._transport = None
        self._call_locks.clear()
        self._warnings.clear()
        used = self.usage
        if self.dry_run and (self.planned or used.stored):
            notice(f"Dry run, nothing was sent. {self._cost(list(self.planned.values()), stored=used.stored)}")
        elif used.sent or used.stored:
            notice(
                f"{self.name}: {counted(used.sent, 'call')} sent, {used.stored:,} answered from the store, "
                f"{used.failed:,} failed. Tokens used now: {used.prompt_tokens:,} prompt and "
                f"{used.completion_tokens:,} completion."
            )

    def _cost(self, calls: list[Call], *, stored: int) -> str:
        return (
            f"{counted(len(calls), 'call')} to make to {self.name} at {self.endpoint.describe()}, with about "
            f"{sum(call.estimated_tokens for call in calls):,} prompt tokens and at most "
            f"{sum(call.max_tokens for call in calls):,} completion tokens; {stored:,} more in the store."
        )

    def _resolve(self, call: Call) -> tuple[str, Call]:
        temperature = call.temperature if self.temperature is None else self.temperature
        call = replace(call, temperature=temperature, max_tokens=self.max_tokens or call.max_tokens)
        return call_key(self.endpoint.url, self.name, call), call

    def _stored(self, key: str, call: Call) -> Answer | None:
        """Release 1 also stored answers to prompts that the server had cut. Those are asked again."""
        answer = self.store.get(key)
        return None if answer is None or prompt_was_cut(call, answer) else answer

    def _warn_of_doubts(self, call: Call, answer: Answer) -> None:
        """Once a run, of each way in which an `ok` answer may not be whole."""
        if answer.detail == MAY_BE_CUT:
            doubt = "Some answers that release 1 stored stop in mid-sentence. To ask anew, give another --store."
        elif answer.ok and call.estimated_tokens > SMALLEST_WINDOW and counted_too_few(call, answer):
            doubt = f"The server counts too few prompt tokens. If it cuts long prompts: {WIDEN_THE_CONTEXT}."
        else:
            return
        if doubt not in self._warnings:
            self._warnings.add(doubt)
            warn(f"{self.name}: {doubt}")

    def _send(self, key: str, call: Call) -> Answer:
        transport = self._connect()
        with self._slots:
            # The seed follows from the call: samples differ, and a server that honours seeds can repeat a run.
            answer = transport.send(call, seed=int(key[:7], 16))
            if answer.status in PAID:
                self.store.put(key, answer)
        return answer

    def _connect(self) -> Transport:
        """Put off until a call must be sent, so that dry and stored runs need no key, server or `openai` package."""
        with self._lock:
            if self._transport is None:
                self.store.prepare()
                self._transport = Transport(self.endpoint, self.name, timeout=self.timeout, retries=self.retries)
                notice(
                    f"Sending text to {self.name} at {self.endpoint.describe()}. "
                    f"Answers are kept in {self.store.folder}."
                )
            return self._transport


def _check(valid: bool, flag: str, value: object, expected: str) -> None:
    if not valid:
        raise InputError(f"{flag} is {value!r}", fix=f"It must be {expected}.")
