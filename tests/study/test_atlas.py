import pandas as pd
import pytest

from feedback_model.analysis.ratings.atlas import Atlas, shipped_atlas
from feedback_model.model.store import load_model
from feedback_model.stats.intervals import Estimate
from feedback_model.study.atlas import StudyAtlas, pool, teachers, verdicts
from feedback_model.study.atlas_figure import atlas_figure

CORPORA = {"A": "recipients", "B": "recipients", "C": "recipients", "D": "experts"}


def cells(**effects):
    """An effect per corpus, each with a standard error of 0.02. `trained` and `length` stand for those marks."""
    rows = []
    for cue, values in effects.items():
        for (title, raters), value in zip(CORPORA.items(), values, strict=True):
            estimate = Estimate({"trained": 0.9, "length": 0}.get(value, value), 0.02, 500)
            rows.append(
                {"cue": cue, "label": cue, "group": "reply", "family": "", "title": title, "raters": raters}
                | {**estimate.as_dict("effect"), "se": 0.02, "df": 500, "discovery": estimate.p < 0.001}
                | {"trained": value == "trained", "only_length": value == "length"}
            )
    return pd.DataFrame(rows)


MAP = cells(
    steady=["trained", 0.2, 0.2, 0],
    turns=[0.2, 0.2, 0.2, -0.3],
    long=["length", "length", 0, 0],
    taught=["trained", 0.2, 0, 0],
    chance=[0.045, -0.045, 0.045, 0],
)


def test_a_corpus_that_trained_a_cue_counts_nowhere_and_raters_are_pooled_apart():
    pooled = pool(MAP).set_index(["cue", "raters"])
    assert pooled.loc[("steady", "recipients"), ["effect", "corpora", "higher"]].tolist() == pytest.approx([0.2, 2, 2])
    assert pooled.loc["turns", "effect"].to_dict() == pytest.approx({"recipients": 0.2, "experts": -0.3})


def test_verdicts():
    assert verdicts(MAP).set_index("cue")["verdict"].to_dict() == {
        "steady": "replicates",
        "turns": "reverses",
        "long": "only length",
        "taught": "one corpus",
        "chance": "nothing clear",
    }


def test_a_report_says_where_a_direction_held():
    atlas = Atlas(pool(MAP))
    assert atlas.held("steady", 0.1) == "held in 2 of 3 corpora"
    assert atlas.held("turns", -0.1) == "held in 1 of 4 corpora, reversed in 3"
    assert atlas.held("turns") == "went with higher ratings: held in 3 of 4 corpora, reversed in 1"
    assert atlas.held("my own cue") == ""
    beside = atlas.beside(pd.DataFrame({"cue": ["turns", "my own cue"], "effect": [0.1, 0.1]}))
    assert beside["experts"].tolist() == pytest.approx([-0.3, float("nan")], nan_ok=True)


def test_the_figure_has_a_panel_for_each_verdict_that_occurs():
    corpora = pd.DataFrame({"title": list(CORPORA), "raters": list(CORPORA.values())})
    some = MAP[MAP["cue"] != "long"]
    figure = atlas_figure(StudyAtlas(corpora, some, pool(some), verdicts(some)))
    assert [axes.get_title("left") for axes in figure.axes[:-1]] == ["What replicates", "What reverses"]
    assert sum(bool(patch.get_hatch()) for patch in figure.axes[0].patches) == 1


def test_a_skill_is_learned_from_whatever_taught_its_cues():
    model = load_model("esconv-v1")
    assert [teachers(name, model) for name in ("negation", "move_question", "skill_exploring", "technique")] == [
        set(),
        *[{"esconv"}] * 3,
    ]


def test_the_shipped_atlas_is_of_the_default_models_cues():
    cues = {cue for cue in shipped_atlas().pooled["cue"] if not cue.startswith(("skill_", "technique"))}
    assert {"words", "has.warmth"} <= cues <= set(load_model().catalogue)
    assert "of 10 corpora" in shipped_atlas().held("words")
