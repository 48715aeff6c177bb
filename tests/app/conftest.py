import os
import re
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest


@contextmanager
def _serving(scratch):
    command = [sys.executable, "-m", "feedback_model", "serve", "--port", "0"]
    environment = {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            url = next(found[0] for line in process.stderr if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
            yield SimpleNamespace(url=url, process=process, scratch=scratch)
        finally:
            process.terminate()
            process.stderr.read()


@pytest.fixture(scope="session")
def workbench(tmp_path_factory):
    """The real command, on a free port of loopback."""
    with _serving(tmp_path_factory.mktemp("workbench")) as server:
        yield server


@pytest.fixture
def own_workbench(tmp_path):
    """One that the test may stop."""
    with _serving(tmp_path) as server:
        yield server
