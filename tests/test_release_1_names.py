"""The fixture was recorded from commit 7abd134 with `tests/public_surface.py`. Never regenerate it."""

import json
from pathlib import Path

import pytest

from tests.public_surface import command_surface, python_surface

RELEASED = json.loads(Path(__file__).with_name("release-1-names.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def today():
    return python_surface()


def positional(parameters):
    return [each.split()[0] for each in parameters if "POSITIONAL" in each]


@pytest.mark.parametrize(("name", "released"), RELEASED["python"].items(), ids=list(RELEASED["python"]))
def test_every_call_that_release_1_took_still_binds(today, name, released):
    now = today[name]
    assert [each for each in released if each not in now and f"{each} optional" not in now] == []
    assert positional(now)[: len(positional(released))] == positional(released)
    assert [each for each in now if each not in released and not each.endswith("optional") and "VAR_" not in each] == []


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_every_flag_of_release_1_still_exists(command):
    assert set(RELEASED["commands"][command]) <= set(command_surface()[command])
