import os
import shutil
from pathlib import Path

import pytest

from feedback_model.errors import InputError
from feedback_model.outputs.folders import LISTING, atomic_folder, check_folder

# Written by commit 7abd134. Never regenerate it.
RELEASE_1_REPORT = Path(__file__).with_name("report-v1")
RELEASE_1_MODEL = Path(__file__).parents[1] / "fixtures" / "model-v1"
TALK = "speaker,text\nseeker,I lost my job.\ncounselor,What happened?\n"


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write(out, files, kind="report"):
    with atomic_folder(out, kind) as scratch:
        put(scratch, files)


def held(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != LISTING]
    return {path.relative_to(folder).as_posix(): path.read_text(errors="replace") for path in files}


def test_the_users_own_report_folder_is_refused_with_the_input_in_it(cli, tmp_path):
    mine = {"report.html": "<p>mine</p>", "figures/plot.svg": "mine", "tables/mine.csv": TALK}
    put(tmp_path, mine)
    done = cli("report", tmp_path / "tables/mine.csv", "--out", tmp_path)
    assert done.status == 2 and "no report that feedback-model wrote" in done.err
    assert held(tmp_path) == mine


def test_only_our_files_are_replaced_at_any_depth(tmp_path):
    write(tmp_path, {"report.html": "1", "tables/a.csv": "1", "tables/gone.csv": "1"})
    put(tmp_path, {"notes.txt": "mine", "tables/mine.csv": "mine"})
    write(tmp_path, {"report.html": "2", "tables/a.csv": "2"})
    assert held(tmp_path) == {"report.html": "2", "tables/a.csv": "2", "notes.txt": "mine", "tables/mine.csv": "mine"}


@pytest.mark.parametrize(
    ("mine", "message"),
    [("tables/a.csv", "was changed after it was written"), ("tables/new.csv", "in the way"), ("figures", "in the way")],
)
def test_a_file_of_the_users_in_the_way_is_a_refusal(tmp_path, mine, message):
    write(tmp_path, {"report.html": "1", "tables/a.csv": "1"})
    put(tmp_path, {mine: "mine"})
    before = held(tmp_path)
    with pytest.raises(InputError, match=f"{mine}: .*{message}"):
        write(tmp_path, {"report.html": "2", "tables/new.csv": "2", "figures/a.svg": "2"})
    assert held(tmp_path) == before


@pytest.mark.parametrize("given", ["tables/a.csv", "tables"])
def test_our_own_file_is_not_replaced_while_it_is_an_input(tmp_path, given):
    write(tmp_path, {"tables/a.csv": "1"})
    with pytest.raises(InputError, match="would replace the input"):
        check_folder(tmp_path, "report", {"a": [f"name={tmp_path / given}"]})


def test_a_report_does_not_replace_a_model(tmp_path):
    write(tmp_path, {"manifest.json": "1"}, "model")
    with pytest.raises(InputError, match="no report that"):
        write(tmp_path, {"report.html": "1"})


@pytest.mark.parametrize(("fixture", "kind"), [(RELEASE_1_REPORT, "report"), (RELEASE_1_MODEL, "model")])
def test_a_folder_of_release_1_is_recognised_by_its_content(tmp_path, fixture, kind):
    out = shutil.copytree(fixture, tmp_path / "out")
    mine = {"tables/mine.csv": "mine", "trees/mine.txt": "mine"}
    put(out, mine)
    write(out, {"new.txt": "2"}, kind)
    assert held(out) == {**mine, "new.txt": "2"}


def test_permissions_stay(tmp_path):
    out = tmp_path / "out"
    write(out, {"report.html": "1", "tables/a.csv": "1"})
    modes = {out: 0o700, out / "tables": 0o750, out / "report.html": 0o600}
    for path, mode in modes.items():
        path.chmod(mode)
    write(out, {"report.html": "2", "tables/a.csv": "2"})
    assert {path: path.stat().st_mode & 0o777 for path in modes} == modes


@pytest.mark.parametrize("cut_at", range(6))
def test_an_interrupted_swap_is_undone(tmp_path, monkeypatch, cut_at):
    write(tmp_path, {"a": "1", "b": "1"})
    calls, replace = iter(range(99)), os.replace

    def interrupted(source, destination):
        if next(calls) == cut_at:
            raise KeyboardInterrupt
        replace(source, destination)

    monkeypatch.setattr(os, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, {"a": "2", "c": "2"})
    assert held(tmp_path) == {"a": "1", "b": "1"}
    check_folder(tmp_path, "report")


def test_a_failed_first_run_leaves_no_folder(tmp_path):
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path / "out", "report"):
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []
