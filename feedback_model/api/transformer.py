"""The cue table as a scikit-learn transformer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from feedback_model.conversation import COUNSELOR, SEEKER, Conversation, Message
from feedback_model.errors import InputError
from feedback_model.model.batches import run_batches
from feedback_model.model.model import Model, describe_rows
from feedback_model.model.store import ModelSource, PathLike, load_model
from feedback_model.readers.inputs import read_conversations
from feedback_model.readers.options import ReadOptions

LEVELS = ("reply", "conversation", "text")


class CueTransformer(TransformerMixin, BaseEstimator):
    """Turn transcripts into a DataFrame with a numeric column per cue. Undefined is NaN.

    Fitting learns nothing from the data: it loads the word lists and the learned parts, and fixes the columns.

    level: what X is, and what a row of the result is.
        `reply`: anything that `measure_cues` takes; its rows, with its key as the index.
        `conversation`: the same; a row per conversation, with the mean over its replies. Give X as a list with a
            DataFrame or a file per conversation, and scikit-learn can split it into folds.
        `text`: a sequence of replies, or two columns (what the seeker said, the reply); a row for each.
    cues: the names of the columns to give. The default is all.
    model, dictionary, options, jobs: as for `measure_cues`.

    >>> CueTransformer(level="text", cues=["words"]).fit_transform(["What happened?"])
       words
    0    2.0
    """

    def __init__(
        self,
        *,
        level: str = "reply",
        cues: Sequence[str] | None = None,
        model: ModelSource = None,
        dictionary: PathLike | None = None,
        options: ReadOptions | None = None,
        jobs: int = 1,
    ) -> None:
        self.level = level
        self.cues = cues
        self.model = model
        self.dictionary = dictionary
        self.options = options
        self.jobs = jobs

    def fit(self, X: Any = None, y: Any = None) -> "CueTransformer":
        """Check the parameters and load the model. X and y are not read."""
        if self.level not in LEVELS:
            raise InputError(f"there is no level {self.level!r}", fix=f"Choose one of: {', '.join(LEVELS)}.")
        known = self._load().catalogue
        names = list(known if self.cues is None else [self.cues] if isinstance(self.cues, str) else self.cues)
        if unknown := [name for name in names if name not in known]:
            raise InputError(f"there is no cue {unknown[0]!r}", fix="`load_model().catalogue` lists them.")
        self.names_ = names
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        """The cues of X, in the order of X."""
        check_is_fitted(self)
        model = self._load()
        if missing := [name for name in self.names_ if name not in model.catalogue]:
            raise InputError(f"the cue {missing[0]!r} is gone since fitting", fix="Register it again, or fit again.")
        conversations = _exchanges(X) if self.level == "text" else self._read(X)
        batches = run_batches(self._measure, model, conversations, jobs=self.jobs)
        table = pd.concat([part for _, part in batches])
        if self.level != "text":
            return table
        return table.set_axis(X.index) if isinstance(X, pd.Series | pd.DataFrame) else table.reset_index(drop=True)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The cues' names, which do not depend on `input_features`."""
        check_is_fitted(self)
        return np.array(self.names_, dtype=object)

    def _load(self) -> Model:
        # Not kept from `fit`: a model holds functions, which would stop a fitted pipeline from being pickled.
        return load_model(self.model, dictionary=self.dictionary)

    def _read(self, X: Any) -> list[Conversation]:
        # One input at a time: the pieces of a split table may share their ids, or have none.
        inputs = list(X) if isinstance(X, list | tuple | pd.Series | np.ndarray) else [X]
        return [conversation for each in inputs for conversation in read_conversations(each, self.options)]

    def _measure(self, model: Model, conversations: list[Conversation]) -> pd.DataFrame:
        if self.level == "conversation":
            conversations = [replace(conversation, alternatives=[]) for conversation in conversations]
        batch = model.batch(conversations)
        table = batch.table(self.names_)
        if self.level == "conversation":
            # A conversation without replies keeps its row, so that rows stay in step with y.
            table = table.groupby(batch.conversation).mean().reindex(range(len(conversations)))
            key = {"system": [c.system for c in conversations], "conversation_id": [c.id for c in conversations]}
            return table.set_axis(pd.MultiIndex.from_frame(pd.DataFrame(key)))
        return table.set_axis(pd.MultiIndex.from_frame(describe_rows(batch)[["system", "conversation_id", "turn"]]))


def _exchanges(X: Any) -> list[Conversation]:
    """A conversation of one exchange for each row. A missing text is an empty one."""
    rows = np.asarray(X, dtype=object)
    rows = rows[:, np.newaxis] if rows.ndim == 1 else rows
    if rows.ndim != 2 or rows.shape[1] not in (1, 2):
        raise InputError(
            f"X has the shape {rows.shape}", fix="Give a list of replies, or two columns: the seeker's text, the reply."
        )
    rows = np.where(pd.isna(rows), "", rows)
    speakers = (SEEKER, COUNSELOR)[-rows.shape[1] :]
    conversations = []
    for number, texts in enumerate(rows):
        if not all(isinstance(text, str) for text in texts):
            raise InputError("this is not text", place=f"row {number} of X", fix="Give columns of strings.")
        conversations.append(Conversation("text", str(number), list(map(Message, speakers, texts))))
    return conversations
