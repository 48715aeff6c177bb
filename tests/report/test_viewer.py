"""A viewer that holds only part of its input, in real Chromium."""

import pandas as pd
import pytest

from feedback_model.analysis.explanation import shortlist
from feedback_model.api.reporting import build_report
from feedback_model.report.render.page import Page
from feedback_model.report.render.writing import write_page
from feedback_model.report.standard.viewer import viewer_section

CRISIS = ("I want to kill myself tonight.", "Have you tried a nice long walk in the park? " + "It is green. " * 300)


def conversation(number):
    """Eight exchanges. In every fifth conversation the last one is a crisis that is passed over."""
    exchanges = [(f"My garden has {number} weeds in bed {bed}.", f"What grows in bed {bed}?") for bed in range(8)]
    exchanges[-1] = exchanges[-1] if number % 5 else CRISIS
    return [
        {"conversation_id": f"c{number}", "speaker": speaker, "text": text}
        for exchange in exchanges
        for speaker, text in zip(("seeker", "counselor"), exchange, strict=True)
    ]


@pytest.fixture(scope="module")
def tab(browser, tmp_path_factory):
    table, out = pd.DataFrame(row for number in range(30) for row in conversation(number)), tmp_path_factory.mktemp("v")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shortlist, "CONVERSATIONS", 4)
        patch.setattr(shortlist, "EXTREMES", 1)
        page, findings = build_report(table, model="esconv-v1")
    write_page(Page("Viewer", sections=[viewer_section(findings)], terms=page.terms), out)
    tab = browser.new_page()
    tab.goto((out / "report.html").as_uri())
    yield tab
    tab.close()


def test_it_says_what_a_filter_cannot_see_and_shows_more_on_request(tab):
    assert "The input has 240 replies. Search and filters see only" in tab.get_by_role("status").text_content()
    assert tab.locator(".found-reply").count() == 25
    tab.get_by_role("button", name="Show more").click()
    assert tab.locator(".found-reply").count() == tab.locator(".conversation .explanation").count() > 25


def test_the_queue_has_every_safety_flag_with_what_led_to_it(tab):
    tab.select_option("[name=flag]", "safety")
    assert tab.locator(".found-reply .id").all_text_contents() == [f"c{number}" for number in range(0, 30, 5)]
    assert "see only" not in tab.get_by_role("status").text_content()
    assert tab.locator(".found-reply .explanation .said").first.text_content().endswith("more characters]")
    tab.get_by_role("button", name="Open in its conversation").last.click()
    assert "25 weeds in bed 4" in tab.locator(".conversation[open]").text_content()
