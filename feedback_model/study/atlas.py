"""The atlas: each cue's association with the real ratings of every rated corpus, pooled for each kind of rater.

It only reads. Nothing here, and nothing in the table that is shipped from it, is an input to any model.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from feedback_model.analysis.comparison.tables import stack
from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.ratings.atlas import RATERS
from feedback_model.analysis.ratings.drivers import detectable_effect, find_drivers
from feedback_model.analysis.ratings.observations import observe
from feedback_model.corpora.rated import RatedCorpus
from feedback_model.cues.catalogue import trained_on
from feedback_model.model import format_1
from feedback_model.model.model import Model
from feedback_model.stats.intervals import q_values
from feedback_model.stats.meta_analysis import random_effects

REPLICATES, REVERSES, ONLY_LENGTH = "replicates", "reverses", "only length"
ONE_CORPUS, NOTHING = "one corpus", "nothing clear"
_ABOUT = ["cue", "label", "group", "family"]


@dataclass(frozen=True)
class StudyAtlas:
    """All are empty if no corpus has enough ratings.

    corpora: a row per corpus, with its size and the effect that it could show.
    cells: the drivers of each corpus. `trained` marks a learned cue on a corpus that taught it: it counts nowhere.
    pooled: a row per cue and kind of rater.
    cues: a row per cue, with its `verdict` over all corpora.
    """

    corpora: pd.DataFrame
    cells: pd.DataFrame
    pooled: pd.DataFrame
    cues: pd.DataFrame


def teachers(measure: str, model: Model) -> set[str]:
    """The corpora that taught a cue, or any cue that a skill or technique is made of."""
    if measure in model.catalogue:
        return trained_on(model.catalogue[measure], model.language)
    made_of: Iterable[str] = model.rules["skills"].get(measure.removeprefix("skill_"), format_1.SKILL_CUES)
    if measure == "technique":
        made_of = [cue for part in model.technique.parts.values() for cue in part.cues]
    return {corpus for cue in made_of for corpus in teachers(cue, model)}


def build_atlas(datasets: Iterable[tuple[RatedCorpus, Dataset]], model: Model) -> StudyAtlas:
    corpora, parts = [], []
    for corpus, data in datasets:
        if data.ratings is None or (drivers := find_drivers(seen := observe(data, model.catalogue))).empty:
            continue
        names = {"corpus": corpus.name, "title": corpus.title, "raters": corpus.raters}
        parts.append(drivers.assign(**names, trained=[corpus.name in teachers(cue, model) for cue in drivers["cue"]]))
        corpora.append(
            names
            | {"level": corpus.level, "ratings": len(seen.rating), "conversations": seen.conversations}
            | {"single_exchanges": bool(data.scored.rows["position"].max() == 0), "tested": len(drivers)}
            | {"discoveries": int(drivers["discovery"].sum()), "detectable": detectable_effect(drivers).chosen}
        )
    cells = stack(parts)
    if cells.empty:
        return StudyAtlas(cells, cells, cells, cells)
    corpora.sort(key=lambda row: RATERS.index(str(row["raters"])))
    return StudyAtlas(pd.DataFrame(corpora), cells, pool(cells), verdicts(cells))


def _counts(cells: pd.DataFrame) -> dict[str, int]:
    return {"corpora": len(cells), "higher": int((cells["low"] > 0).sum()), "lower": int((cells["high"] < 0).sum())}


def pool(cells: pd.DataFrame) -> pd.DataFrame:
    """`higher` and `lower` count the corpora whose own interval lies on that side of zero."""
    rows = []
    for (_, raters), part in cells[~cells["trained"]].groupby(["cue", "raters"]):
        pooled = random_effects(*(part[name].to_numpy() for name in ("effect", "se", "df")))
        rows.append(
            {**part[_ABOUT].iloc[0], "raters": raters, **_counts(part), **pooled.estimate.as_dict("effect")}
            | {"tau": pooled.tau, "i2": pooled.i2}
        )
    frame = pd.DataFrame(rows)
    return frame.assign(q=frame.groupby("raters")["p"].transform(q_values))


def _verdict(cells: pd.DataFrame) -> str:
    counts, found = _counts(cells), cells["effect"][cells["discovery"]]
    rises, falls = (found > 0).any(), (found < 0).any()
    if rises and falls:
        return REVERSES
    if (rises and counts["higher"] > 1) or (falls and counts["lower"] > 1):
        return REPLICATES
    if cells["only_length"].sum() >= counts["higher"] + counts["lower"] + 2:
        return ONLY_LENGTH
    return ONE_CORPUS if len(found) else NOTHING


def verdicts(cells: pd.DataFrame) -> pd.DataFrame:
    """A cue `reverses` if it is a discovery in each direction, and `replicates` if it is a discovery in one corpus and
    clear in the same direction in another. It is `only length` if length accounts for it in two more corpora than it is
    clear in. The firmest come first."""
    rows = [
        {**part[_ABOUT].iloc[0], "verdict": _verdict(part), **_counts(part)}
        | {"discoveries": int(part["discovery"].sum()), "only_length": int(part["only_length"].sum())}
        for _, part in cells[~cells["trained"]].groupby("cue")
    ]
    frame = pd.DataFrame(rows)
    net, both = (frame["higher"] - frame["lower"]).abs(), frame[["higher", "lower"]].min(axis=1)
    firmness = net.mask(frame["verdict"] == REVERSES, both).mask(frame["verdict"] == ONLY_LENGTH, frame["only_length"])
    order = frame.assign(firmness=firmness).sort_values(["firmness", "discoveries"], ascending=False, kind="stable")
    return frame.loc[order.index].reset_index(drop=True)
