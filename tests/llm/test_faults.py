"""The errors here have the shapes that the providers document, or that their users have reported."""

import pytest

from feedback_model.errors import InputError
from feedback_model.llm import transport
from feedback_model.llm.calls import Call, chat
from feedback_model.llm.faults import Fault
from feedback_model.llm.transport import EndpointError
from tests.llm.mock_server import Http, error

CALLS = [Call(chat("Be kind.", text)) for text in ("CRISIS", "one", "two")]


def google(quota, delay="17s"):
    details = [{"violations": [{"quotaId": quota}]}, *[{"retryDelay": delay}] * bool(delay)]
    message = "You exceeded your current quota, please check your plan and billing details."
    return Http([{"error": {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}}], 429)


def inside(code, message, **fields):
    return error(200, message, code=code, **fields)


def waits_of(llm, monkeypatch):
    """Keeps the waits, and lets the clock pass at once."""
    waits = []
    monkeypatch.setattr(transport, "monotonic", lambda: 100.0 + sum(waits))
    monkeypatch.setattr(llm._connect()._stopped, "wait", waits.append)
    return waits


@pytest.mark.parametrize(
    "refusal",
    [
        error(403, "m requires moderation. Your input was flagged", metadata={"flagged_input": "my credit balance"}),
        inside(403, 'Flagged for "self-harm"', metadata={"reasons": ["self-harm"], "flagged_input": "CRISIS"}),
        Http({"code": "permission-denied", "error": "Content violates usage guidelines. API key ID: 1"}, 403),
        error(400, "Input data may contain inappropriate content.", code="data_inspection_failed"),
        error(400, "Content Exists Risk"),
        error(400, "系统检测到输入或生成内容可能包含不安全或敏感内容", code="1301"),
        error(502, "Provider returned error", metadata={"raw": "blocked: PROHIBITED_CONTENT"}),
        Http({"choices": [], "prompt_feedback": {"block_reason": "SAFETY"}}),
        error(451, "Not for you."),
        error(403, "Denied by rule 7."),
        Http(b"<html>Blocked</html>", 403),
    ],
)
def test_one_refused_conversation_never_stops_a_run_or_its_rerun(mock_llm, refusal):
    server = mock_llm(lambda request: refusal if "CRISIS" in request.text else "Go on.")
    first = server.llm(concurrency=1).ask_all(CALLS)
    assert [answer.status for answer in first] == ["refused", "ok", "ok"] and "CRISIS" not in first[0].detail
    server.requests.clear()
    assert (server.llm().ask_all(CALLS), server.requests) == (first, [])


@pytest.mark.parametrize(
    "response",
    [
        error(403, "Forbidden"),
        error(403, "Your account has been flagged for a policy violation."),
        error(400, "API key not valid. Please pass a valid API key."),
        inside(401, "No auth credentials found"),
        inside("invalid_api_key", "No."),
    ],
)
def test_a_key_that_is_turned_away_still_stops_the_run(mock_llm, response, llm_store):
    with pytest.raises(InputError, match="refused access"):
        mock_llm(response).llm().ask_all(CALLS)
    assert not list(llm_store.rglob("*.json"))


@pytest.mark.parametrize(
    ("limit", "wait"),
    [
        (google("GenerateRequestsPerMinutePerProjectPerModel-FreeTier"), 17),
        (google("GenerateContentInputTokensPerModelPerMinute", delay=None), 0),
        (error(429, "You exceeded your current quota. Please retry in 41.5s."), 41.5),
        (error(429, "Limit reached on tokens per day (TPD). Please try again in 2m30.5s."), 150.5),
        (error(429, "Rate limit reached. Please try again in 250ms."), 0.25),
        (error(429, "Exceeded token rate limit of your pricing tier. Please retry after 6 seconds."), 6),
        (error(429, "Tokens per minute limit exceeded - too many tokens processed.", code="token_quota_exceeded"), 0),
        (error(429, "Too many tokens, please wait before trying again."), 0),
        (error(429, "Allocated quota exceeded, please increase your quota limit.", code="insufficient_quota"), 0),
        (error(429, "Quota used.", type="insufficient_quota", headers={"Retry-After": "3"}), 3),
        (error(403, "Rate limit exceeded for this API key."), 0),
        (inside(429, "Provider returned error", metadata={"retry_after_seconds": 9}), 9),
        (inside("rate_limit_exceeded", "Slow down."), 0),
        (error(503, "The moderation service is unavailable."), 0),
    ],
)
def test_a_passing_limit_is_waited_out(mock_llm, monkeypatch, limit, wait):
    llm = mock_llm([limit, "Now."]).llm()
    waits = waits_of(llm, monkeypatch)
    assert (llm.ask(CALLS[1]).text, waits) == ("Now.", [0, pytest.approx(wait, abs=0.01)])


