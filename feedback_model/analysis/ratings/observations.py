"""A row per rating: the cues of what was rated, what to hold equal, and which ratings are not independent."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.explanation.importance import about
from feedback_model.cues.cue import Cue
from feedback_model.model.scored import SKILLS
from feedback_model.stats.association import Controls
from feedback_model.stats.intervals import crossed

LENGTH, POSITION = "words", "position"
_SEEKER = ("seeker_words", "seeker_tone", "seeker_distress", "seeker_last_words", "seeker_last_tone")
# A rater or counselor with this many conversations has a mean of their own. The others are many, so clustering copes.
_OWN_MEAN = 5


@dataclass(frozen=True)
class Observations:
    """`measures` has a column for each row of `about`. `row` is each rating's scored row.

    length, position, context: the parts of the adjustment that some cues are themselves a measure of.
    design: the system, and the raters and counselors.
    clusterings: the conversation, then whichever of prompt, scenario, rater and counselor there are.
    fold_groups: what a model must not be both trained and tested on: a conversation with all that share its prompt.
    within_prompt: the share of the ratings whose prompt another rated reply answers too.
    """

    measures: pd.DataFrame
    about: pd.DataFrame
    rating: np.ndarray
    row: np.ndarray
    length: Controls
    position: Controls
    context: Controls
    design: Controls
    clusterings: list[np.ndarray]
    fold_groups: np.ndarray
    within_prompt: float

    @property
    def conversations(self) -> int:
        return len(np.unique(self.clusterings[0]))

    def controls(self, *, length: bool = True, position: bool = True, context: bool = True) -> Controls:
        parts = ((self.length, length), (self.position, position), (self.context, context))
        return sum((part for part, wanted in parts if wanted), self.design)


def measures_of(data: Dataset) -> pd.DataFrame:
    """For each scored row: every cue, every skill, and technique."""
    indices = [*(f"skill_{skill}" for skill in SKILLS), "technique"]
    return pd.concat([data.scored.cues, data.scored.rows[indices]], axis=1)


def _about(name: str, catalogue: Mapping[str, Cue]) -> dict[str, str]:
    if name in catalogue:
        return about(name, catalogue) | {"kind": "cue"}
    label = name.removeprefix("skill_").replace("_", "-").capitalize()
    kind = "technique" if name == "technique" else "skill"
    return {
        "cue": name,
        "label": label,
        "group": "reply",
        "family": kind,
        "kind": kind,
    }


def _shared(codes: np.ndarray, members: np.ndarray, fewest: int) -> np.ndarray:
    """The codes, with -1 for those that have under `fewest` different members."""
    sizes = pd.Series(members).groupby(codes).transform("nunique").to_numpy()
    return np.where(sizes >= fewest, codes, -1)


def _own_if_unknown(codes: np.ndarray, conversation: np.ndarray) -> np.ndarray:
    return np.where(codes < 0, -1 - conversation, codes)


def _counselors(data: Dataset) -> np.ndarray:
    """A code for each scored row, or -1. An alternative is not the counselor's, and a chatbot is not a counselor."""
    if data.group is None:
        return np.full(len(data.scored), -1)
    codes = np.where(data.alternative, -1, pd.factorize(data.column(data.group))[0])
    several = pd.Series(codes).groupby(data.scored.rows["system"].to_numpy()).transform("nunique") > 1
    return np.where(several, codes, -1)


def _filled(values: pd.Series) -> np.ndarray:
    return values.fillna(values.mean()).fillna(0).to_numpy(dtype=float)


def _seeker(cues: pd.DataFrame) -> list[np.ndarray]:
    present = [name for name in _SEEKER if name in cues]
    return [np.log1p(_filled(cues[name])) if name.endswith("words") else _filled(cues[name]) for name in present]


def observe(data: Dataset, catalogue: Mapping[str, Cue]) -> Observations:
    """A rated conversation has the mean of its replies' cues. Its context is its opening: the rest is an outcome."""
    assert data.ratings is not None
    table, rows = data.ratings.table, data.scored.rows
    row = table["row"].to_numpy()
    conversation, measures = data.keys.conversation[row], measures_of(data)
    described = pd.DataFrame([_about(name, catalogue) for name in measures.columns])
    if data.ratings.level == "conversation":
        own, owner = measures[~data.alternative], data.keys.conversation[~data.alternative]
        heard = own[own["seeker_words"] > 0] if "seeker_words" in own else own
        context = heard.groupby(pd.Series(owner, own.index)).first().reindex(conversation)
        # Averaged over a conversation, the cues of earlier replies only repeat those of the replies.
        described = described[described["group"] != "history"].reset_index(drop=True)
        measures = own[described["cue"]].groupby(owner).mean().loc[conversation]
    else:
        measures = context = measures.iloc[row]
    words, position = _filled(measures[LENGTH]), rows["position"].to_numpy(dtype=float)[row]
    scenario = np.full(len(row), -1) if data.pair_by is None else pd.factorize(data.column(data.pair_by))[0][row]
    prompts = [_shared(codes, row, 2) for codes in (pd.factorize(table["prompt"])[0], scenario)]
    people = [table["rater"].to_numpy(), _counselors(data)[row]]
    others = [_own_if_unknown(codes, conversation) for codes in (*prompts, *people)]
    return Observations(
        measures=measures.reset_index(drop=True).astype(float),
        about=described,
        rating=table["value"].to_numpy(dtype=float),
        row=row,
        length=Controls([words, np.log1p(words)]),
        position=Controls([position, np.log1p(position)]),
        context=Controls(_seeker(context), _varying(prompts)),
        design=Controls(
            factors=[
                pd.factorize(rows["system"])[0][row],
                *_varying([_shared(codes, conversation, _OWN_MEAN) for codes in people]),
            ]
        ),
        clusterings=[conversation, *_joining(others, conversation)],
        fold_groups=pd.Series(_own_if_unknown(prompts[0], conversation))
        .groupby(conversation)
        .transform("max")
        .to_numpy(),
        within_prompt=float((np.maximum(*prompts) >= 0).mean()),
    )


def _varying(factors: list[np.ndarray]) -> list[np.ndarray]:
    return [codes for codes in factors if np.ptp(codes) > 0]


def _joining(clusterings: list[np.ndarray], conversation: np.ndarray) -> list[np.ndarray]:
    """Those that put different conversations together, each once, though a scenario may be the prompt too."""
    kept = {pd.factorize(codes)[0].tobytes(): codes for codes in clusterings}
    return [codes for codes in kept.values() if len(np.unique(crossed(codes, conversation))) > len(np.unique(codes))]
