"""What the user chose for an audit or a scoreboard. It travels as one object below the public functions."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class AuditSettings:
    """The options of `audit`, which describes them."""

    text: bool = True
    seed: int = 0
    jobs: int = 1
    scheduler: str | None = None
