"""A scriptable OpenAI-compatible server on loopback, and fixtures for it and for the real local server."""

import json
import os
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from feedback_model.llm import transport
from feedback_model.llm.client import LLM


@dataclass
class Http:
    """A response. With `hang` the server holds it back until the test ends; with `drop` it hangs up instead."""

    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    hang: bool = False
    drop: bool = False


def completion(content, *, finish="stop", usage=None, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15, **(usage or {})}
    return Http({"id": "1", "object": "chat.completion", "model": "mock-001", "choices": [choice], "usage": usage})


def error(status, message="", *, headers=None, **fields):
    return Http({"error": {"message": message, **fields}}, status, headers or {})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = "\n".join(message["content"] for message in body["messages"])
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.mock.respond(SimpleNamespace(body=body, text=text, headers=headers, path=self.path))
        if response.hang:
            self.server.mock.closing.wait()
        if response.hang or response.drop:
            return
        payload = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        self.send_response(response.status)
        for name, value in {"Content-Type": "application/json", **response.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *arguments):
        pass


class MockServer:
    """Answers from `script`: a string, an `Http`, a function from the request to either, or a list of those to use
    in turn, of which the last repeats. `requests` keeps each request's `body`, `text`, `headers` and `path`."""

    def __init__(self, script="Reply: That sounds hard."):
        self.script, self.requests = script, []
        self.closing, self._lock = threading.Event(), threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.flags = ["--llm", "mock", "--endpoint", self.url]
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def llm(self, name="mock", **options):
        return LLM(name, endpoint=self.url, **options)

    def respond(self, request):
        with self._lock:
            self.requests.append(request)
            step = self.script
            if isinstance(step, list):
                step = step.pop(0) if len(step) > 1 else step[0]
        response = step(request) if callable(step) else step
        return response if isinstance(response, Http) else completion(response)

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


@pytest.fixture
def llm_store(tmp_path, monkeypatch):
    """Keeps calls out of the user's own store."""
    monkeypatch.setenv("FEEDBACK_MODEL_STORE", str(tmp_path / "llm-store"))
    return tmp_path / "llm-store"


@pytest.fixture
def mock_llm(llm_store, monkeypatch):
    """Starts a `MockServer` for a script. Retries do not wait, unless the server asks them to."""
    monkeypatch.setattr(transport, "FIRST_WAIT", 0.001)
    servers = []

    def start(*script):
        servers.append(MockServer(*script))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def real_llm(llm_store):
    """The server that `.ci/llm-server start` runs: its `name`, `url`, `flags` and `llm(**options)`."""
    url, name = os.environ.get("FEEDBACK_MODEL_TEST_ENDPOINT"), os.environ.get("FEEDBACK_MODEL_TEST_LLM")
    if not url or not name:
        pytest.skip('no local LLM server: start one with eval "$(.ci/llm-server start)"')
    return SimpleNamespace(
        name=name,
        url=url,
        flags=["--llm", name, "--endpoint", url, "--concurrency", "1"],
        llm=lambda **options: LLM(name, endpoint=url, concurrency=1, **options),
    )
