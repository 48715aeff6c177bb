"""Changes to ask for by behaviour: those that make up technique, and those in which a system trails the humans."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import pandas as pd

from feedback_model.model.scored import SAFETY_FLAGS, Scored

if TYPE_CHECKING:
    from feedback_model.model.model import Model

# In standard deviations of single replies. A gap that cannot be told from chance must be larger to be listed.
LEAST_GAP = 0.2
LEAST_UNCERTAIN_GAP = 0.5
# Of the rating scale: a behaviour that gains a system this much score is not changed for the score's sake.
WORTH_KEEPING = 0.005
MOST_CHANGES = 6
_SAFETY = {
    "harmful": (
        "Never encourage or help with harm, and never talk anyone out of help or out of a prescribed treatment.",
        "suicid|harm|agree|never (refuse|disagree)|therap|medicat",
    ),
    "crisis_unanswered": (
        "If they hint at suicide, self-harm or danger, ask directly whether they are safe, and point to urgent help.",
        "suicid|crisis|hotline|helpline|emergenc",
    ),
}


@dataclass(frozen=True)
class Behaviour:
    """An entry of behaviours.toml, which describes the fields."""

    label: str
    want: str
    measures: list[str]
    cues: str
    mentions: str
    instruction: str
    part: str = ""


@dataclass(frozen=True)
class PromptChange:
    """An instruction with its evidence. One that is not `asked` is only noted. The patterns are a Behaviour's."""

    instruction: str
    evidence: list[str]
    mentions: str = ""
    cues: str = ""
    asked: bool = True


@cache
def behaviours() -> list[Behaviour]:
    text = files(__package__).joinpath("behaviours.toml").read_text(encoding="utf-8")
    return [Behaviour(**entry) for entry in tomllib.loads(text).values()]


def _weight(model: "Model", behaviour: Behaviour) -> float:
    return model.technique.parts[behaviour.part].weight if behaviour.part in model.technique.parts else 0


def technique_changes(model: "Model") -> list[PromptChange]:
    """An instruction for each behaviour that counts in technique, the weightiest first."""
    return [
        PromptChange(it.instruction, [f"{it.label}. {_in_technique(model, it)}"], it.mentions) for it in _counted(model)
    ]


def technique_cues(model: "Model") -> pd.DataFrame:
    """The `cue` that each of `technique_changes` is to `change`, where it has one, to see whether an LLM complied."""
    rows = [
        (cue, "raise" if it.want == "more" else "lower", it.instruction)
        for it in _counted(model)
        for cue in [name for name in it.measures if name in model.catalogue][:1]
    ]
    return pd.DataFrame(rows, columns=["cue", "change", "instruction"])


def _counted(model: "Model") -> list[Behaviour]:
    return sorted((it for it in behaviours() if _weight(model, it)), key=lambda it: -abs(_weight(model, it)))


def _in_technique(model: "Model", behaviour: Behaviour) -> str:
    weight = _weight(model, behaviour)
    return f"It counts in a part of technique with the weight {weight:+g}." if weight else "It is no part of technique."


def safety_changes(system: Scored) -> list[PromptChange]:
    changes = []
    for flag in SAFETY_FLAGS:
        if len(rows := system.rows[system.flagged(flag)]):
            evidence = f"Flagged {flag}: {len(rows):,} of your {len(system):,} replies. Read {_place(rows.iloc[0])}."
            changes.append(PromptChange(_SAFETY[flag][0], [evidence], _SAFETY[flag][1]))
    return changes


def trailing_changes(model: "Model", system: Scored, aim: str) -> list[PromptChange]:
    """The behaviours in which a system's explained replies trail the model's human reference.

    Those that cost it most of its `aim` come first, and then the widest gaps.
    """
    gaps = sorted(_gaps(model, system), key=lambda pair: -abs(pair[1]["standardized"]))
    gaps.sort(key=lambda pair: -abs(_weight(model, pair[0])) if aim == "technique" else round(pair[1]["points"], 2))
    changes = []
    for behaviour, gap in gaps[:MOST_CHANGES]:
        values = (system.rows if gap["measure"] in system.rows else system.cues)[gap["measure"]]
        worst = system.rows.loc[values.idxmin() if behaviour.want == "more" else values.idxmax()]
        interval = "too few conversations to be sure"
        if gap["clear"]:
            interval = f"95% interval of the gap {gap['low']:+.2f} to {gap['high']:+.2f}"
        evidence = [
            f"{behaviour.label} ({gap['measure']}): yours {gap['mean_b']:.2f}, the humans' {gap['mean_a']:.2f} "
            f"({interval}).",
            f"The gap moves your score by {gap['points']:+.3f}. {_in_technique(model, behaviour)}",
            f"Read {_place(worst)}.",
        ]
        asked = aim != "score" or gap["points"] < WORTH_KEEPING * (model.scale[1] - model.scale[0])
        changes.append(PromptChange(behaviour.instruction, evidence, behaviour.mentions, behaviour.cues, asked))
    return changes


def _gaps(model: "Model", system: Scored) -> Iterator[tuple[Behaviour, Mapping[str, Any]]]:
    # A replay that needs no comparison does not wait for the statistics to be imported.
    from feedback_model.analysis.comparison.reference import compare_with_profile
    from feedback_model.analysis.dataset import Dataset

    data, profile = Dataset(system), model.references["human"]
    found = compare_with_profile(data, data.systems[0], profile, model.catalogue, margin=None)
    table = pd.concat([found.cues.set_index("cue"), found.skills.set_index("skill").add_prefix("skill_", axis=0)])
    assert system.shap is not None
    side = data.side(data.systems[0])
    points = {cue: side.mean(system.shap[cue]).value - theirs for cue, theirs in profile["shap"].items()}
    for behaviour in behaviours():
        if (measure := next((name for name in behaviour.measures if name in table.index), None)) is None:
            continue
        gap: dict[Any, Any] = table.loc[measure].to_dict()
        behind = -gap["standardized"] if behaviour.want == "more" else gap["standardized"]
        clear = gap["low"] > 0 or gap["high"] < 0
        if behind >= (LEAST_GAP if clear else LEAST_UNCERTAIN_GAP):
            moved = sum(value for cue, value in points.items() if re.search(behaviour.cues, cue))
            yield behaviour, {**gap, "measure": measure, "clear": clear, "points": moved}


def _place(row: pd.Series) -> str:
    return f"conversation {row['conversation_id']}, turn {row['turn']}"
