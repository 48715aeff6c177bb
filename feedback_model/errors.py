"""The errors that the package raises on purpose. The command line prints them without a traceback.

Write an option as its flag, as in `--pair-by`. From Python, the error then also names the argument.
"""

import re
from os import PathLike

_READ_OPTIONS = (
    "format seeker counselor metadata skip-invalid encoding ignore not-a-speaker alternate separate-rows raw-text rater"
)
_LLM_SETTINGS = "endpoint key-env temperature max-tokens concurrency timeout retries store dry-run"
# Any other flag is the argument of the same name.
_IN_PYTHON = {
    **{flag: f"options=ReadOptions({flag.replace('-', '_')}=...)" for flag in _READ_OPTIONS.split()},
    **{flag: f"LLM({flag.replace('-', '_')}=...)" for flag in _LLM_SETTINGS.split()},
    "column": "options=ReadOptions(columns={OURS: YOURS})",
    "no-text": "text=False",
    "baseline": "baselines=",
    "skill": "skills=",
    "view": "views=",
    "export-sheet": "export_sheet()",
    "reader-baseline": "reader_baseline()",
    "public-corpora": "audit_public()",
}
_FLAG = re.compile(r"(?<![\w'\"-])--([a-z]+(?:-[a-z]+)*)")


class FeedbackModelError(Exception):
    """Work could not be finished for a reason other than its input: a full disk, a dead worker. Exit status 1."""

    @property
    def message(self) -> str:
        """The error in the command line's terms alone."""
        return super().__str__()

    def __str__(self) -> str:
        flags = dict.fromkeys(_FLAG.findall(self.message))
        named = [f"--{flag} is {_IN_PYTHON.get(flag, flag.replace('-', '_') + '=')}" for flag in flags]
        return f"{self.message} (In Python, {', '.join(named)})" if named else self.message


class InputError(FeedbackModelError, ValueError):
    """Bad input or usage. Exit status 2.

    >>> str(InputError("the rating 'good' is not a number", file="a.csv", place="line 3", fix="Write it as 4."))
    "a.csv, line 3: the rating 'good' is not a number. Write it as 4."
    """

    def __init__(
        self, problem: str, *, file: str | PathLike[str] | None = None, place: str | None = None, fix: str = ""
    ) -> None:
        self.problem, self.file, self.place, self.fix = problem, file, place, fix
        where = ", ".join(str(part) for part in (file, place) if part)
        message = f"{where}: {problem}" if where else problem
        super().__init__(f"{message.rstrip('.')}. {fix}" if fix else message)
