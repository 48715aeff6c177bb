import pytest

from feedback_model.llm.calls import Call, chat
from tests.llm.mock_server import Http, completion

SHORT = Call(chat("Be kind.", "Hello"))
LONG = Call(chat("Be kind.", "I have not slept since the funeral. " * 700))  # 4,900 words


def choice(**fields):
    return Http({"choices": [fields]})


@pytest.mark.parametrize(
    ("response", "status"),
    [
        *((completion("Go on", finish=reason), "ok") for reason in ("STOP", "eos", "eos_token", "end_turn")),
        (completion("Go on.", finish=None), "ok"),
        (completion("I hear that you", finish=None), "unfinished"),
        (completion("I hear you.", finish="content_filter: PROHIBITED_CONTENT"), "refused"),
        (choice(finish_reason="content_filter: OTHER", index=0), "refused"),
        *((completion("I hear", finish=it), "refused") for it in ("SAFETY", "RECITATION", "sensitive", "refusal")),
        (completion("I hear", finish="MAX_TOKENS"), "truncated"),
        (completion("I hear", finish="model_context_window_exceeded"), "truncated"),
        (completion("I hear", finish="insufficient_system_resource"), "server_error"),
        *((completion("One moment.", finish=it), "unfinished") for it in ("tool_calls", "OTHER", "pause_turn")),
        (choice(finish_reason="stop", native_finish_reason="SAFETY", message={"content": "I"}), "refused"),
        (choice(finish_reason="stop", native_finish_reason="FINISHED", message={"content": "Yes."}), "ok"),
        (Http({"error": None, **completion("Go on.").body}), "ok"),
    ],
)
def test_only_a_normal_ending_is_ok(mock_llm, response, status):
    assert mock_llm(response).llm(retries=0).ask(SHORT).status == status


@pytest.mark.parametrize(
    "content",
    [
        "<thought>Hm.</thought>Hello.",
        "[THINK]Hm.[/THINK]Hello.",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Hello.",
    ],
)
def test_reasoning_in_any_models_tags_is_left_out(mock_llm, content):
    answer = mock_llm(content).llm().ask(SHORT)
    assert (answer.text, answer.reasoning) == ("Hello.", "Hm.")


@pytest.mark.parametrize("counted", [512, 2050, 4096])
def test_an_answer_to_a_cut_prompt_is_too_long_until_the_context_is_raised(mock_llm, counted):
    server = mock_llm([completion("Go on.", usage={"prompt_tokens": tokens}) for tokens in (counted, 5700)])
    cut = server.llm().ask(LONG)
    assert cut.status == "too_long" and f"only {counted:,} of" in cut.detail and "OLLAMA_CONTEXT_LENGTH" in cut.detail
    assert server.llm().ask(LONG).ok


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": 4910},
        {"prompt_tokens": 0},
        {"prompt_tokens": 300, "cache_read_input_tokens": 5400},
        {"prompt_tokens": 300, "prompt_tokens_details": {"cached_tokens": 5400}},
    ],
)
def test_a_thrifty_tokenizer_a_cache_or_no_count_is_no_cut(mock_llm, usage, caplog):
    assert mock_llm(completion("Go on.", usage=usage)).llm().ask(LONG).ok and not caplog.text


def test_a_count_below_any_window_gives_one_warning(mock_llm, caplog):
    answers = mock_llm().llm().ask_all([LONG, Call(LONG.messages, sample=1)])
    assert all(answer.ok for answer in answers) and caplog.text.count("num_ctx") == 1


@pytest.mark.parametrize("odd", [None, 1, float("inf"), "x", [None], [{"type": "text"}], {"x": []}], ids=repr)
def test_no_shape_of_answer_ends_in_a_traceback(mock_llm, odd):
    bodies = [odd, {"choices": odd}, {"choices": [odd]}, {"error": odd}, {"error": {"code": odd, "message": odd}}]
    responses = [Http(body, status) for body in bodies for status in (200, 400)]
    responses += [choice(finish_reason=odd), choice(message=odd), completion(None, refusal=odd, reasoning=odd)]
    responses += [completion("", usage={name: odd}) for name in ("prompt_tokens", "prompt_tokens_details")]
    llm = mock_llm(list(responses)).llm(retries=0)
    assert not any(llm.ask(Call(SHORT.messages, sample=number)).ok for number in range(len(responses)))
