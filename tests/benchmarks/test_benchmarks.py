import itertools
import json
import subprocess
import sys

import pytest

from benchmarks import measures, page
from benchmarks.doc_tables import write_tables
from benchmarks.large_input import distinct_rows
from benchmarks.process import BenchmarkError, Usage, run


@pytest.fixture
def bench(tmp_path):
    (tmp_path / "esconv.json").write_text(json.dumps([{"dialog": [{}] * 1001}]))
    return measures.Bench(tmp_path / "esconv.json", tmp_path, tmp_path, large=1000, peer_messages=101, repeats=1)


def test_a_built_input_never_repeats_a_message():
    dialogs = [[("seeker", "hi"), ("supporter", "hello there you")], [("seeker", "bad day"), ("supporter", "")]]
    rows = list(itertools.islice(distinct_rows(dialogs), 200))
    assert len({text for *_, text in rows}) == 200
    assert [row[:3] for row in rows[1:3]] == [("first", "c0", "supporter"), ("second", "c1", "seeker")]


def test_peak_memory_is_the_command_s():
    # From a small process, as in the benchmarks: this one's memory would count too.
    code = "import sys; from benchmarks.process import run; "
    code += "print(*(run([sys.executable, '-c', f'b\"x\" * {size}']).peak_bytes for size in (1, 200_000_000)))"
    done = subprocess.run([sys.executable, "-c", code], cwd=measures.ROOT, capture_output=True, check=True)
    small, large = map(int, done.stdout.split())
    assert small < 100e6 and 200e6 < large < 300e6


def test_a_failed_command_gives_no_figure():
    with pytest.raises(BenchmarkError, match="status 1:\nbroken"):
        run([sys.executable, "-c", "raise SystemExit('broken')"])


def test_a_slow_peer_s_start_up_counts_once(bench, monkeypatch):
    monkeypatch.setattr(bench, "peer", lambda name, messages, once=False: 5 + (messages - 1) / 100)
    monkeypatch.setattr(bench, "cues", lambda: 1.0)
    [row] = measures.textdescriptives(bench)
    assert (row.result, row.met) == ("15.0 times", False)


def test_a_trial_run_does_not_claim_the_target_for_a_million(bench, monkeypatch):
    monkeypatch.setattr(bench, "score", lambda messages: Usage(1, 10**8))
    assert measures.score_memory(bench)[0].met is None


def test_the_page_keeps_its_text_and_the_terminal_shows_a_miss(tmp_path):
    start, end = "Before.\n<!-- figures: written by bench -->\n", "<!-- end -->\nAfter.\n"
    (tmp_path / "page.md").write_text(f"{start}old\n{end}")
    rows = [measures.at_most(2, "quick", 2, 1), measures.at_most(2, "slow", 2.1, 1)]
    write_tables(tmp_path / "page.md", "bench", {"figures": page.figures(rows, "")})
    text = (tmp_path / "page.md").read_text(encoding="utf-8")
    assert text.startswith(start + "| Measure") and text.endswith(end)
    assert "| quick | 2.00 s and 1.00 s | 2.00 times |" in text
    assert page.verdicts(rows) == "met    quick: 2.00 times (at most 2)\nMISSED slow: 2.10 times (at most 2)"
