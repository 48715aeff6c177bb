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
    parser.add_argument(
        "--missing",
        type=float,
        action="append",
        default=[],
        metavar="VALUE",
        help="a rating that stands for no answer, as in --missing=-99; may be repeated",
    )
    parser.add_argument(
        "--source",
        metavar="COLUMN",
        help="learn only from differences within each value of this column, or within each `input` "
        "(default: inputs on different scales are kept apart)",
    )
    parser.add_argument(
        "--overall",
        metavar="NAME",
        help="also learn from this column of one rating per conversation, and score replies",
    )
    parser.add_argument(
        "--commercial", action="store_true", help="use nothing that derives from non-commercial data, so no encoder"
    )
    add_dictionary(parser)
    parser.add_argument(
        "--measures", metavar="FILE", help="a table of measures per reply, such as LIWC's output, to join as cues"
    )
    parser.add_argument("--select", action="store_true", help="use the smallest set of cues that keeps the accuracy")
    parser.add_argument("--plain", action="store_true", help="no deductions or fixed directions: easy to game")
    parser.add_argument(
        "--baseline", action="append", default=[], choices=EXTRA_BASELINES, help="also validate this; may be repeated"
    )
    add_seed(parser)
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    from feedback_model.api.training import train
    from feedback_model.model.training.card import accuracy_text, learning_curve_text, what_next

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
        missing=args.missing,
        source=args.source,
        overall=args.overall,
        commercial=args.commercial,
        measures=args.measures,
    )
    print(accuracy_text(model))
    if not model.has_learned:
        print(f"\n{learning_curve_text(model)}\n\n{what_next(model)}")
