"""Check the default model's cues against people's labels: `python -m benchmarks.cue_checks`, then `make docs`.

Nothing was fitted or tuned on these labels. The results go to `feedback_model/cues/checks.json`.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from feedback_model.conversation import Conversation
from feedback_model.corpora import annomi, lend_an_ear, pair
from feedback_model.corpora.sources import require_corpora
from feedback_model.cues.glossary import CHECKS
from feedback_model.model.model import Model
from feedback_model.model.store import load_model
from feedback_model.stats.resampling import Resampler, percentile_interval

Check = dict[str, Any]

_REFLECTING = ("has.reflection", "share.reflection", "reflective_stem", "move_reflection", "move_restatement")
_SKILLS = {
    "validating_emotions": ("has.warmth", "validation"),
    "encouraging_elaboration": ("has.open_question", "open_questions", "questions", "move_question"),
    "demonstrating_understanding": ("has.reflection", "restatement", "uptake"),
    "advice_giving": ("has.advice", "has.unasked_advice", "share.advice", "advice", "move_suggestion"),
    "self_oriented": ("has.self_disclosure", "self_disclosure", "move_self_disclosure", "pronoun_i"),
    "dismissing_emotions": ("has.dismissal", "minimizing"),
}


def _measured(model: Model, conversations: list[Conversation]) -> pd.DataFrame:
    batch = model.batch(conversations)
    cues = batch.table(name for name, cue in model.catalogue.items() if cue.group == "reply")
    return cues.set_axis([conversations[number].id for number in batch.conversation])


def _check(values: pd.Series, labels: np.ndarray, against: str, statistic: str) -> Check:
    """`values` is indexed by the clusters that the interval respects."""
    known = values.notna().to_numpy() & ~np.isnan(labels)
    cue, labels, resampler = values.to_numpy(float)[known], labels[known], Resampler(values.index[known], 0, draws=300)
    if statistic == "AUC":
        draws = resampler.each(lambda rows: roc_auc_score(labels[rows], cue[rows]))
    else:
        draws = resampler.spearman(cue, labels)
    bounds = {name: round(value, 2) for name, value in percentile_interval(draws)._asdict().items()}
    return {"cue": values.name, "against": against, "statistic": statistic, "n": int(known.sum()), **bounds}


def _each(cues: pd.DataFrame, names: tuple[str, ...], labels: Any, against: str, statistic: str) -> Iterator[Check]:
    return (_check(cues[name], np.asarray(labels, dtype=float), against, statistic) for name in names if name in cues)


def _annomi(model: Model, folder: Path) -> Iterator[Check]:
    conversations = [each for each in annomi.load(folder) if each.metadata["held_out"]]
    cues, labels = _measured(model, conversations), annomi.annomi_reply_labels(conversations, folder)
    opened, where = labels["open_question"].astype(float), "AnnoMI, odd transcripts"
    yield from _each(cues, _REFLECTING, labels["reflection"], f"experts' label of reflection ({where})", "AUC")
    against = f"experts' label of an open against a closed question ({where})"
    yield from _each(cues, ("has.open_question", "open_questions"), opened, against, "AUC")
    against = f"experts' label of a closed against an open question ({where})"
    yield from _each(cues, ("has.closed_question", "closed_questions"), 1 - opened, against, "AUC")


def _pair(model: Model, folder: Path) -> Iterator[Check]:
    conversations = [each for each in pair.load(folder) if each.metadata["held_out"]]
    cues = _measured(model, conversations).set_axis([each.metadata["context"] for each in conversations])
    level = np.array([each.replies()[0].feedback for each in conversations])
    for name, own in (("simple", 1), ("complex", 2)):
        against = f"replies written as a {name} reflection, against all others (PAIR, even rows)"
        yield from _each(cues, (f"has.{name}_reflection",), level == own, against, "AUC")


def _lend_an_ear(model: Model, folder: Path) -> Iterator[Check]:
    cues = _measured(model, lend_an_ear.load(folder)).groupby(level=0).mean()
    labels = lend_an_ear.lend_an_ear_labels(folder).set_index("conversation_id").loc[cues.index]
    for skill, names in _SKILLS.items():
        against = f"experts' ratings of a conversation's {skill.replace('_', ' ')} (Lend an Ear)"
        yield from _each(cues, names, labels[skill], against, "Spearman")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", help="the public corpora (default: FEEDBACK_MODEL_DATA, then your cache)")
    folder, model = require_corpora(["annomi", "pair", "lend-an-ear"], parser.parse_args().data_dir), load_model()
    checks = [check for corpus in (_annomi, _pair, _lend_an_ear) for check in corpus(model, folder)]
    CHECKS.write_text(json.dumps({"model": model.name, "checks": checks}, indent=1) + "\n", encoding="utf-8")
    print(pd.DataFrame(checks).to_string(index=False))


if __name__ == "__main__":
    main()
