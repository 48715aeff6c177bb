"""Choose which roles or conversations to spend LLM calls on."""

import random
from collections.abc import Iterable

from feedback_model.errors import InputError


def sample_ids(ids: Iterable[str], limit: int | None, seed: int) -> set[str]:
    """A seeded sample that a larger limit extends, so that the calls already made are used again."""
    if limit is not None and limit < 1:
        raise InputError(f"the limit is {limit}", fix="It must be 1 or more.")
    return set(sorted(set(ids), key=lambda name: random.Random(f"{seed}-{name}").random())[:limit])