def test_the_default_retries_outlast_a_minute(mock_llm, monkeypatch):
    llm = mock_llm(error(429, "Slow down.")).llm()
    monkeypatch.setattr(transport, "FIRST_WAIT", 0.5)
    waits = waits_of(llm, monkeypatch)
    assert llm.ask(CALLS[1]).status == "rate_limited" and 60 < sum(waits) < 120


def test_a_call_keeps_waiting_while_others_get_through(mock_llm):
    turns = iter(range(6))

    def busy(request):
        if "CRISIS" not in request.text or (turn := next(turns, None)) is None:
            return "Go on."
        llm.ask(Call(chat("Be kind.", str(turn))))
        return error(429, "Slow down.")

    llm = mock_llm(busy).llm(retries=1)
    assert llm.ask(CALLS[0]).ok


@pytest.mark.parametrize(
    "spent",
    [
        google("GenerateRequestsPerDayPerProjectPerModel-FreeTier"),
        error(429, "You exceeded your current quota, please check your plan.", code="insufficient_quota"),
        error(429, "Rate limit exceeded: free-models-per-day"),
        error(400, "Your credit balance is too low."),
        inside(402, "Add more."),
    ],
)
def test_a_spent_quota_is_not_waited_for(mock_llm, spent):
    server = mock_llm(spent)
    with pytest.raises(EndpointError, match=r"quota .* is used up"):
        server.llm().ask(CALLS[1])
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("response", "status"),
    [
        (inside(502, "Upstream is down"), "server_error"),
        (inside("oops", "Upstream is down"), "server_error"),
        (Http({"error": "Upstream is down"}), "server_error"),
        (inside("400", "Upstream is down on this maximum context length"), "too_long"),
        (inside(None, "Upstream is down on it", type="invalid_request_error"), "rejected"),
        (Http({"object": "error", "message": "Upstream is down", "code": 408}), "timeout"),
        (
            Http({"choices": [{"message": {"content": "I"}, "error": {"code": 429, "message": "Upstream is down"}}]}),
            "rate_limited",
        ),
    ],
)
def test_an_error_inside_a_200_is_handled_by_its_code_with_its_message(mock_llm, response, status):
    answer = mock_llm(response).llm(retries=0).ask(CALLS[1])
    assert (answer.status, answer.text) == (status, "") and "Upstream is down" in answer.detail


@pytest.mark.parametrize(
    "complaint",
    [
        Http({"object": "error", "message": "System role not supported", "code": 400}, 400),
        error(400, "Developer instruction is not enabled for models/gemma-3-27b-it"),
        error(400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."),
        error(400, "This model doesn't support system messages."),
        error(500, "Conversation roles must alternate user/assistant/user/assistant/..."),
        inside(400, "Provider returned error", metadata={"raw": "Only user and assistant roles are supported!"}),
    ],
)
def test_without_a_system_role_the_instructions_go_to_the_user(mock_llm, complaint, caplog):
    server = mock_llm(lambda request: complaint if request.body["messages"][0]["role"] == "system" else "Go on.")
    answers = server.llm(concurrency=1).ask_all(CALLS)
    assert [(answer.status, answer.settings["system_role"]) for answer in answers] == [("ok", False)] * 3
    assert server.requests[-1].body["messages"] == [{"role": "user", "content": "Be kind.\n\ntwo"}]
    assert (len(server.requests), caplog.text.count("rejects a system role")) == (4, 1)


@pytest.mark.parametrize(
    "message",
    ["invalid temperature: only 1 is allowed for this model", "`temperature` must be 1", "temperature参数非法"],
)
def test_a_rejected_temperature_is_left_out(mock_llm, message):
    server = mock_llm(lambda request: error(400, message) if "temperature" in request.body else "Go on.")
    assert [set(answer.settings) for answer in server.llm().ask_all(CALLS)] == [{"max_tokens", "seed"}] * 3


def test_a_setting_is_kept_if_leaving_it_out_did_not_help(mock_llm):
    server = mock_llm(lambda request: error(400, "Bad: 'my temperature'") if "CRISIS" in request.text else "Go on.")
    failed, later, _ = server.llm(concurrency=1).ask_all(CALLS)
    assert failed.status == "rejected" and "temperature" in later.settings


def test_a_word_of_moderation_in_another_sense_is_no_refusal():
    assert Fault(400, {"message": "Model names are case-sensitive."}).kind == "rejected"


def test_a_token_limit_that_is_too_high_is_not_dropped():
    assert Fault(400, {"message": "max_tokens is too large: 9000"}).complaint(["max_tokens", "seed"]) is None
