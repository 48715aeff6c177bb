"""Predict and explain help-seekers' ratings of emotional support conversations.

>>> import feedback_model as fm
>>> scores = fm.score("data/examples.csv", explain=True)  # doctest: +SKIP
"""

from importlib import import_module
from typing import Any

__version__ = "1.0.0"

# Imported on first use, so that `--help` does not wait for spaCy and XGBoost.
_HOMES = {
    "InputError": "errors",
    "FeedbackModelError": "errors",
    "ReadOptions": "readers.options",
    "read": "api.reading",
    "read_replies": "api.reading",
    "convert": "api.reading",
    "read_conversations": "readers.inputs",
    "write_table": "outputs.table_files",
    "register_cue": "cues.own",
    "unregister_cue": "cues.own",
    "describe_cues": "cues.glossary",
    "iter_cues": "api.scoring",
    "iter_scores": "api.scoring",
    "Model": "model.model",
    "to_explanation": "model.explain",
    "build_report": "api.reporting",
    "CueTransformer": "api.transformer",
    "measure_cues": "api.scoring",
    "score": "api.scoring",
    "train": "api.training",
    "load_model": "model.store",
    "write_report": "api.reporting",
    "audit": "api.auditing",
    "LLM": "llm.client",
    **dict.fromkeys(("make_roles", "simulate", "chat"), "api.simulating"),
    **dict.fromkeys(
        ("judge", "export_sheet", "read_judgements", "summarize_judgements", "measure_agreement"), "api.judging"
    ),
    **dict.fromkeys(("appraise", "reader_baseline", "read_appraisals", "summarize_appraisals"), "api.appraising"),
    **dict.fromkeys(("replay", "guided_prompt", "make_counselor"), "api.replaying"),
    "write_experiment": "api.experiment",
    "audit_public": "api.auditing",
    "download_corpora": "corpora.download",
    "run_study": "study",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
