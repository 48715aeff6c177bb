from pathlib import Path

import pandas as pd
import pytest

from feedback_model.api.replaying import replay
from feedback_model.errors import InputError
from feedback_model.llm.cache import Store, call_key
from feedback_model.llm.calls import Answer, Call, chat
from feedback_model.llm.client import LLM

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


def test_release_1s_store_is_reused_but_for_what_it_wrongly_took_as_ok(caplog):
    folder = Path(__file__).parents[1] / "fixtures" / "release-1"
    then = pd.read_csv(folder / "llm-replies.csv", keep_default_na=False, index_col="conversation_id")
    # A dry run answers from the store and sends nothing.
    llm = LLM("mock", endpoint=then["endpoint"].iloc[0], store=folder / "llm-store", dry_run=True)
    now = replay(folder / "llm-chats.csv.gz", llm=llm).set_index("conversation_id").fillna("")
    same = ["plain", "reasoned", "truncated", "refused", "empty"]
    assert now.loc[same, then.columns].to_dict() == then.loc[same].to_dict()
    assert set(then.drop(same)["status"]) == {"ok"}
    assert now.drop(same)[["status", "text"]].to_numpy().tolist() == [
        ["ok", "That sounds draining."],
        ["empty", ""],
        ["ok", "I hear that you are"],
        ["dry_run", ""],
    ]
    assert "may be a fragment" in now.loc["fragment", "detail"] and "another --store" in caplog.text
    assert (llm.usage.stored, len(llm.planned)) == (8, 1)


def test_an_answer_whose_ending_was_checked_is_not_doubted(mock_llm, caplog):
    server = mock_llm("tell me more")
    assert server.llm().ask(CALL) == server.llm().ask(CALL) and not caplog.text
