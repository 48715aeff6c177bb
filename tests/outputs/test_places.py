import pytest

COMMANDS = {"convert": "t.csv", "cues": "t.csv", "score": "t.csv", "prompt": "p.txt", "roles": "r.jsonl"}
COMMANDS |= {"report": "folder", "train": "folder", "audit": "folder"}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("parent", "message"),
    [("file", "is a file, not a folder"), ("loop", "symbolic links"), ("in/new", "inside the input folder")],
)
def test_a_bad_out_is_refused_before_anything_is_read(cli, tmp_path, command, parent, message):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "unreadable.csv").write_text("no,transcript\n")
    (tmp_path / "file").write_text("mine")
    (tmp_path / "loop").symlink_to("loop")
    done = cli(command, f"bot={tmp_path / 'in'}", "--out", tmp_path / parent / COMMANDS[command])
    assert done.status == 2 and message in done.err
    assert not (tmp_path / "in" / "new").exists()
