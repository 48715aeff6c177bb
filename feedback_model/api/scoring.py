"""Measure and score transcripts."""

from collections.abc import Iterator
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from feedback_model.conversation import Conversation
from feedback_model.cues.own import MeasuresSource
from feedback_model.errors import InputError
from feedback_model.model.batches import measure, run_batches
from feedback_model.model.model import Model
from feedback_model.model.profile import by_conversation, conversation_numbers
from feedback_model.model.scored import SKILL_COLUMNS, TECHNIQUE_COLUMNS
from feedback_model.model.store import BUNDLED, DEFAULT, ModelSource, PathLike, bundled_names, load_model
from feedback_model.model.training.card import not_better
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
    measures: MeasuresSource | None = None,
) -> Iterator[pd.DataFrame]:
    """`measure_cues` a batch of conversations at a time, for input that is too large to hold."""
    loaded = load_model(model, dictionary=dictionary, measures=measures)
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
    measures: MeasuresSource | None = None,
) -> pd.DataFrame:
    """A row per reply: `system, conversation_id, turn`, then a column per cue. Undefined is NaN.

    The model supplies the word lists and the move classifier. The arguments are those of `score`.
    """
    parts = iter_cues(
        inputs,
        model=model,
        dictionary=dictionary,
        replies=replies,
        options=options,
        jobs=jobs,
        scheduler=scheduler,
        measures=measures,
    )
    return pd.concat(parts, ignore_index=True)


def _score_table(
    model: Model, conversations: list[Conversation], *, explain: bool, level: str, answered: bool
) -> pd.DataFrame:
    scored = model.score(conversations, explain=explain, lean=True)
    rows = scored.rows if level == "reply" else by_conversation(scored)
    if level == "conversation":
        closing = {(each.system, each.id) for each in compress(conversations, model.ends_in_risk(conversations))}
        late = [key in closing for key in zip(rows["source_system"], rows["conversation_id"], strict=True)]
        rows = rows.assign(risk=rows["risk"].mask(np.array(late, dtype=bool), 1))
    key = ["system", "conversation_id", *(["turn"] if level == "reply" else [])]
    summary = ["replies", "flagged_share", *SKILL_COLUMNS, "stage_path"] if level == "conversation" else []
    parts = [rows[[*key, "score", "low", "high", "flags", *(["source_system"] if answered else []), *summary]]]
    if (shap := scored.shap) is not None:
        if level == "conversation":
            shap = shap.astype(float).groupby(conversation_numbers(scored.rows)).mean().reset_index(drop=True)
        parts = [parts[0].assign(base_value=model.base_value), shap.add_prefix("shap_")]
    later = ["technique", "risk", *(TECHNIQUE_COLUMNS[1:] if explain else ())]
    return pd.concat([*parts, rows[later]], axis=1)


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
    measures: MeasuresSource | None = None,
) -> Iterator[pd.DataFrame]:
    """`score` a batch of conversations at a time, for input that is too large to hold."""
    loaded = load_model(model, dictionary=dictionary, measures=measures)
    level = level or loaded.level
    if level not in LEVELS:
        raise InputError(f"there is no level {level!r}", fix=f"Choose one of: {', '.join(LEVELS)}.")
    if level == "reply" and loaded.level == "conversation":
        raise InputError(
            "this model learned from one rating per conversation, so it cannot score single replies",
            fix="Use --level conversation.",
        )
    if not loaded.has_learned:
        warn(not_better(loaded))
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
    measures: MeasuresSource | None = None,
) -> pd.DataFrame:
    """A row per reply with `system, conversation_id, turn, score, low, high, flags, technique, risk`.

    `score` predicts the seeker's rating, and `technique` says from 0 to 1 how well the counseling is done.

    inputs: a path, `NAME=path` or a DataFrame; a list of those; or a mapping from system name to one of those.
    model: a model, its folder, or the name of a bundled one: see `list_models`.
    dictionary: the dictionary that the model was trained with, if any.
    replies: alternatives to score beside the real replies. It adds the column `source_system`.
    explain: add `base_value` and a `shap_<cue>` column per input, which add up to the score; and
        `technique_base` and a `technique_<part>` column per part, which add up to the technique.
    level: `conversation` gives a row per conversation, with its flagged share, skills and path through the stages.
        The default is what the model was trained on.
    jobs, scheduler: local worker processes, or the address of a Dask cluster. The result is the same.
    measures: a table with a row per reply, such as LIWC's output, whose columns become cues.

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
        measures=measures,
    )
    return pd.concat(parts, ignore_index=True)


def list_models() -> pd.DataFrame:
    """The bundled models, the default first: `name, default, format, trained_on, ratings, checksum`.

    >>> "esconv-v1" in list_models()["name"].tolist()
    True
    """
    models = [load_model(BUNDLED / name) for name in bundled_names()]
    return pd.DataFrame(
        {
            "name": model.name,
            "default": model.name == DEFAULT,
            "format": model.manifest["format_version"],
            "trained_on": ", ".join(source["name"] for source in model.manifest.get("sources", ())) or "ESConv",
            "ratings": model.metrics["ratings"],
            "checksum": model.checksum[:12],
        }
        for model in models
    )
