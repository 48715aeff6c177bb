import pandas as pd
import pytest

from feedback_model.errors import FeedbackModelError
from feedback_model.outputs.results import ANSWERED, write_result


def run(*statuses):
    return pd.DataFrame({"system": "bot", "turn": range(len(statuses)), "status": statuses})


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_a_table_with_more_usable_rows_is_kept_and_so_is_every_earlier_one(tmp_path, suffix):
    out, seen = tmp_path / f"t{suffix}", []
    for statuses in (["ok"] * 3, ["ok", "ok", "empty", "empty"], ["ok"], ["ok", "refused"]):
        write_result(run(*statuses), out, ANSWERED)
        seen.append(out.read_bytes())
    assert contents(tmp_path) == {f"t.previous{suffix}": seen[0], f"t.previous-2{suffix}": seen[1], out.name: seen[3]}


def test_no_usable_row_fails_and_is_written_only_where_nothing_is_lost(tmp_path):
    with pytest.raises(FeedbackModelError, match=r"no usable answer\. The table says why"):
        write_result(run("unparsed"), tmp_path / "t.csv", ANSWERED)
    before = contents(tmp_path)
    assert b"unparsed" in before["t.csv"]
    with pytest.raises(FeedbackModelError, match="left as it was"):
        write_result(run("empty", "refused"), tmp_path / "t.csv", ANSWERED)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("mine", [b"name,age\nAda,36\n", b"\xff\xfe\x00notes"])
def test_a_file_of_another_kind_is_kept_with_its_permissions(tmp_path, mine):
    out = tmp_path / "t.csv"
    out.write_bytes(mine)
    out.chmod(0o600)
    write_result(run("ok", "ok"), out)
    assert contents(tmp_path)["t.previous.csv"] == mine
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}


def test_scoring_no_reply_leaves_the_earlier_scores(cli, tmp_path):
    (tmp_path / "in.csv").write_text("speaker,text\nseeker,Is anyone there?\n")
    (tmp_path / "scores.csv").write_text("earlier")
    assert cli("score", tmp_path / "in.csv", "--out", tmp_path / "scores.csv").status == 1
    assert (tmp_path / "scores.csv").read_text() == "earlier"


def test_an_edited_prompt_is_kept_and_an_unchanged_one_is_not(cli, tmp_path):
    out = tmp_path / "prompt.txt"
    for _ in range(2):
        cli("prompt", "--out", out)
    written = out.read_bytes()
    out.write_bytes(b"Be brief.")
    cli("prompt", "--out", out)
    assert contents(tmp_path) == {"prompt.txt": written, "prompt.previous.txt": b"Be brief."}
