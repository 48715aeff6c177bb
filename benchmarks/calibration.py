"""How often the report's tests reject a true null, on simulated scores. Each should do so at most about 5% of the time.

    python -m benchmarks.calibration [--runs 500] [--seed 0] [--only WORD] [--corpora] [--update-docs]

Scores are skewed to the left, as real ones are, and share effects of the conversation, the counselor and the scenario.
A second table shows whether a planted effect of a cue is found at its size. `--corpora` adds real cues and ratings.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks import rated_simulation as rated
from benchmarks.doc_tables import write_tables
from feedback_model.analysis.collect import collect
from feedback_model.analysis.comparison.compare import by_metadata
from feedback_model.analysis.comparison.matching import matched_difference
from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.ratings.correction import corrected_difference
from feedback_model.analysis.ratings.observations import Observations, observe
from feedback_model.analysis.settings import Settings
from feedback_model.corpora.download import ensure_corpora
from feedback_model.corpora.rated import RATED
from feedback_model.model.scored import Scored
from feedback_model.model.store import load_model
from feedback_model.stats.intervals import ALPHA

Rng = np.random.Generator
Labels = np.ndarray


def _effects(rng: Rng, size: int, sd: float) -> np.ndarray:
    """Mean 0, and skewness -0.7."""
    return sd * (8 - rng.gamma(8, size=size)) / np.sqrt(8)


def _simulate(rng: Rng, sizes: tuple[int, int], *, sd_b: float = 0.2, **shared: tuple[Labels, float]) -> pd.DataFrame:
    """Two systems that do not differ. `shared` gives a column's label for each conversation, and its effect's SD."""
    is_b = np.repeat([False, True], sizes)
    level = 4 + _effects(rng, len(is_b), 1) * np.where(is_b, sd_b, 0.2)
    for labels, sd in shared.values():
        level += _effects(rng, labels.max() + 1, sd)[labels]
    conversation = np.repeat(np.arange(len(is_b)), rng.integers(2, 15, len(is_b)))
    position = np.arange(len(conversation)) - np.searchsorted(conversation, conversation)
    system = np.where(is_b, "b", "a")[conversation]
    columns = {name: labels[conversation] for name, (labels, _) in shared.items()}
    return pd.DataFrame(
        {
            **{"system": system, "source_system": system, "conversation_id": conversation, "alternative": False},
            **{"position": position, "turn": 2 * position + 1, "words": rng.integers(3, 60, len(position))},
            **{"score": level[conversation] + _effects(rng, len(position), 0.2), **columns},
        }
    )


def _data(rows: pd.DataFrame, **design: str) -> Dataset:
    return Dataset(Scored(rows, rows[[]]), None, **design)


def _p(data: Dataset) -> float:
    return data.contrast("a", "b").difference(data.score, data.scored.refits).p


def _unpaired(sizes: tuple[int, int], sd_b: float = 0.2) -> Callable[[Rng], float]:
    return lambda rng: _p(_data(_simulate(rng, sizes, sd_b=sd_b)))


def _replies_as_units(rng: Rng) -> float:
    rows = _simulate(rng, (50, 50))
    return stats.ttest_ind(*(scores for _, scores in rows.groupby("system")["score"]), equal_var=False).pvalue


def _counselors(labels: Labels, *, grouped: bool = True) -> Callable[[Rng], float]:
    design = {"group": "counselor"} if grouped else {}
    return lambda rng: _p(_data(_simulate(rng, (len(labels) // 2,) * 2, counselor=(labels, 0.15)), **design))


def _shared_counselors(rng: Rng) -> float:
    labels = np.concatenate([rng.integers(0, 8, 100), rng.integers(4, 12, 100)])
    return _counselors(labels)(rng)


def _alternatives(rng: Rng) -> float:
    real = _simulate(rng, (12, 0))
    own = _effects(rng, 12, 0.1)[real["conversation_id"]] + _effects(rng, len(real), 0.2)
    other = real.assign(system="b", alternative=True, score=real["score"] + own)
    return _p(_data(pd.concat([real, other[rng.random(len(other)) < 0.6]], ignore_index=True)))


def _scenarios(rng: Rng) -> float:
    return _p(_data(_simulate(rng, (8, 8), scenario=(np.tile(np.arange(8), 2), 0.4)), pair_by="scenario"))


def _scenarios_and_counselors(rng: Rng) -> float:
    counselor = np.concatenate([rng.integers(0, 10, 60), rng.integers(10, 20, 60)])
    rows = _simulate(rng, (60, 60), scenario=(np.tile(np.arange(60), 2), 0.4), counselor=(counselor, 0.15))
    return _p(_data(rows, pair_by="scenario", group="counselor"))


def _model_error(*, refits: bool) -> Callable[[Rng], float]:
    """The model misjudges system b's style by chance, and each of ten refits does so anew."""

    def run(rng: Rng) -> float:
        rows = _simulate(rng, (100, 100))
        is_b = (rows["system"] == "b").to_numpy()
        rows["score"] += is_b * rng.normal(0, 0.06)
        columns = rows["score"].to_numpy()[:, None] + is_b[:, None] * rng.normal(0, 0.06, 10)
        return _p(Dataset(replace(Scored(rows, rows[[]]), refits=columns if refits else None)))

    return run


