"""Rebuild the bundled model from the public corpora: `python -m feedback_model.bundle [--data-dir DIR]`."""

import argparse
import logging
import sys
from dataclasses import replace
from pathlib import Path

from feedback_model.analysis.comparison.reference import build_profile
from feedback_model.api.auditing import audit_bundled
from feedback_model.corpora.sources import require_corpora
from feedback_model.cues.catalogue import BUILT_IN
from feedback_model.cues.learned.learning import new_language
from feedback_model.errors import FeedbackModelError
from feedback_model.model.batches import score_all
from feedback_model.model.model import Model
from feedback_model.model.store import BUNDLED, save_model
from feedback_model.model.training.card import accuracy_text
from feedback_model.model.training.settings import EXTRA_BASELINES, Settings
from feedback_model.model.training.train import train_model
from feedback_model.readers.inputs import describe_inputs, read_conversations

_REFERENCES = {
    # The failed conversations were selected for bad outcomes, so they do not stand for human counselors.
    "human": ("esconv/ESConv.json", "human counselors in ESConv", "Liu et al., ACL 2021; CC BY-NC 4.0"),
    "gpt-4o": ("mibot", "GPT-4o in MIBot", "Mahmood et al., Findings of ACL 2025; CC BY-SA 4.0"),
}


def build(data_dir: Path) -> Model:
    """Train on both ESConv files with the package's current word lists, then add the profiles and the audit."""
    inputs = [data_dir / "esconv" / name for name in ("ESConv.json", "FailedESConv.json")]
    conversations = list(read_conversations(inputs))
    settings = Settings(baselines=EXTRA_BASELINES, selection_curve=True)
    provenance = {"data": describe_inputs(inputs), "dictionary": None, "bundled": True}
    model = train_model(conversations, new_language(conversations), BUILT_IN, settings, provenance)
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
    parser.add_argument("--out", default=BUNDLED / "support-v2", help="where to write the model (default: into the package)")
    args = parser.parse_args()
    logging.basicConfig(level="INFO", format="%(message)s")
    try:
        model = build(require_corpora(["esconv", "mibot", "annomi", "lend-an-ear"], args.data_dir))
        save_model(model, args.out)
    except FeedbackModelError as error:
        sys.exit(str(error))
    print(accuracy_text(model))


if __name__ == "__main__":
    main()
