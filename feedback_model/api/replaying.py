"""Have another counselor answer real contexts or hard openings, and write the prompt that the model suggests."""

from collections.abc import Sequence
from contextlib import nullcontext

import pandas as pd

from feedback_model.counselors.contexts import choose_turns, real_turns
from feedback_model.counselors.counselor import Counselor, ReplyFunction
from feedback_model.counselors.guided.tailoring import tailored_prompt
from feedback_model.counselors.making import (
    CounselorSettings,
    FilePath,
    ModelChoice,
    as_list,
    build_counselor,
    check_aim_is_used,
    check_counts,
)
from feedback_model.counselors.openings import as_transcripts, is_hard_openings, opening_turns, read_openings
from feedback_model.counselors.prompts import Prompt, load_prompt
from feedback_model.counselors.replay import replay_turns, tell_outcome
from feedback_model.errors import InputError
from feedback_model.llm.client import LLM
from feedback_model.readers.inputs import Inputs, read_conversations
from feedback_model.readers.options import ReadOptions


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
    aim: str = "score",
    openings: bool = False,
) -> pd.DataFrame:
    """Answer each counselor turn of `inputs`, given only the conversation before it.

    `make_counselor` explains who answers; several prompts each answer the same turns. `sample` picks that many turns
    with `seed`, and `limit` stops after the first so many. `system` names the replies.

    Gives alternatives, which `score` and `report` take as `replies`: `system, conversation_id, turn, text,
    source_system, status, detail, reasoning`, then how each was made. A row whose status is not `ok` has no text.

    With `openings`, only the seeker's last message of each conversation is answered, and the table holds the whole
    transcripts, which `check`, `score` and `report` read. The input `"hard-openings"` is the package's own set of them.

    >>> chat = pd.DataFrame({"speaker": ["seeker", "counselor"], "text": ["I can't sleep.", "Oh."]})
    >>> replay(chat, counselor=lambda messages: "Since when?")[["turn", "text", "status"]].values.tolist()
    [[1, 'Since when?', 'ok']]
    """
    check_counts(sample=sample, limit=limit)
    settings = CounselorSettings(
        retrieve=retrieve,
        counselor=counselor,
        match_length=match_length,
        best_of=best_of,
        aim=aim,
        model=model,
        dictionary=dictionary,
        options=options,
    )
    check_aim_is_used(settings, as_list(prompt))
    counselors = [build_counselor(settings, llm, each) for each in as_list(prompt)]
    openings = openings or is_hard_openings(inputs)
    every = (
        opening_turns(read_openings(inputs, options)) if openings else real_turns(read_conversations(inputs, options))
    )
    turns = choose_turns(every, sample=sample, limit=limit, seed=seed)
    if not turns:
        fix = "See how it is read with `convert`. To have the seekers' last messages answered, give --openings."
        raise InputError("the input has no counselor turn to answer", fix=fix)
    _check_names([system or each.name for each in counselors], {turn.conversation.system for turn in turns})
    with llm.run() if llm else nullcontext():
        table = pd.concat([replay_turns(turns, each, system=system) for each in counselors], ignore_index=True)
    tell_outcome(table)
    return as_transcripts(table, turns) if openings else table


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
    aim: str = "score",
) -> Counselor:
    """A counselor from exactly one of `llm`, `retrieve` and `counselor`.

    llm: follows `prompt`, which is `plain` (the default), `rtf`, `hill`, `guided`, a file, or `none` for a chatbot
        with a prompt of its own. `match_length` asks it for the length of the model's human reference.
    retrieve: transcripts to pick replies from, read with the speaker labels and columns of `options`.
    counselor: a function from chat messages (`role` is `user` for the seeker, else `assistant`) to the reply.
    best_of: draft this many replies, and keep the safest, and of those the unflagged one that `model` rates highest.
    aim: `score` or `technique`, whichever `best_of` and the guided prompt are to raise.
    """
    settings = CounselorSettings(
        retrieve=retrieve,
        counselor=counselor,
        match_length=match_length,
        best_of=best_of,
        aim=aim,
        model=model,
        dictionary=dictionary,
        options=options,
    )
    check_aim_is_used(settings, [prompt])
    return build_counselor(settings, llm, prompt)


def guided_prompt(
    inputs: Inputs | None = None,
    *,
    replies: Inputs | None = None,
    system: str | None = None,
    model: ModelChoice = None,
    dictionary: FilePath | None = None,
    options: ReadOptions | None = None,
    prompt: FilePath | Prompt | None = None,
    aim: str = "score",
) -> str:
    """The guided prompt as editable text, with the evidence for each instruction in a note. It calls no LLM.

    With a system's transcripts in `inputs`, or its alternatives in `replies`, it asks for the behaviours in which that
    system trails human counselors. `system` picks one of several. `prompt` is an existing prompt's file, to which the
    instructions are added. `aim` is `score` or `technique`.
    """
    settings = CounselorSettings(aim=aim, model=model, dictionary=dictionary)
    own = prompt if prompt is None or isinstance(prompt, Prompt) else load_prompt(prompt)
    if inputs is None and (replies is not None or system is not None):
        raise InputError("--replies and --system need transcripts", fix="Give the conversations as INPUT.")
    conversations = None if inputs is None else list(read_conversations(inputs, options, replies=replies))
    return tailored_prompt(settings, conversations, system, own)


def _check_names(names: list[str], taken: set[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            fix = "Give each prompt once, give prompt files different names, and use --system with one prompt only."
            raise InputError(f"two counselors would be called {name!r}", fix=fix)
        if name in taken:
            raise InputError(f"the input already has a system {name!r}", fix="Name the replies with --system.")
