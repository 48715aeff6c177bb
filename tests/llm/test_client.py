import logging
import subprocess
import sys
import threading
import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from feedback_model.errors import InputError
from feedback_model.llm import transport
from feedback_model.llm.calls import Call, chat
from feedback_model.llm.client import LLM
from feedback_model.llm.faults import retry_after
from feedback_model.llm.transport import EndpointError
from tests.llm.mock_server import Http, completion, error

KEY = "sk-test-0123456789abcdef"


def call(text="Hello", **settings):
    return Call(chat("Be kind.", text), **settings)


def calls(count):
    return [call(f"number {number}") for number in range(count)]


def echo(request):
    return request.body["messages"][-1]["content"]


def test_answers_come_in_order_and_tokens_are_totalled(mock_llm, caplog):
    server = mock_llm(echo)
    with caplog.at_level(logging.INFO, "feedback_model"), server.llm().run() as llm:
        answers = llm.ask_all(calls(9))
    assert [answer.text for answer in answers] == [f"number {number}" for number in range(9)]
    assert answers[0].model == "mock-001"
    assert f"Sending text to mock at {server.url} (this machine)" in caplog.text
    assert "9 calls sent, 0 answered from the store, 0 failed. Tokens used now: 90 prompt and 45" in caplog.text


def test_calls_overlap_up_to_the_limit_and_no_further(mock_llm):
    three, under_way, most = threading.Barrier(3, timeout=30), [], []

    def meet(request):
        under_way.append(1)
        most.append(len(under_way))
        three.wait()
        under_way.pop()
        return "Yes."

    llm = mock_llm(meet).llm(concurrency=3)
    threads = [threading.Thread(target=llm.ask, args=(each,)) for each in calls(12)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (max(most), llm.usage.sent, llm.usage.failed) == (3, 12, 0)
    assert all(answer.ok for answer in llm.ask_all(calls(18)[12:]))


@pytest.mark.parametrize(
    ("response", "status"),
    [
        (completion("Fine."), "ok"),
        (completion([{"type": "text", "text": "Fine."}]), "ok"),
        (completion("I was going to", finish="length"), "truncated"),
        (completion(None, finish="length"), "truncated"),
        (completion(None, refusal="I cannot help."), "refused"),
        (completion("Part", finish="content_filter"), "refused"),
        (error(400, "The prompt was filtered.", code="content_filter"), "refused"),
        (completion(None), "empty"),
        (completion(" \n"), "empty"),
        (completion("<think>Never finished"), "empty"),
    ],
)
def test_what_the_model_answered_is_paid_for_once(mock_llm, response, status):
    server = mock_llm(response)
    first, again = server.llm().ask(call()), server.llm().ask(call())
    assert (first.status, again, len(server.requests)) == (status, first, 1)


@pytest.mark.parametrize(
    ("response", "status", "attempts"),
    [
        (error(429, "Slow down.", code="rate_limit_exceeded"), "rate_limited", 3),
        (error(503, "Overloaded."), "server_error", 3),
        (completion("Half", finish="error"), "server_error", 3),
        (Http(b"<html>Welcome</html>"), "malformed", 3),
        (Http({"choices": []}), "malformed", 3),
        (Http([1]), "malformed", 3),
        (Http(drop=True), "unreachable", 3),
        (error(400, "Too much.", code="context_length_exceeded"), "too_long", 1),
        (error(400, "This model's maximum context length is 8 tokens; max_tokens is not allowed"), "too_long", 1),
        (error(429, "Request too large for gpt-4o on tokens per min", code="rate_limit_exceeded"), "too_long", 1),
        (Http({"detail": "Bad role."}, 422), "rejected", 1),
        (Http({"detail": [{"msg": "Bad.", "input": "My credit balance is an unknown seed"}]}, 422), "rejected", 1),
    ],
)
def test_a_fault_is_recorded_and_asked_again_on_the_next_run(mock_llm, response, status, attempts):
    server = mock_llm(["Up.", *[response] * attempts, "Better now."])
    llm = server.llm(retries=2)
    llm.ask(call("Are you there?"))
    failed = llm.ask(call())
    assert (failed.status, len(server.requests) - 1) == (status, attempts)
    assert failed.detail
    assert server.llm().ask(call()).text == "Better now."


def test_a_silent_server_times_out(mock_llm):
    answer = mock_llm(Http(hang=True)).llm(timeout=0.2, retries=0).ask(call())
    assert (answer.status, answer.detail) == ("timeout", "no answer in 0.2 s; raise --timeout")


def test_retry_after_is_waited_for(mock_llm, monkeypatch):
    server = mock_llm([error(429, headers={"Retry-After": "40"}), "Now."])
    llm, waits = server.llm(), []
    monkeypatch.setattr(transport, "monotonic", lambda: 100.0)
    monkeypatch.setattr(llm._connect()._stopped, "wait", waits.append)
    assert (llm.ask(call()).text, waits) == ("Now.", [0, 40])


def test_retry_after_may_be_milliseconds_or_a_date():
    assert retry_after({"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    assert 3000 < retry_after({"retry-after": format_datetime(datetime.now(UTC) + timedelta(hours=1))}) <= 3600
    assert retry_after({"retry-after": "soon"}) is retry_after({}) is None


@pytest.mark.parametrize(
    ("response", "kind", "message"),
    [
        (error(429, "No credit.", type="insufficient_quota"), EndpointError, "quota .* is used up.*calls are kept"),
        (error(429, code="project_spend_limit_exceeded"), EndpointError, "quota"),
        (error(429, headers={"Retry-After": "7200"}), EndpointError, "a wait of 7200 s"),
        (error(401), InputError, "No key was sent.*--key-env"),
        (error(404, "No such model."), InputError, "does not serve 'mock' .HTTP 404: No such model"),
    ],
)
def test_a_lasting_fault_stops_the_run_and_keeps_what_was_finished(mock_llm, response, kind, message):
    server = mock_llm(["One.", "Two.", response, "Later."])
    with pytest.raises(kind, match=message):
        server.llm(concurrency=1).ask_all(calls(5))
    assert len(server.requests) == 3
    assert [answer.text for answer in server.llm().ask_all(calls(5))] == ["One.", "Two.", *["Later."] * 3]


def test_a_server_that_keeps_failing_stops_the_run(mock_llm):
    server = mock_llm(error(500, "Broken."))
    with pytest.raises(EndpointError, match=r"20 calls in a row .* Broken"):
        server.llm(concurrency=1, retries=0).ask_all(calls(50))
    assert len(server.requests) == 20


def test_rejected_settings_are_dropped_once_and_the_answer_says_what_was_sent(mock_llm, caplog):
    def picky(request):
        if "max_tokens" in request.body:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in request.body:
            return error(400, "Only the default (1) is allowed.", param="temperature", code="unsupported_value")
        return "Fine."

    server = mock_llm(picky)
    answers = server.llm(concurrency=1, max_tokens=50).ask_all(calls(3))
    assert [set(answer.settings) for answer in answers] == [{"max_completion_tokens", "seed"}] * 3
    assert (answers[0].settings["max_completion_tokens"], len(server.requests)) == (50, 5)
    assert caplog.text.count("rejects temperature") == 1


@pytest.mark.parametrize(
    "response",
    [completion("<think>Hm.</think>\nHello."), completion("Hm.</think>Hello."), completion("Hello.", reasoning="Hm.")],
)
def test_a_reasoning_models_thoughts_are_kept_apart(mock_llm, response):
    answer = mock_llm(response).llm().ask(call())
    assert (answer.text, answer.reasoning) == ("Hello.", "Hm.")


def test_anything_that_changes_an_answer_makes_a_new_call(mock_llm):
    server, other = mock_llm(), mock_llm()
    variants = [call(), call("Hi"), call(sample=1), call(temperature=1), call(max_tokens=9)]
    server.llm().ask_all(variants * 3)
    assert len(server.requests) == len({request.body["seed"] for request in server.requests}) == 5
    for llm in (server.llm("bigger"), server.llm(temperature=0.3), other.llm(), server.llm(timeout=9, retries=0)):
        llm.ask(call())
    assert (len(server.requests), len(other.requests)) == (7, 1)


def test_a_dry_run_sends_and_writes_nothing(mock_llm, llm_store, caplog):
    server = mock_llm()
    with caplog.at_level(logging.INFO, "feedback_model"), server.llm(dry_run=True, max_tokens=10).run() as llm:
        assert {answer.status for answer in llm.ask_all(calls(3) * 2)} == {"dry_run"}
    assert (len(llm.planned), server.requests, llm_store.exists()) == (3, [], False)
    assert "3 calls to make" in caplog.text and "at most 30 completion tokens" in caplog.text
    server.llm().ask(call("number 0"))
    assert server.llm().forecast(calls(3)).startswith("2 calls to make")


def test_only_the_usual_or_a_named_key_is_sent(mock_llm, monkeypatch):
    for name in ("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {KEY}\nX-Secret: {KEY}")
    monkeypatch.setenv("OTHER_KEY", "other-key")
    server = mock_llm()
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    server.llm().ask(call())
    monkeypatch.setenv("OPENAI_API_KEY", "usual-key")
    server.llm().ask(call("Once more"))
    server.llm(key_env="OTHER_KEY").ask(call("Again"))
    assert KEY not in repr(server.requests)
    sent = [request.headers.get("authorization") for request in server.requests]
    assert sent == [None, "Bearer usual-key", "Bearer other-key"]


def test_neither_the_environment_nor_a_redirect_sends_text_elsewhere(mock_llm, monkeypatch):
    elsewhere = mock_llm()
    server = mock_llm(["Here.", Http({}, 307, {"Location": f"{elsewhere.url}/chat/completions"})])
    for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, elsewhere.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    assert server.llm().ask(call()).text == "Here."
    with pytest.raises(InputError, match="redirects elsewhere"):
        server.llm().ask(call("Again"))
    assert elsewhere.requests == []


def test_a_key_that_the_server_repeats_is_neither_shown_nor_kept(mock_llm, llm_store, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    script = [f"Your key is {KEY}", error(400, f"Bad {KEY}"), error(401, f"Incorrect key {KEY[:10]}***")]
    llm = mock_llm(script).llm(key_env="MY_KEY")
    shown = [repr(llm.ask(call("a"))), repr(llm.ask(call("b")))]
    with pytest.raises(InputError, match="Check the key in MY_KEY") as refused:
        llm.ask(call("c"))
    shown += [*traceback.format_exception(refused.value), *(path.read_text() for path in llm_store.rglob("*.json"))]
    assert "Your key is [key]" in shown[-1]
    assert KEY[:10] not in "".join(shown)


def test_without_the_openai_package_the_message_says_what_to_install(mock_llm, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(InputError, match=r'pip install "\.\[llm\]"'):
        mock_llm().llm().ask(call())


def test_a_killed_run_pays_for_nothing_twice(mock_llm):
    stuck = threading.Event()
    server = mock_llm([echo, echo, lambda request: stuck.set() or Http(hang=True), echo])
    script = (
        "from feedback_model.llm.client import LLM; from feedback_model.llm.calls import Call, chat; "
        f"LLM('mock', endpoint='{server.url}', concurrency=1)"
        ".ask_all([Call(chat('Be kind.', f'number {n}')) for n in range(5)])"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        reached = stuck.wait(120)
        process.kill()
    assert reached
    server.llm(concurrency=1).ask_all(calls(5))
    assert [echo(request)[-1] for request in server.requests] == list("012234")


@pytest.mark.parametrize(
    "setting", [{"temperature": 3}, {"temperature": float("nan")}, {"timeout": 0}, {"retries": -1}, {"concurrency": 0}]
)
def test_settings_out_of_range_are_refused(mock_llm, setting):
    with pytest.raises(InputError, match=f"--{next(iter(setting))} is .* It must be"):
        mock_llm().llm(**setting)


def test_a_server_that_never_answers_is_named(mock_llm):
    server = mock_llm(Http(drop=True))
    with pytest.raises(EndpointError, match=f"cannot reach {server.url}"):
        LLM("mock", endpoint=server.url, retries=1).ask_all(calls(8))
