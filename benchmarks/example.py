"""Write the example page and the README's picture of an explained reply: `python -m benchmarks.example`.

The picture is taken from the workbench, so it needs Chromium.
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import feedback_model as fm
from benchmarks.doc_tables import ROOT
from benchmarks.one_reply import workbench

REWORDING = "Failing again really stings, and you have been carrying it alone. What has made it hard to tell anyone?"


def write_page(out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        fm.write_report(ROOT / "data" / "examples.csv", scratch, pair_by="conversation_id")
        shutil.copy(Path(scratch, "report.html"), out)


def write_picture(out: Path) -> None:
    with workbench() as url, sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(url)
        page.wait_for_selector("#original .said")
        page.fill("#reply", REWORDING)
        page.wait_for_selector("#current .said")
        page.locator("#cards").screenshot(path=out)


if __name__ == "__main__":
    write_page(ROOT / "reports" / "example.html")
    write_picture(ROOT / "reports" / "explained.png")
