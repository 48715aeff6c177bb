import pytest

from feedback_model.errors import InputError
from feedback_model.llm.cache import Store, call_key
from feedback_model.llm.calls import Answer, Call, chat

CALL = Call(chat("Be kind.", "A private matter"))


def test_the_store_is_private_and_holds_no_prompt(mock_llm, llm_store):
    mock_llm("Go on.").llm().ask(CALL)
    (file,) = (path for path in llm_store.rglob("*") if path.is_file())
    assert [path.stat().st_mode & 0o777 for path in (llm_store, file.parent, file)] == [0o700, 0o700, 0o600]
    assert "Go on." in file.read_text() and "private matter" not in file.read_text()


def test_a_store_of_format_1_stays_readable(tmp_path):
    key = "8a76e8235fa9f052f1fcf082d445b10315cac3aae613f3a9424e3113aea0c21c"
    assert call_key("http://127.0.0.1:1/v1", "m", CALL) == key
    (tmp_path / "calls-v1").mkdir()
    (tmp_path / "calls-v1" / f"{key}.json").write_text(
        '{"format": 1, "answer": {"status": "ok", "text": "Go on.", "reasoning": "", "detail": "", "model": "m-1", '
        '"settings": {}, "prompt_tokens": 3, "completion_tokens": 2}}'
    )
    expected = Answer(status="ok", text="Go on.", model="m-1", prompt_tokens=3, completion_tokens=2)
    assert Store(tmp_path).get(key) == expected


def test_a_damaged_answer_is_asked_for_again(mock_llm, llm_store, caplog):
    server = mock_llm(["First.", "Second."])
    server.llm().ask(CALL)
    next(llm_store.rglob("*.json")).write_text('{"format": 1, "ans')
    assert server.llm().ask(CALL).text == "Second."
    assert "is damaged" in caplog.text


def test_nothing_is_paid_for_that_cannot_be_kept(mock_llm, tmp_path):
    (tmp_path / "file").touch()
    server = mock_llm()
    with pytest.raises(InputError, match=r"answers cannot be kept here.*--store"):
        server.llm(store=tmp_path / "file").ask(CALL)
    assert server.requests == []
