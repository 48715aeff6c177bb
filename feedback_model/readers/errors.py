"""Errors of reading that say, as data, what the user has to choose, so that a page can offer lists."""

from dataclasses import dataclass
from os import PathLike
from typing import Literal

from feedback_model.errors import InputError


@dataclass(frozen=True)
class Choice:
    """For speakers: `found` are the labels, `wanted` those without a role, and `settled` the others' roles.

    For columns: `found` are the file's, `wanted` those of ours that are missing, and `settled` maps ours to the file's.
    """

    kind: Literal["speakers", "columns"]
    found: list[str]
    wanted: list[str]
    settled: dict[str, str]


class ReadError(InputError):
    """An input that cannot be read. `choice` is set where naming speakers or columns would mend it."""

    def __init__(
        self,
        problem: str,
        *,
        file: str | PathLike[str] | None = None,
        place: str | None = None,
        fix: str = "",
        choice: Choice | None = None,
    ) -> None:
        super().__init__(problem, file=file, place=place, fix=fix)
        self.choice = choice


class NotATranscript(ReadError):
    """A file that holds no conversations at all, as opposed to faulty ones. In a folder it is passed over."""
