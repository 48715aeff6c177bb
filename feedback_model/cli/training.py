"""`train`."""

import argparse

from feedback_model.cli.options import Commands, add_dictionary, add_inputs, add_seed, read_options
from feedback_model.model.training.settings import EXTRA_BASELINES


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "train",
        help="fit and validate a model on rated transcripts",
        description="Fit a model, print its held-out accuracy beside baselines, and write a model folder.",
    )
    add_inputs(parser)
    parser.add_argument("--out", metavar="DIR", required=True, help="the model folder to write")
    parser.add_argument("--target", metavar="NAME", help="learn from this column of one rating per conversation")
    parser.add_argument(
        "--keep-seeker-words", action="store_true", help="with --target, also read the seeker after their first turn"
    )
    parser.add_argument("--group", metavar="COLUMN", help="split folds by this larger unit, such as the counselor")
    parser.add_argument(
        "--scale", nargs=2, type=float, metavar=("LOW", "HIGH"), help="the rating scale (default: the range found)"
    )
    add_dictionary(parser)
    parser.add_argument("--select", action="store_true", help="use the smallest set of cues that keeps the accuracy")
    parser.add_argument("--plain", action="store_true", help="no deductions or fixed directions: easy to game")
    parser.add_argument(
        "--baseline", action="append", default=[], choices=EXTRA_BASELINES, help="also validate this; may be repeated"
    )
    add_seed(parser)
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    from feedback_model.api.training import train
    from feedback_model.model.training.card import accuracy_text

    model = train(
        args.inputs,
        args.out,
        target=args.target,
        keep_seeker_words=args.keep_seeker_words,
        group=args.group,
        scale=args.scale and tuple(args.scale),
        dictionary=args.dictionary,
        select=args.select,
        plain=args.plain,
        baselines=args.baseline,
        seed=args.seed,
        options=read_options(args),
    )
    print(accuracy_text(model))
