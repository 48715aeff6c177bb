"""The workbench in real Chromium."""

import json
import zipfile

import pytest
from playwright.sync_api import expect

import feedback_model as fm

MARKUP = '<img src=x onerror="window.ran=1"> a < b'
KIND = "You feel ashamed, and you have kept it to yourself. What has been hardest about the test?"
ODD_FILE = "chat,p,q\n" + "".join(
    f"{number},Ann,I failed exam {number}.\n{number},Bo,What happened?\n" for number in range(4)
)


@pytest.fixture
def page(browser, workbench):
    """Fails on a script error, or on a request to anywhere else."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith((workbench.url, "data:")) or faults.append(request.url))
    expect.set_options(timeout=60_000)
    page.goto(workbench.url)
    expect(page.locator("#original")).to_be_visible()
    yield page
    assert faults == [] and page.evaluate("window.ran") is None
    page.close()


def test_an_edit_is_scored_marked_and_kept(page):
    message = "I failed my driving test."
    page.fill("#pasted", f"Client: {message}\nTherapist: Book another one.")
    expect(page.locator("#original .said")).to_have_text("Book another one.")
    page.fill("#reply", KIND)
    reply = fm.score_reply([{"role": "user", "content": message}, {"role": "assistant", "content": KIND}])
    expect(page.locator("#current .results b")).to_have_text([f"{reply.score:.2f}", f"{reply.technique:.2f}"])
    expect(page.locator("#current")).to_contain_text("Technique rises")
    assert page.locator("#current mark").count() > 0
    page.click("#keep")
    page.fill("#reply", f"Write {MARKUP}")
    expect(page.locator("#current .said")).to_contain_text("a < b")
    expect(page.locator(".version .said")).to_have_text(KIND)
    page.locator(".version .results a.term").first.click()
    expect(page.locator("#definition")).to_contain_text("prediction")


def test_unknown_speakers_in_a_paste_are_settled_from_lists(page):
    page.fill("#pasted", "Ann: I can't sleep.\nBo: Since when?\nAnn: Since May.")
    expect(page.locator("#paste-problem")).to_contain_text("unknown speaker")
    page.get_by_label("“Ann” is").select_option("seeker")
    page.get_by_label("“Bo” is").select_option("counselor")
    page.get_by_text("Read it this way").click()
    expect(page.locator("#answered")).to_have_text("Seeker: Since May.")
    page.fill("#reply", "That is a long time.")
    expect(page.locator("#current .said")).to_have_text("That is a long time.")


def test_from_an_odd_file_to_a_downloaded_report(page):
    page.set_input_files("#files", {"name": f"{MARKUP}.csv", "mimeType": "text/csv", "buffer": ODD_FILE.encode()})
    for label, column in {"Who speaks": "p", "What is said": "q", "The conversation's id": "chat"}.items():
        page.get_by_label(label).select_option(column)
    expect(page.locator("#make")).to_be_disabled()
    page.get_by_text("Read it this way").click()
    page.get_by_label("“Ann” is").select_option("seeker")
    page.get_by_label("“Bo” is").select_option("counselor")
    page.get_by_text("Read it this way").click()
    expect(page.locator("#uploads")).to_contain_text("Read 4 conversations, 8 messages")
    page.click("#make")
    page.click("#cancel")
    expect(page.locator("#report-problem")).to_have_text("The report was cancelled.")
    page.click("#make")
    expect(page.locator("#result")).to_be_visible()
    with page.expect_download() as download:
        page.click("#download")
    with zipfile.ZipFile(download.value.path()) as archive:
        assert json.loads(archive.read("summary.json"))["systems"][0]["conversations"] == 4
        assert b"I failed exam 3." in archive.read("report.html")
