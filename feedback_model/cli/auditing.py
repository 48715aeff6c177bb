"""The `audit` and `scoreboard` commands."""

import argparse

from feedback_model.cli import options
from feedback_model.cli.study import add_download
from feedback_model.errors import InputError


def register(commands: options.Commands) -> None:
    parser = commands.add_parser(
        "audit",
        help="try to fool a model, and test its fairness",
        description="Damage and restyle real replies, and measure what the model makes of them. With ratings, also "
        "measure how the score, technique and the skills agree with them.",
    )
    parser.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="a file, a folder or - for standard input, optionally NAME=path"
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for report.html and its parts")
    parser.add_argument(
        "--target", action="append", default=[], metavar="COLUMN", help="a per-conversation rating to compare with"
    )
    parser.add_argument(
        "--limit", type=options.positive_int, metavar="N", help="conversations to probe, at random (default: 200)"
    )
    parser.add_argument("--no-text", action="store_true", help="leave out all transcript text and ids, for sharing")
    options.add_seed(parser)
    options.add_model(parser)
    options.add_workers(parser)
    options.add_reading(parser)
    parser.add_argument(
        "--public-corpora",
        action="store_true",
        help="instead of INPUT: probe on ESConv and on long replies, and check against public ratings; has no text",
    )
    add_download(parser)
    parser.set_defaults(run=_run)

    board = commands.add_parser(
        "scoreboard",
        help="measure a model against people's ratings in the public corpora",
        description="Measure the score, technique, flags and risk against what people rated and labelled in the public "
        "corpora, with a word count and the model esconv-v1 beside them.",
    )
    board.add_argument("--out", required=True, metavar="DIR", help="the folder for report.html and its parts")
    add_download(board)
    options.add_seed(board)
    options.add_model(board)
    options.add_workers(board)
    board.set_defaults(run=_scoreboard)


def _scoreboard(args: argparse.Namespace) -> None:
    from feedback_model.api.scoreboard import scoreboard

    names = ("model", "dictionary", "data_dir", "download", "mirror", "seed", "jobs", "scheduler")
    scoreboard(args.out, **{name: getattr(args, name) for name in names})


def _run(args: argparse.Namespace) -> None:
    if args.public_corpora and (args.inputs or args.target):
        raise InputError("--public-corpora takes no INPUT and no --target", fix="Audit your own data in another run.")
    if not args.public_corpora and not args.inputs:
        raise InputError("there is nothing to audit", fix="Give an INPUT, or --public-corpora.")
    if not args.public_corpora and (args.download or args.data_dir or args.mirror):
        raise InputError("--data-dir, --download and --mirror go with --public-corpora", fix="Leave them out.")
    from feedback_model.api.auditing import audit, audit_public

    shared = {name: getattr(args, name) for name in ("model", "dictionary", "limit", "seed", "jobs", "scheduler")}
    if args.public_corpora:
        audit_public(args.out, data_dir=args.data_dir, download=args.download, mirror=args.mirror, **shared)
    else:
        reading = options.read_options(args)
        audit(args.inputs, args.out, targets=args.target, text=not args.no_text, options=reading, **shared)
