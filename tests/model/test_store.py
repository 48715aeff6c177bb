import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import feedback_model as fm
from feedback_model.model import store

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize(("version", "tolerance"), [(1, 1e-5), (2, 1e-3)])
def test_a_released_folder_still_gives_the_same_cues_and_scores(version, tolerance):
    """Never regenerate these files: they stand for what users have stored. Processors round the encoder differently."""
    folder, transcripts = FIXTURES / f"model-v{version}", FIXTURES / "transcripts.csv"
    expected = pd.read_csv(FIXTURES / f"model-v{version}-expected.csv.gz")
    found = pd.concat(
        [fm.score(transcripts, model=folder, explain=True), fm.measure_cues(transcripts, model=folder)], axis=1
    )
    assert found["flags"].tolist() == expected.pop("flags").fillna("").tolist()
    np.testing.assert_allclose(found[expected.columns].astype(float), expected, rtol=tolerance, atol=tolerance)


def test_a_folder_has_no_pickle_and_none_of_the_users_text(trained):
    assert {path.suffix for path in trained.rglob("*.*")} == {".json", ".gz", ".npz", ".md"}
    with np.load(trained / "language.npz", allow_pickle=False) as arrays:
        assert all(arrays[name].dtype != object for name in arrays)
        assert arrays["common_words"].tolist() == fm.load_model().language.common_words
    assert not any(b"came up again" in path.read_bytes() for path in trained.glob("*.*"))


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_model(trained, tmp_path, monkeypatch, failure):
    folder = shutil.copytree(trained, tmp_path / "model")

    def fail(model):
        raise failure

    monkeypatch.setattr(store, "model_card", fail)
    with pytest.raises(type(failure)):
        store.save_model(fm.load_model(trained), folder)
    assert fm.load_model(folder).checksum == fm.load_model(trained).checksum
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_folder_of_other_files_is_never_replaced(trained, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(fm.InputError, match="holds other files"):
        store.save_model(fm.load_model(trained), tmp_path)


def edit_manifest(**changes):
    def edit(folder):
        path = folder / "manifest.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))

    return edit


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no such folder"),
        (lambda folder: (folder / "manifest.json").unlink(), "no manifest.json here"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "manifest is damaged"),
        (lambda folder: (folder / "trees" / "full.json.gz").write_bytes(b"x"), "full.json.gz: .* missing or damaged"),
        (lambda folder: (folder / "language.npz").unlink(), "language.npz: .* missing or damaged"),
        (edit_manifest(format_version=99), "newer release.*Upgrade"),
        (edit_manifest(base_value=9), "changed after training"),
        (edit_manifest(scale=[0, 9]), "changed after training"),
        (edit_manifest(mean_deductions=[0.1] * 7), "changed after training"),
        (edit_manifest(safety=None), "changed after training"),
        (edit_manifest(limits={"words": 9}), "changed after training"),
        (edit_manifest(rules={}), "changed after training"),
    ],
)
def test_a_damaged_folder_is_a_clear_error(trained, tmp_path, damage, message):
    damage(shutil.copytree(trained, tmp_path / "model"))
    with pytest.raises(fm.InputError, match=message):
        fm.load_model(tmp_path / "model")


@pytest.mark.parametrize("folder", [FIXTURES / "model-v1", store.BUNDLED / "esconv-v1"])
@pytest.mark.parametrize("edit", [edit_manifest(scale=[0, 9]), edit_manifest(mean_deductions=[0.3] * 6)])
def test_an_edit_to_format_1_is_refused_too(folder, edit, tmp_path):
    edit(shutil.copytree(folder, tmp_path / "model"))
    with pytest.raises(fm.InputError, match="changed after training"):
        fm.load_model(tmp_path / "model")


def test_bundled_models_are_listed_and_open_by_name(cli):
    names = [line.split()[0] for line in cli("models").out.splitlines()[1:]]
    assert "esconv-v1" in names and names[0] == fm.load_model().name
    assert [fm.load_model(name).name for name in names] == names
    assert "esconv-v1" in cli("score", "data/examples.csv", "--model", "esconv").err


def test_the_bundled_model_is_small_and_complete():
    model = fm.load_model()
    assert sum(path.stat().st_size for path in (store.BUNDLED / model.name).rglob("*.*")) < 5_000_000
    assert list(model.references) == ["human", "gpt-4o"]
