"""What a model's `manifest.json` holds: all that decides a result, beside the trees and the language's files."""

from collections.abc import Mapping, Sequence
from typing import Any, NotRequired, TypedDict

from feedback_model.model.flags import FlagRule

FORMAT_VERSION = 2


class DeductionRecord(TypedDict):
    cue: str
    start: float
    full: float
    points: float


class IntervalsRecord(TypedDict):
    scores: Sequence[float]
    below: Sequence[float]
    above: Sequence[float]
    scale: Sequence[float]


class PartRecord(TypedDict):
    weight: float
    cues: Mapping[str, float]


class SafetyRecord(TypedDict):
    """See `safety.Safety`."""

    typical: Mapping[str, float]
    line: float
    floor: float
    step: float


class Rules(TypedDict):
    """The results that are formulas on cues. `risk` and `waiting` name the cues that say that the seeker is at risk,
    and that this still waits for an answer.
    """

    flags: Mapping[str, FlagRule]
    skills: Mapping[str, Mapping[str, float]]
    technique: Mapping[str, PartRecord]
    risk: str
    waiting: str


class SourceRecord(TypedDict):
    """Ratings that share a scale and a unit, `reply` or `conversation`. The first source gives the score its scale."""

    name: str
    unit: str
    ratings: int
    scale: Sequence[float]
    mean: float
    sd: float


class FileRecord(TypedDict):
    name: str
    sha256: str


class Manifest(TypedDict):
    """The keys that are not required came with format 2. For format 1, `format_1.py` holds what they would."""

    format_version: int
    package_version: str
    xgboost_version: str
    cue_version: int
    wordlist_version: str
    checksum: str

    # How it was trained
    name: NotRequired[str]
    bundled: bool
    data: Sequence[FileRecord]
    sources: NotRequired[Sequence[SourceRecord]]
    terms: NotRequired[str]
    seed: int
    target: str | None
    plain: bool
    rounds: Mapping[str, int]
    metrics: dict[str, Any]

    # What is measured
    level: str
    keep_seeker_words: bool
    language: NotRequired[Mapping[str, Any]]
    built_in_cues: Sequence[str]
    dictionary: FileRecord | None

    # From cues to results
    cues: list[str]
    means: NotRequired[Mapping[str, float]]
    directions: Mapping[str, int]
    base_value: float
    scale: Sequence[float]
    deductions: Sequence[DeductionRecord]
    mean_deductions: Sequence[float]
    safety: NotRequired[SafetyRecord | None]
    intervals: IntervalsRecord
    conversation_intervals: IntervalsRecord
    limits: Mapping[str, float]
    rules: NotRequired[Rules]
