"""The examples in docs/own-cues.md."""

import re
from pathlib import Path

from feedback_model.cues.own.dictionary import load_dictionary

ROOT = Path(__file__).parents[3]
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "own-cues.md").read_text(encoding="utf-8"), re.DOTALL)


def test_the_three_formats_are_one_dictionary(tmp_path):
    for kind in ("csv", "dic", "dicx"):
        (tmp_path / f"lists.{kind}").write_text(dict(BLOCKS)[kind])
    dictionaries = [load_dictionary(path) for path in tmp_path.iterdir()]
    assert len({dictionary.sha256 for dictionary in dictionaries}) == 1
    assert dictionaries[0].count(["worried", "on", "edge"]) == [3, 2]


def test_the_python_examples_run(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    for kind, code in BLOCKS:
        if kind == "python":
            exec(code, {})
    assert "['words' 'question_rate' 'uptake']" in capsys.readouterr().out