def _subgroups(rng: Rng) -> float:
    data = _data(_simulate(rng, (60, 60), topic=(rng.integers(0, 8, 120), 0.1)))
    return by_metadata(data, "a", "b", "topic")["p_holm"].min()


def _at_the_margin(rng: Rng) -> float:
    data = _data(_simulate(rng, (100, 100)))
    return data.contrast("a", "b").difference(data.score + 0.1 * data.is_system("b")).equivalence_p(0.1)


def _longer_replies(rng: Rng) -> float:
    rows = _simulate(rng, (30, 30))
    rows["words"] *= np.where(rows["system"] == "b", 2, 1)
    rows["score"] += 0.3 * np.log1p(np.minimum(rows["words"], 50)) + 0.03 * rows["position"]
    return matched_difference(_data(rows), "a", "b")["p"]


def _biased_model(rng: Rng) -> float:
    rows = _simulate(rng, (100, 100))
    conversation = rows["conversation_id"].to_numpy()
    rating = rows["score"] + _effects(rng, 200, 0.6)[conversation] + _effects(rng, len(rows), 0.6)
    rows["feedback"] = rating.where((rng.random(200) < 0.3)[conversation] & (rows["position"] % 2 == 1))
    rows["score"] += 0.3 * (rows["system"] == "b")
    return corrected_difference(_data(rows), "a", "b")["p"]


_FORTY = np.repeat(np.arange(40), 10)
_UNEVEN = np.repeat(np.arange(12), [60, 20, 8, 6, 3, 3] * 2)

TESTS: dict[str, Callable[[Rng], float]] = {
    "Unpaired, 50 and 50 conversations": _unpaired((50, 50)),
    "Unpaired, 3 and 3": _unpaired((3, 3)),
    "Unpaired, 200 and 2": _unpaired((200, 2)),
    "Unpaired, 200 and 10, the 10 twice as spread": _unpaired((200, 10), 0.4),
    "40 counselors, `--group`": _counselors(_FORTY),
    "6 counselors, `--group`": _counselors(np.repeat(np.arange(6), 20)),
    "12 counselors with 3 to 60 conversations, `--group`": _counselors(_UNEVEN),
    "12 counselors, 4 of them in both systems, `--group`": _shared_counselors,
    "Alternatives to some replies of 12 conversations": _alternatives,
    "8 scenarios, `--pair-by`": _scenarios,
    "60 scenarios across 20 counselors, `--pair-by` and `--group`": _scenarios_and_counselors,
    "A model that errs by chance, with 10 refits": _model_error(refits=True),
    "Any of 8 subgroups, after Holm's correction": _subgroups,
    "Equivalence, when the true gap equals the margin": _at_the_margin,
    "Matched gap, when one system only writes longer": _longer_replies,
    "Corrected gap, with a biased model and 30% of conversations rated": _biased_model,
    **rated.TESTS,
}
# What the report avoids. These show that the simulation can fail.
SHORTCUTS: dict[str, Callable[[Rng], float]] = {
    "Shortcut: replies as the unit": _replies_as_units,
    "Shortcut: 40 counselors, no `--group`": _counselors(_FORTY, grouped=False),
    "Shortcut: a model that errs by chance, no refits": _model_error(refits=False),
    **rated.SHORTCUTS,
}


