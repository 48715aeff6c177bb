"""Measure and score transcripts."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from feedback_model.conversation import Conversation
from feedback_model.errors import InputError
from feedback_model.model.batches import measure, run_batches
from feedback_model.model.model import Model
from feedback_model.model.profile import by_conversation, conversation_numbers
from feedback_model.model.store import ModelSource, PathLike, load_model
from feedback_model.model.training.card import NOT_BETTER
from feedback_model.notices import warn
from feedback_model.readers.inputs import Inputs, read_conversations
from feedback_model.readers.options import ReadOptions

LEVELS = ("reply", "conversation")


def iter_cues(
    inputs: Inputs,
    *,
    model: ModelSource = None,
    dictionary: PathLike | None = None,
    replies: Inputs | None = None,
    options: ReadOptions | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[pd.DataFrame]:
    """`measure_cues` a batch of conversations at a time, for input that is too large to hold."""
    loaded = load_model(model, dictionary=dictionary)
    conversations = read_conversations(inputs, options, replies=replies)
    return (table for _, table in run_batches(measure, loaded, conversations, jobs=jobs, scheduler=scheduler))


def measure_cues(
    inputs: Inputs,
    *,
    model: ModelSource = None,
    dictionary: PathLike | None = None,
    replies: Inputs | None = None,
    options: ReadOptions | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """A row per reply: `system, conversation_id, turn`, then a column per cue. Undefined is NaN.

    The model supplies the word lists and the move classifier. The arguments are those of `score`.
    """
    parts = iter_cues(
        inputs, model=model, dictionary=dictionary, replies=replies, options=options, jobs=jobs, scheduler=scheduler
    )
    return pd.concat(parts, ignore_index=True)


def _score_table(
    model: Model, conversations: list[Conversation], *, explain: bool, level: str, answered: bool
) -> pd.DataFrame:
    scored = model.score(conversations, explain=explain, surface=False)
    first = ["system", "conversation_id", "score", "low", "high", "flags"]
    if level == "reply":
        table = scored.rows[[*first[:2], "turn", *first[2:], "source_system"]]
    else:
        table = by_conversation(scored)
        table = table[[*first, *(name for name in table.columns if name not in first)]]
    if not answered:
        table = table.drop(columns="source_system")
    if scored.shap is None:
        return table
    shap = scored.shap
    if level == "conversation":
        shap = shap.astype(float).groupby(conversation_numbers(scored.rows)).mean().reset_index(drop=True)
    return pd.concat([table.assign(base_value=model.manifest["base_value"]), shap.add_prefix("shap_")], axis=1)


def iter_scores(
    inputs: Inputs,
    *,
    model: ModelSource = None,
    dictionary: PathLike | None = None,
    replies: Inputs | None = None,
    explain: bool = False,
    level: str | None = None,
    options: ReadOptions | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[pd.DataFrame]:
    """`score` a batch of conversations at a time, for input that is too large to hold."""
    loaded = load_model(model, dictionary=dictionary)
    level = level or loaded.level
    if level not in LEVELS:
        raise InputError(f"there is no level {level!r}", fix=f"Choose one of: {', '.join(LEVELS)}.")
    if level == "reply" and loaded.level == "conversation":
        raise InputError(
            "this model learned from one rating per conversation, so it cannot score single replies",
            fix="Use --level conversation.",
        )
    if not loaded.metrics["beats_constant"]:
        warn(NOT_BETTER)
    work = partial(_score_table, explain=explain, level=level, answered=replies is not None)
    conversations = read_conversations(inputs, options, replies=replies)
    return (table for _, table in run_batches(work, loaded, conversations, jobs=jobs, scheduler=scheduler))


def score(
    inputs: Inputs,
    *,
    model: ModelSource = None,
    dictionary: PathLike | None = None,
    replies: Inputs | None = None,
    explain: bool = False,
    level: str | None = None,
    options: ReadOptions | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Predict the seeker's rating: a row per reply with `system, conversation_id, turn, score, low, high, flags`.

    inputs: a path, `NAME=path` or a DataFrame; a list of those; or a mapping from system name to one of those.
    model: a model or its folder. The default is the bundled one.
    dictionary: the dictionary that the model was trained with, if any.
    replies: alternatives to score beside the real replies. It adds the column `source_system`.
    explain: add `base_value` and a `shap_<cue>` column per input, which add up to the score.
    level: `conversation` gives a row per conversation, with its flagged share, skills and path through the stages.
        The default is what the model was trained on.
    jobs, scheduler: local worker processes, or the address of a Dask cluster. The result is the same.

    >>> talk = pd.DataFrame({"speaker": ["seeker", "counselor"], "text": ["I lost my job.", "What happened?"]})
    >>> score(talk)["turn"].tolist()
    [1]
    """
    parts = iter_scores(
        inputs,
        model=model,
        dictionary=dictionary,
        replies=replies,
        explain=explain,
        level=level,
        options=options,
        jobs=jobs,
        scheduler=scheduler,
    )
    return pd.concat(parts, ignore_index=True)
