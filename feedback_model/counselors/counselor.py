"""Whatever can take the counselor's turn: an LLM with a prompt, a Python function, a corpus to retrieve from.

To add one, give a class the members of `Counselor`; `replay` and `simulate` need nothing else.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from feedback_model.conversation import Conversation
from feedback_model.counselors.prompts import Prompt, chat_messages
from feedback_model.counselors.reply_text import split_reply
from feedback_model.errors import InputError
from feedback_model.llm.calls import OK, Answer, Call
from feedback_model.llm.client import LLM

ReplyFunction = Callable[[list[dict[str, str]]], str | None]
TEMPERATURE = 0.7
MAX_TOKENS = 600


@dataclass(frozen=True, kw_only=True)
class Response:
    """A counselor's reply. `text` is empty unless `ok`; `record` says how it was made, as extra table columns."""

    status: str
    text: str = ""
    reasoning: str = ""
    detail: str = ""
    record: Mapping[str, Any] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return self.status == OK


@runtime_checkable
class Counselor(Protocol):
    @property
    def name(self) -> str:
        """The default `system` of its replies."""

    def respond(self, contexts: Sequence[Conversation]) -> list[Response]:
        """The next reply to each conversation so far."""


@dataclass(frozen=True)
class PromptedCounselor:
    """An LLM that follows a prompt. Counselors that differ in `sample` draw different replies."""

    llm: LLM
    prompt: Prompt
    sample: int = 0

    @property
    def name(self) -> str:
        return f"{self.llm.name}+{self.prompt.name}"

    def calls(self, contexts: Sequence[Conversation]) -> list[Call]:
        return [Call(self.prompt.messages(each.messages), MAX_TOKENS, TEMPERATURE, self.sample) for each in contexts]

    def respond(self, contexts: Sequence[Conversation]) -> list[Response]:
        return [self._read(answer) for answer in self.llm.ask_all(self.calls(contexts), description=self.prompt.name)]

    def _read(self, answer: Answer) -> Response:
        record = {
            "llm": self.llm.name,
            "llm_version": answer.model,
            "endpoint": self.llm.endpoint.url,
            "prompt": self.prompt.name,
            "prompt_text": self.prompt.text,
            "settings": json.dumps(answer.settings, sort_keys=True),
            "prompt_tokens": answer.prompt_tokens,
            "completion_tokens": answer.completion_tokens,
        }
        parts = self._split(answer.text) if answer.ok else None
        if parts is None:
            status = "unparsed" if answer.ok else answer.status
            detail = answer.detail or "the reply cannot be told from the reasoning" * answer.ok
            record["raw_answer"] = answer.text
            return Response(status=status, reasoning=answer.reasoning, detail=detail, record=record)
        reasoning = "\n\n".join(filter(None, (answer.reasoning, parts[0])))
        return Response(status=OK, text=parts[1], reasoning=reasoning, detail=answer.detail, record=record)

    def _split(self, text: str) -> tuple[str, str] | None:
        """A chatbot that is given no prompt is taken at its word: all that it writes is what its user would read."""
        return split_reply(text, reasons=self.prompt.reasons) if self.prompt.instructions else ("", text)


@dataclass(frozen=True)
class FunctionCounselor:
    """A function from chat messages to the next reply. The seeker is `user`, and the counselor `assistant`."""

    function: ReplyFunction

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__).strip("<>")

    def respond(self, contexts: Sequence[Conversation]) -> list[Response]:
        return [self._respond(context) for context in contexts]

    def _respond(self, context: Conversation) -> Response:
        text = self.function(chat_messages(context.messages))
        if text is not None and not isinstance(text, str):
            raise InputError(f"the counselor {self.name} returned a {type(text).__name__}", fix="Return a string.")
        if not text or not text.strip():
            return Response(status="empty", detail="the function returned no text")
        return Response(status=OK, text=text.strip())
