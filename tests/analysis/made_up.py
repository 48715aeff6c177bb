"""Scored replies from literal numbers, so that statistics can be tested without a model."""

import numpy as np
import pandas as pd

from feedback_model.analysis.dataset import Dataset
from feedback_model.model.scored import SKILLS, Scored


def replies(system, conversations, *, answers=None, **per_conversation):
    """Rows for a list of conversations, each a score or a list of scores. None is a reply that was not given."""
    records = []
    for number, scores in enumerate(conversations):
        for position, score in enumerate(scores if isinstance(scores, list) else [scores]):
            if score is not None:
                records.append(
                    {
                        "system": system,
                        "conversation_id": str(number),
                        "turn": 2 * position + 1,
                        "source_system": answers or system,
                        "alternative": answers is not None,
                        "position": position,
                        "words": 10,
                        "score": float(score),
                        "technique": 0.5,
                        "flags": "",
                        "feedback": np.nan,
                        "stage": "exploration",
                        "prior_stage": "exploration",
                        **{f"skill_{skill}": 0.5 for skill in SKILLS},
                        **{name: values[number] for name, values in per_conversation.items()},
                    }
                )
    return pd.DataFrame(records)


def dataset(*frames, cues=None, shap=None, refits=None, **design):
    rows = pd.concat(frames, ignore_index=True)
    tables = [pd.DataFrame(table, index=rows.index, dtype=float) for table in (cues, shap)]
    return Dataset(Scored(rows, *tables, refits=None if refits is None else np.asarray(refits)), **design)
