"""The choices that a user makes for training."""

from dataclasses import dataclass

EXTRA_BASELINES = ("random_forest", "svr")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """See `feedback_model.train`. `selection_curve` stores the curve of cue selection without selecting, and
    `leave_out` names families whose cues the trees may read only where a direction is fixed.
    """

    target: str | None = None
    keep_seeker_words: bool = False
    overall: str | None = None
    source: str | None = None
    group: str | None = None
    scale: tuple[float, float] | None = None
    missing: tuple[float, ...] = ()
    select: bool = False
    selection_curve: bool = False
    leave_out: tuple[str, ...] = ()
    plain: bool = False
    baselines: tuple[str, ...] = ()
    seed: int = 0
