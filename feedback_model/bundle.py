"""Rebuild the default model from the public corpora: `python -m feedback_model.bundle [--data-dir DIR]`."""

import argparse
import logging
import sys
from dataclasses import replace
from pathlib import Path

from feedback_model.analysis.comparison.reference import build_profile
from feedback_model.api.auditing import audit_bundled
from feedback_model.conversation import Conversation
from feedback_model.corpora.building import with_metadata
from feedback_model.corpora.rated import RATED
from feedback_model.corpora.sources import require_corpora, source
from feedback_model.cues.learned.part import Origin
from feedback_model.cues.learning import new_language
from feedback_model.cues.own import OwnCues
from feedback_model.errors import FeedbackModelError
from feedback_model.model.batches import score_all
from feedback_model.model.model import Model
from feedback_model.model.store import BUNDLED, save_model
from feedback_model.model.training.card import accuracy_text
from feedback_model.model.training.settings import EXTRA_BASELINES, Settings
from feedback_model.model.training.train import Provenance, sealed, train_model
from feedback_model.readers.inputs import describe_inputs, read_conversations

NAME = "support-v2"
# The first gives the score its scale.
CORPORA = ("esconv", "ieval", "empathetic-exchanges")
# Rates of single words are mostly noise on replies ten times as long as these, and carry over badly.
SETTINGS = Settings(
    leave_out=("pronouns", "psychological", "synchrony", "support"),
    source="corpus",
    overall="rating",
    group="rater",
    baselines=EXTRA_BASELINES,
    selection_curve=True,
)
_REFERENCES = {
    # The failed conversations were selected for bad outcomes, so they do not stand for human counselors.
    "human": ("esconv/ESConv.json", "human counselors in ESConv", "Liu et al., ACL 2021; CC BY-NC 4.0"),
    "gpt-4o": ("mibot", "GPT-4o in MIBot", "Mahmood et al., Findings of ACL 2025; CC BY-SA 4.0"),
}


def load_rated(name: str, data_dir: Path) -> list[Conversation]:
    corpus = RATED[name]
    return [
        replace(with_metadata(each, corpus=corpus.title), source=each.source or corpus.title)
        for each in corpus.load(data_dir)
    ]


def _provenance(data_dir: Path) -> Provenance:
    files = [data_dir / name / file.name for name in CORPORA for file in source(name).files if file.name != "LICENSE"]
    terms = "; ".join(f"for {RATED[name].title} ({source(name).credit}), {RATED[name].licence}" for name in CORPORA)
    return Provenance(describe_inputs(files), Origin(CORPORA, terms, commercial=False), NAME)


def _without_unread_folds(model: Model) -> Model:
    """A learned part that no score depends on needs no weights per fold, and these are most of a folder's size."""
    read = {part for name in model.inputs for part in model.catalogue[name].needs}
    unread = [part.full_fit() for name, part in model.language.parts.items() if name not in read]
    return sealed(replace(model, language=model.language.with_parts(*unread)))


def build(data_dir: Path) -> Model:
    """Train with the package's current word lists and encoder, then add the profiles and the audit."""
    corpora = [load_rated(name, data_dir) for name in CORPORA]
    conversations = [each for corpus in corpora for each in corpus]
    model = train_model(conversations, new_language(corpora[0]), OwnCues({}), SETTINGS, _provenance(data_dir))
    model = _without_unread_folds(model)
    references = {
        name: build_profile(
            score_all(model, read_conversations({name: data_dir / path}), explain=True, refits=True),
            label=label,
            credit=credit,
        )
        for name, (path, label, credit) in _REFERENCES.items()
    }
    return replace(model, references=references, audit=audit_bundled(model, data_dir))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", help="the public corpora (default: FEEDBACK_MODEL_DATA, then your cache)")
    parser.add_argument("--out", default=BUNDLED / NAME, help="where to write the model (default: into the package)")
    args = parser.parse_args()
    logging.basicConfig(level="INFO", format="%(message)s")
    try:
        model = build(require_corpora([*CORPORA, "welivita", "mibot", "annomi", "lend-an-ear"], args.data_dir))
        save_model(model, args.out)
    except FeedbackModelError as error:
        sys.exit(str(error))
    print(accuracy_text(model))


if __name__ == "__main__":
    main()
