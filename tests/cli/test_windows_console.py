import io
import sys

import pytest

from feedback_model.cli.main import main

TEXT = "I don’t know 😢 我"


@pytest.mark.parametrize("encoding", ["cp1252", "cp437"])
def test_any_character_can_be_printed_in_a_code_page(encoding, tmp_path, monkeypatch, mock_llm):
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding, write_through=True) for _ in range(2))
    monkeypatch.setattr(sys, "stdout", out)
    monkeypatch.setattr(sys, "stderr", err)
    chats = tmp_path / "chats.csv"
    chats.write_text(f"speaker,text\nseeker,{TEXT}\ncounselor,Oh.\n", encoding="utf-8")
    assert main(["replay", str(chats), *mock_llm().flags, "--dry-run"]) == 0
    assert main(["convert", str(tmp_path / "我.csv")]) == 2
    assert rb"know \U0001f622 \u6211" in out.buffer.getvalue() and rb"\u6211.csv" in err.buffer.getvalue()
    assert main(["convert", str(chats)]) == 0
    assert TEXT.encode() in out.buffer.getvalue()
