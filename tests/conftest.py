import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from feedback_model.cli.main import main
from tests.llm.mock_server import llm_store, mock_llm, real_llm  # noqa: F401


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora."""
    folder = os.environ.get("FEEDBACK_MODEL_DATA")
    if not folder or not (Path(folder) / "esconv" / "ESConv.json").exists():
        pytest.skip("the public corpora are absent: point FEEDBACK_MODEL_DATA at them")
    return Path(folder).resolve()


@pytest.fixture
def cli(capsys):
    """Run the command line in this process; gives its status, out and err."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if found is None:
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=found)


def pytest_sessionfinish(session):
    """Where everything is installed, as in CI, a skipped test is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("FEEDBACK_MODEL_NO_SKIPS") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
