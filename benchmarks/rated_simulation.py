"""Simulated rated replies for `calibration.py`: cues as awkward as real ones, and ratings that crowd at the top."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from feedback_model.analysis.comparison.compare import compare
from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.ratings.drivers import adjusted_estimates
from feedback_model.analysis.ratings.gathering import Ratings
from feedback_model.analysis.ratings.observations import Observations, observe
from feedback_model.cues.catalogue import BUILT_IN
from feedback_model.model.scored import SKILLS, Scored
from feedback_model.stats.intervals import ALPHA, q_values

Rng = np.random.Generator
CUES = [name for name, cue in BUILT_IN.items() if cue.group == "reply" and name != "words"][:60]
# ESConv's ratings: a normal value above each of these is one point more.
_STEPS = (-2.0, -1.5, -0.7, 0.1)


@dataclass(frozen=True)
class Design:
    """`replies` are per conversation. With `systems`, that many answer each prompt. `habits` is how much the cues and
    the ratings both vary from one conversation, prompt, rater or counselor to the next, in standard deviations."""

    conversations: int
    replies: int = 1
    systems: int = 1
    raters: int = 0
    counselors: int = 0
    habits: float = 0.5
    length: float = 0.0
    level: str = "reply"
    steps: tuple[float, ...] = _STEPS


def _rows(rng: Rng, design: Design) -> pd.DataFrame:
    size = design.conversations * design.replies * design.systems
    context, system = np.divmod(np.arange(size), design.systems)
    conversation, position = np.divmod(context, design.replies)
    return pd.DataFrame(
        {"system": system.astype(str), "source_system": "0", "conversation_id": conversation, "alternative": system > 0}
        | {"turn": 2 * position + 1, "position": position, "prompt": context, "flags": "", "score": 4.0}
        | {"words": np.ceil(rng.lognormal(3, 0.7, size)), "technique": 0.5, **{f"skill_{it}": 0.5 for it in SKILLS}}
        # Each rater sees one system only, which is the hard case.
        | {"rater": conversation % design.raters * design.systems + system if design.raters else -1}
        | {"counselor": conversation % max(design.counselors, 1)}
    )


def _latent(rng: Rng, rows: pd.DataFrame, design: Design, columns: int) -> np.ndarray:
    shared = ["conversation_id"] * (design.replies > 1) + ["prompt"] * (design.systems > 1)
    shared += ["rater"] * bool(design.raters) + ["counselor"] * bool(design.counselors)
    values = rng.normal(size=(len(rows), columns))
    values += design.length * (np.log(rows[["words"]].to_numpy()) - 3) / 0.7
    for codes in (rows[name].to_numpy() for name in shared):
        values += design.habits * rng.normal(size=(codes.max() + 1, columns))[codes]
    return values / values.std(axis=0)


def simulate(rng: Rng, design: Design) -> Dataset:
    """No cue has an effect. A third are normal, a third are skewed, and a third occur in 0.5% to 30% of replies."""
    rows = _rows(rng, design)
    cues = _latent(rng, rows, design, len(CUES))
    cues[:, 1::3] = np.exp(cues[:, 1::3])
    cues[:, 2::3] = cues[:, 2::3] > np.linspace(0.5, 2.6, len(CUES) // 3)
    value = 1.0 + np.searchsorted(design.steps, _latent(rng, rows, design, 1)[:, 0])
    table = rows[["rater", "prompt"]].assign(row=rows.index, value=value)
    if design.level == "conversation":
        table = table[rows["position"] == design.replies - 1]
    scored = Scored(rows, pd.DataFrame(cues, columns=CUES).assign(words=rows["words"]))
    return Dataset(scored, group="counselor" if design.counselors else None, ratings=Ratings("it", design.level, table))


def _drivers(seen: Observations) -> pd.DataFrame:
    """The adjusted half of `find_drivers`, which is all that a discovery rests on."""
    frame = pd.DataFrame({cue: it.as_dict("effect") for cue, it in adjusted_estimates(seen).items()}).T
    return frame.assign(q=q_values(frame["p"]))


def smallest_q(seen: Observations) -> float:
    return float(_drivers(seen)["q"].min())


def shuffled(rng: Rng, seen: Observations) -> Observations:
    return replace(seen, rating=rng.permutation(seen.rating))


def planted(rng: Rng, seen: Observations, cue: str, size: float) -> dict[str, float]:
    """What is found of the cue, once shuffled ratings are made to rise by `size` with each SD of it."""
    x, noise = ((it - it.mean()) / it.std() for it in (seen.measures[cue].to_numpy(), rng.permutation(seen.rating)))
    found = _drivers(replace(seen, rating=size * x + (1 - size**2) ** 0.5 * noise)).to_dict("index")[cue]
    return {"effect": found["effect"], "covered": found["low"] <= size <= found["high"], "found": found["q"] < ALPHA}


def observed(rng: Rng, design: Design) -> Observations:
    return observe(simulate(rng, design), BUILT_IN)


def _shuffled(design: Design) -> Callable[[Rng], float]:
    return lambda rng: smallest_q(shuffled(rng, observed(rng, design)))


def _unrelated(design: Design) -> Callable[[Rng], float]:
    return lambda rng: smallest_q(observed(rng, design))


def _only_length(rng: Rng) -> float:
    """Length itself does count here, so it is not among the cues that must stay undiscovered."""
    return float(_drivers(observed(rng, Design(400, length=0.7)))["q"].drop("words").min())


def _raters_apart(*, named: bool) -> Callable[[Rng], float]:
    def run(rng: Rng) -> float:
        data = simulate(rng, Design(200, systems=2, raters=10))
        assert data.ratings is not None
        if not named:
            data.ratings.table["rater"] = -1
        return compare(data, "0", "1", of="rating")["p"]

    return run


HELPLINE = Design(400, replies=5, level="conversation")
TESTS = {
    "Any discovery: shuffled ratings of 400 conversations": _shuffled(HELPLINE),
    "Any discovery: shuffled thumbs for 400 replies, 7% of them down": _shuffled(Design(400, steps=(-1.5,))),
    "Any discovery: shuffled ratings of 40 single replies": _shuffled(Design(40)),
    "Any discovery: shuffled ratings of 3 replies to each of 200 prompts": _shuffled(Design(200, systems=3)),
    "Any discovery: 100 conversations with their own habits and levels": _unrelated(Design(100, replies=6)),
    "Any discovery: 12 counselors with their own habits and levels": _unrelated(Design(400, counselors=12, habits=1)),
    "Any discovery: 150 such counselors, with under 5 conversations each": _unrelated(Design(400, counselors=150)),
    "Any discovery: 60 raters, who each see one of 3 systems": _unrelated(Design(200, systems=3, raters=20)),
    "Any discovery: cues and ratings that both follow length": _only_length,
    "Real ratings: 10 raters for each system, `--rater`": _raters_apart(named=True),
}
SHORTCUTS = {
    "Shortcut: 10 raters for each system, no `--rater`": _raters_apart(named=False),
    "Shortcut: any discovery with 12 counselors, no `--group`": lambda rng: smallest_q(
        observe(replace(simulate(rng, Design(400, counselors=12, habits=1)), group=None), BUILT_IN)
    ),
}
