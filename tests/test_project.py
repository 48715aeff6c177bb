"""The public names, the manual and the notebooks."""

import re
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

import feedback_model as fm
from feedback_model.cues.glossary import reference_page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("name", fm.__all__)
def test_every_public_name_exists_and_is_documented(name):
    assert getattr(fm, name).__doc__
    assert f"`{name}" in (ROOT / "docs" / "python.md").read_text(encoding="utf-8")


def test_the_cue_reference_is_current():
    assert (ROOT / "docs" / "cues.md").read_text(encoding="utf-8") == reference_page(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def run_examples(page, folder, monkeypatch, **given):
    (folder / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(folder)
    for code in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL):
        exec(code, given)


def test_the_readmes_python_runs(tmp_path, monkeypatch):
    run_examples("README.md", tmp_path, monkeypatch)
    assert (tmp_path / "out" / "report" / "report.html").exists()


def test_the_examples_of_the_core_names_run(tmp_path, monkeypatch, mock_llm):
    talks = fm.read(ROOT / "data" / "examples.csv")
    copies = [
        talks.assign(conversation_id=talks["conversation_id"] + f"-{n}", text=f"{n} " + talks["text"]) for n in range(4)
    ]
    rated = pd.concat(copies, ignore_index=True)
    rated.assign(feedback=(1 + rated.index % 5).where(rated["speaker"] == "counselor")).to_csv(
        tmp_path / "rated.csv", index=False
    )
    server = mock_llm("That sounds hard.")
    run_examples("docs/python.md", tmp_path, monkeypatch, ENDPOINT=server.url)
    assert (tmp_path / "out" / "my-model" / "manifest.json").exists() and server.requests


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebook_runs(path):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": str(path.parent)}}).execute()
    assert any(cell.get("outputs") for cell in notebook.cells)
