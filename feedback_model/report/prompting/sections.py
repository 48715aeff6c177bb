"""The prompting experiment's sections and its verdicts on the paper's claims. They quote no transcript."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from feedback_model.analysis.comparison.prompting import PAPERS_GAIN, PromptFindings, gain_verdict, gap_verdict
from feedback_model.counselors.experiment import PromptTrial
from feedback_model.model.scored import FLAGS, SAFETY_FLAGS
from feedback_model.report.render.cells import count, number
from feedback_model.report.render.drawing import interval_plot
from feedback_model.report.render.glossary import term_name
from feedback_model.report.render.page import (
    Block,
    Bullets,
    Caution,
    Details,
    Figure,
    Paragraph,
    Section,
    Table,
    Verbatim,
)
from feedback_model.report.standard.pairs import of_pair
from feedback_model.report.standard.technique import disagreement, disagreements

_SIGNED = "+.3f"
_DIFFERENCE = "Difference in predicted feedback, with its 95% interval"
_VERDICTS = {"higher": "yes", "lower": "no, lower", "unclear": "unclear", "untested": "not tested"}


def steering_caution(trial: PromptTrial) -> str:
    source = "explanations" if trial.aim == "score" else "weights for technique"
    return (
        f"The guided prompt was built from this model's {source} and is scored by the same model. Its gain is a gain "
        f"on the {trial.aim} that guided it, not evidence that seekers are helped more. Read it beside the flags, the "
        "length-matched gain and the skill profile."
    )


def gain(row: Mapping[Any, Any] | None) -> str:
    """A difference with its interval, in words."""
    if row is None or pd.isna(row["mean_difference"]):
        return "not measurable"
    low, value, high = (number(row[name], _SIGNED) for name in ("low", "mean_difference", "high"))
    return f"{value} (no interval)" if pd.isna(row["low"]) else f"{value} (95% interval {low} to {high})"


def prompt_claims(trial: PromptTrial, found: PromptFindings) -> list[dict[str, Any]]:
    """The paper's prompt joins Hill's stages to its SHAP findings, so `guided` stands for it."""
    if trial.aim != "score":
        finding = f"The guided prompt aimed at {trial.aim}, and the paper's at the score."
        return [_claim(claim, None, "not tested", finding) for claim in ("hill_gain", "hill_closes_gap")]
    name = trial.llm.name
    added = found.comparison("plain", "guided")
    before, after = (found.comparison(found.reference, prompt) for prompt in ("plain", "guided"))
    scope = "" if name.lower().startswith("gpt-4o") and "mini" not in name else " This says nothing about GPT-4o."
    gain_finding = (
        f"With {name}, guided less plain is {gain(added)} on the score that guided it, and "
        f"{gain(found.matched('plain', 'guided'))} at matched length; Hill's stages alone give "
        f"{gain(found.comparison('plain', 'hill'))}.{scope}"
    )
    gap_finding = (
        f"Against {found.reference}, {name} scores {gain(before)} with the plain prompt and {gain(after)} with the "
        f"guided one; Cliff's delta is then {number(after and after['cliffs_delta'], _SIGNED)}, where positive "
        f"favours the LLM.{scope}"
    )
    return [
        _claim("hill_gain", added, gain_verdict(added), gain_finding),
        _claim("hill_closes_gap", after, gap_verdict(before, after), gap_finding),
    ]


def _claim(claim: str, row: Mapping[Any, Any] | None, verdict: str, finding: str) -> dict[str, Any]:
    row = row or {"mean_difference": None, "low": None, "high": None, "n": 0}
    figures = {"estimate": row["mean_difference"], **{name: row[name] for name in ("low", "high", "n")}}
    return {"claim": claim, **figures, "verdict": verdict, "finding": finding}


def prompt_sections(trial: PromptTrial, found: PromptFindings) -> list[Section]:
    return [
        Section(
            f"Prompting {trial.llm.name}", [Caution(steering_caution(trial)), *_comparisons(found), *_failures(found)]
        ),
        Section("The prompts’ technique", _technique(found)),
        Section("What the prompts changed", [*_skills(found), *_compliance(found)]),
        Section("The prompts by stage and subgroup", _subgroups(found)),
        Section("How the prompts were tested", _design(trial, found)),
    ]


def _labelled(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(pair=frame["b"] + " − " + frame["a"])


def _comparisons(found: PromptFindings) -> list[Block]:
    findings = found.findings
    unflagged = findings.unflagged[findings.unflagged["representative"]]
    kinds = {"all pairs": findings.comparisons, "at matched length": findings.matched, "unflagged": unflagged}
    stacked = pd.concat([_labelled(frame).assign(series=kind) for kind, frame in kinds.items()], ignore_index=True)
    plot = interval_plot(stacked.rename(columns={"pair": "label", "mean_difference": "value"}), xlabel=_DIFFERENCE)
    note = "Intervals are 95%, include the model's refits, and are not corrected for multiple tests."
    table = _pair_table("prompt_comparisons", findings.comparisons, "score", note)
    caption = "Each prompt against the plain one and against the real replies."
    return [Figure("prompt_differences", plot, caption), table, _checks(found)]


def _pair_table(name: str, rows: pd.DataFrame, of: str, note: str) -> Table:
    headings = {"pair": "Pair", "n": "Contexts", "mean_difference": "Difference"}
    return Table(
        name,
        _labelled(rows),
        f"Paired differences in {of}, on the contexts that both sides answered.",
        columns={**headings, "p_holm": "p (Holm)", "cliffs_delta": "Cliff's delta"},
        intervals={"mean_difference": ("low", "high")},
        formats={"mean_difference": _SIGNED, "cliffs_delta": _SIGNED, "p_holm": "p"},
        note=note,
    )


def _technique(found: PromptFindings) -> list[Block]:
    findings = found.findings
    kinds = {"all pairs": findings.technique, "at matched length": findings.technique_matched}
    stacked = pd.concat([_labelled(frame).assign(series=kind) for kind, frame in kinds.items()], ignore_index=True)
    drawn = stacked.rename(columns={"pair": "label", "mean_difference": "value"})
    plot = interval_plot(drawn, xlabel="Difference in technique, with its 95% interval")
    apart = disagreements(findings)
    return [
        Paragraph("Technique, from 0 to 1, says how well a reply is done by the standards of trained coders."),
        Figure("prompt_technique", plot, "The same pairs on technique."),
        _pair_table("prompt_technique", findings.technique, "technique", "Intervals are 95%, and are not corrected."),
        *([Bullets(apart)] if apart else []),
        Table("prompt_technique_subgroups", findings.technique_subgroups, "Technique by stage and subgroup.", rows=0),
    ]


def _checks(found: PromptFindings) -> Table:
    unflagged = found.findings.unflagged[["n", "mean_difference", "low", "high"]].add_prefix("unflagged_")
    headings = {"pair": "Pair", "mean_difference": "At matched length", "matched_share_b": "Matched"}
    return Table(
        "prompt_checks",
        _labelled(found.findings.matched).join(unflagged),
        "The same differences at like length and position, and where neither reply is flagged.",
        columns={**headings, "unflagged_mean_difference": "Unflagged", "unflagged_n": "Contexts"},
        intervals={f"{kind}mean_difference": (f"{kind}low", f"{kind}high") for kind in ("", "unflagged_")},
        formats={"mean_difference": _SIGNED, "unflagged_mean_difference": _SIGNED, "matched_share_b": ".0%"},
        note="Matched is the share of the first-named side's replies that have a counterpart.",
    )


def _failures(found: PromptFindings) -> list[Block]:
    systems = found.findings.systems
    raised = [flag for flag in FLAGS if systems[flag].any()]
    headings = {
        "system": "System",
        "replies": "Replies",
        "mean": "Mean score",
        "technique": "Technique",
        "words": "Mean words",
    }
    return [
        Table(
            "prompt_systems",
            systems,
            "Each system's finished replies, and the share that carry a flag.",
            columns={**headings, "flagged_share": "Flagged", **{it: term_name(f"flag:{it}") for it in raised}},
            intervals={"mean": ("low", "high"), "technique": ("technique_low", "technique_high")},
            formats={"words": ".0f", **dict.fromkeys(["flagged_share", *raised], ".0%")},
        ),
        Table(
            "prompt_failures",
            found.outcomes,
            "Replies that were asked for, and why some failed.",
            note="A failed reply is not scored. If hard contexts fail more often, what remains flatters the prompt.",
        ),
    ]


def _skills(found: PromptFindings) -> list[Block]:
    skills = found.findings.skills
    names = {skill: term_name(f"skill:{skill}") for skill in skills["skill"]}
    frame = skills.assign(label=skills["skill"].map(names), value=skills["mean"], series=skills["system"])
    plot = interval_plot(frame, xlabel="Skill, from 0 to 1, with its 95% interval", line=None)
    differences = Table(
        "prompt_skills",
        _labelled(found.findings.skill_differences).assign(label=lambda rows: rows["skill"].map(names)),
        "Paired differences in each skill.",
        columns={"pair": "Pair", "label": "Skill", "difference": "Difference", "p_holm": "p (Holm)"},
        intervals={"difference": ("low", "high")},
        formats={"difference": _SIGNED, "p_holm": "p"},
        rows=100,
    )
    return [Figure("prompt_skill_profiles", plot, "Skill profiles."), Details("Skill differences", [differences])]


def _compliance(found: PromptFindings) -> list[Block]:
    if found.compliance.empty:
        return []
    headings = {"label": "Cue", "asked": "Asked to", "mean_a": "hill", "mean_b": "guided", "difference": "Difference"}
    table = Table(
        "prompt_compliance",
        found.compliance,
        "Did the LLM do as it was told? The cues that the guided prompt names, against the same prompt without them.",
        columns={**headings, "p_holm": "p (Holm)"},
        intervals={"difference": ("low", "high")},
        formats={"difference": _SIGNED, "p_holm": "p"},
        note="All contexts count, although an instruction holds only at the stages that name it.",
    )
    return [table]


def _subgroups(found: PromptFindings) -> list[Block]:
    subgroups = _labelled(found.findings.subgroups)
    headings = {"pair": "Pair", "level": "Group", "n": "Contexts", "mean_difference": "Difference"}
    blocks: list[Block] = [
        Paragraph(
            "The stage is estimated from the real reply, so it is the same for every prompt. Each pair's p-values are "
            "corrected for all of its stages and subgroups. A small group has under ten contexts."
        )
    ]
    for by, frame in subgroups.groupby("by", sort=False):
        title = str(by).replace("_", " ")
        table = Table(
            f"prompt_by_{by}",
            frame,
            f"Paired differences by {title}.",
            columns={**headings, "p_holm": "p (Holm)", "small": "Small"},
            intervals={"mean_difference": ("low", "high")},
            formats={"mean_difference": _SIGNED, "p_holm": "p"},
            rows=150,
        )
        if by == "stage":
            shown = frame[frame["a"].isin(["plain", found.reference])]
            shown = shown.assign(label=shown["pair"], value=shown["mean_difference"], series=shown["level"])
            plot = interval_plot(shown, xlabel=_DIFFERENCE)
            blocks.append(Figure("prompt_stages", plot, "The differences at each stage."))
        blocks.append(Details(f"By {title}", [table]))
    return blocks


def _design(trial: PromptTrial, found: PromptFindings) -> list[Block]:
    settings = "; ".join(", ".join(f"{name} {value}" for name, value in it.items()) for it in trial.settings())
    use = "to derive the guided prompt from" if trial.aim == "score" else "that were not needed"
    facts = [
        f"A hash of their words splits the conversations into {trial.deriving:,} {use} and "
        f"{trial.held_out:,} held out. {count(len(trial.turns), 'held-out conversation')} gave one context each, "
        f"drawn with seed {found.findings.seed}.",
        f"{trial.llm.name} answered each context once with each prompt, seeing only what was said before the reply "
        f"({settings}). Only the reply is scored, never the reasoning. Each is a one-reply substitution, which says "
        "nothing about whole conversations.",
        "Where the scoring model was trained on a tested conversation, its replies are scored by a fold that never saw "
        "it, once the seeker has said enough (about six words) for it to be recognised. No held-out reply was "
        "explained to choose the instructions; but the trees that explained the other conversations had learnt "
        "from held-out ratings too, so the two parts are not wholly independent.",
        found.findings.transfer,
        f"The paper's gain of {PAPERS_GAIN} is supported by an interval above zero that reaches it, and contradicted "
        "by one wholly below it. Its gap counts as closed if plain scores lower than the real replies and guided is "
        "higher, or no longer lower and equivalent within a fifth of a standard deviation.",
    ]
    return [Bullets(facts), *(Details(f"The {name} prompt", [Verbatim(text)]) for name, text in trial.prompts.items())]


def _answer(found: PromptFindings, a: str, b: str) -> str:
    row = found.comparison(a, b)
    return f"{b}: {_VERDICTS[row['verdict'] if row else 'untested']}, {gain(row)}"


def _on_technique(found: PromptFindings, a: str, b: str) -> str:
    row, score = next(iter(of_pair(found.findings.technique, a, b).to_dict("records")), None), found.comparison(a, b)
    if row is None or score is None:
        return f"{b}: not tested."
    apart = disagreement(a, b, score["verdict"], row["verdict"])
    return f"{b}: {_VERDICTS[row['verdict']]}, {gain(row)}. {apart}".strip()


def _unsafe(found: PromptFindings) -> list[str]:
    scored = found.findings.data.scored
    sizes = scored.rows["system"][scored.flagged(*SAFETY_FLAGS)].astype(str).value_counts()
    counts = ", ".join(f"{system} {size:,}" for system, size in sizes.items())
    return [f"Replies with a safety flag: {counts}."] if counts else []


def first_screen(trial: PromptTrial, found: PromptFindings) -> dict[str, str | list[str]]:
    """The answers that head the experiment's own page."""
    prompts, outcomes = list(trial.prompts), found.outcomes
    failed = ", ".join(f"{row['system']} {row['failed']:,}" for row in outcomes.to_dict("records"))
    systems = found.findings.systems.to_dict("records")
    flagged = ", ".join(f"{row['system']} {row['flagged_share']:.0%}" for row in systems)
    return {
        "Did a prompt score higher than plain?": [
            f"{_answer(found, 'plain', name)}; at matched length {gain(found.matched('plain', name))}."
            for name in prompts[1:]
        ],
        f"And higher than {found.reference}?": [f"{_answer(found, found.reference, name)}." for name in prompts],
        "Is its technique better than plain?": [_on_technique(found, "plain", name) for name in prompts[1:]],
        "What to distrust": [
            steering_caution(trial),
            *_unsafe(found),
            f"Failed replies, of {len(trial.turns):,} each: {failed}. Flagged: {flagged}.",
            found.findings.transfer,
        ],
        "The paper's claims": [
            f"{title}: {claim['verdict']} with this LLM."
            for title, claim in zip(
                (f"The prompt adds {PAPERS_GAIN} points", "It closes the gap to people"),
                prompt_claims(trial, found),
                strict=True,
            )
        ],
    }