def false_positive_rate(test: Callable[[Rng], float], runs: int, seed: int = 0) -> float:
    rng = np.random.default_rng(seed)
    p = np.array([test(rng) for _ in range(runs)])
    if np.isnan(p).any():
        raise RuntimeError("a test gave no p-value, which would pass for a true negative")
    return float((p < ALPHA).mean())


def recovery(
    plant: Callable[[Rng], dict[str, float]], size: float, runs: int, seed: int = 0
) -> tuple[float, float, float]:
    """The mean estimate of a planted effect, and the shares of runs that cover it and that discover it."""
    rng = np.random.default_rng(seed)
    means = pd.DataFrame([plant(rng) for _ in range(runs)]).mean()
    return means["effect"], means["covered"], means["found"]


def plant_in(design: rated.Design, size: float) -> Callable[[Rng], dict[str, float]]:
    return lambda rng: rated.planted(rng, rated.observed(rng, design), rated.CUES[0], size)


def _real_shuffled(data: Observations, rng: Rng) -> float:
    return rated.smallest_q(rated.shuffled(rng, data))


def _real_data() -> dict[str, Observations]:
    """The first 200 conversations of ESConv, and the three replies to Welivita's first 300 prompts, in lexical cues."""
    folder, model = ensure_corpora(["esconv", "welivita"]), load_model("esconv-v1")
    welivita = RATED["welivita"].load(folder)
    prompts = {each.id for each in welivita[:300]}
    samples = {
        "ESConv": collect(model, RATED["esconv"].load(folder)[:200], Settings(text=False)),
        "Welivita": collect(model, [it for it in welivita if it.id in prompts], Settings(raters=["rater"], text=False)),
    }
    return {name: observe(data, model.catalogue) for name, data in samples.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="only the designs whose name has this word")
    parser.add_argument("--corpora", action="store_true", help="also shuffle and plant in samples of real corpora")
    parser.add_argument("--update-docs", action="store_true", help="rewrite the tables in docs/statistics.md")
    args = parser.parse_args()
    if args.update_docs and (args.only or not args.corpora):
        parser.error("--update-docs needs every design, and --corpora")
    tests = {**TESTS, **SHORTCUTS}
    plants = {("400 conversations", size): plant_in(rated.HELPLINE, size) for size in (0.15, 0.25)}
    plants["3 replies to each of 200 prompts", 0.25] = plant_in(rated.Design(200, systems=3, raters=20), 0.25)
    for name, data in (_real_data() if args.corpora else {}).items():
        tests[f"Any discovery: shuffled ratings of a sample of {name}"] = partial(_real_shuffled, data)
        plants[f"Positive tone in a sample of {name}", 0.25] = partial(rated.planted, seen=data, cue="tone", size=0.25)
    rates = ["| Design | False positives |", "|---|---|"]
    for name in (name for name in tests if args.only in name):
        rates.append(f"| {name} | {false_positive_rate(tests[name], args.runs, args.seed):.1%} |")
    found = ["| Design | Planted | Mean estimate | Interval covers it | Discovered |", "|---|---|---|---|---|"]
    for name, size in (key for key in plants if args.only in key[0]):
        mean, covered, discovered = recovery(plants[name, size], size, args.runs, args.seed)
        found.append(f"| {name} | {size} | {mean:.3f} | {covered:.1%} | {discovered:.1%} |")
    tables = {"false_positives": "\n".join(rates), "planted": "\n".join(found)}
    print(*tables.values(), sep="\n\n")
    if args.update_docs:
        write_tables("statistics.md", "python -m benchmarks.calibration", tables)


if __name__ == "__main__":
    main()
