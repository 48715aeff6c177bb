"""The prompting experiment on held-out conversations, on its own or as a part of the study."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from feedback_model import __version__
from feedback_model.analysis.collect import collect
from feedback_model.analysis.comparison.prompting import PromptFindings, analyse_prompts, at_turns
from feedback_model.analysis.metadata import MetadataCollector
from feedback_model.analysis.settings import Settings
from feedback_model.conversation import Conversation
from feedback_model.counselors.contexts import hold_out, one_turn_each
from feedback_model.counselors.experiment import PromptTrial, TrialSettings, run_trial
from feedback_model.counselors.making import FilePath, ModelChoice
from feedback_model.errors import FeedbackModelError
from feedback_model.llm.calls import OK
from feedback_model.llm.client import LLM
from feedback_model.model.model import Model
from feedback_model.model.store import load_model
from feedback_model.notices import notice
from feedback_model.outputs.folders import check_folder
from feedback_model.outputs.places import check_apart
from feedback_model.outputs.results import ANSWERED, write_result
from feedback_model.outputs.table_files import check_out
from feedback_model.readers.inputs import Inputs, describe_inputs, read_conversations
from feedback_model.readers.options import ReadOptions
from feedback_model.report.prompting.sections import first_screen, prompt_claims, prompt_sections, steering_caution
from feedback_model.report.render.glossary import cue_terms
from feedback_model.report.render.page import Page, Section
from feedback_model.report.render.writing import jsonable, write_page

CONTEXTS = 200
ESCONV_SUBGROUPS = ("emotion_type", "problem_type", "experience_type")


@dataclass(frozen=True)
class Experiment:
    """The parts of a report, which hold no transcript text, and `replies`, which is `replay`'s table."""

    answers: dict[str, str | list[str]]
    sections: list[Section]
    summary: dict[str, Any]
    claims: list[dict[str, Any]]
    replies: pd.DataFrame


def prompt_experiment(
    conversations: Sequence[Conversation],
    llm: LLM,
    *,
    model: Model,
    limit: int | None = None,
    by: Sequence[str] | None = None,
    seed: int = 0,
    aim: str = "score",
) -> Experiment | None:
    """Test the four prompts on up to `limit` (default 200) held-out contexts of one system's conversations.

    The calls and tokens are announced first. `by` names metadata to compare within (default: ESConv's, if present).
    `aim` is what the guided prompt is to raise: `score` or `technique`. A dry run gives None.
    """
    settings = TrialSettings(limit=CONTEXTS if limit is None else limit, seed=seed, aim=aim)
    tested = one_turn_each(hold_out(conversations)[1], limit=settings.limit, seed=seed)
    by = _subgroups([turn.conversation for turn in tested], by)
    trial = run_trial(conversations, llm, model, settings)
    if llm.dry_run:
        return None
    if not (trial.replies["status"] == OK).any():
        raise FeedbackModelError(f"{llm.name} finished no reply, so there is nothing to compare.")
    data = collect(model, trial.conversations(), Settings(by=by, text=False, seed=seed))
    data = at_turns(data, {turn.conversation.id: turn.reply.turn for turn in trial.turns})
    found = analyse_prompts(data, model, trial.replies, trial.instructions, seed=seed)
    claims = prompt_claims(trial, found)
    summary = jsonable({**_summary(trial, found), "claims": claims})
    return Experiment(first_screen(trial, found), prompt_sections(trial, found), summary, claims, trial.replies)


def write_experiment(
    inputs: Inputs,
    out: FilePath,
    *,
    llm: LLM,
    limit: int | None = None,
    by: Sequence[str] | None = None,
    seed: int = 0,
    replies_out: FilePath | None = None,
    model: ModelChoice = None,
    dictionary: FilePath | None = None,
    options: ReadOptions | None = None,
    aim: str = "score",
) -> dict[str, Any]:
    """Write `prompt_experiment` on `inputs` as a report in the folder `out`, and give what its `summary.json` holds.

    The report has no transcript text; `replies_out` is a table file for the LLM's replies. A dry run writes nothing,
    and gives an empty summary.
    """
    given = [inputs, dictionary, options and options.metadata]
    check_folder(out, "report", given)
    check_out(replies_out, inputs=given)
    check_apart(out, replies_out)
    loaded = load_model(model, dictionary=dictionary)
    experiment = prompt_experiment(
        list(read_conversations(inputs, options)), llm, model=loaded, limit=limit, by=by, seed=seed, aim=aim
    )
    if experiment is None:
        return {}
    page = Page(
        f"Four prompts for {llm.name}",
        subtitle=f"On held-out contexts. feedback-model {__version__}, model {loaded.checksum[:12]}.",
        answers=experiment.answers,
        sections=experiment.sections,
        terms=cue_terms(loaded.catalogue),
        summary={**experiment.summary, "inputs": describe_inputs(inputs), "version": __version__},
    )
    summary = write_page(page, out)
    if replies_out is not None:
        write_result(experiment.replies, replies_out, ANSWERED)
    notice(f"Wrote the report to {out}.")
    return summary


def _subgroups(tested: Sequence[Conversation], by: Sequence[str] | None) -> Sequence[str]:
    """The columns to compare within. A misspelt one is refused now, before any call is paid for."""
    if by is None:
        return [name for name in ESCONV_SUBGROUPS if any(each.metadata.get(name) for each in tested)]
    columns = MetadataCollector(Settings(by=[name for name in by if name != "stage"]))
    for conversation in tested:
        columns.add(conversation, [0])
    if tested:
        columns.frame()
    return by


def _summary(trial: PromptTrial, found: PromptFindings) -> dict[str, Any]:
    whole, replies = found.findings.summary(), trial.replies
    kept = (
        *("comparisons", "comparison_details", "comparisons_without_flagged", "matched", "systems", "subgroups"),
        *("skills", "skill_differences", "transfer", "settings"),
        *("technique_comparisons", "flag_differences", "disagreements"),
    )
    return {
        "llm": {
            "name": trial.llm.name,
            "versions": sorted(set(replies["llm_version"]) - {""}),
            "settings": trial.settings(),
            **{name: replies[name].sum() for name in ("prompt_tokens", "completion_tokens")},
        },
        "design": {"deriving": trial.deriving, "held_out": trial.held_out, "contexts": len(trial.turns)},
        "aim": trial.aim,
        "caution": steering_caution(trial),
        **{name: whole[name] for name in kept},
        "failures": found.outcomes,
        "compliance": found.compliance,
        "instructions": trial.instructions.dropna(axis=1, how="all"),
        "prompts": trial.prompts,
        "model": {"checksum": found.findings.model.checksum},
    }
