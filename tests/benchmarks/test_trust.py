import pytest

from benchmarks.trust import PAGES, rewritten


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_tables_on_trust_are_those_of_the_summaries(page):
    assert page.read_text(encoding="utf-8") == rewritten(page), "run `python -m benchmarks.trust`"
