import csv
import json

import numpy as np
import pandas as pd
import pytest

from feedback_model.conversation import Conversation, Message
from feedback_model.errors import InputError
from feedback_model.outputs.table_files import check_out, with_all_columns, write_table
from feedback_model.tables import to_table

READERS = {".csv": pd.read_csv, ".jsonl": lambda path: pd.read_json(path, lines=True), ".parquet": pd.read_parquet}


def test_text_never_runs_as_a_formula_and_numbers_stay_numbers(tmp_path):
    risky = ["=1+1", "+1", "-a", "@a", "\ta", "\ra", " =1", "＝1", "'=1", "-1+1"]
    frame = pd.DataFrame({"=name": [*risky, "-5", "it's;=1"], "number": -0.5})
    write_table(frame, tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as file:
        names, numbers = zip(*csv.reader(file), strict=True)
    assert names == ("'=name", *(f"'{text}" for text in risky), "-5", "it's;=1")
    assert set(numbers[1:]) == {"-0.5"}
    assert b'"it\'s;=1"' in (tmp_path / "t.csv").read_bytes()


def test_floats_keep_every_digit(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(6000, 2)) * [1, 1e-9], columns=["a", "b"])
    write_table(frame, tmp_path / "t.csv")
    assert np.array_equal(np.loadtxt(tmp_path / "t.csv", delimiter=",", skiprows=1), frame)


@pytest.mark.parametrize("suffix", READERS)
def test_batches_may_differ_in_dtype_or_be_empty(tmp_path, suffix):
    batches = [
        pd.DataFrame(),
        pd.DataFrame({"flags": [np.nan], "score": [1], "mixed": [1]}),
        pd.DataFrame({"flags": [], "score": [], "mixed": []}),
        pd.DataFrame({"score": [2.5, None], "flags": ["a", "b"], "mixed": ["x", 2.5]}),
    ]
    write_table(iter(batches), tmp_path / f"t{suffix}")
    table = READERS[suffix](tmp_path / f"t{suffix}")
    assert table["flags"].fillna("").tolist() == ["", "a", "b"]
    assert table["score"].fillna(0).tolist() == [1, 2.5, 0]
    assert [str(value) for value in table["mixed"]] == ["1", "x", "2.5"]


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_table_without_rows_keeps_its_columns(tmp_path, suffix):
    write_table([pd.DataFrame(columns=["a", "b"])], tmp_path / f"t{suffix}")
    table = READERS[suffix](tmp_path / f"t{suffix}")
    assert (list(table.columns), len(table)) == (["a", "b"], 0)


def test_json_lines_are_strict_json_on_one_line_each(tmp_path):
    write_table(pd.DataFrame({"a": ["x\u2028y"], "b": [np.inf], "c": [np.nan], "d": [True]}), tmp_path / "t.jsonl")
    (line,) = (tmp_path / "t.jsonl").read_text().splitlines()
    assert json.loads(line) == {"a": "x\u2028y", "b": None, "c": None, "d": True}


@pytest.mark.parametrize("suffix", READERS)
def test_a_late_error_leaves_the_old_file_and_nothing_else(tmp_path, suffix):
    def batches():
        yield pd.DataFrame({"a": [1]})
        raise InputError("late")

    out = tmp_path / f"t{suffix}"
    out.write_text("old")
    with pytest.raises(InputError, match="late"):
        write_table(batches(), out)
    assert (out.read_text(), list(tmp_path.iterdir())) == ("old", [out])


def test_a_new_column_is_never_dropped(capsys):
    batches = [pd.DataFrame({"a": [1]}), pd.DataFrame({"a": [2], "b": ["x"]})]
    write_table(with_all_columns(batches))
    assert capsys.readouterr().out == "a,b\n1,\n2,x\n"
    with pytest.raises(ValueError, match="new columns"):
        write_table(batches)


def test_outputs_that_cannot_or_must_not_be_written(tmp_path):
    existing = tmp_path / "t.csv"
    existing.write_text("data")
    (tmp_path / "link.csv").symlink_to(existing)
    with pytest.raises(InputError, match=r"cannot write a table as '.xlsx'.*\.csv, \.jsonl, \.parquet"):
        check_out("t.xlsx")
    for given in (existing, f"name={existing}", tmp_path / "link.csv"):
        with pytest.raises(InputError, match="would replace the input"):
            check_out(existing, inputs=[None, given])


def test_metadata_keeps_clear_of_our_columns_and_keeps_long_integers():
    messages = [Message("seeker", "a", metadata={"text": "b", "n": 2**60 + 1}), Message("counselor", "c")]
    table = to_table([Conversation("s", "1", messages)])
    assert table.loc[0, ["text", "original_text", "n"]].tolist() == ["a", "b", 2**60 + 1]
