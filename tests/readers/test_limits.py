import gzip

import pandas as pd
import pytest

from feedback_model.errors import InputError
from feedback_model.readers.io import limits
from tests.readers.helpers import chat, lines, read, texts, zipped

FORMS = {
    "t.csv": lambda text: f'speaker,text\nseeker,"{text}"\ncounselor,ok\n',
    "t.jsonl": lambda text: lines({"messages": chat(text, "ok")}),
    "t.txt": lambda text: f"Client: {text}\nTherapist: ok\n",
    "t.vtt": lambda text: f"WEBVTT\n\n00:01.000 --> 00:02.000\nClient: {text}\n\n00:02.000 --> 00:03.000\nBot: ok\n",
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("piece", ["x" * 1000, "x" * 999 + "\n"], ids=["one line", "many lines"])
def test_the_longest_message_is_read_and_a_longer_one_refused(load, name, piece):
    longest = (piece * 1000)[:-1] + "x"
    assert len(texts(load(name, FORMS[name](longest))[0])[0]) == limits.MESSAGE
    with pytest.raises(InputError, match="longer than the limit of 1,000,000 characters") as refusal:
        load(name, FORMS[name](longest + "x"))
    assert len(str(refusal.value)) < 500
    assert texts(load(name, FORMS[name](longest * 3), skip_invalid=True)[0]) == ["ok"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.txt", "x" * 400_000, "line 1: the line is longer"),
        ("t.csv", "x\n" * 200_000, "line 2: the row is longer"),
        ("t.jsonl", "x" * 900_000, "line 1: one JSON record is longer"),
    ],
    ids=["line", "row", "record"],
)
def test_lines_rows_and_records_are_bounded(load, monkeypatch, name, text, message):
    monkeypatch.setattr(limits, "LINE", 300_000)
    monkeypatch.setattr(limits, "RECORD", 300_000)
    with pytest.raises(InputError, match=message):
        load(name, FORMS[name](text))


@pytest.mark.parametrize("depth", [101, 100_000])
def test_nesting_is_bounded(load, depth):
    with pytest.raises(InputError, match="nested deeper than the limit of 100"):
        load("t.json", '{"a":' * depth + "1" + "}" * depth)


def test_unpacked_size_is_bounded(load, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED", 1_000_000)
    huge = "a" * 3_000_000
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        load("t.gz", gzip.compress(huge.encode()))
    for name in ("conversations.json", "word/document.xml", "xl/workbook.xml"):
        with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
            read(zipped(tmp_path / "t.zip", {name: huge}))
    pd.DataFrame({"speaker": ["user"], "text": [huge]}).to_parquet(tmp_path / "t.parquet", compression="zstd")
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read(tmp_path / "t.parquet")
