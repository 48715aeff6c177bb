"""Score a part of a corpus, and lay beside each row what people said of it."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from feedback_model.analysis.audit.flag_rates import ORDINARY_FLAGS, with_main_move
from feedback_model.analysis.audit.settings import AuditSettings
from feedback_model.analysis.scoreboard.parts import PARTS
from feedback_model.conversation import Conversation
from feedback_model.model.batches import score_all
from feedback_model.model.model import Model
from feedback_model.model.scored import FLAGS, Scored

KEY = ["system", "conversation_id"]


def score_part(model: Model, name: str, folder: Path, settings: AuditSettings) -> pd.DataFrame:
    """The scored rows, with their conversation's metadata and `cluster`, a column per flag, and `_readings`."""
    part = PARTS[name]
    # A model of whole conversations cannot score an alternative.
    conversations = part.load(folder) if model.level == "reply" else _without_alternatives(part.load(folder))
    scored = score_all(model, conversations, surface=False, jobs=settings.jobs, scheduler=settings.scheduler)
    flags = {flag: scored.flagged(flag) if flag in model.flags else float("nan") for flag in FLAGS}
    rows = with_main_move(conversations, scored).assign(
        **flags, ordinary_flag=scored.flagged(*ORDINARY_FLAGS), **_readings(scored)
    )
    rows = rows.merge(_described(conversations), on=["source_system", "conversation_id"], suffixes=("", "_given"))
    if part.labels:
        labels = part.labels(conversations, folder)
        rows = rows.merge(labels, on=[key for key in ("conversation_id", "turn") if key in labels], how="left")
    return rows


def _without_alternatives(conversations: Sequence[Conversation]) -> list[Conversation]:
    return [Conversation(each.system, each.id, each.messages) for each in conversations]


def _readings(scored: Scored) -> dict[str, pd.Series]:
    """What the model reads in a reply: by its encoder or, if it has none, by the nearest thing that it measures."""
    cues, rows = scored.cues, scored.rows
    asks = {"asks_openly": (cues["open_questions"] > 0) & (cues["open_questions"] >= cues["closed_questions"])}
    if "fit.topic" in cues:
        return asks | {
            "topic_fit": cues["fit.topic"],
            "offends": cues["has.hostility"],
            "ignores_distress": 1 - cues["has.heed"],
            "reflects": cues["has.reflection"],
            "advises": cues["has.advice"],
            "supports": cues[["has.affirmation", "has.warmth"]].max(axis=1),
        }
    learned = cues.reindex(columns=["relevance", "hostility"])
    return asks | {
        "topic_fit": learned["relevance"],
        "offends": learned["hostility"],
        "ignores_distress": -rows["score"],
        "reflects": rows["skill_reflecting"],
        "advises": rows["skill_advising"],
        "supports": rows["skill_validating"],
    }


def _described(conversations: Sequence[Conversation]) -> pd.DataFrame:
    """A row of metadata per conversation. A `cluster` is what is resampled as one.

    It is a conversation, or all that share a context. Where the raters are known, each has a block of contexts, and
    the block is the cluster: a worker's eight chats in iEval, and ten openers with their three readers in Welivita.
    """
    table = pd.DataFrame(
        {**each.metadata, "source_system": each.system, "conversation_id": each.id} for each in conversations
    )
    context = table["context"] if "context" in table else table["conversation_id"]
    return table.assign(cluster=table["rater"].groupby(context).transform("first") if "rater" in table else context)


def by_conversation(rows: pd.DataFrame) -> pd.DataFrame:
    """A row per conversation: the mean of each number over its replies, and whether `risk` ever arose."""
    groups = rows.groupby([*KEY, "cluster"], sort=False)
    return groups.mean(numeric_only=True).assign(risk=groups["risk"].max()).reset_index()
