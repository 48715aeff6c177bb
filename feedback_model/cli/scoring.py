"""`cues`, `score` and `models`."""

import argparse
import sys
from importlib import import_module
from typing import Any

from feedback_model.cli.options import (
    Commands,
    add_inputs,
    add_model,
    add_replies,
    add_table_out,
    add_workers,
    read_options,
)


def register(commands: Commands) -> None:
    cues = commands.add_parser(
        "cues", help="measure each reply", description="Write a row per reply and a column per cue."
    )
    cues.set_defaults(run=_cues)
    score = commands.add_parser(
        "score",
        help="predict the seeker's ratings",
        description="Write each reply's predicted rating, with an 80 percent interval for the rating, any flags, "
        "its technique, and whether the seeker is at risk.",
    )
    score.set_defaults(run=_score)
    score.add_argument(
        "--explain", action="store_true", help="add the parts that add up to the score and to the technique"
    )
    score.add_argument(
        "--level", choices=("reply", "conversation"), help="a row per reply (the default), or per conversation"
    )
    for parser in (cues, score):
        for add in (add_inputs, add_table_out, add_model, add_replies, add_workers):
            add(parser)
        parser.add_argument(
            "--measures", metavar="FILE", help="a table of measures per reply, such as LIWC's output, to join as cues"
        )
    models = commands.add_parser(
        "models", help="list the bundled models", description="List the names that --model takes beside a folder."
    )
    models.set_defaults(run=_models)


def _models(args: argparse.Namespace) -> None:
    from feedback_model.api.scoring import list_models

    table = list_models()
    print(table.assign(default=table["default"].map({True: "yes", False: "no"})).to_string(index=False))


def _shared(args: argparse.Namespace) -> dict[str, Any]:
    from feedback_model.outputs.table_files import check_out

    check_out(args.out, inputs=[*args.inputs, *args.replies, args.metadata, args.dictionary, args.measures])
    flags = {name: getattr(args, name) for name in ("model", "dictionary", "measures", "jobs", "scheduler")}
    return {**flags, "replies": args.replies or None, "options": read_options(args)}


def _cues(args: argparse.Namespace) -> None:
    from feedback_model.api.scoring import iter_cues
    from feedback_model.outputs.results import write_result

    write_result(iter_cues(args.inputs, **_shared(args)), args.out)


def _import_xgboost_alone() -> None:
    """XGBoost imports scikit-learn if it can, for wrappers that `score` never uses. That doubled the start-up time."""
    if "sklearn" not in sys.modules:
        sys.modules["sklearn"] = None  # type: ignore[assignment]  # Python's way to make an import fail
        try:
            import_module("xgboost")
        finally:
            del sys.modules["sklearn"]


def _score(args: argparse.Namespace) -> None:
    from feedback_model.api.scoring import iter_scores
    from feedback_model.outputs.results import write_result

    _import_xgboost_alone()
    write_result(iter_scores(args.inputs, explain=args.explain, level=args.level, **_shared(args)), args.out)
