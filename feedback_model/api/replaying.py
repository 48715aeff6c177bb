"""Have another counselor answer real contexts, and write the prompt that a model's explanations suggest."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from feedback_model.counselors.best_of import BestOf
from feedback_model.counselors.contexts import choose_turns
from feedback_model.counselors.counselor import Counselor, FunctionCounselor, PromptedCounselor, ReplyFunction
from feedback_model.counselors.guidance import LENGTH_CUES, check_by_reply, choose_instructions, guided_text
from feedback_model.counselors.prompts import Prompt, load_prompt, parse_prompt
from feedback_model.counselors.replay import replay_turns, tell_outcome
from feedback_model.errors import InputError
from feedback_model.llm.client import LLM
from feedback_model.notices import notice, warn
from feedback_model.readers.inputs import Inputs, read_conversations
from feedback_model.readers.options import ReadOptions

if TYPE_CHECKING:
    from feedback_model.model.model import Model

FilePath: TypeAlias = str | os.PathLike[str]
ModelChoice: TypeAlias = "FilePath | Model | None"


def replay(
    inputs: Inputs,
    *,
    llm: LLM | None = None,
    prompt: FilePath | Prompt | Sequence[FilePath | Prompt] | None = None,
    match_length: bool = False,
    retrieve: Inputs | None = None,
    counselor: Counselor | ReplyFunction | None = None,
    best_of: int = 1,
    sample: int | None = None,
    limit: int | None = None,
    seed: int = 0,
    system: str | None = None,
    model: ModelChoice = None,
    dictionary: FilePath | None = None,
    options: ReadOptions | None = None,
) -> pd.DataFrame:
    """Answer each counselor turn of `inputs`, given only the conversation before it.

    `make_counselor` explains who answers; several prompts each answer the same turns. `sample` picks that many turns
    with `seed`, and `limit` stops after the first so many. `system` names the replies.

    Gives alternatives, which `score` and `report` take as `replies`: `system, conversation_id, turn, text,
    source_system, status, detail, reasoning`, then how each was made. A row whose status is not `ok` has no text.

    >>> chat = pd.DataFrame({"speaker": ["seeker", "counselor"], "text": ["I can't sleep.", "Oh."]})
    >>> replay(chat, counselor=lambda messages: "Since when?")[["turn", "text", "status"]].values.tolist()
    [[1, 'Since when?', 'ok']]
    """
    check_counts(sample=sample, limit=limit)
    prompts: Sequence[Any] = prompt if isinstance(prompt, list | tuple) and prompt else [prompt or None]
    who: dict[str, Any] = {"llm": llm, "retrieve": retrieve, "counselor": counselor, "match_length": match_length}
    counselors = [
        make_counselor(**who, prompt=each, best_of=best_of, model=model, dictionary=dictionary, options=options)
        for each in prompts
    ]
    turns = list(choose_turns(read_conversations(inputs, options), sample=sample, limit=limit, seed=seed))
    if not turns:
        raise InputError("the input has no counselor turn to answer", fix="See how it is read with `convert`.")
    _check_names([system or each.name for each in counselors], {turn.conversation.system for turn in turns})
    with llm.run() if llm else nullcontext():
        table = pd.concat([replay_turns(turns, each, system=system) for each in counselors], ignore_index=True)
    tell_outcome(table)
    return table


def make_counselor(
    *,
    llm: LLM | None = None,
    prompt: FilePath | Prompt | None = None,
    match_length: bool = False,
    retrieve: Inputs | None = None,
    counselor: Counselor | ReplyFunction | None = None,
    best_of: int = 1,
    model: ModelChoice = None,
    dictionary: FilePath | None = None,
    options: ReadOptions | None = None,
) -> Counselor:
    """A counselor from exactly one of `llm`, `retrieve` and `counselor`.

    llm: follows `prompt`, which is `plain` (the default), `rtf`, `hill`, `guided` or a file. `match_length` asks it
        for the length of the model's human reference.
    retrieve: transcripts to pick replies from, read with the speaker labels and columns of `options`.
    counselor: a function from chat messages (`role` is `user` for the seeker, else `assistant`) to the reply.
    best_of: draft this many replies, and keep the unflagged one that `model` scores highest.
    """
    check_counts(best_of=best_of)
    if sum(choice is not None for choice in (llm, retrieve, counselor)) != 1:
        fix = "Give either --llm NAME --endpoint URL, or --retrieve CORPUS."
        raise InputError("exactly one counselor is needed", fix=fix)
    if llm is None and (prompt is not None or match_length):
        raise InputError("--prompt and --match-length apply only to an LLM", fix="Leave them out, or give --llm.")
    scorer = cache(lambda: _load(model, dictionary))
    drafters: Sequence[Counselor]
    if llm is not None:
        chosen = _prompt(prompt or "plain", scorer() if prompt == "guided" or match_length else None, match_length)
        drafters = [PromptedCounselor(llm, chosen, sample) for sample in range(best_of)]
    elif retrieve is not None:
        drafters = _retrievers(retrieve, best_of, options)
    elif isinstance(counselor, Counselor) or callable(counselor):
        drafters = [counselor if isinstance(counselor, Counselor) else FunctionCounselor(counselor)] * best_of
    else:
        raise InputError(f"the counselor is a {type(counselor).__name__}", fix="Give a function of the messages.")
    if best_of > 1 or prompt == "guided":
        warn("These replies are steered by the model's score, so a gain on that score is not independent evidence.")
    if best_of == 1:
        return drafters[0]
    check_by_reply(scorer(), "--best-of")
    return BestOf(drafters, scorer())


def guided_prompt(
    inputs: Inputs | None = None,
    *,
    replies: Inputs | None = None,
    system: str | None = None,
    model: ModelChoice = None,
    dictionary: FilePath | None = None,
    options: ReadOptions | None = None,
) -> str:
    """The guided prompt as editable text, with the evidence for each instruction in a note. It calls no LLM.

    With a system's transcripts in `inputs`, or its alternatives in `replies`, the instructions are those on which that
    system loses most. `system` picks one of several.
    """
    loaded = _load(model, dictionary)
    directions, basis = _directions(loaded), _basis(loaded)
    if inputs is None:
        if replies is not None or system is not None:
            raise InputError("--replies and --system need transcripts", fix="Give the conversations as INPUT.")
        return guided_text(choose_instructions(loaded, directions), basis=basis)
    from feedback_model.model.batches import score_all

    scored = score_all(loaded, read_conversations(inputs, options, replies=replies), explain=True, surface=False)
    system = _one_system(scored.rows, system)
    own = scored.take(scored.rows["system"] == system)
    basis += f", ranked by what each cue costs {system} in its {len(own):,} replies, where a stage has enough"
    return guided_text(choose_instructions(loaded, directions, system=own), basis=basis)


def check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count < 1:
            raise InputError(f"{name} is {count}", fix="It must be 1 or more.")


def _load(model: ModelChoice, dictionary: FilePath | None) -> "Model":
    # Most replays need no model, and so need not wait for spaCy and XGBoost to be imported.
    from feedback_model.model.store import load_model

    return load_model(model, dictionary=dictionary)


def _directions(model: "Model") -> Iterable[Mapping[str, Any]]:
    check_by_reply(model, "the guided prompt")
    if not model.metrics.get("beats_constant", True):
        warn("This model does not predict ratings better than a constant, so its explanations are poor guidance.")
    return model.metrics.get("directions") or []


def _basis(model: "Model") -> str:
    return f"the SHAP values of model {model.checksum[:12]} on its training conversations"


def _prompt(prompt: FilePath | Prompt, model: "Model | None", match_length: bool) -> Prompt:
    if model is not None and prompt == "guided":
        # An instruction to say more or less would contradict the length that is asked for.
        instructions = choose_instructions(model, _directions(model), without=LENGTH_CUES if match_length else ())
        if instructions.empty:
            warn("The model has no stable cue that a counselor can act on, so guided is the same as hill.")
        prompt = parse_prompt("guided", guided_text(instructions, basis=_basis(model)))
    chosen = prompt if isinstance(prompt, Prompt) else load_prompt(prompt)
    if model is None or not match_length:
        return chosen
    reference = model.references.get("human") or _load(None, None).references["human"]
    words = round(reference["cues"]["words"][0])
    notice(f"Asking for about {words} words, the mean reply length of {reference['label']}.")
    return replace(chosen, name=f"{chosen.name}+matched", words=words)


def _retrievers(corpus: Inputs, count: int, options: ReadOptions | None) -> list[Counselor]:
    from feedback_model.counselors.retrieval import ReplyIndex, RetrievalCounselor

    given = options or ReadOptions()
    labels = ReadOptions(seeker=given.seeker, counselor=given.counselor, skip_invalid=given.skip_invalid)
    try:
        conversations = list(read_conversations(corpus, replace(labels, columns=given.columns)))
    except InputError:
        if not given.columns:
            raise
        # The column names were meant for the input alone.
        conversations = list(read_conversations(corpus, labels))
    index = ReplyIndex(conversations)
    return [RetrievalCounselor(index, rank) for rank in range(count)]


def _check_names(names: list[str], taken: set[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            fix = "Give each prompt once, give prompt files different names, and use --system with one prompt only."
            raise InputError(f"two counselors would be called {name!r}", fix=fix)
        if name in taken:
            raise InputError(f"the input already has a system {name!r}", fix="Name the replies with --system.")


def _one_system(rows: pd.DataFrame, system: str | None) -> str:
    """The named system; else the only one among the alternatives, or the only one at all."""
    if rows.empty:
        raise InputError("the input has no counselor reply", fix="See how it is read with `convert`.")
    known = list(rows["system"].unique())
    likely = [system] if system else list(rows.loc[rows["alternative"], "system"].unique()) or known
    if len(likely) != 1 or likely[0] not in known:
        problem = f"there is no system {system!r}" if system else "a prompt is written for one system"
        raise InputError(problem, fix=f"Give --system one of: {', '.join(known[:40])}.")
    return likely[0]
